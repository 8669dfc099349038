//! Gives egui a camera that the player can see. Left to itself it takes the first that is spawned,
//! even one that draws to an image, and never another.

use bevy::{camera::RenderTarget, prelude::*};
use bevy_egui::{EguiGlobalSettings, EguiPreUpdateSet, PrimaryEguiContext};

pub(super) fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<EguiGlobalSettings>().auto_create_primary_context = false;
    let homeless = not(any_with_component::<PrimaryEguiContext>);
    app.add_systems(PreUpdate, attach.run_if(homeless).before(EguiPreUpdateSet::InitContexts));
}

fn attach(mut commands: Commands, cameras: Query<(Entity, &Camera, &RenderTarget)>) {
    let on_screen = cameras.iter().filter(|(_, camera, target)| {
        camera.is_active && matches!(target, RenderTarget::Window(_))
    });
    if let Some((entity, ..)) = on_screen.max_by_key(|(_, camera, _)| camera.order) {
        commands.entity(entity).insert(PrimaryEguiContext);
    }
}
