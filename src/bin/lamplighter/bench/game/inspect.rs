//! What a frame's time does not show in software: each pass's time, and the lights that a pixel shades.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use bevy::{
    asset::uuid_handle,
    core_pipeline::{
        mip_generation::experimental::depth::early_downsample_depth,
        schedule::Core3d,
        tonemapping::{DebandDither, Tonemapping},
    },
    diagnostic::DiagnosticsStore,
    ecs::schedule::SingleThreadedExecutor,
    pbr::{EARLY_SHADOW_PASS, early_prepass_build_indirect_parameters, per_view_shadow_pass},
    prelude::*,
    render::{
        RenderApp,
        diagnostic::{RecordDiagnostics, RenderDiagnosticsPlugin},
        render_resource::AsBindGroup,
        renderer::RenderContext,
    },
    shader::ShaderRef,
};
use bevy_lamplighter::prelude::*;
use serde::Serialize;

use crate::bench::{
    case::Case,
    rig::{Rig, Way},
    tuning::Tuning,
};

const SHADER: Handle<Shader> = uuid_handle!("0c9d1e55-3b7a-4a43-8d0e-6f1f2a9b7c31");

const LAMPS: &str = "
import bevy_lamplighter::lamps::gather_at;
fn count(in: VertexOutput) -> u32 {
    return u32(gather_at(in.world_position.xyz, in.world_normal).listed);
}";

const CLUSTERED_LIGHTS: &str = "
import bevy_pbr::render::{clustered_forward as clusters, mesh_view_bindings::view};
fn count(in: VertexOutput) -> u32 {
    let index = clusters::view_fragment_cluster_index(in.position.xy, (view.view_from_world * in.world_position).z, false);
    let cluster = clusters::unpack_clusterable_object_index_ranges(index);
    return cluster.first_rect_light_index_offset - cluster.first_point_light_index_offset;
}";

/// Red and green hold the count's two bytes, after the target's sRGB curve. Blue marks a surface.
const WRITE_COUNT: &str = "
@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    let bytes = vec2<f32>(vec2(count(in) & 255u, count(in) >> 8u)) / 255.0;
    return vec4(select(pow((bytes + 0.055) / 1.055, vec2(2.4)), bytes / 12.92, bytes <= vec2(0.04045)), 1.0, 1.0);
}";

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Counter {}

impl Material for Counter {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

#[derive(Serialize)]
pub struct Inspection {
    /// The mean, over the pixels that show a surface, of the lamps or lights that they loop over.
    pub lights_per_pixel: f64,
    /// By the GPU's timestamps. Empty if it has none.
    pub passes_ms: BTreeMap<String, f64>,
}

/// In an app of its own, since timestamps and counting would slow the frames that are timed.
pub fn run(case: &Case, way: Way, tuning: Tuning) -> Result<Inspection> {
    let mut rig = Rig::with(*case, way, |app| {
        app.add_plugins((RenderDiagnosticsPlugin, MaterialPlugin::<Counter>::default()));
        time_shadow_maps(app.sub_app_mut(RenderApp));
        if way != Way::Stock {
            app.add_plugins(WithLampsPlugin::<Counter>::default());
        }
    })?;
    rig.tune(tuning)?;
    rig.picture()?;
    let passes_ms = passes(&mut rig)?;
    Ok(Inspection { lights_per_pixel: lights_per_pixel(&mut rig, way)?, passes_ms })
}

/// Bevy puts no timestamps around these passes.
fn time_shadow_maps(app: &mut SubApp) {
    let span = |is_start: bool| {
        move |mut context: RenderContext| {
            let recorder = context.diagnostic_recorder();
            match is_start {
                true => recorder
                    .as_deref()
                    .begin_time_span(context.command_encoder(), "shadow_maps".into()),
                false => recorder.as_deref().end_time_span(context.command_encoder()),
            }
        }
    };
    let passes = || per_view_shadow_pass::<EARLY_SHADOW_PASS>;
    let start = span(true).after(early_prepass_build_indirect_parameters).before(passes());
    let end = span(false).after(passes()).before(early_downsample_depth);
    // A span must end on the thread that began it.
    app.edit_schedule(Core3d, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()))
        .add_systems(Core3d, (start, end));
}

fn passes(rig: &mut Rig) -> Result<BTreeMap<String, f64>> {
    let mut store = rig.app.world_mut().resource_mut::<DiagnosticsStore>();
    store.iter_mut().for_each(|diagnostic| diagnostic.clear_history());
    (0..6).try_for_each(|frame| rig.frame(frame).map(drop))?;
    let mut passes = BTreeMap::new();
    for diagnostic in rig.app.world().resource::<DiagnosticsStore>().iter() {
        let path: Vec<_> = diagnostic.path().components().collect();
        if let (["render", pass, "elapsed_gpu"], Some(time)) = (&path[..], diagnostic.average()) {
            passes.insert(pass.to_string(), time);
        }
    }
    Ok(passes)
}

fn lights_per_pixel(rig: &mut Rig, way: Way) -> Result<f64> {
    let world = rig.app.world_mut();
    let count = if way == Way::Stock { CLUSTERED_LIGHTS } else { LAMPS };
    let source =
        ["import bevy_pbr::render::forward_io::VertexOutput;", count, WRITE_COUNT].concat();
    world
        .resource_mut::<Assets<Shader>>()
        .insert(&SHADER, Shader::from_wesl(source, "count.wesl"))?;
    let counter = MeshMaterial3d(world.add_asset::<Counter>(Counter {}));
    let mut entities =
        world.query_filtered::<(Entity, Has<Camera>), Or<(With<Mesh3d>, With<Camera>)>>();
    for (entity, is_camera) in entities.iter(world).collect::<Vec<_>>() {
        let mut entity = world.entity_mut(entity);
        match is_camera {
            true => entity.insert((Msaa::Off, Tonemapping::None, DebandDither::Disabled)),
            false => entity.remove::<MeshMaterial3d<StandardMaterial>>().insert(counter.clone()),
        };
    }
    let picture = rig.picture()?;
    let surfaces = picture.pixels().filter(|pixel| pixel[2] == u8::MAX);
    let counts: Vec<_> = surfaces.map(|pixel| u16::from_le_bytes([pixel[0], pixel[1]])).collect();
    ensure!(!counts.is_empty(), "no surface is in view");
    Ok(counts.iter().map(|&count| f64::from(count)).sum::<f64>() / counts.len() as f64)
}
