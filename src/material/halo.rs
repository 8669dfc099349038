//! Halos and beams, drawn straight from the lamp records.

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::RenderLayers,
    mesh::{MeshTag, MeshVertexBufferLayoutRef, PrimitiveTopology},
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::render_resource::{
        AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
    },
    shader::ShaderRef,
};

use super::{LampBindings, Shading, WithLamps, with_lamps::add_material};
use crate::{
    engine::{self, Hidden},
    lamp::LampStore,
    problem::LastGood,
    scenery::Scenery,
    schedule::{LamplighterSystems, has_renderer},
    shaders::{Wgsl, wgsl},
    sky::Look,
};

const SHADER: Wgsl = wgsl!("halo.wgsl");
/// The lamps that one instance of the mesh draws.
const BATCH: u32 = 1024;

/// Draws a halo around each lit lamp, and narrow beams, as strongly as [`Look::haze`] says. They are
/// on their lamp's render layers, or else on the default one.
#[derive(Default)]
pub struct HaloPlugin;

/// Insert this to hide every halo and beam.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource, Default)]
pub struct NoHalos;

impl Plugin for HaloPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<NoHalos>();
        if has_renderer(app) {
            engine::require(app);
            SHADER.install(&mut app.world_mut().resource_mut());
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
        let roles =
            (0..BATCH * 6).map(|vertex| uvec3(vertex / 6, vertex % 3, vertex / 3 % 2).as_vec3());
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, roles.collect::<Vec<_>>());
        let material = WithLamps { base: HaloMaterial::default(), extension: LampBindings };
        Self { mesh: world.add_asset(mesh), material: world.add_asset(material) }
    }
}

/// The nth instance of the mesh.
#[derive(Component)]
struct Batch(u32);

/// Keeps as many instances as the records need, and none while every lamp is off.
fn cover_lamps(
    mut commands: Commands,
    mut batches: Query<(Entity, &Batch, &mut RenderLayers), With<Hidden>>,
    store: Res<LampStore>,
    (hidden, shading): (Option<Res<NoHalos>>, Option<Res<Shading>>),
    look: Option<Res<LastGood<Look>>>,
    assets: Res<HaloAssets>,
    mut materials: ResMut<Assets<WithLamps<HaloMaterial>>>,
) {
    let physical = shading.is_none_or(|shading| *shading == Shading::Physical);
    let shown = hidden.is_none() && physical && store.lit_levels() != 0;
    let mut missing = vec![shown; store.records.table.len().div_ceil(2 * BATCH) as usize];
    let layers = store.audiences.layers();
    for (entity, &Batch(index), mut own_layers) in &mut batches {
        own_layers.set_if_neq(layers.clone());
        if !missing.get_mut(index as usize).is_some_and(std::mem::take) {
            commands.entity(entity).despawn();
        }
    }
    for (index, _) in (0..).zip(missing).filter(|&(_, missing)| missing) {
        let looks = (Mesh3d(assets.mesh.clone()), MeshMaterial3d(assets.material.clone()));
        let place = (MeshTag(index * 2 * BATCH), InheritedVisibility::VISIBLE, layers.clone());
        commands.spawn((Name::new("Lamp halos"), Batch(index), Scenery, looks, place));
    }

    let air = Vec4::X * look.map_or(Look::default().haze, |look| look.haze);
    if materials.get(&assets.material).is_some_and(|material| material.base.air != air)
        && let Some(mut material) = materials.get_mut(&assets.material)
    {
        material.base.air = air;
    }
}
