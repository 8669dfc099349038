//! Copies of a material that only the renderer has, for the meshes that must be drawn otherwise
//! than the rest of its users: left to Bevy's shader, or with their emission or lightmap dimmed.

use std::{
    any::{Any, TypeId},
    hash::Hash,
};

use bevy::{
    asset::{UntypedAssetId, uuid::Uuid},
    camera::visibility::VisibilityClass,
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
    },
    pbr::Lightmap,
    platform::collections::HashMap,
    prelude::*,
    render::{Extract, RenderApp, RenderStartup, renderer::RenderDevice},
};

use super::{LampBindings, NotExtended, WithLamps, emission::Emissions};
use crate::{
    engine::{
        self, AnyLeftToBevy, DrawnMaterials, DrawnMeshes, Reassigned, Recompiling, Substitute,
    },
    inheritance::Under,
    sky::{LightmapDimming, Undimmed},
    switch::{Channel, Gains},
    tables::Sizes,
};

pub(super) fn add<M: Material<Data: Copy + Eq + Hash>>(app: &mut App) {
    let (twins, recipes, count, cannot_join, material) = default();
    app.sub_app_mut(RenderApp)
        .insert_resource(Twins::<M> { twins, recipes, count, cannot_join, material })
        .add_systems(RenderStartup, start::<M>)
        .add_systems(ExtractSchedule, (assign::<M>, copy::<M>).chain().in_set(Substitute));
}

/// Whose lighting a mesh gets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Lighting {
    Ours,
    /// Ours, for a mesh that can be given the tables only in its material's own bind group.
    OursWithinGroup,
    Bevys,
}

/// Meshes with the same recipe share a twin.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Recipe {
    source: UntypedAssetId,
    lighting: Lighting,
    /// What the emission follows.
    channel: Option<Channel>,
    dims_lightmap: bool,
}

impl Recipe {
    fn plain(source: UntypedAssetId) -> Self {
        Self { source, lighting: Lighting::Ours, channel: None, dims_lightmap: false }
    }
}

struct Twin {
    id: Uuid,
    meshes: EntityHashSet,
    /// What its emission and its lightmap were multiplied by, once it has been made.
    gains: Option<(Vec3, f32)>,
}

#[derive(Resource)]
struct Twins<M: Material> {
    twins: HashMap<Recipe, Twin>,
    recipes: EntityHashMap<Recipe>,
    count: u64,
    cannot_join: bool,
    material: std::marker::PhantomData<M>,
}

impl<M: Material> Twins<M> {
    /// Returns whether the mesh's recipe has changed.
    fn set(&mut self, mesh: Entity, recipe: Option<Recipe>) -> bool {
        let old = match recipe {
            Some(recipe) => self.recipes.insert(mesh, recipe),
            None => self.recipes.remove(&mesh),
        };
        if let Some(twin) = old.and_then(|old| self.twins.get_mut(&old)) {
            twin.meshes.remove(&mesh);
        }
        if let Some(recipe) = recipe {
            self.count += 1;
            let id = engine::substitute_id(self.count, recipe.lighting == Lighting::Bevys);
            let new = Twin { id, meshes: default(), gains: None };
            self.twins.entry(recipe).or_insert(new).meshes.insert(mesh);
        }
        old != recipe
    }

    fn id(&self, recipe: Recipe) -> UntypedAssetId {
        match self.twins.get(&recipe) {
            None => recipe.source,
            Some(twin) if recipe.lighting == Lighting::OursWithinGroup => {
                AssetId::<WithLamps<M>>::from(twin.id).untyped()
            }
            Some(twin) => AssetId::<M>::from(twin.id).untyped(),
        }
    }
}

/// A new device has none of the twins.
fn start<M: Material>(mut twins: ResMut<Twins<M>>, device: Res<RenderDevice>) {
    twins.cannot_join = engine::cannot_join::<M>(&device);
    twins.twins.values_mut().for_each(|twin| twin.gains = None);
}

/// The lightmapped meshes and the meshlets that have changed.
type Unusual<M> = (
    Or<(With<Lightmap>, Without<Mesh3d>)>,
    Or<(Reassigned<M>, Added<Lightmap>, Added<Undimmed>)>,
    With<MeshMaterial3d<M>>,
);

/// Points each mesh at its twin.
fn assign<M: Material>(
    (mut twins, mut drawn, mut recompiling): (ResMut<Twins<M>>, DrawnMeshes, ResMut<Recompiling>),
    reassigned: Extract<Query<Entity, Reassigned<M>>>,
    unusual: Extract<Query<Entity, Unusual<M>>>,
    mut removed: Extract<(
        RemovedComponents<MeshMaterial3d<M>>,
        RemovedComponents<Lightmap>,
        RemovedComponents<Undimmed>,
        RemovedComponents<Disabled>,
    )>,
    main: Extract<(Res<Under<NotExtended>>, Res<Emissions>)>,
    meshes: Extract<
        Query<(
            Ref<MeshMaterial3d<M>>,
            (Has<VisibilityClass>, Has<Mesh3d>, Has<Lightmap>, Has<Undimmed>),
        )>,
    >,
) {
    let (opted_out, emissions) = &*main;
    let (materials, lightmaps, undimmed, enabled) = &mut *removed;
    let removed =
        materials.read().chain(lightmaps.read()).chain(undimmed.read()).chain(enabled.read());
    let changed = opted_out.changed().chain(emissions.changed.iter().copied());
    // In most games no ordinary mesh has a twin, and looking at them all would be for nothing.
    let any_may_differ = twins.cannot_join || !twins.recipes.is_empty() || !opted_out.is_empty();
    let reassigned = any_may_differ.then(|| reassigned.iter()).into_iter().flatten();
    for mesh in reassigned.chain(unusual.iter()).chain(changed).chain(removed) {
        let Ok((material, (is_drawn, is_plain_mesh, has_lightmap, is_undimmed))) = meshes.get(mesh)
        else {
            twins.set(mesh, None);
            continue;
        };
        let recipe = Recipe {
            source: material.id().untyped(),
            lighting: match opted_out.contains_key(&mesh) {
                true => Lighting::Bevys,
                // Bevy draws meshlets by itself, with its own four groups.
                _ if (is_drawn && !is_plain_mesh) || twins.cannot_join => Lighting::OursWithinGroup,
                _ => Lighting::Ours,
            },
            channel: emissions.channel(mesh),
            dims_lightmap: has_lightmap && !is_undimmed,
        };
        let special = Some(recipe).filter(|&recipe| recipe != Recipe::plain(recipe.source));
        let was = twins.recipes.get(&mesh).map_or(Lighting::Ours, |old| old.lighting);
        recompiling.0 |= was != recipe.lighting && !material.is_changed();
        let is_new = twins.set(mesh, special);
        if is_new {
            drawn.requeue(mesh);
        }
        if is_new || special.is_some() {
            drawn.set_material(mesh, twins.id(recipe));
        }
    }
}

/// Has the twins prepared or unloaded along with their sources.
fn copy<M: Material<Data: Copy + Eq + Hash>>(
    (mut twins, mut drawn, any_left): (
        ResMut<Twins<M>>,
        DrawnMeshes,
        Option<ResMut<AnyLeftToBevy>>,
    ),
    (mut plain, mut merged): (DrawnMaterials<M>, DrawnMaterials<WithLamps<M>>),
    main: Extract<(Res<Assets<M>>, Res<Gains>, Res<Sizes>, Option<Res<LightmapDimming>>)>,
) {
    let (materials, switches, sizes, dimming) = &*main;
    twins.twins.retain(|recipe, twin| {
        let (source, is_merged) =
            (recipe.source.typed::<M>(), recipe.lighting == Lighting::OursWithinGroup);
        if twin.meshes.is_empty() || plain.was_removed(source) {
            twin.gains = None;
            match is_merged {
                true => merged.remove(twin.id),
                false => plain.remove(twin.id),
            };
            return !twin.meshes.is_empty();
        }
        let gains = (
            recipe.channel.map_or(Vec3::ONE, |channel| switches.get(channel)),
            dimming.as_ref().filter(|_| recipe.dims_lightmap).map_or(1.0, |dimming| dimming.0),
        );
        let is_stale = twin.gains != Some(gains)
            || plain.was_edited(source)
            || (is_merged && sizes.is_changed());
        if is_stale && let Some(mut base) = materials.get(source).cloned() {
            if let Some(standard) = (&mut base as &mut dyn Any).downcast_mut() {
                adjust(standard, recipe.lighting, gains);
            }
            match is_merged {
                true => merged.insert(twin.id, WithLamps { base, extension: LampBindings }),
                false => plain.insert(twin.id, base),
            }
            twin.gains = Some(gains);
            twin.meshes.iter().for_each(|&mesh| drawn.requeue(mesh));
        }
        true
    });
    if let Some(mut any_left) =
        any_left.filter(|_| TypeId::of::<M>() == TypeId::of::<StandardMaterial>())
    {
        any_left.0 = twins.twins.keys().any(|recipe| recipe.lighting == Lighting::Bevys);
    }
}

fn adjust(material: &mut StandardMaterial, lighting: Lighting, (glow, lightmap): (Vec3, f32)) {
    let emissive = material.emissive;
    material.emissive = LinearRgba::from_vec3(emissive.to_vec3() * glow).with_alpha(emissive.alpha);
    material.lightmap_exposure *= lightmap;
    if lighting == Lighting::Bevys {
        engine::leave_to_bevy(material);
    }
}
