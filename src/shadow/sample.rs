//! What one ray from a lamp has met. Lengths are in the lamp's ranges, and the lamp is at the origin.

use bevy::math::Vec3A;

#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    /// Where the ray ended.
    pub point: Vec3A,
    /// Of the surface there, on the side away from the lamp. Zero if it met none.
    pub normal: Vec3A,
}

impl Sample {
    pub fn is_hit(&self) -> bool {
        self.normal != Vec3A::ZERO
    }

    /// Whether one plane can stand for both, in a map whose cells span `angle`: they are on a
    /// smooth surface, or on either side of a ridge, where the plane goes inside the body.
    pub fn joins(&self, other: &Self, angle: f32) -> bool {
        if !self.is_hit() || !other.is_hit() {
            return self.is_hit() == other.is_hit();
        }
        let (step, cosine) = (other.point - self.point, self.normal.dot(other.normal));
        // How far each is behind the other's plane.
        let (a, b) = (self.normal.dot(step), -other.normal.dot(step));
        let cell = angle * self.point.length_squared().min(other.point.length_squared()).sqrt();
        let is_smooth = cosine > 0.9 && a.abs().max(b.abs()) < 0.2 * cell;
        let is_ridge = a.min(b) > -0.01 * cell && (cosine > 0.7 || step.length() < 4.0 * cell);
        is_smooth || is_ridge
    }
}
