//! A car.

use std::f32::consts::PI;

use bevy::prelude::*;

use super::parts::{Part, Prop};
use crate::{lamp::Lamp, problem::InvalidValue, shape::Shape, switch::Switch};

/// A small car, 4 m long, with two headlights and two tail lights. It stands on its entity's origin
/// and faces forward (-Z). Moving it is up to you. The entity's [`Switch`] works its lights.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[require(Transform, Visibility, Switch = Switch::IMPLIED)]
pub struct Car {
    /// The paint.
    pub color: Color,
    /// Each of the two headlights.
    pub headlight: Lamp,
    /// Each of the two tail lights.
    pub tail_light: Lamp,
}

impl Default for Car {
    fn default() -> Self {
        Self::new(Color::srgb(0.78, 0.22, 0.18))
    }
}

impl Car {
    /// A car of this colour.
    pub fn new(color: impl Into<Color>) -> Self {
        Self { color: color.into(), headlight: Lamp::headlight(), tail_light: Lamp::tail_light() }
    }
}

impl Prop for Car {
    fn parts(&self) -> Result<Vec<Part>, InvalidValue> {
        let block = |centre, size, color| Part::new(Shape::Cube, centre, size, color);
        let (glass, rubber) = (Color::srgb(0.14, 0.2, 0.27), Color::srgb(0.09, 0.09, 0.1));
        let mut parts = vec![
            block(vec3(0.0, 0.62, 0.0), vec3(1.75, 0.62, 3.9), self.color).glossy(),
            block(vec3(0.0, 1.17, 0.3), vec3(1.55, 0.5, 2.0), glass).glossy(),
            block(vec3(0.0, 1.46, 0.32), vec3(1.6, 0.09, 2.05), self.color).glossy(),
        ];
        for side in [-1.0, 1.0] {
            let wheel = |z| {
                Part::new(
                    Shape::icosphere(1),
                    vec3(0.82 * side, 0.36, z),
                    vec3(0.16, 0.37, 0.37),
                    rubber,
                )
            };
            let bulb = vec3(0.36, 0.18, 0.08);
            parts.extend([
                wheel(-1.25),
                wheel(1.25),
                block(vec3(0.6 * side, 0.75, -1.97), bulb, Color::srgb(0.95, 0.95, 0.88))
                    .turned(Quat::from_rotation_x(-0.09))
                    .shining(self.headlight),
                block(vec3(0.6 * side, 0.75, 1.97), bulb, Color::srgb(0.55, 0.06, 0.05))
                    .turned(Quat::from_rotation_y(PI))
                    .shining(self.tail_light),
            ]);
        }
        Ok(parts)
    }
}
