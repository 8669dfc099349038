//! The lamps, their index, their shadows and the probes on the GPU: three integer textures, shared
//! by every material and pass, and written in place.

mod binding;
mod frame;
mod gpu;
mod layouts;
mod sizes;
mod upload;

use bevy::{
    asset::uuid_handle,
    core_pipeline::schedule::{Core3d, Core3dSystems},
    prelude::*,
    render::{
        RenderApp, RenderStartup,
        renderer::{RenderDevice, RenderGraph, RenderGraphSystems},
    },
};

pub(crate) use {binding::Binding, sizes::Sizes};

use crate::{
    assets::add_shaders,
    engine::{self, Substitute},
    index::LampIndex,
    indirect::{self, Probes},
    shadow::Shadows,
    sky::{self, DrawSkyMap},
};

/// Every shader that reads the tables imports this, and so takes on its defs.
pub(crate) const SHADER: Handle<Shader> = uuid_handle!("0b4e7d92-c6a1-4358-9f2d-7e1a5c3b8f60");

/// In `Last`: settles the [`Sizes`] for this frame.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Resize;

/// Sets up the tables and the WGSL that reads them. There must be a renderer.
pub(crate) fn require(app: &mut App) {
    if !app.is_plugin_added::<TablesPlugin>() {
        app.add_plugins((TablesPlugin, engine::lighting));
    }
}

struct TablesPlugin;

impl Plugin for TablesPlugin {
    fn build(&self, app: &mut App) {
        indirect::require(app);
        sky::require_map_format(app);
        add_shaders!(
            app,
            "tables" as SHADER,
            "casters",
            "index",
            "lamps",
            "probes",
            "shadow",
            "surface"
        );
        app.add_systems(Last, sizes::resize.in_set(Resize))
            .sub_app_mut(RenderApp)
            .add_systems(RenderStartup, |mut commands: Commands| {
                commands.remove_resource::<gpu::GpuTables>()
            })
            .add_systems(ExtractSchedule, upload::upload.before(Substitute))
            .add_systems(
                RenderGraph,
                upload::copy_sky_map.after(DrawSkyMap).in_set(RenderGraphSystems::Begin),
            )
            .add_systems(Core3d, upload::select_camera.before(Core3dSystems::Prepass));
    }

    fn finish(&self, app: &mut App) {
        let world = app.world_mut();
        let side = world.resource::<RenderDevice>().limits().max_texture_dimension_2d;
        let width = 1u32 << side.min(8192).ilog2();
        let layouts = layouts::module(width.ilog2(), Binding::of(world.resource()));
        std::mem::forget(world.add_asset::<Shader>(layouts));
        world.insert_resource(Sizes::new(width));
        world.resource_mut::<LampIndex>().upload_up_to(width.saturating_mul(side));
        // The probes have up to a quarter of the shadows' texture.
        world.resource_mut::<Shadows>().upload_up_to(width.saturating_mul(side / 4 * 3));
        world.resource_mut::<Probes>().table.upload_up_to(width.saturating_mul(side / 4));
    }
}
