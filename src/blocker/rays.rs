//! Rays from a lamp against the blockers around it.

use bevy::{math::Vec3A, shape::Aabb3d};
use obvhs::{ray::Ray, triangle::Triangle};

use super::{
    bvh::{Bvh, convert},
    piece::{self, Piece},
};

/// How close a triangle must be to a lamp of this range to count as its housing or post.
pub(crate) fn clearance(range: f32) -> f32 {
    (range / 24.0).min(0.5)
}

/// The blockers around one lamp.
pub(crate) struct Surroundings {
    pieces: Vec<Piece>,
    origin: Vec3A,
    clearance: f32,
}

impl Surroundings {
    pub(super) fn new(all: &Bvh<Piece>, origin: Vec3A, range: f32, bounds: Aabb3d) -> Option<Self> {
        let mut pieces = Vec::new();
        all.touching(bounds, |piece| {
            let bounds = Aabb3d { min: bounds.min - piece.offset, max: bounds.max - piece.offset };
            piece.triangles.touching(bounds, |_| {
                pieces.push(piece.clone());
                false
            });
            true
        });
        (!pieces.is_empty()).then(|| Self { pieces, origin, clearance: clearance(range) })
    }

    /// How far the lamp can see in a direction, up to `reach`.
    pub fn distance(&self, direction: Vec3A, reach: f32) -> f32 {
        // A ray exactly along the seam of two triangles can miss both, and grids line up so.
        let skewed = (direction + Vec3A::new(3.1e-5, 1.7e-5, 2.3e-5)).normalize();
        let mut ray = Ray::new(convert(self.origin), convert(skewed), 0.0, reach);
        for piece in &self.pieces {
            let origin = self.origin - piece.offset;
            ray.origin = convert(origin);
            ray.tmax = piece.triangles.cast(ray, |ray, triangle| {
                let distance = triangle.intersect(ray);
                let stops = distance < ray.tmax && !self.is_fixture(triangle, origin);
                if stops { distance } else { f32::INFINITY }
            });
        }
        ray.tmax
    }

    fn is_fixture(&self, triangle: &Triangle, origin: Vec3A) -> bool {
        let bounds = piece::bounds(triangle);
        let (low, high) = (bounds.min - origin, bounds.max - origin);
        low.min(-high).with_y(high.y.min(-low.y)).min_element() > -self.clearance
    }
}
