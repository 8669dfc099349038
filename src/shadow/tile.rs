//! Traces one lamp's map of distances. `shaders/shadow.wesl` reads it.
//!
//! The map is octahedral about the lamp's axis, and zoomed in on a beam. A texel holds the
//! distances at its four corners, a byte each, so one fetch gives a soft edge.

use bevy::{math::Vec3A, platform::time::Instant, prelude::*};

use crate::{
    blocker::Surroundings,
    index::{Record, Slot},
    packing::layout,
};

layout! {
    /// Where a lamp's map is. All zeros is none.
    pub(crate) struct Tile: [u32; 1] {
        pub zoom: f32 = Uint(ZOOM_BITS),
        /// It has two to this power of texels along a side.
        pub size_bits: u32 = Uint(3),
        /// Its address, in units of [`GRAIN`].
        pub grains: u32 = Uint(GRAINS_BITS),
    }
}

const ZOOM_BITS: u32 = 7;
pub(super) const GRAINS_BITS: u32 = 22;
/// The zoom is counted in steps of one over this.
pub(crate) const ZOOM_STEPS: u32 = 8;
/// The smallest tile, of which all others are multiples.
pub(crate) const GRAIN: u32 = 64;

/// A tile in the making.
pub(super) struct Tracing {
    pub slot: Slot,
    pub size: u32,
    lamp: Record,
    surroundings: Surroundings,
    zoom: u32,
    /// At the corners of the texels, row by row.
    distances: Vec<u8>,
}

impl Tracing {
    /// `size` is a power of two from 8 to 128.
    pub fn new(slot: Slot, lamp: Record, surroundings: Surroundings, size: u32) -> Self {
        let (cos, sin) = lamp.outer();
        // The margin is for surfaces at the beam's rim, which look up a little way off themselves.
        let zoom = if lamp.is_beam() { (0.85 * (sin + cos) / sin).max(1.0) } else { 1.0 };
        let zoom = ((zoom * ZOOM_STEPS as f32) as u32).min((1 << ZOOM_BITS) - 1);
        Self { slot, size, lamp, surroundings, zoom, distances: Vec::new() }
    }

    pub fn is_done(&self) -> bool {
        self.distances.len() as u32 == (self.size + 1).pow(2)
    }

    /// Casts rays until it is done or the deadline has passed, but at least a few.
    pub fn run(&mut self, deadline: Option<Instant>) {
        let axis = if self.lamp.is_beam() { self.lamp.direction() } else { Vec3A::NEG_Y };
        let (across, up) = basis(axis);
        let (corners, range) = (self.size + 1, self.lamp.range());
        let scale = ZOOM_STEPS as f32 / self.zoom as f32;
        for corner in self.distances.len() as u32..corners * corners {
            let at = UVec2::new(corner % corners, corner / corners).as_vec2();
            let flat = (at * (2.0 / self.size as f32) - 1.0) * scale;
            let along = 1.0 - flat.abs().element_sum();
            let flat = if along < 0.0 { (1.0 - flat.yx().abs()).copysign(flat) } else { flat };
            let direction = (across * flat.x + up * flat.y + axis * along).normalize();
            self.distances
                .push((self.surroundings.distance(direction, range) / range * 255.0) as u8);
            if corner % 64 == 63 && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return;
            }
        }
    }

    /// The finished texels, or `None` if no ray met anything.
    pub fn texels(&self) -> Option<Vec<u32>> {
        let rows = || self.distances.chunks(self.size as usize + 1);
        let texels = rows().zip(rows().skip(1)).flat_map(|(row, next)| {
            let pairs = row.windows(2).zip(next.windows(2));
            pairs.map(|(a, b)| u32::from_le_bytes([a[0], a[1], b[0], b[1]]))
        });
        self.distances.iter().any(|&distance| distance < u8::MAX).then(|| texels.collect())
    }

    pub fn word(&self, address: u32) -> u32 {
        Tile { zoom: self.zoom as f32, size_bits: self.size.ilog2(), grains: address / GRAIN }
            .pack()[0]
    }
}

/// Two directions square to a unit vector, after Duff et al. (2017).
fn basis(axis: Vec3A) -> (Vec3A, Vec3A) {
    let sign = if axis.y > 0.0 { 1.0 } else { -1.0 };
    let a = -1.0 / (sign + axis.y);
    let b = axis.x * axis.z * a;
    (
        Vec3A::new(1.0 + sign * axis.x * axis.x * a, -sign * axis.x, sign * b),
        Vec3A::new(b, -axis.z, sign + axis.z * axis.z * a),
    )
}
