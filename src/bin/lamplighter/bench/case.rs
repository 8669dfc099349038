//! One scene, seen one way.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

use super::{layouts::Layout, level, view::View};
use crate::scene::{Choice, Scene, city};

#[derive(Clone, Copy)]
pub struct Case {
    pub layout: Layout,
    pub lamps: u64,
    pub cars: u64,
    pub seed: u64,
    pub size: UVec2,
    pub view: View,
    pub hour: f32,
}

impl Case {
    pub fn name(&self) -> String {
        let noon = if self.is_night() { "" } else { "-noon" };
        match self.layout {
            Layout::Game => format!("{:?}-{}{noon}", self.view, self.lamps),
            Layout::City => format!("city-{:?}-{}{noon}", self.view, self.lamps),
            layout => format!("{layout:?}"),
        }
        .to_lowercase()
    }

    pub fn is_night(&self) -> bool {
        self.hour == 0.0
    }

    pub fn city(&self) -> Scene {
        Scene {
            choice: Choice::City,
            seed: self.seed,
            // The game's level takes the place of the smallest city.
            lamps: if self.layout == Layout::Game { 1 } else { self.lamps },
            cars: self.cars,
            ..default()
        }
    }

    /// The day held at the case's hour, and no time played.
    pub fn clock(&self) -> WorldClock {
        let mut clock = WorldClock::default();
        clock.set_hour(self.hour).expect("it is noon or midnight");
        clock.set_paused(true);
        clock
    }

    /// The camera's place in the nth frame: it drives down a street, or flies round the whole city.
    pub fn camera(&self, frame: u32) -> Transform {
        let radius = city::radius(self.lamps).max(60.0);
        let (eye, at) = self.layout.view().unwrap_or(match self.view {
            view if self.layout == Layout::Game => level::view(self.lamps, view),
            View::Street => (
                vec3(city::PITCH + 0.4, 2.5, (0.4 * radius).min(150.0)),
                vec3(city::PITCH - 14.0, 2.0, -200.0),
            ),
            View::Aerial => (vec3(0.45, 1.05, 0.8) * radius, vec3(0.06, 0.0, 0.11) * radius),
        });
        let eye =
            if self.lamps < 100 && self.layout != Layout::Game { eye.with_x(0.4) } else { eye };
        let mut camera = Transform::from_translation(eye).looking_at(at, Vec3::Y);
        camera.translation += camera.forward() * 0.1 * frame as f32;
        camera.rotate_y(0.001 * frame as f32);
        camera
    }

    /// From the street, what is a kilometre off is hidden, or a few pixels.
    pub fn far(&self) -> f32 {
        match self.view {
            View::Aerial if self.layout == Layout::City => 1000.0 + 4.0 * city::radius(self.lamps),
            View::Aerial if self.layout == Layout::Game => 1000.0 + 4.0 * level::radius(self.lamps),
            _ => 1000.0,
        }
    }
}
