//! What one ray from a lamp has met. Lengths are in the lamp's ranges, and the lamp is at the origin.

use bevy::math::{Vec2, Vec3A};

#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    /// Where the ray ended.
    pub point: Vec3A,
    /// Of the surface there, on the side away from the lamp. Zero if it met none.
    pub normal: Vec3A,
}

impl Sample {
    /// For a ray that has met nothing.
    pub fn open(direction: Vec3A) -> Self {
        Self { point: direction, normal: Vec3A::ZERO }
    }

    pub fn is_hit(&self) -> bool {
        self.normal != Vec3A::ZERO
    }

    /// Whether one plane can stand for both, in a map whose cells span `angle`: they are on a
    /// smooth surface, or on either side of a ridge, where the plane goes inside the body.
    #[inline]
    pub fn joins(&self, other: &Self, angle: f32) -> bool {
        if !self.is_hit() || !other.is_hit() {
            return self.is_hit() == other.is_hit();
        }
        let (depths, cell) = self.depths(other, angle);
        let is_smooth =
            self.normal.dot(other.normal) > 0.9 && depths.abs().max_element() < 0.2 * cell;
        // Two that are both on the line where their planes meet may as well be in a crease.
        let is_telling = self.normal.dot(other.normal) > 0.7 || depths.max_element() > 0.01 * cell;
        is_smooth || (is_telling && self.is_ridge(other, (depths, cell)))
    }

    pub fn is_across_ridge(&self, other: &Self, angle: f32) -> bool {
        self.is_hit() && other.is_hit() && self.is_ridge(other, self.depths(other, angle))
    }

    fn is_ridge(&self, other: &Self, (depths, cell): (Vec2, f32)) -> bool {
        let is_close =
            self.normal.dot(other.normal) > 0.7 || self.point.distance(other.point) < 4.0 * cell;
        depths.min_element() > -0.01 * cell && is_close
    }

    /// How far each is behind the other's plane, and the width of a cell there.
    #[inline]
    fn depths(&self, other: &Self, angle: f32) -> (Vec2, f32) {
        let step = other.point - self.point;
        let cell = angle * self.point.length_squared().min(other.point.length_squared()).sqrt();
        (Vec2::new(self.normal.dot(step), -other.normal.dot(step)), cell)
    }
}
