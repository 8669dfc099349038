//! The `Viewpoint` component.

use bevy::prelude::*;

use crate::problem::{InvalidValue, Problems, require};

/// Sets its entity's `Transform` as `gluLookAt` would, whenever it changes. A bad value is reported
/// once, and the transform stays as it was.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
#[require(Transform)]
pub struct Viewpoint {
    /// Where the camera is.
    pub eye: Vec3,
    /// The point that it looks at.
    pub at: Vec3,
    /// The direction that appears upright.
    pub up: Vec3,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self::new(Vec3::ZERO, Vec3::NEG_Z)
    }
}

impl Viewpoint {
    /// Looks from `eye` to `at`, with Y up.
    pub const fn new(eye: Vec3, at: Vec3) -> Self {
        Self { eye, at, up: Vec3::Y }
    }

    /// Sets the direction that appears upright.
    pub const fn with_up(self, up: Vec3) -> Self {
        Self { up, ..self }
    }

    /// The camera's transform, or the reason why there is none.
    pub fn transform(&self) -> Result<Transform, InvalidValue> {
        let Self { eye, at, up } = *self;
        for (what, value) in [("eye", eye), ("at", at), ("up", up)] {
            require(value.length() <= 1e9, what, value, "three numbers, within 1e9 of the origin")?;
        }
        require(eye.distance(at) >= 1e-6, "eye", eye, "a different point from at")?;
        let sine = (at - eye).normalize().cross(up.normalize_or_zero()).length();
        require(
            sine >= 1e-4,
            "up",
            up,
            "neither zero nor along the line of sight; to look straight down, make it [0, 0, -1]",
        )?;
        Ok(Transform::from_translation(eye).looking_at(at, up))
    }

    /// A dolly zoom: moves the eye so that whatever is at `at` keeps its size on screen when the
    /// field of view goes from one angle to another.
    pub fn dolly(self, from_fovy: f32, to_fovy: f32) -> Self {
        let scale = (from_fovy / 2.0).tan() / (to_fovy / 2.0).tan();
        Self { eye: self.at + (self.eye - self.at) * scale, ..self }
    }
}

pub(super) fn place(
    mut cameras: Query<(Entity, &Viewpoint, &mut Transform), Changed<Viewpoint>>,
    mut problems: ResMut<Problems>,
) {
    for (entity, viewpoint, mut transform) in &mut cameras {
        if let Some(placed) = problems.check_on(entity, viewpoint.transform()) {
            *transform = placed;
        }
    }
}
