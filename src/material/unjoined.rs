//! Whether a mesh is in view that can get lamp light only from stand-ins.

use std::sync::atomic::{AtomicBool, Ordering};

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{NoFrustumCulling, RenderLayers},
    },
    ecs::{
        archetype::Archetypes,
        component::{ComponentId, ComponentIdFor},
    },
    prelude::*,
    render::{MainWorld, RenderApp},
};

use super::{LampMaterial, opting::Opted};
use crate::{
    cameras::Viewers,
    lamp::{LampStore, NeedsStandIns, SeesLamps},
    schedule::LamplighterSystems,
};

/// The `MeshMaterial3d` components of the materials that read the tables.
#[derive(Resource, Default)]
pub(super) struct Joined(Vec<ComponentId>);

impl Joined {
    pub fn add<M: Material>(app: &mut App) {
        let component = app.world_mut().register_component::<MeshMaterial3d<M>>();
        app.world_mut().get_resource_or_init::<Self>().0.push(component);
    }
}

/// Whether the last frame drew something with no room for the tables. Each world has one.
#[derive(Resource, Default)]
pub(super) struct FellBack(AtomicBool);

impl FellBack {
    pub fn note(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<FellBack>().add_systems(
        PostUpdate,
        look.after(LamplighterSystems::Lamps).before(LamplighterSystems::StandIns),
    );
    app.sub_app_mut(RenderApp).add_systems(
        ExtractSchedule,
        |mut fell_back: ResMut<FellBack>, mut main: ResMut<MainWorld>| {
            *main.resource_mut() = std::mem::take(&mut *fell_back);
        },
    );
}

/// A meshlet has a material and no `Mesh3d`.
type IsMesh = Or<(With<Mesh3d>, With<MeshMaterial3d<StandardMaterial>>)>;

/// Bevy's own culling comes too late for this: it also culls the stand-ins.
fn look(
    mut needed: ResMut<NeedsStandIns>,
    (store, joined, fell_back): (Res<LampStore>, Res<Joined>, Res<FellBack>),
    viewers: Viewers,
    archetypes: &Archetypes,
    mesh: ComponentIdFor<Mesh3d>,
    opted: Query<(Entity, &Opted), (IsMesh, Without<MeshMaterial3d<LampMaterial>>)>,
    meshes: Query<
        (&InheritedVisibility, &GlobalTransform, Option<&Aabb>, Option<&RenderLayers>),
        Without<SeesLamps>,
    >,
    unculled: Query<(), With<NoFrustumCulling>>,
) {
    let viewers: Vec<_> = viewers.iter().collect();
    let is_in_view = |entity: Entity| {
        let Ok((visible, place, bounds, layers)) = meshes.get(entity) else { return false };
        let bounds = bounds.filter(|_| !unculled.contains(entity));
        visible.get()
            && viewers.iter().any(|viewer| {
                viewer.layers.intersects(layers.unwrap_or_default())
                    && bounds.is_none_or(|bounds| {
                        viewer.frustum.intersects_obb(bounds, &place.affine(), true, false)
                    })
            })
    };
    let strangers = archetypes
        .iter()
        .filter(|kind| kind.contains(*mesh) && !joined.0.iter().any(|&id| kind.contains(id)))
        .flat_map(|kind| kind.entities().iter().map(|entity| entity.id()));
    let opted_out = opted.iter().filter(|(_, opted)| **opted == Opted::Out).map(|it| it.0);
    needed.0 = store.board.any_on()
        && (fell_back.0.load(Ordering::Relaxed) || strangers.chain(opted_out).any(is_in_view));
}
