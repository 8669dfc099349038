//! Giving a camera a matrix of our own, and the renderer another.
//!
//! Test: `lens::with_a_near_far_plane_depths_decals_and_reflections_are_as_without_a_lens`

use bevy::{
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems, sync_world::RenderEntity, view::ExtractedView,
    },
};

/// Replaces the matrix that Bevy has worked out from the camera's projection.
pub(crate) fn set_matrix(camera: &mut Mut<Camera>, clip_from_view: Mat4) {
    if camera.computed.clip_from_view != clip_from_view {
        camera.computed.clip_from_view = clip_from_view;
    }
}

/// The cameras that are drawn with another matrix than their own.
#[derive(Resource, Default)]
pub(crate) struct DrawnWith(pub Vec<(Entity, Mat4)>);

impl DrawnWith {
    pub fn plugin(app: &mut App) {
        app.init_resource::<Self>();
        let apply =
            apply.after(RenderSystems::ExtractCommands).before(RenderSystems::PrepareAssets);
        if let Some(app) = app.get_sub_app_mut(RenderApp) {
            app.init_resource::<Self>()
                .add_systems(ExtractSchedule, extract)
                .add_systems(Render, apply);
        }
    }
}

fn extract(main: Extract<(Res<DrawnWith>, Query<RenderEntity>)>, mut views: ResMut<DrawnWith>) {
    let (cameras, entities) = &*main;
    let view = |&(camera, matrix)| Some((entities.get(camera).ok()?, matrix));
    views.0.extend(cameras.0.iter().filter_map(view));
}

fn apply(
    mut commands: Commands,
    mut matrices: ResMut<DrawnWith>,
    mut views: Query<&mut ExtractedView>,
) {
    for (entity, matrix) in matrices.0.drain(..) {
        if let Ok(mut view) = views.get_mut(entity) {
            view.clip_from_view = matrix;
            // Without one, Bevy's shaders find depths by the matrix, and not by the usual shortcut.
            commands.entity(entity).remove::<Projection>();
        }
    }
}
