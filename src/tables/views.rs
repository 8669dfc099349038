//! Telling the shaders which lamps the camera that is being drawn may see.

use bevy::{
    camera::visibility::RenderLayers,
    core_pipeline::schedule::{Core3d, Core3dSystems},
    prelude::*,
    render::{
        RenderApp,
        renderer::{RenderContext, ViewQuery},
        sync_world::{MainEntity, MainEntityHashMap},
    },
};

use super::GpuTables;
use crate::{cameras::WorldCameras, lamp::LampStore};

/// [`Frame::audiences`](super::gpu::Frame::audiences) for each active camera.
#[derive(Resource, Default)]
pub(super) struct ViewAudiences(MainEntityHashMap<UVec4>);

impl ViewAudiences {
    /// That of all cameras, unless they differ.
    pub fn common(&self) -> Option<UVec4> {
        self.0.values().next().copied().filter(|first| self.0.values().all(|it| it == first))
    }
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<ViewAudiences>()
        .add_systems(Core3d, select.before(Core3dSystems::Prepass));
}

pub(super) fn audiences(
    store: Res<LampStore>,
    world_cameras: Res<WorldCameras>,
    cameras: Query<(Entity, &Camera, Option<&RenderLayers>), With<Camera3d>>,
) -> ViewAudiences {
    let active = cameras.iter().filter(|(_, camera, _)| camera.is_active);
    let views = active.map(|(camera, _, layers)| {
        let (audiences, layers) = (&store.audiences, layers.unwrap_or_default());
        let lit = audiences.seen_on(layers, world_cameras.contains(camera));
        // A camera that draws over another must not draw the world's halos again.
        let haloed = audiences.seen_on(layers, false);
        (camera.into(), uvec4(lit, haloed, audiences.baked(), 0))
    });
    ViewAudiences(views.collect())
}

/// The tables are bound alike for every camera, so they are edited between one and the next.
fn select(
    camera: ViewQuery<&MainEntity>,
    audiences: Res<ViewAudiences>,
    tables: Res<GpuTables>,
    mut context: RenderContext,
) {
    if audiences.common().is_none()
        && let Some(&audiences) = audiences.0.get(camera.into_inner())
    {
        tables.set_audiences(&mut context, audiences);
    }
}
