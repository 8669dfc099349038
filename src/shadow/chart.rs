//! Which direction each place on a lamp's map stands for.
//!
//! The map is octahedral about the lamp's axis, and zoomed in on a beam.

use bevy::{math::Vec3A, prelude::*};

use super::plane::unfold;
use crate::index::Record;

pub(super) const ZOOM_BITS: u32 = 7;
/// The zoom is counted in steps of one over this.
pub(crate) const ZOOM_STEPS: u32 = 8;

#[derive(Clone, Copy)]
pub(super) struct Chart {
    /// Cells along a side: a power of two from 8 to 512.
    pub size: u32,
    pub zoom: u32,
    to_world: Mat3A,
    to_local: Mat3A,
}

impl Chart {
    pub fn new(lamp: &Record, size: u32) -> Self {
        let (cos, sin) = lamp.outer();
        let zoom = if lamp.is_beam() { ((sin + cos) / sin).max(1.0) } else { 1.0 };
        let zoom = ((zoom * ZOOM_STEPS as f32) as u32).min((1 << ZOOM_BITS) - 1);
        Self::about(if lamp.is_beam() { lamp.direction() } else { Vec3A::NEG_Y }, zoom, size)
    }

    pub fn about(axis: Vec3A, zoom: u32, size: u32) -> Self {
        let to_world = basis(axis);
        Self { size, zoom, to_world, to_local: to_world.transpose() }
    }

    /// Turned by a hair. A level's edges would otherwise pass exactly through many of its corners.
    pub fn askew(self) -> Self {
        let to_world =
            Mat3A::from_quat(Quat::from_scaled_axis(vec3(3.1e-5, 4.7e-5, 2.3e-5))) * self.to_world;
        Self { to_world, to_local: to_world.transpose(), ..self }
    }

    /// The cells from its middle to the directions that are square to its axis.
    pub fn half_span(&self) -> f32 {
        (self.size * self.zoom) as f32 / (2 * ZOOM_STEPS) as f32
    }

    /// With the axis as Z.
    #[inline]
    pub fn local(&self, vector: Vec3A) -> Vec3A {
        self.to_local * vector
    }

    /// About how many radians a cell spans. Without zoom, they share out a sphere's 4π.
    pub fn angle(&self) -> f32 {
        3.5 * ZOOM_STEPS as f32 / (self.size * self.zoom) as f32
    }

    pub fn whole(&self) -> IRect {
        IRect::from_corners(IVec2::ZERO, IVec2::splat(self.size as i32))
    }

    /// `at` is in cells.
    pub fn direction(&self, at: Vec2) -> Vec3A {
        self.way(at).normalize()
    }

    /// The same, as far as the octahedron.
    #[inline]
    pub fn way(&self, at: Vec2) -> Vec3A {
        self.to_world * self.on_octahedron(at)
    }

    /// The radians that the cell there spans. Its solid angle goes with the cube of its nearness.
    pub fn angle_at(&self, at: Vec2) -> f32 {
        let length = self.on_octahedron(at).length();
        self.angle() / (1.75 * length * length.sqrt())
    }

    #[inline]
    fn on_octahedron(&self, at: Vec2) -> Vec3A {
        unfold((at - 0.5 * self.size as f32) * self.half_span().recip())
    }

    /// The cells through which a lamp may see a box, and a `margin` of cells, in whole blocks of a
    /// thirty-second of a side.
    pub fn covering(&self, lamp: Vec3A, bounds: Aabb3d, margin: i32) -> IRect {
        let (axis, distance) = (bounds.center() - lamp).normalize_and_length();
        let (sine, block) = (bounds.half_size().length() / distance, self.size as i32 / 32);
        // The map stretches some blocks to nearly twice their usual span.
        let cosine = (sine.asin() + 1.5 * self.angle() * (block + margin) as f32).cos();
        let blocks = (0..32 * 32).map(|it| ivec2(it % 32, it / 32) * block);
        let blocks = blocks.map(|it| IRect::from_corners(it, it + block));
        let seen = blocks
            .filter(|it| sine >= 1.0 || self.direction(it.as_rect().center()).dot(axis) > cosine);
        seen.reduce(|all, it| all.union(it)).unwrap_or_default()
    }
}

/// Two directions square to a unit vector, and itself, after Duff et al. (2017).
fn basis(axis: Vec3A) -> Mat3A {
    let sign = if axis.y > 0.0 { 1.0 } else { -1.0 };
    let a = -1.0 / (sign + axis.y);
    let b = axis.x * axis.z * a;
    mat3a(
        vec3a(1.0 + sign * axis.x * axis.x * a, -sign * axis.x, sign * b),
        vec3a(b, -axis.z, sign + axis.z * axis.z * a),
        axis,
    )
}
