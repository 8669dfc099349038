//! Making a perspective lens clip at `far`, although Bevy takes every far plane to be infinite.
//!
//! The game's `Camera` keeps an infinite matrix, so that Bevy's helpers give true depths. The
//! renderer gets the finite one, and is told that it is not the usual kind.

use bevy::{
    camera::Camera3dDepthLoadOp,
    light::Skybox,
    pbr::{AtmosphereSettings, ContactShadows, ScreenSpaceReflections},
    prelude::*,
};

/// How a camera's far plane clips.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum FarPlane {
    /// The matrix sees to it.
    #[default]
    InMatrix,
    /// The depth buffer starts at this depth. It is for a camera that marches rays through that
    /// buffer, which Bevy can do only with an infinite matrix.
    ClearedTo(f32),
}

/// Rays are marched, and no background of Bevy's needs an empty depth buffer.
pub(super) type MarchesRays = (
    Or<(With<ScreenSpaceReflections>, With<ContactShadows>)>,
    (Without<Skybox>, Without<AtmosphereSettings>),
);

impl FarPlane {
    pub fn set(&mut self, new: Self, camera: Option<Mut<Camera3d>>) {
        let old = std::mem::replace(self, new);
        let depth = match (old, new) {
            (_, Self::ClearedTo(depth)) if old != new => depth,
            (Self::ClearedTo(_), Self::InMatrix) => 0.0,
            _ => return,
        };
        if let Some(mut camera) = camera {
            camera.depth_load_op = Camera3dDepthLoadOp::Clear(depth);
        }
    }
}
