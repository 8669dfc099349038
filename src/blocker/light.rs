//! A lamp, as blockers know it.

use bevy::{camera::visibility::RenderLayers, prelude::*};

pub(crate) struct Light<'a> {
    pub position: Vec3A,
    pub range: f32,
    /// It is stopped by the meshes on any of these.
    pub layers: &'a RenderLayers,
}

impl Light<'_> {
    pub(super) fn box_to(&self, point: Vec3A) -> Aabb3d {
        Aabb3d { min: point.min(self.position), max: point.max(self.position) }
    }
}
