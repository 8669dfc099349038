//! Drawing the sky map, which lights surfaces. `shaders/sky_map.wesl` says what is in it.
//!
//! The GPU makes it with the dome's own function, so that the light is that of the sky that is seen.

use bevy::{
    asset::uuid_handle,
    prelude::*,
    render::{
        Extract, RenderApp, RenderStartup,
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, RenderGraph, RenderGraphSystems, RenderQueue},
        texture::GpuImage,
    },
    shader::ShaderDefVal,
};

use super::{
    SkyLit,
    dome::{DomeAssets, SkyMaterial, SkyUniform},
};
use crate::{
    assets::add_shaders,
    engine::{Offscreen, Offscreens},
};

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
    corners: Offscreen,
    cells: Offscreen,
    uniform: UniformBuffer<SkyUniform>,
    /// The sky that it is yet to be drawn for.
    due: Option<SkyMaterial>,
    is_drawn: bool,
}

impl SkyMap {
    /// `None` until it has been drawn.
    pub fn texture(&self) -> Option<&Texture> {
        self.is_drawn.then_some(&self.cells.texture)
    }
}

fn create(mut commands: Commands, offscreens: Offscreens) {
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
    let defs = [("MATERIAL_BIND_GROUP", 0), ("SKY_MAP_ROW", SKY_MAP_SIZE.x)];
    let entry = |name: &'static str| FragmentState {
        shader: SHADER,
        shader_defs: defs.map(|it| ShaderDefVal::UInt(it.0.into(), it.1)).into(),
        entry_point: Some(name.into()),
        ..default()
    };
    commands.insert_resource(SkyMap {
        corners: offscreens.create(
            entry("blur"),
            &layouts[..1],
            CORNERS_SIZE,
            TextureFormat::R32Uint,
        ),
        cells: offscreens.create(
            entry("gather_corners"),
            &layouts,
            SKY_MAP_SIZE,
            TextureFormat::Rgba32Uint,
        ),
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
    offscreens: Offscreens,
    (images, queue): (Res<RenderAssets<GpuImage>>, Res<RenderQueue>),
    mut context: RenderContext,
) {
    let SkyMap { corners, cells, uniform, due, is_drawn } = &mut *map;
    if let Some(material) = due.take()
        && let Some((table, clouds)) = images.get(&material.table).zip(images.get(&material.clouds))
        && offscreens.is_ready(corners)
        && offscreens.is_ready(cells)
    {
        uniform.set(material.sky);
        uniform.write_buffer(context.render_device(), &queue);
        let sky =
            (&*uniform, &table.texture_view, &table.sampler, &clouds.texture_view, &clouds.sampler);
        let sky = BindGroupEntries::sequential(sky);
        offscreens.draw(corners, &[&sky], &mut context);
        offscreens.draw(cells, &[&sky, &BindGroupEntries::single(&corners.view)], &mut context);
        *is_drawn = true;
    }
}
