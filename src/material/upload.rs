//! The main world's side of the tables: their limits, their sizes, and what is to be sent.

use bevy::{
    prelude::*,
    render::{MainWorld, RenderApp, RenderStartup, renderer::RenderDevice},
};

use super::{
    constants,
    gpu::{Frame, GpuTables, is_storage},
};
use crate::{
    clock::{Daylight, Gains},
    lamp::{LampStore, Shadows, require_store},
    shaders::{self, Wgsl, wgsl},
};

const TABLES: Wgsl = wgsl!("tables.wgsl");

pub(super) struct UploadPlugin;

/// Has materials bound again if a table has been resized in this frame.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Rebind;

/// The size of the textures of records, words and shadows.
#[derive(Resource, Clone, Copy, PartialEq)]
pub(super) struct Sizes {
    pub width: u32,
    pub heights: [u32; 3],
}

impl Plugin for UploadPlugin {
    fn build(&self, app: &mut App) {
        require_store(app);
        let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
        for library in [wgsl!("surface.wgsl"), TABLES, wgsl!("lamps.wgsl")] {
            library.install(&mut shaders);
        }
        app.add_systems(Last, resize.before(Rebind));
        app.sub_app_mut(RenderApp)
            .add_systems(RenderStartup, |mut commands: Commands| {
                commands.remove_resource::<GpuTables>()
            })
            .add_systems(ExtractSchedule, upload);
    }

    fn finish(&self, app: &mut App) {
        let world = app.world_mut();
        let side = world.resource::<RenderDevice>().limits().max_texture_dimension_2d;
        let width = 1u32 << side.min(8192).ilog2();
        let capacity = width.saturating_mul(side);
        let source = constants::source(width.ilog2());
        shaders::install(&mut world.resource_mut(), "constants.wgsl", source);
        if is_storage(world.resource()) {
            TABLES.redefine(&mut world.resource_mut(), &["STORAGE_LAMP_TABLES"]);
        }
        world.insert_resource(Sizes { width, heights: [1; 3] });

        let is_software = super::features::is_software(world.resource());
        world.resource_mut::<LampStore>().upload_up_to(capacity, is_software);
        let tiles = &mut world.resource_mut::<Shadows>().tiles;
        tiles.table.upload_up_to(capacity);
        tiles.device_capacity = tiles.device_capacity.min(capacity);
    }
}

fn resize(store: Res<LampStore>, shadows: Res<Shadows>, mut sizes: ResMut<Sizes>) {
    let tables = [store.records.table.extent(), store.words.extent(), shadows.tiles.table.extent()];
    let mut new = *sizes;
    for (height, (len, capacity)) in new.heights.iter_mut().zip(tables) {
        // Room to spare makes growing rare. Small tables can afford more of it.
        let needed = len.div_ceil(sizes.width).max(1);
        if needed > *height || needed * 4 < *height - (*height).min(16) {
            *height = (needed + needed / 16 + 2).min(capacity.div_ceil(sizes.width)).max(needed);
        }
    }
    sizes.set_if_neq(new);
}

fn upload(world: &mut World) {
    world.resource_scope(|render, mut main: Mut<MainWorld>| {
        let sizes = *main.resource::<Sizes>();
        let lost = !render.contains_resource::<GpuTables>();
        let mut tables = render.remove_resource().unwrap_or_else(|| GpuTables::new(render, sizes));
        // Only after the device was lost and replaced is there anything to make up for.
        if lost && render.contains_resource::<Uploaded>() {
            main.resource_mut::<LampStore>().rewrite();
            main.resource_mut::<Shadows>().clear();
        }
        render.insert_resource(Uploaded);

        tables.resize(render, sizes);
        let mut store = main.resource_mut::<LampStore>();
        tables.write(render, 0, store.records.take_patches());
        tables.write(render, 1, store.words.take_patches());
        tables.write(render, 2, main.resource_mut::<Shadows>().tiles.table.take_patches());
        if let Ok(frame) = main.run_system_cached(frame) {
            tables.set_frame(render, &frame);
        }
        render.insert_resource(tables);
    });
}

#[derive(Resource)]
struct Uploaded;

fn frame(
    store: Res<LampStore>,
    shadows: Res<Shadows>,
    daylight: Res<Daylight>,
    gains: Gains,
) -> Frame {
    let [fixed, moving] = [&store.fixed.directory, &store.moving.directory]
        .map(|directory| uvec4(directory.span.start, directory.span.len, directory.shift(), 0));
    let shadows = shadows.tiles.directory;
    Frame {
        sun: daylight.sun().direction,
        lamp_gain: gains.lamps(),
        fixed,
        moving,
        levels: store.lit_levels(),
        records_end: store.records.table.len(),
        shadows: uvec2(shadows.start, shadows.len),
    }
}
