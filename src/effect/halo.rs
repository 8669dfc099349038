//! Halos and beams, drawn straight from the index's lists.

use bevy::{
    asset::{RenderAssetUsages, uuid_handle},
    mesh::{MeshVertexBufferLayoutRef, PrimitiveTopology},
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::render_resource::{
        AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
    },
    shader::ShaderRef,
};

use crate::{
    assets::add_shaders,
    engine::{self, Scenery},
    index::{Audiences, HALO_LIST, LampIndex},
    material::{LampBindings, Shading, WithLamps, add_material},
    problem::LastGood,
    schedule::{LamplighterSystems, has_renderer},
    sky::Look,
    switch::Gains,
    viewers::Viewers,
};

const SHADER: Handle<Shader> = uuid_handle!("d93b6a04-8e2f-4c71-a5b8-3f1c0e7d9a46");

/// Draws a halo around each lit lamp, and narrow beams, as strongly as [`Look::haze`] says. They are
/// on their lamp's render layers, or else on the default one.
#[derive(Default)]
pub struct HaloPlugin;

/// Insert this to hide every halo and beam.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource, Default)]
#[type_path = "bevy_lamplighter::material::halo"]
pub struct NoHalos;

impl Plugin for HaloPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<NoHalos>();
        if has_renderer(app) {
            engine::require(app);
            add_shaders!(app, "halo" as SHADER);
            add_material::<WithLamps<HaloMaterial>>(app);
            app.init_resource::<HaloAssets>().add_systems(
                PostUpdate,
                cover_lamps.after(LamplighterSystems::Lamps).before(LamplighterSystems::StandIns),
            );
        }
    }
}

#[derive(Asset, AsBindGroup, TypePath, Clone, Default)]
struct HaloMaterial {
    /// The haze, in x.
    #[uniform(0)]
    air: Vec4,
}

impl Material for HaloMaterial {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Add
    }

    /// The halos are one mesh with no place of its own. It is sorted after all else that blends.
    fn depth_bias(&self) -> f32 {
        1e12
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.primitive.cull_mode = None;
        Ok(())
    }
}

#[derive(Resource)]
struct HaloAssets {
    mesh: Handle<Mesh>,
    material: Handle<WithLamps<HaloMaterial>>,
}

impl FromWorld for HaloAssets {
    fn from_world(world: &mut World) -> Self {
        let roles = (0..HALO_LIST as u32 * 6)
            .map(|vertex| uvec3(vertex / 6, vertex % 3, vertex / 3 % 2).as_vec3());
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, roles.collect::<Vec<_>>());
        let material = WithLamps { base: HaloMaterial::default(), extension: LampBindings };
        Self { mesh: world.add_asset(mesh), material: world.add_asset(material) }
    }
}

/// Keeps an instance of the mesh for each list in view. Its tag is the list's address.
fn cover_lamps(
    mut scenery: Scenery<WithLamps<HaloMaterial>>,
    (index, gains, audiences, viewers): (Res<LampIndex>, Res<Gains>, Res<Audiences>, Res<Viewers>),
    (hidden, shading): (Option<Res<NoHalos>>, Option<Res<Shading>>),
    look: Option<Res<LastGood<Look>>>,
    assets: Res<HaloAssets>,
    mut materials: ResMut<Assets<WithLamps<HaloMaterial>>>,
) {
    let is_shown = hidden.is_none() && shading.is_none_or(|it| *it == Shading::Physical);
    let lists = is_shown.then(|| index.halo_lists(&gains, &viewers)).into_iter().flatten();
    scenery.keep(lists.collect(), (&assets.mesh, &assets.material), &audiences.layers());

    let air = Vec4::X * look.map_or(Look::default().haze, |look| look.haze);
    if materials.get(&assets.material).is_some_and(|material| material.base.air != air)
        && let Some(mut material) = materials.get_mut(&assets.material)
    {
        material.base.air = air;
    }
}
