//! A plane behind which a lamp's light does not go, in one word.

use bevy::{math::Vec3A, prelude::*};

use super::sample::Sample;
use crate::packing::layout;

const NEARNESS_BITS: u32 = 15;

layout! {
    /// All zeros is beyond the lamp's range.
    pub(crate) struct Plane: [u32; 1] {
        /// Set in a word that is no plane, but a [`Link`].
        is_link: u32 = Uint(1),
        /// The normal, on the octahedron. It points away from the lamp.
        x: f32 = Snorm(8),
        y: f32 = Snorm(8),
        /// One less its distance from the lamp, in ranges and in lengths of that normal.
        nearness: f32 = Unorm(NEARNESS_BITS),
    }
}

layout! {
    /// Stands for a cell that needs more than one plane.
    pub(crate) struct Link: [u32; 1] {
        pub is_link: u32 = Uint(1),
        /// The address of the cell.
        pub texel: u32 = Uint(31),
    }
}

/// The point of the unit octahedron at a place in the square from -1 to 1. Its middle is +Z.
#[inline]
pub(super) fn unfold(flat: Vec2) -> Vec3A {
    let z = 1.0 - flat.abs().element_sum();
    if z < 0.0 { fold(flat) } else { flat }.extend(z).into()
}

impl Plane {
    /// The nearest with about this normal that leaves all the samples lit.
    pub(super) fn behind<'a>(samples: impl Iterator<Item = &'a Sample>, normal: Vec3A) -> Self {
        let on = normal / normal.abs().element_sum();
        let Vec2 { x, y } = if on.z < 0.0 { fold(on.xy()) } else { on.xy() };
        let plane = Self::unpack(Self { x, y, ..default() }.pack());
        // The distance is found for the normal as it was rounded.
        let normal = plane.normal();
        let distance = samples.map(|it| normal.dot(it.point)).fold(0.0, f32::max);
        Self { nearness: (1.0 - distance - 2.0 / (1 << NEARNESS_BITS) as f32).max(0.0), ..plane }
    }

    #[inline]
    pub(super) fn normal(&self) -> Vec3A {
        unfold(vec2(self.x, self.y))
    }

    /// How far a point is behind it.
    #[inline]
    pub(super) fn depth_of(&self, point: Vec3A) -> f32 {
        self.normal().dot(point) + self.nearness - 1.0
    }
}

/// Between the lower half of the octahedron and the corners of the square, either way.
#[inline]
fn fold(flat: Vec2) -> Vec2 {
    (1.0 - flat.yx().abs()).copysign(flat)
}
