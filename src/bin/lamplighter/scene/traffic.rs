//! Cars that go round and round, as a function of play time.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drive.after(super::Rebuild));
}

/// A square with rounded corners, which is a circle if it has no straights.
#[derive(Component, Clone, Copy)]
pub struct Circuit {
    pub centre: Vec3,
    /// Half the length of each straight.
    pub straight: f32,
    pub radius: f32,
    /// Metres a second: counter-clockwise from above, or clockwise if negative.
    pub speed: f32,
    /// The share of a lap that it starts at.
    pub start: f32,
}

impl Circuit {
    pub fn circle(radius: f32, speed: f32, start: f32) -> Self {
        Self { centre: Vec3::ZERO, straight: 0.0, radius, speed, start }
    }

    fn place(&self, seconds: f64) -> (Vec3, Quat) {
        let quarter = 2.0 * self.straight + self.radius * FRAC_PI_2;
        let laps = f64::from(self.start) + seconds * f64::from(self.speed / (4.0 * quarter));
        let quarters = 4.0 * laps.rem_euclid(1.0) as f32;
        let along = quarters.fract() * quarter;
        // The first side runs towards -Z at +X, and then bends left.
        let bend = (along - 2.0 * self.straight).max(0.0) / self.radius;
        let pivot = vec3(self.straight, 0.0, self.straight - along.min(2.0 * self.straight));
        let side = Quat::from_rotation_y(quarters.floor() * FRAC_PI_2);
        let heading = side * Quat::from_rotation_y(bend);
        let position = self.centre + side * pivot + heading * Vec3::X * self.radius;
        (
            position,
            if self.speed < 0.0 { heading * Quat::from_rotation_y(TAU / 2.0) } else { heading },
        )
    }
}

fn drive(mut cars: Query<(&Circuit, &mut Transform)>, clock: Res<WorldClock>) {
    let seconds = clock.play_time().as_secs_f64();
    cars.par_iter_mut().for_each(|(circuit, mut transform)| {
        let (translation, rotation) = circuit.place(seconds);
        transform.set_if_neq(Transform { translation, rotation, ..*transform });
    });
}
