//! The part of space that a lamp may light, in a form that is quick to cut into rows of cells.

use bevy::{
    math::{Vec3A, Vec3Swizzles},
    prelude::*,
};

use super::record::Record;

/// A box, a ball and, for a beam that is near level, a wedge. The light is within all three.
pub(super) struct Footprint {
    pub centre: Vec3A,
    pub low: Vec3A,
    pub high: Vec3A,
    range_squared: f32,
    /// How far it reaches sideways, squared.
    radius_squared: f32,
    /// The inward normals, in X and Z, of the wedge's sides.
    wedge: Option<[Vec2; 2]>,
}

impl Footprint {
    /// `origin` is subtracted from every position, which keeps them small and exact.
    pub fn new(lamp: &Record, origin: Vec3A) -> Self {
        let (range, Aabb3d { min: low, max: high }) = (lamp.range(), lamp.bounds());
        let (mut radius, mut wedge) = (range, None);
        if lamp.is_beam() {
            let heading = lamp.direction().xz();
            let level = heading.length();
            radius *= lamp.extent(Vec3A::splat(level)).x;
            let sin = (lamp.outer().1 + 1e-3) / level;
            if sin < 1.0 {
                let along = heading / level;
                let (forward, side) = (along * sin, along.perp() * (1.0 - sin * sin).sqrt());
                wedge = Some([forward + side, forward - side]);
            }
        }
        Self {
            centre: lamp.position() - origin,
            low: low - origin,
            high: high - origin,
            range_squared: range * range,
            radius_squared: radius * radius,
            wedge,
        }
    }

    /// The least and greatest X that it may light within the given spans of Y and Z.
    pub fn row(&self, y: Vec2, z: Vec2) -> Option<(f32, f32)> {
        let (y, z) = (y - self.centre.y, z - self.centre.z);
        let gap = |span: Vec2| span.x.max(-span.y).max(0.0);
        let squared =
            (self.range_squared - gap(y).powi(2)).min(self.radius_squared) - gap(z).powi(2);
        if squared < 0.0 {
            return None;
        }
        let (mut from, mut to) = (-squared.sqrt(), squared.sqrt());
        for normal in self.wedge.iter().flatten() {
            let limit = -(normal.y * z).max_element() / normal.x;
            if normal.x > 1e-4 {
                from = from.max(limit);
            } else if normal.x < -1e-4 {
                to = to.min(limit);
            }
        }
        let (from, to) =
            (self.low.x.max(from + self.centre.x), self.high.x.min(to + self.centre.x));
        (from <= to).then_some((from, to))
    }
}
