//! Drawing a mesh with a material that only the renderer has, while the game keeps its own.
//!
//! Test: `host_materials::not_extended_reaches_down_to_the_next_marker_and_can_be_undone`

use std::hash::Hash;

use bevy::{
    asset::{UntypedAssetId, uuid::Uuid},
    ecs::system::SystemParam,
    pbr::{
        MaterialExtractionSystems, MeshExtractionSystems, MeshesToReextractNextFrame,
        RenderMaterialInstances,
    },
    prelude::*,
    render::{
        RenderApp,
        camera::{DirtySpecializationSystems, DirtySpecializations},
        erased_render_asset::{AssetExtractionSystems, ExtractedAssets},
        material_bind_groups::material_uses_bindless_resources,
        renderer::RenderDevice,
        sync_world::MainEntity,
    },
};

use super::{dormancy::Used, shared::has_spare_group};

/// The high halves of substitutes' ids.
const JOINED: u64 = 0x6c61_6d70_7477_696e;
const LEFT_TO_BEVY: u64 = JOINED + 1;

/// The id of the nth substitute. One that is left to Bevy does not join, although its type has.
pub(crate) fn substitute_id(nth: u64, is_left_to_bevy: bool) -> Uuid {
    Uuid::from_u64_pair(if is_left_to_bevy { LEFT_TO_BEVY } else { JOINED }, nth)
}

pub(super) fn is_left_to_bevy<M: Material>(id: AssetId<M>) -> bool {
    matches!(id, AssetId::Uuid { uuid } if uuid.as_u64_pair().0 == LEFT_TO_BEVY)
}

/// Whether a material can get the shared bindings neither in a spare group nor beside its own.
pub(crate) fn cannot_join<M: Material>(device: &RenderDevice) -> bool {
    !has_spare_group(device) && material_uses_bindless_resources::<M>(device)
}

/// In the renderer's extraction: where the two system parameters below can be used.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Substitute;

pub(super) fn plugin(app: &mut App) {
    let order = Substitute
        .after(MaterialExtractionSystems)
        .after(AssetExtractionSystems)
        .before(MeshExtractionSystems)
        .in_set(DirtySpecializationSystems::CheckForChanges);
    app.sub_app_mut(RenderApp).configure_sets(ExtractSchedule, order);
}

/// The meshes whose material Bevy has just set back to their own.
pub(crate) type Reassigned<M> =
    (With<MeshMaterial3d<M>>, Or<(Changed<ViewVisibility>, Changed<MeshMaterial3d<M>>)>);

#[derive(SystemParam)]
pub(crate) struct DrawnMeshes<'w> {
    instances: ResMut<'w, RenderMaterialInstances>,
    specializations: ResMut<'w, DirtySpecializations>,
    /// Without it, every mesh is extracted in every frame.
    extractions: Option<ResMut<'w, MeshesToReextractNextFrame>>,
}

impl DrawnMeshes<'_> {
    pub fn set_material(&mut self, mesh: Entity, material: UntypedAssetId) {
        if let Some(instance) = self.instances.instances.get_mut(&MainEntity::from(mesh)) {
            instance.asset_id = material;
        }
    }

    /// Has Bevy look at a mesh again, as it does when the mesh's material changes.
    pub fn requeue(&mut self, mesh: Entity) {
        self.specializations.changed_renderables.insert(mesh.into());
        self.extractions.iter_mut().for_each(|all| _ = all.insert(mesh.into()));
    }
}

/// The materials that Bevy is about to prepare or to unload.
#[derive(SystemParam)]
pub(crate) struct DrawnMaterials<'w, M: Material<Data: Clone + Eq + Hash>> {
    extracted: ResMut<'w, ExtractedAssets<MeshMaterial3d<M>>>,
    used: Res<'w, Used<M>>,
}

impl<M: Material<Data: Clone + Eq + Hash>> DrawnMaterials<'_, M> {
    pub fn was_edited(&self, id: AssetId<M>) -> bool {
        self.extracted.added.contains(&id)
    }

    pub fn was_removed(&self, id: AssetId<M>) -> bool {
        self.extracted.removed.contains(&id)
    }

    pub fn insert(&mut self, id: Uuid, material: M) {
        self.used.note();
        self.extracted.added.insert(id.into());
        self.extracted.extracted.push((id.into(), material));
    }

    pub fn remove(&mut self, id: Uuid) {
        self.extracted.removed.insert(id.into());
    }
}
