//! Copies of a material that only the renderer has, for the meshes that must be drawn otherwise
//! than the rest of its users: left to Bevy's shader, or with their emission or lightmap dimmed.

use std::{any::Any, hash::Hash};

use bevy::{
    asset::{UntypedAssetId, uuid::Uuid},
    camera::visibility::VisibilityClass,
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        system::SystemParam,
    },
    pbr::{
        Lightmap, MaterialExtractionSystems, MeshExtractionSystems, MeshesToReextractNextFrame,
        RenderMaterialInstances, material_uses_bindless_resources,
    },
    platform::collections::HashMap,
    prelude::*,
    render::{
        Extract, RenderApp, RenderStartup,
        camera::{DirtySpecializationSystems, DirtySpecializations},
        erased_render_asset::{AssetExtractionSystems, ErasedRenderAsset, ExtractedAssets},
        renderer::RenderDevice,
        sync_world::MainEntity,
    },
};

use super::{
    LampBindings, WithLamps, deferred, emission::Emission, features::Replaced, opting::Opted,
};
use crate::{
    lamp::LampStore,
    sky::{LightmapDimming, Undimmed},
    tables::{Binding, Sizes, Upload},
};

/// The high halves of twins' ids.
const JOINED: u64 = 0x6c61_6d70_7477_696e;
const LEFT_TO_BEVY: u64 = JOINED + 1;

pub(super) fn is_left_to_bevy<M: Material>(id: AssetId<M>) -> bool {
    matches!(id, AssetId::Uuid { uuid } if uuid.as_u64_pair().0 == LEFT_TO_BEVY)
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct MakeTwins;

pub(super) fn plugin(app: &mut App) {
    let order = MakeTwins
        .after(MaterialExtractionSystems)
        .after(AssetExtractionSystems)
        .after(Upload)
        .before(MeshExtractionSystems)
        .in_set(DirtySpecializationSystems::CheckForChanges);
    app.sub_app_mut(RenderApp).configure_sets(ExtractSchedule, order);
}

pub(super) fn add<M: Material<Data: Copy + Eq + Hash>>(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<Twins<M>>()
        .add_systems(RenderStartup, start::<M>)
        .add_systems(ExtractSchedule, (assign::<M>, copy::<M>).chain().in_set(MakeTwins));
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
    /// The address of the gain that the emission follows.
    channel: Option<u32>,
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
pub(super) struct Twins<M: Material> {
    twins: HashMap<Recipe, Twin>,
    recipes: EntityHashMap<Recipe>,
    count: u64,
    /// Whether the material is bindless on a device with no group to spare.
    must_merge: bool,
    material: std::marker::PhantomData<M>,
}

impl<M: Material> Default for Twins<M> {
    fn default() -> Self {
        let (twins, recipes, count, must_merge, material) = default();
        Self { twins, recipes, count, must_merge, material }
    }
}

impl<M: Material> Twins<M> {
    pub fn any_left_to_bevy(&self) -> bool {
        self.twins.keys().any(|recipe| recipe.lighting == Lighting::Bevys)
    }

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
            let kind = if recipe.lighting == Lighting::Bevys { LEFT_TO_BEVY } else { JOINED };
            self.count += 1;
            let new =
                Twin { id: Uuid::from_u64_pair(kind, self.count), meshes: default(), gains: None };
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
    twins.must_merge =
        !Binding::of(&device).has_spare_group && material_uses_bindless_resources::<M>(&device);
    twins.twins.values_mut().for_each(|twin| twin.gains = None);
}

/// Has Bevy look at a mesh again, as it does when the mesh's material changes.
#[derive(SystemParam)]
struct Requeue<'w> {
    specializations: ResMut<'w, DirtySpecializations>,
    /// Without it, every mesh is extracted in every frame.
    extractions: Option<ResMut<'w, MeshesToReextractNextFrame>>,
}

impl Requeue<'_> {
    fn add(&mut self, mesh: Entity) {
        self.specializations.changed_renderables.insert(mesh.into());
        self.extractions.iter_mut().for_each(|all| _ = all.insert(mesh.into()));
    }
}

type Reassigned<M> = (
    With<MeshMaterial3d<M>>,
    Or<(
        Changed<ViewVisibility>,
        Changed<MeshMaterial3d<M>>,
        Changed<Opted>,
        Changed<Emission>,
        Added<Lightmap>,
        Added<Undimmed>,
    )>,
);

/// Goes by archetype, so that a game's ordinary meshes are never visited.
type MayHaveTwin = Or<(With<Opted>, With<Emission>, With<Lightmap>, Without<Mesh3d>)>;

/// Points each mesh at its twin. Bevy points it at its own material whenever that or its
/// visibility changes.
fn assign<M: Material>(
    mut twins: ResMut<Twins<M>>,
    mut instances: ResMut<RenderMaterialInstances>,
    mut requeue: Requeue,
    mut replaced: ResMut<Replaced>,
    (changed, changed_special): (
        Extract<Query<Entity, Reassigned<M>>>,
        Extract<Query<Entity, (Reassigned<M>, MayHaveTwin)>>,
    ),
    mut removed: Extract<(
        RemovedComponents<MeshMaterial3d<M>>,
        RemovedComponents<Opted>,
        RemovedComponents<Lightmap>,
        RemovedComponents<Undimmed>,
    )>,
    meshes: Extract<
        Query<(
            Ref<MeshMaterial3d<M>>,
            Option<&Opted>,
            Option<&Emission>,
            (Has<VisibilityClass>, Has<Mesh3d>, Has<Lightmap>, Has<Undimmed>),
        )>,
    >,
) {
    let (materials, opted, lightmaps, undimmed) = &mut *removed;
    let removed =
        materials.read().chain(opted.read()).chain(lightmaps.read()).chain(undimmed.read());
    let changed: Vec<_> = match twins.must_merge {
        true => changed.iter().collect(),
        false => changed_special.iter().collect(),
    };
    for mesh in changed.into_iter().chain(removed) {
        let Ok((material, opted, emission, (is_drawn, is_plain_mesh, has_lightmap, is_undimmed))) =
            meshes.get(mesh)
        else {
            twins.set(mesh, None);
            continue;
        };
        let recipe = Recipe {
            source: material.id().untyped(),
            lighting: match opted {
                Some(Opted::Out) => Lighting::Bevys,
                // Bevy draws meshlets by itself, with its own four groups.
                _ if (is_drawn && !is_plain_mesh) || twins.must_merge => Lighting::OursWithinGroup,
                _ => Lighting::Ours,
            },
            channel: emission.and_then(|it| it.channel).map(|channel| channel.address),
            dims_lightmap: has_lightmap && !is_undimmed,
        };
        let special = Some(recipe).filter(|&recipe| recipe != Recipe::plain(recipe.source));
        let was = twins.recipes.get(&mesh).map_or(Lighting::Ours, |old| old.lighting);
        replaced.0 |= was != recipe.lighting && !material.is_changed();
        let is_new = twins.set(mesh, special);
        if is_new {
            requeue.add(mesh);
        }
        if (is_new || special.is_some())
            && let Some(instance) = instances.instances.get_mut(&MainEntity::from(mesh))
        {
            instance.asset_id = twins.id(recipe);
        }
    }
}

/// Slips the twins in among the materials that Bevy has extracted, to be prepared or unloaded.
fn copy<M: Material<Data: Copy + Eq + Hash>>(
    mut twins: ResMut<Twins<M>>,
    mut plain: ResMut<ExtractedAssets<MeshMaterial3d<M>>>,
    mut merged: ResMut<ExtractedAssets<MeshMaterial3d<WithLamps<M>>>>,
    mut requeue: Requeue,
    main: Extract<(Res<Assets<M>>, Res<LampStore>, Res<Sizes>, Option<Res<LightmapDimming>>)>,
) {
    let (materials, store, sizes, dimming) = &*main;
    twins.twins.retain(|recipe, twin| {
        let (source, is_merged) =
            (recipe.source.typed::<M>(), recipe.lighting == Lighting::OursWithinGroup);
        if twin.meshes.is_empty() || plain.removed.contains(&source) {
            twin.gains = None;
            match is_merged {
                true => merged.removed.insert(twin.id.into()),
                false => plain.removed.insert(twin.id.into()),
            };
            return !twin.meshes.is_empty();
        }
        let gains = (
            recipe.channel.map_or(Vec3::ONE, |address| store.board.gain(address)),
            dimming.as_ref().filter(|_| recipe.dims_lightmap).map_or(1.0, |dimming| dimming.0),
        );
        let is_stale = twin.gains != Some(gains)
            || plain.added.contains(&source)
            || (is_merged && sizes.is_changed());
        if is_stale && let Some(mut base) = materials.get(source).cloned() {
            if let Some(standard) = (&mut base as &mut dyn Any).downcast_mut() {
                adjust(standard, recipe.lighting, gains);
            }
            match is_merged {
                true => slip_in(&mut merged, twin.id, WithLamps { base, extension: LampBindings }),
                false => slip_in(&mut plain, twin.id, base),
            }
            twin.gains = Some(gains);
            twin.meshes.iter().for_each(|&mesh| requeue.add(mesh));
        }
        true
    });
}

fn adjust(material: &mut StandardMaterial, lighting: Lighting, (glow, lightmap): (Vec3, f32)) {
    let emissive = material.emissive;
    material.emissive = LinearRgba::from_vec3(emissive.to_vec3() * glow).with_alpha(emissive.alpha);
    material.lightmap_exposure *= lightmap;
    if lighting == Lighting::Bevys {
        deferred::leave_to_bevy(material);
    }
}

fn slip_in<A: ErasedRenderAsset>(all: &mut ExtractedAssets<A>, id: Uuid, twin: A::SourceAsset) {
    all.added.insert(id.into());
    all.extracted.push((id.into(), twin));
}
