//! The main world's side of the tables: their limits, their sizes, and what is to be sent.

use bevy::{
    prelude::*,
    render::{
        MainWorld, RenderApp, RenderStartup,
        renderer::{RenderAdapterInfo, RenderDevice},
    },
};

use super::{
    Binding, constants,
    gpu::{Frame, GpuTables},
    views,
};
use crate::{
    clock::{Daylight, Gains},
    lamp::{LampStore, Shadows, require_store},
    shaders::{self, Wgsl, wgsl},
};

pub(crate) const SHADER: Wgsl = wgsl!("tables.wgsl");

pub(super) struct UploadPlugin;

/// In `Last`: settles the [`Sizes`] for this frame.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Resize;

/// In the renderer's extraction: brings [`GpuTables`] up to date.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Upload;

/// The size of the textures of records, words and shadows.
#[derive(Resource, Clone, Copy, PartialEq)]
pub(crate) struct Sizes {
    pub width: u32,
    pub heights: [u32; 3],
}

impl Plugin for UploadPlugin {
    fn build(&self, app: &mut App) {
        require_store(app);
        let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
        for library in [wgsl!("surface.wgsl"), SHADER, wgsl!("lamps.wgsl")] {
            library.install(&mut shaders);
        }
        app.add_systems(Last, resize.in_set(Resize));
        app.sub_app_mut(RenderApp)
            .add_systems(RenderStartup, |mut commands: Commands| {
                commands.remove_resource::<GpuTables>()
            })
            .add_systems(ExtractSchedule, upload.in_set(Upload));
    }

    fn finish(&self, app: &mut App) {
        let world = app.world_mut();
        let side = world.resource::<RenderDevice>().limits().max_texture_dimension_2d;
        let width = 1u32 << side.min(8192).ilog2();
        let capacity = width.saturating_mul(side);
        let constants = constants::module(width.ilog2(), Binding::of(world.resource()));
        shaders::insert(&mut world.resource_mut(), "constants.wgsl", constants);
        world.insert_resource(Sizes { width, heights: [1; 3] });

        let is_software = is_software(world.resource());
        world.resource_mut::<LampStore>().upload_up_to(capacity, is_software);
        let tiles = &mut world.resource_mut::<Shadows>().tiles;
        tiles.table.upload_up_to(capacity);
        tiles.device_capacity = tiles.device_capacity.min(capacity);
    }
}

pub(crate) fn is_software(adapter: &RenderAdapterInfo) -> bool {
    adapter.device_type == wgpu_types::DeviceType::Cpu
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
        let audiences = main.run_system_cached(views::audiences).unwrap_or_default();
        if let Ok(frame) = main.run_system_cached(frame) {
            let audiences = audiences.common().unwrap_or_default();
            tables.set_frame(render, &Frame { audiences, ..frame });
        }
        render.insert_resource(audiences);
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
        audiences: UVec4::ZERO,
    }
}
