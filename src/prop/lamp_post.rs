//! A lamp post.

use bevy::prelude::*;

use super::parts::{Part, Prop};
use crate::{
    blocker::clearance,
    lamp::Lamp,
    problem::{InvalidValue, require},
    shape::Shape,
    switch::Switch,
};

/// An iron post with a glass globe, standing on its entity's origin.
///
/// The entity's [`Switch`] works it: by default from dusk to dawn, a little staggered, with a warm-up.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[require(Transform, Visibility)]
#[require(Switch = Switch::IMPLIED.with_stagger(600.0).with_warm_up(1.5))]
pub struct LampPost {
    /// The height of the light in metres. The rest is in proportion.
    pub height: f32,
    /// The light.
    pub lamp: Lamp,
}

impl Default for LampPost {
    fn default() -> Self {
        Self { height: 5.0, lamp: Lamp::street() }
    }
}

impl Prop for LampPost {
    fn parts(&self) -> Result<Vec<Part>, InvalidValue> {
        let height = self.height;
        require(
            (1e-3..=1e4).contains(&height),
            "a lamp post's height",
            height,
            "from 1 mm to 10 km",
        )?;
        let iron = Color::srgb(0.13, 0.17, 0.19);
        // A post too large to count as its lamp's fixture would leave the ground below in its shade.
        let is_fixture = 0.08 * height < clearance(self.lamp.range);
        let part = |shape, y: f32, width: f32, tall: f32, color| {
            Part::new(shape, Vec3::Y * y * height, vec3(width, tall, width) * height, color)
        };
        Ok(vec![
            part(Shape::Cube, 0.07, 0.06, 0.14, iron),
            part(Shape::Cube, 0.53, 0.026, 0.8, iron).blocking(is_fixture),
            part(Shape::Cube, 0.935, 0.06, 0.018, iron).blocking(is_fixture),
            part(Shape::icosphere(2), 1.0, 0.062, 0.066, Color::srgb(0.95, 0.93, 0.85))
                .shining(self.lamp),
        ])
    }
}
