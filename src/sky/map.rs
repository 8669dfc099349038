//! Drawing the sky map, which lights surfaces. `shaders/sky_map.wesl` says what is in it.
//!
//! The GPU makes it with the dome's own function, so that the light is that of the sky that is seen.

use bevy::{
    asset::uuid_handle,
    core_pipeline::FullscreenShader,
    prelude::*,
    render::{
        Extract, RenderApp, RenderStartup,
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue},
        texture::GpuImage,
    },
    shader::ShaderDefVal,
};

use super::{
    SkyLit,
    dome::{DomeAssets, SkyMaterial, SkyUniform},
};
use crate::assets::add_shaders;

const SHADER: Handle<Shader> = uuid_handle!("9c2d7e41-5b3a-4f68-8e17-a04d6c3b52f9");
/// In texels. No table is narrower, so a row is copied into one in a piece.
pub(crate) const SKY_MAP_SIZE: UVec2 = uvec2(2048, 4);
/// For each of the four levels, two squares of the corners of the finest.
const CORNERS_SIZE: UVec2 = uvec2(2 * 49, 4 * 49);

/// In the `RenderGraph`, before any camera.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DrawSkyMap;

pub(super) fn plugin(app: &mut App) {
    add_shaders!(app, "sky_filter" as SHADER);
    app.sub_app_mut(RenderApp)
        .add_systems(RenderStartup, create)
        .add_systems(ExtractSchedule, extract.run_if(resource_exists::<SkyMap>))
        .add_systems(RenderGraph, draw.in_set(DrawSkyMap).in_set(RenderGraphSystems::Begin));
}

/// In the render world.
#[derive(Resource)]
pub(crate) struct SkyMap {
    /// The one that blurs, and the one that gathers each cell's corners.
    passes: [Pass; 2],
    layouts: [BindGroupLayoutDescriptor; 2],
    uniform: UniformBuffer<SkyUniform>,
    /// The sky that it is yet to be drawn for.
    due: Option<SkyMaterial>,
    is_drawn: bool,
}

struct Pass {
    pipeline: CachedRenderPipelineId,
    texture: Texture,
    view: TextureView,
}

impl SkyMap {
    /// `None` until it has been drawn.
    pub fn texture(&self) -> Option<&Texture> {
        self.is_drawn.then_some(&self.passes[1].texture)
    }
}

fn create(
    mut commands: Commands,
    (device, pipelines): (Res<RenderDevice>, Res<PipelineCache>),
    fullscreen: Res<FullscreenShader>,
) {
    let (image, filter) = (
        texture_2d(TextureSampleType::Float { filterable: true }),
        sampler(SamplerBindingType::Filtering),
    );
    let sky = (uniform_buffer::<SkyUniform>(false), image, filter, image, filter);
    let corners = (texture_2d(TextureSampleType::Uint),);
    let layouts = [
        BindGroupLayoutDescriptor::new(
            "sky",
            &BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, sky),
        ),
        BindGroupLayoutDescriptor::new(
            "sky_corners",
            &BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, corners),
        ),
    ];
    let pass = |entry: &'static str, size: UVec2, format: TextureFormat, groups: usize| {
        let defs = [("MATERIAL_BIND_GROUP", 0), ("SKY_MAP_ROW", SKY_MAP_SIZE.x)];
        let pipeline = pipelines.queue_render_pipeline(RenderPipelineDescriptor {
            label: Some("sky_map".into()),
            layout: layouts[..groups].to_vec(),
            vertex: fullscreen.to_vertex_state(),
            fragment: Some(FragmentState {
                shader: SHADER,
                shader_defs: defs.map(|it| ShaderDefVal::UInt(it.0.into(), it.1)).into(),
                entry_point: Some(entry.into()),
                targets: vec![Some(format.into())],
                ..default()
            }),
            ..default()
        });
        let texture = device.create_texture(&TextureDescriptor {
            label: Some("sky_map"),
            size: Extent3d { width: size.x, height: size.y, ..default() },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT
                | TextureUsages::TEXTURE_BINDING
                | TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        Pass { pipeline, view: texture.create_view(&default()), texture }
    };
    let passes = [
        pass("blur", CORNERS_SIZE, TextureFormat::R32Uint, 1),
        pass("gather_corners", SKY_MAP_SIZE, TextureFormat::Rgba32Uint, 2),
    ];
    commands.insert_resource(SkyMap {
        passes,
        layouts,
        uniform: default(),
        due: None,
        is_drawn: false,
    });
}

fn extract(
    mut map: ResMut<SkyMap>,
    dome: Extract<(Res<DomeAssets>, Res<Assets<SkyMaterial>>, Res<SkyLit>)>,
) {
    let (assets, materials, lit) = &*dome;
    let is_due = |it: &&SkyMaterial| !lit.is_empty() && it.sky != *map.uniform.get();
    map.due = materials.get(&assets.material).filter(is_due).cloned();
}

fn draw(
    mut map: ResMut<SkyMap>,
    (pipelines, images): (Res<PipelineCache>, Res<RenderAssets<GpuImage>>),
    queue: Res<RenderQueue>,
    mut context: RenderContext,
) {
    let SkyMap { passes, layouts, uniform, due, is_drawn } = &mut *map;
    let Some(material) = due.take() else { return };
    let (Some(table), Some(clouds), [Some(blur), Some(gather)]) = (
        images.get(&material.table),
        images.get(&material.clouds),
        passes.each_ref().map(|it| pipelines.get_render_pipeline(it.pipeline)),
    ) else {
        return;
    };
    let device = context.render_device().clone();
    uniform.set(material.sky);
    uniform.write_buffer(&device, &queue);
    let group = |nth: usize, entries: &[BindGroupEntry]| {
        device.create_bind_group(None, &pipelines.get_bind_group_layout(&layouts[nth]), entries)
    };
    let sky =
        (&*uniform, &table.texture_view, &table.sampler, &clouds.texture_view, &clouds.sampler);
    let groups = [
        group(0, &BindGroupEntries::sequential(sky)),
        group(1, &BindGroupEntries::single(&passes[0].view)),
    ];
    for (nth, pipeline) in [blur, gather].into_iter().enumerate() {
        let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
            label: Some("sky_map"),
            color_attachments: &[Some(RenderPassColorAttachment {
                view: &passes[nth].view,
                depth_slice: None,
                resolve_target: None,
                ops: default(),
            })],
            ..default()
        });
        pass.set_render_pipeline(pipeline);
        (0..=nth).for_each(|index| pass.set_bind_group(index, &groups[index], &[]));
        pass.draw(0..3, 0..1);
    }
    *is_drawn = true;
}
