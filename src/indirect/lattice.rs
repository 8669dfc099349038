//! Where the probes stand, and where each is kept.
//!
//! Each level is a cube of probes around a camera, twice as wide as the one before. It wraps round,
//! so a probe keeps its place in memory as the camera moves.

use bevy::{math::Vec3A, prelude::*};

pub(crate) const PROBE_LEVELS: u32 = 5;
/// The metres between the probes of the first level.
pub(crate) const PROBE_SPACING: f32 = 0.5;
/// In spacings. Floors and walls are mostly at whole metres, and so no probe is.
pub(crate) const PROBE_SHIFT: f32 = 0.37;
/// In spacings. A surface takes the light from so far in front of it.
pub(crate) const PROBE_STANDOFF: f32 = 0.1;
/// The probes of a block, which is four along each side.
pub(super) const BLOCK: usize = 64;

/// A block of probes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Key {
    pub level: u32,
    pub at: IVec3,
}

pub(super) fn spacing(level: u32) -> f32 {
    PROBE_SPACING * (1 << level) as f32
}

/// A point in spacings, with the probes at whole numbers.
pub(super) fn on_lattice(point: Vec3A, level: u32) -> Vec3A {
    point / spacing(level) - PROBE_SHIFT
}

impl Key {
    /// The block of the probe at these whole numbers, and its place in that.
    pub fn of(level: u32, probe: IVec3) -> (Self, usize) {
        (Self { level, at: probe >> 2 }, (probe & 3).dot(ivec3(1, 4, 16)) as usize)
    }

    pub fn spacing(self) -> f32 {
        spacing(self.level)
    }

    pub fn probe(self, nth: usize) -> Vec3A {
        let within = IVec3::splat(nth as i32) >> ivec3(0, 2, 4) & 3;
        (self.at.as_vec3a() * 4.0 + within.as_vec3a() + PROBE_SHIFT) * self.spacing()
    }

    pub fn centre(self) -> Vec3A {
        self.probe(0) + 1.5 * self.spacing()
    }

    /// Around all the surfaces that its probes light.
    pub fn bounds(self) -> Aabb3d {
        Aabb3d::new(self.centre(), Vec3A::splat((2.5 + PROBE_STANDOFF) * self.spacing()))
    }
}

/// The size of a level.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Lattice {
    /// Along a side.
    pub blocks: u32,
}

impl Lattice {
    /// In spacings: how far from its camera a level has every probe, wherever in a block that is.
    pub fn reach(self) -> f32 {
        2.0 * self.blocks as f32 - 3.5
    }

    /// The blocks of all levels.
    pub fn len(self) -> usize {
        (PROBE_LEVELS * self.blocks.pow(3)) as usize
    }

    pub fn slot(self, key: Key) -> usize {
        let [x, y, z] = key.at.to_array().map(|it| it.rem_euclid(self.blocks as i32) as u32);
        (((key.level * self.blocks + z) * self.blocks + y) * self.blocks + x) as usize
    }

    /// The lowest block of a level around a point.
    pub fn first(self, level: u32, centre: Vec3A) -> Key {
        let corner = (on_lattice(centre, level) + 0.5) / 4.0 - self.blocks as f32 / 2.0;
        Key { level, at: corner.round().clamp(Vec3A::splat(-1e8), Vec3A::splat(1e8)).as_ivec3() }
    }

    /// That one and all the others.
    pub fn keys(self, first: Key) -> impl Iterator<Item = Key> {
        self.keys_within(first, Aabb3d { min: Vec3A::MIN, max: Vec3A::MAX })
    }

    /// Those of them that light anything within a box.
    pub fn keys_within(self, first: Key, bounds: Aabb3d) -> impl Iterator<Item = Key> {
        let in_blocks = |point, margin: f32| (on_lattice(point, first.level) + margin) / 4.0;
        let low = in_blocks(bounds.min, -4.0 - PROBE_STANDOFF).ceil().as_ivec3().max(first.at);
        let high = in_blocks(bounds.max, 1.0 + PROBE_STANDOFF)
            .floor()
            .as_ivec3()
            .min(first.at + self.blocks as i32 - 1);
        let rows = (low.z..=high.z).flat_map(move |z| (low.y..=high.y).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| {
            (low.x..=high.x).map(move |x| Key { at: ivec3(x, y, z), ..first })
        })
    }
}
