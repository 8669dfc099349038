//! The workbench's model matrix.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Factor, Workbench};

/// The factors as they are written. The last acts on a vertex first.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    Tsr,
    Trs,
    Str,
    Srt,
    Rts,
    Rst,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    X,
    Y,
    Z,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Pose {
    pub translation: Vec3,
    pub scale: Vec3,
    /// Degrees about each axis, counter-clockwise.
    pub rotation: Vec3,
    pub order: Order,
    pub spin: bool,
    pub spin_axis: Axis,
    /// Degrees a second.
    pub spin_speed: f32,
    /// Slides, grows and turns it, on top of the rest.
    pub animate: bool,
    seconds_animated: f32,
}

impl Default for Pose {
    fn default() -> Self {
        Self {
            translation: Vec3::ZERO,
            scale: Vec3::ONE,
            rotation: Vec3::ZERO,
            order: Order::Tsr,
            spin: false,
            spin_axis: Axis::Y,
            spin_speed: 45.0,
            animate: false,
            seconds_animated: 0.0,
        }
    }
}

/// The animation repeats after this many seconds.
const PERIOD: f32 = 8.0;

impl Pose {
    pub const SPIN_SPEEDS: std::ops::RangeInclusive<f32> = -720.0..=720.0;

    pub fn is_sane(&self) -> bool {
        self.translation.abs().max(self.scale.abs()).max_element() <= 1e6
    }

    fn factors(&self) -> [Transform; 3] {
        let phase = std::f32::consts::TAU * self.seconds_animated / PERIOD;
        let [x, y, z] = self.rotation.to_array().map(f32::to_radians);
        let t = Transform::from_translation(self.translation + Vec3::X * 0.5 * phase.sin());
        let s = Transform::from_scale(self.scale * (1.0 + 0.5 * (2.0 * phase).sin()));
        let r = Transform::from_rotation(Quat::from_euler(EulerRot::ZYX, z + phase, y, x));
        match self.order {
            Order::Tsr => [t, s, r],
            Order::Trs => [t, r, s],
            Order::Str => [s, t, r],
            Order::Srt => [s, r, t],
            Order::Rts => [r, t, s],
            Order::Rst => [r, s, t],
        }
    }

    fn advance(&mut self, seconds: f32) {
        self.seconds_animated =
            if self.animate { (self.seconds_animated + seconds) % PERIOD } else { 0.0 };
        if self.spin {
            let angle = &mut self.rotation[self.spin_axis as usize];
            *angle = (*angle + self.spin_speed * seconds).rem_euclid(360.0);
        }
    }
}

pub(super) fn advance(mut bench: ResMut<Workbench>, time: Res<Time>) {
    bench.pose.advance(time.delta_secs());
}

pub(super) fn place(bench: Res<Workbench>, mut factors: Query<(&Factor, &mut Transform)>) {
    let transforms = bench.pose.factors();
    for (&Factor(index), mut transform) in &mut factors {
        transform.set_if_neq(transforms[index]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spinning_does_not_depend_on_the_frame_rate_and_each_axis_keeps_its_angle() {
        for frames in [1, 60] {
            let mut pose = Pose { spin: true, ..default() };
            (0..frames).for_each(|_| pose.advance(2.0 / frames as f32));
            pose.spin_axis = Axis::X;
            (0..frames).for_each(|_| pose.advance(1.0 / frames as f32));
            assert!(pose.rotation.abs_diff_eq(vec3(45.0, 90.0, 0.0), 1e-3), "{}", pose.rotation);
        }
    }
}
