//! Whether a mesh is in view that can get lamp light only from stand-ins.

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{NoFrustumCulling, RenderLayers},
    },
    ecs::{archetype::Archetypes, component::ComponentIdFor},
    prelude::*,
};

use super::{LampMaterial, NotExtended, SeesLamps, stand_in::NeedsStandIns, with_lamps::Joined};
use crate::{engine::FellBack, inheritance::Under, switch::Gains, viewers::Viewers};

/// A meshlet has a material and no `Mesh3d`.
type IsMesh = Or<(With<Mesh3d>, With<MeshMaterial3d<StandardMaterial>>)>;

/// Bevy's own culling comes too late for this: it also culls the stand-ins.
pub(super) fn detect(
    mut needed: ResMut<NeedsStandIns>,
    (gains, joined, fell_back): (Res<Gains>, Res<Joined>, Res<FellBack>),
    (viewers, opted_out): (Res<Viewers>, Res<Under<NotExtended>>),
    archetypes: &Archetypes,
    mesh: ComponentIdFor<Mesh3d>,
    may_opt_out: Query<Entity, (IsMesh, Without<MeshMaterial3d<LampMaterial>>)>,
    meshes: Query<
        (&InheritedVisibility, &GlobalTransform, Option<&Aabb>, Option<&RenderLayers>),
        Without<SeesLamps>,
    >,
    unculled: Query<(), With<NoFrustumCulling>>,
) {
    let is_in_view = |entity: Entity| {
        let Ok((visible, place, bounds, layers)) = meshes.get(entity) else { return false };
        let bounds = bounds.filter(|_| !unculled.contains(entity));
        visible.get()
            && viewers.iter().any(|viewer| {
                viewer.layers.intersects(layers.unwrap_or_default())
                    && bounds.is_none_or(|bounds| viewer.may_see(bounds, &place.affine()))
            })
    };
    let unjoined = archetypes
        .iter()
        .filter(|kind| kind.contains(*mesh) && !joined.0.iter().any(|&id| kind.contains(id)))
        .flat_map(|kind| kind.entities().iter().map(|entity| entity.id()));
    let opted_out = may_opt_out.iter_many(opted_out.keys()).matched();
    needed.0 = gains.any_on() && (fell_back.get() || unjoined.chain(opted_out).any(is_in_view));
}
