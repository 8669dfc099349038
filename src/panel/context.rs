//! Keeps egui on a camera that the player can see. Left to itself it takes the first that is
//! spawned, even one that draws to an image, and never another.

use bevy::{camera::RenderTarget, prelude::*};
use bevy_egui::{EguiGlobalSettings, EguiPlugin, EguiPreUpdateSet, PrimaryEguiContext};

/// Call it once all plugins are built, since the game may add `EguiPlugin` before ours or after.
pub(super) fn finish(app: &mut App) {
    let is_games_own = app.is_plugin_added::<EguiPlugin>();
    if !is_games_own {
        app.add_plugins(EguiPlugin::default());
        // Bevy finishes only the plugins that it knew of when it began to.
        EguiPlugin::default().finish(app);
    }
    let mut settings = app.world_mut().resource_mut::<EguiGlobalSettings>();
    // A game that has turned this off for its own egui places the context by itself.
    if std::mem::take(&mut settings.auto_create_primary_context) || !is_games_own {
        let homeless = not(any_with_component::<PrimaryEguiContext>);
        let attach = attach.with_input(is_games_own).run_if(homeless);
        app.add_systems(PreUpdate, attach.before(EguiPreUpdateSet::InitContexts));
    }
}

/// The game's own egui would have taken any camera, so it is not left without one.
fn attach(
    InMut(takes_any): InMut<bool>,
    mut commands: Commands,
    cameras: Query<(Entity, &Camera, &RenderTarget)>,
) {
    let ranked = cameras.iter().map(|(entity, camera, target)| {
        (camera.is_active && matches!(target, RenderTarget::Window(_)), camera.order, entity)
    });
    if let Some((.., entity)) = ranked.filter(|&(on_screen, ..)| on_screen || *takes_any).max() {
        commands.entity(entity).insert(PrimaryEguiContext);
    }
}
