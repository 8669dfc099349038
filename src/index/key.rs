//! How space is cut into chunks.

use bevy::{
    math::{Vec3A, Vec3Swizzles},
    prelude::*,
};

use super::record::{Packed, Record};

/// Levels run from 1 to this. A lamp goes to the lowest whose chunks are as wide as its range.
pub(crate) const LEVELS: u32 = 7;
/// The chunks of level `n` are `2^(LEVEL_SHIFT × (n + 1))` metres wide: 64, 512, 4096 and so on.
pub(crate) const LEVEL_SHIFT: u32 = 3;
/// The bits of a key for each of a chunk's X and Z. The level is above them.
pub(crate) const COORDINATE_BITS: u32 = 14;
/// 2³² over the golden ratio, which spreads neighbouring keys evenly (Knuth).
pub(crate) const HASH_FACTOR: u32 = 0x9e37_79b1;

const COORDINATE_MASK: i32 = (1 << COORDINATE_BITS) - 1;

/// Names a chunk: a square column of space, endless in Y. Never zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key(pub(super) u32);

fn width(level: u32) -> f32 {
    (1u32 << (LEVEL_SHIFT * (level + 1))) as f32
}

#[inline]
fn coordinates(level: u32, point: Vec3A) -> IVec2 {
    (point / width(level)).floor().xz().as_ivec2()
}

impl Key {
    /// Above every chunk of the last level.
    pub(super) const WORLD: Self = Self((LEVELS + 1) << (2 * COORDINATE_BITS));

    fn new(level: u32, at: IVec2) -> Self {
        let UVec2 { x, y } = (at & COORDINATE_MASK).as_uvec2();
        Self((level << COORDINATE_BITS | x) << COORDINATE_BITS | y)
    }

    pub fn at(level: u32, point: Vec3A) -> Self {
        Self::new(level, coordinates(level, point))
    }

    /// That of a point, and so many more to each side.
    pub(super) fn around(level: u32, point: Vec3A, more: i32) -> impl Iterator<Item = Self> {
        let (middle, more) = (coordinates(level, point), IVec2::splat(more));
        ChunkRange { level, min: middle.saturating_sub(more), max: middle.saturating_add(more) }
            .keys()
    }

    pub fn level(self) -> u32 {
        self.0 >> (2 * COORDINATE_BITS)
    }

    /// The chunk of the next level that this one lies in.
    pub(super) fn parent(self) -> Option<Self> {
        let inside = || (self.corner() + 0.5 * self.width()).extend(0.0).xzy().into();
        let level = self.level() + 1;
        (self != Self::WORLD)
            .then(|| if level > LEVELS { Self::WORLD } else { Self::at(level, inside()) })
    }

    pub fn width(self) -> f32 {
        width(self.level())
    }

    /// The corner with the least X and Z.
    pub fn corner(self) -> Vec2 {
        self.coordinates().as_vec2() * self.width()
    }

    fn coordinates(self) -> IVec2 {
        let spare = 32 - COORDINATE_BITS;
        let packed = UVec2::new(self.0 >> COORDINATE_BITS, self.0) << spare;
        packed.as_ivec2() >> spare
    }

    /// The distance from a point to the column.
    pub fn distance(self, point: Vec3A) -> f32 {
        let corner = self.corner();
        point.xz().clamp(corner, corner + self.width()).distance(point.xz())
    }

    /// Tells whether a lamp stands in this chunk. Each stands in just one of those that list it.
    pub(super) fn is_home_of(self) -> impl Fn(&Record) -> bool {
        let (low, high) = (self.corner(), self.corner() + self.width());
        move |lamp| (lamp.position().xz().cmpge(low) & lamp.position().xz().cmplt(high)).all()
    }
}

/// The chunks that a lamp may reach.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ChunkRange {
    pub level: u32,
    min: IVec2,
    max: IVec2,
}

impl ChunkRange {
    #[inline]
    pub fn of(lamp: &Record) -> Self {
        Self::around(lamp.bounds(), lamp.range())
    }

    #[inline]
    fn around(bounds: Aabb3d, range: f32) -> Self {
        let farthest = bounds.min.xz().abs().max(bounds.max.xz().abs()).max_element();
        // Far out, small chunks would run out of coordinates.
        let needed = range.max(farthest / (COORDINATE_MASK / 2) as f32);
        let level = (1..LEVELS).find(|&level| width(level) >= needed).unwrap_or(LEVELS);
        Self::at(level, bounds)
    }

    #[inline]
    pub fn at(level: u32, bounds: Aabb3d) -> Self {
        Self { level, min: coordinates(level, bounds.min), max: coordinates(level, bounds.max) }
    }

    pub fn len(self) -> f32 {
        ((self.max - self.min).as_vec2() + 1.0).element_product()
    }

    pub fn contains(self, key: Key) -> bool {
        let at = key.coordinates();
        key.level() == self.level && (at.cmpge(self.min) & at.cmple(self.max)).all()
    }

    /// With how far the lamp may sweep and keep them.
    pub fn with_leeway(lamp: Packed) -> (Self, f32) {
        let lamp = Record::unpack(lamp);
        let (bounds, range) = (lamp.bounds(), lamp.range());
        let (chunks, sides) =
            (Self::around(bounds, range), Vec4::from((bounds.min.xz(), bounds.max.xz())));
        let width = width(chunks.level);
        let within = sides - IVec4::from((chunks.min, chunks.max)).as_vec4() * width;
        // A beam's axis is rounded. So is a place far out, where it also decides the level.
        let leeway = within.min(width - within).min_element() - 0.025 * range - 0.1;
        (chunks, if sides.abs().max_element() < 1e5 { leeway.min(1e4) } else { 0.0 })
    }

    pub fn keys_outside(self, other: Self) -> impl Iterator<Item = Key> {
        self.keys().filter(move |&key| !other.contains(key))
    }

    pub fn keys(self) -> impl Iterator<Item = Key> {
        (self.min.x..=self.max.x).flat_map(move |x| {
            (self.min.y..=self.max.y).map(move |z| Key::new(self.level, IVec2::new(x, z)))
        })
    }
}
