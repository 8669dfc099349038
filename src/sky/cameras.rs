//! Which cameras show the sky.

use std::any::TypeId;

use bevy::{
    camera::{RenderTarget, visibility::VisibleEntities},
    light::Skybox,
    prelude::*,
    window::PrimaryWindow,
};

use super::dome::Dome;

/// On a camera: no sky is drawn behind it.
///
/// None is drawn anyway for a camera with a `Skybox` or a transparent clear colour, or for one that
/// draws over another.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct NoSky;

/// Render layers cannot tell two cameras on one layer apart, so the dome is on all layers, and is
/// taken out of the lists of the cameras that should not see it.
pub(super) fn hide_dome(
    domes: Query<(), With<Dome>>,
    mut views: Query<(Entity, &mut VisibleEntities, Has<NoSky>, Has<Skybox>), With<Camera3d>>,
    cameras: Query<(&Camera, &RenderTarget)>,
    window: Query<Entity, With<PrimaryWindow>>,
) {
    let window = window.iter().next();
    for (entity, mut visible, opted_out, has_skybox) in &mut views {
        let Ok((camera, target)) = cameras.get(entity) else { continue };
        let is_overlay = cameras.iter().any(|(below, its_target)| {
            below.is_active
                && below.order < camera.order
                && its_target.normalize(window) == target.normalize(window)
                && covers(camera, below)
        });
        let see_through =
            matches!(camera.clear_color, ClearColorConfig::Custom(c) if c.alpha() < 1.0);
        if opted_out || has_skybox || is_overlay || see_through {
            visible.get_mut(TypeId::of::<Mesh3d>()).retain(|&mesh| !domes.contains(mesh));
        }
    }
}

/// An inset with a picture of its own, such as a mirror, does not count: it wants a sky.
fn covers(camera: &Camera, below: &Camera) -> bool {
    let rects = camera.physical_viewport_rect().zip(below.physical_viewport_rect());
    rects.is_some_and(|(top, bottom)| {
        let keeps_picture = matches!(camera.clear_color, ClearColorConfig::None);
        top.union(bottom) == top || (keeps_picture && !top.intersect(bottom).is_empty())
    })
}
