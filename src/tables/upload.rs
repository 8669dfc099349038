//! Sending the tables what has changed.

use bevy::{
    prelude::*,
    render::{
        MainWorld,
        renderer::{RenderContext, ViewQuery},
        sync_world::MainEntity,
    },
};

use super::{
    frame::{Frames, frames},
    gpu::GpuTables,
    sizes::Sizes,
};
use crate::{
    index::{LampIndex, SKY_MAP},
    indirect::Probes,
    shadow::Shadows,
    sky::SkyMap,
};

pub(super) fn upload(render: &mut World) {
    render.resource_scope(|render, mut main: Mut<MainWorld>| {
        let (sizes, old) = (*main.resource::<Sizes>(), render.remove_resource::<GpuTables>());
        // Only after the device was lost and replaced is there anything to make up for.
        if old.is_none() && render.contains_resource::<Frames>() {
            main.resource_mut::<LampIndex>().rewrite();
            main.resource_mut::<Shadows>().clear();
            main.resource_mut::<Probes>().clear();
        }
        let tables = match old {
            Some(old) if old.sizes == sizes => old,
            old => GpuTables::new(render, sizes, old),
        };
        let (records, words) = main.resource_mut::<LampIndex>().take_patches();
        tables.write(render, (0, 0), records);
        tables.write(render, (1, 0), words);
        tables.write(render, (2, 0), main.resource_mut::<Shadows>().take_patches());
        tables.write(render, (2, 1), main.resource_mut::<Probes>().take_patches());
        let has_sky_map = render.get_resource().and_then(SkyMap::texture).is_some();
        let frames = main.run_system_cached_with(frames, has_sky_map).unwrap_or_default();
        frames.common().into_iter().for_each(|frame| tables.set_frame(render, frame));
        render.insert_resource(frames);
        render.insert_resource(tables);
    });
}

/// In each frame, since the CPU's copy of the records has zeros there, and may be uploaded again.
pub(super) fn copy_sky_map(
    map: If<Res<SkyMap>>,
    tables: If<Res<GpuTables>>,
    mut context: RenderContext,
) {
    map.texture().into_iter().for_each(|it| tables.copy_to_records(&mut context, it, SKY_MAP));
}

/// The tables are bound alike for every camera, so they are edited between one and the next.
pub(super) fn select_camera(
    camera: ViewQuery<&MainEntity>,
    (frames, tables): (Res<Frames>, Res<GpuTables>),
    mut context: RenderContext,
) {
    if let Some(frame) = frames.get(camera.into_inner()).filter(|_| frames.common().is_none()) {
        tables.change_frame(&mut context, frame);
    }
}
