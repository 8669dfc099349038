//! How a shader finds a lamp's shadows. `shaders/shadow.wesl` reads these.
//!
//! A tile has a word for each cell of a map, and after those a texel for each that needs more.

use bevy::math::{Affine3A, Vec3A};

use super::chart::{Chart, ZOOM_BITS};
use crate::{index::Record, packing::layout};

pub(super) const GRAINS_BITS: u32 = 22;
/// The texels of the smallest tile, of which all others are multiples.
pub(crate) const GRAIN: u32 = 16;
/// The zoom of a [`Tile`] with no size, for a lamp that stays dark until it has been traced.
pub(crate) const PENDING: u32 = 1;
/// The same, for a lamp that has a [`Live`]. Its `grains` say which.
pub(crate) const LIVE: u32 = 2;

layout! {
    /// Where a lamp's map is. All zeros is for a lamp that nothing blocks.
    pub(crate) struct Tile: [u32; 1] {
        pub zoom: u32 = Uint(ZOOM_BITS),
        /// It has four times two to this power of cells along a side, or none for zero.
        pub size_bits: u32 = Uint(3),
        /// Its address, in units of [`GRAIN`].
        pub grains: u32 = Uint(GRAINS_BITS),
    }
}

impl Tile {
    pub(super) const PENDING: Self = Self { zoom: PENDING, size_bits: 0, grains: 0 };

    pub(super) fn new(chart: &Chart, address: u32) -> Self {
        Self { zoom: chart.zoom, size_bits: chart.size.ilog2() - 2, grains: address / GRAIN }
    }

    pub(super) fn size(self) -> u32 {
        if self.size_bits == 0 { 0 } else { 4 << self.size_bits }
    }
}

layout! {
    /// What is written anew in each frame for a lamp that moves, has bodies near or changes detail.
    pub(crate) struct Live: [u32; 8] {
        /// From where the lamp was traced to where it is, in ranges, and how its anchor has turned
        /// since, as a quaternion. So a map that lags still has each wall where it is.
        x: f32 = Snorm(19),
        turn_x: f32 = Snorm(13),
        y: f32 = Snorm(19),
        turn_y: f32 = Snorm(13),
        z: f32 = Snorm(19),
        turn_z: f32 = Snorm(13),
        pub tile: u32 = Uint(32),
        axis_x: f32 = Snorm(13),
        axis_y: f32 = Snorm(14),
        /// The share of the tile that it had before.
        pub fading: f32 = Unorm(5),
        axis_z: f32 = Snorm(16),
        inverse_range_squared: f32 = Positive(15),
        pub old_tile: u32 = Uint(32),
        /// Where its lists of casters are, in words from the first `Live`, or zero.
        pub casters: u32 = Uint(32),
    }
}

impl Live {
    /// For a lamp that was `traced` so, and is now at a place. `back` goes from there to the map's world.
    pub(super) fn of(traced: &Record, place: Vec3A, back: Affine3A) -> Self {
        let step = (back.transform_point3a(place) - traced.position()) / traced.range();
        let turn = back.to_scale_rotation_translation().1;
        let [x, y, z] = step.clamp(Vec3A::NEG_ONE, Vec3A::ONE).into();
        let [turn_x, turn_y, turn_z] = (turn.xyz() * turn.w.signum()).into();
        let [axis_x, axis_y, axis_z] = traced.direction().into();
        let inverse_range_squared = traced.range().powi(-2);
        let seen = Self { axis_x, axis_y, axis_z, inverse_range_squared, ..Self::default() };
        Self { x, y, z, turn_x, turn_y, turn_z, ..seen }
    }

    pub(super) fn at_rest(lamp: &Record) -> Self {
        Self::of(lamp, lamp.position(), Affine3A::IDENTITY)
    }
}

/// About how many texels a tile of this size takes in a town. Edges grow with its side, not its area.
pub(super) fn usual_texels(size: u32) -> f32 {
    (size * (5 * size + 96)) as f32 / 16.0
}
