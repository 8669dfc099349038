//! Making a perspective lens clip at `far`, although Bevy takes every far plane to be infinite.
//!
//! The game's `Camera` keeps an infinite matrix, so that Bevy's helpers give true depths. The
//! renderer gets the finite one, and is told that it is not the usual kind.

use bevy::{
    camera::Camera3dDepthLoadOp,
    light::Skybox,
    pbr::{AtmosphereSettings, ContactShadows, ScreenSpaceReflections},
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems, sync_world::RenderEntity, view::ExtractedView,
    },
};

use super::Lens;
use crate::schedule::has_renderer;

/// How a camera's far plane clips.
#[derive(Component, Clone, Copy, Default, PartialEq)]
pub(super) enum FarPlane {
    /// The camera's own matrix sees to it.
    #[default]
    InMatrix,
    /// The renderer uses this matrix.
    Finite(Mat4),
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
            (Self::ClearedTo(_), Self::InMatrix | Self::Finite(_)) => 0.0,
            _ => return,
        };
        if let Some(mut camera) = camera {
            camera.depth_load_op = Camera3dDepthLoadOp::Clear(depth);
        }
    }
}

#[derive(Resource, Default)]
struct FiniteViews(Vec<(Entity, Mat4)>);

pub(super) fn plugin(app: &mut App) {
    if has_renderer(app) {
        let apply =
            apply.after(RenderSystems::ExtractCommands).before(RenderSystems::PrepareAssets);
        app.sub_app_mut(RenderApp)
            .init_resource::<FiniteViews>()
            .add_systems(ExtractSchedule, extract)
            .add_systems(Render, apply);
    }
}

fn extract(
    cameras: Extract<Query<(RenderEntity, &FarPlane), With<Lens>>>,
    mut views: ResMut<FiniteViews>,
) {
    views.0.extend(cameras.iter().filter_map(|(view, far_plane)| match *far_plane {
        FarPlane::Finite(matrix) => Some((view, matrix)),
        _ => None,
    }));
}

fn apply(
    mut commands: Commands,
    mut finite: ResMut<FiniteViews>,
    mut views: Query<&mut ExtractedView>,
) {
    for (entity, matrix) in finite.0.drain(..) {
        if let Ok(mut view) = views.get_mut(entity) {
            view.clip_from_view = matrix;
            // Without one, Bevy's shaders find depths by the matrix, and not by the usual shortcut.
            commands.entity(entity).remove::<Projection>();
        }
    }
}
