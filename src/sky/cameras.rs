//! Which cameras show the sky.

use bevy::{camera::RenderTarget, light::Skybox, mesh::MeshTag, prelude::*, window::PrimaryWindow};

use super::{
    FixedDaylight,
    dome::{Dome, depth_tag},
};
use crate::{
    cameras::WorldCameras,
    engine::{Culling, Hidden},
};

/// On a camera: no sky is drawn behind it.
///
/// None is drawn anyway for a camera with a `Skybox` or a transparent clear colour, for one that
/// draws over another, or for one that looks at something apart from the world, on a layer of its own.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct NoSky;

/// Render layers cannot tell two cameras on one layer apart, so the dome is on all of the world's layers, and is
/// taken out of the lists of the cameras that should not see it.
pub(super) fn hide_dome(
    domes: Query<(Entity, &MeshTag), (With<Dome>, With<Hidden>)>,
    mut culling: Culling,
    views: Query<(Entity, &Camera3d, Has<NoSky>, Has<Skybox>, Has<FixedDaylight>)>,
    cameras: Query<(&Camera, &RenderTarget)>,
    window: Query<Entity, With<PrimaryWindow>>,
    (world_cameras, clear_color): (Res<WorldCameras>, Res<ClearColor>),
) {
    let window = window.iter().next();
    for (entity, camera_3d, opted_out, has_skybox, is_fixed) in &views {
        let Ok((camera, target)) = cameras.get(entity) else { continue };
        let is_overlay = cameras.iter().any(|(below, its_target)| {
            below.is_active
                && below.order < camera.order
                && its_target.normalize(window) == target.normalize(window)
                && covers(camera, below)
        });
        let see_through = match camera.clear_color {
            ClearColorConfig::Default => clear_color.alpha() < 1.0,
            ClearColorConfig::Custom(color) => color.alpha() < 1.0,
            ClearColorConfig::None => false,
        };
        let wants_none = opted_out || has_skybox || is_fixed || is_overlay || see_through;
        let own = (world_cameras.contains(entity) && !wants_none).then(|| depth_tag(camera_3d));
        for (dome, _) in domes.iter().filter(|&(_, tag)| Some(tag) != own.as_ref()) {
            culling.hide(dome, entity);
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
