//! Asking whether an entity is shown, and hiding one from a single camera.
//!
//! Test: `host_daylight::the_sky_is_behind_each_camera_but_for_overlays_and_those_that_opt_out`

use std::any::TypeId;

use bevy::{
    camera::visibility::{VisibilityPlugin, VisibleEntities},
    ecs::system::SystemParam,
    prelude::*,
};

#[derive(Resource)]
struct IsPropagated(bool);

/// The entities that are not hidden. On a server nothing works that out, and all count as shown.
#[derive(SystemParam)]
pub(crate) struct Shown<'w, 's> {
    is_propagated: Res<'w, IsPropagated>,
    visibilities: Query<'w, 's, &'static InheritedVisibility>,
}

impl Shown<'_, '_> {
    pub fn require(app: &mut App) {
        app.insert_resource(IsPropagated(app.is_plugin_added::<VisibilityPlugin>()));
    }

    pub fn contains(&self, entity: Entity) -> bool {
        !self.is_propagated.0 || self.visibilities.get(entity).is_ok_and(|it| it.get())
    }
}

/// For a system that runs after Bevy's culling.
#[derive(SystemParam)]
pub(crate) struct Culling<'w, 's> {
    views: Query<'w, 's, &'static mut VisibleEntities>,
}

impl Culling<'_, '_> {
    pub fn hide(&mut self, mesh: Entity, camera: Entity) {
        if let Ok(mut visible) = self.views.get_mut(camera) {
            visible.get_mut(TypeId::of::<Mesh3d>()).retain(|&other| other != mesh);
        }
    }
}
