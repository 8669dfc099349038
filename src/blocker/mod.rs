//! The world's geometry as light meets it, and rays against it.

mod bvh;
mod geometry;
mod piece;
mod rays;

use bevy::{mesh::skinning::SkinnedMesh, prelude::*};

pub(crate) use {
    bvh::Bvh,
    geometry::Blockers,
    rays::{Surroundings, clearance},
};

use crate::{
    assets::edited,
    engine::Shown,
    inheritance::{Under, follow_marker},
    lamp::Lamp,
    schedule::LamplighterSystems,
};

/// The visible meshes on and below this entity stop lamp light, from both sides.
///
/// It is meant for things that seldom move. A mesh must keep its data in the main world, as meshes
/// do by default. Skinned meshes are passed over, and so are a lamp's own housing and post: the
/// triangles that pass within half a metre of it and lie that close to its vertical line.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_lamplighter::lamp::shadow"]
pub struct LampBlocker;

/// Lets lamp light through the meshes on and below this entity, although a [`LampBlocker`] is above.
/// The [shadow maps](crate::shadow::LampShadows::shadow_maps) are Bevy's, and obey `NotShadowCaster` instead.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_lamplighter::lamp::shadow"]
pub struct NotLampBlocker;

/// Brings [`Blockers`] up to date.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TakeBlockers;

/// There must be meshes.
pub(crate) fn plugin(app: &mut App) {
    follow_marker::<LampBlocker, NotLampBlocker>(app, false);
    app.add_systems(PostUpdate, take.in_set(TakeBlockers).in_set(LamplighterSystems::Index));
}

fn take(
    mut blockers: ResMut<Blockers>,
    (marked, assets, shown): (Res<Under<LampBlocker>>, Res<Assets<Mesh>>, Shown),
    meshes: Query<(Entity, &Mesh3d, &GlobalTransform), (Without<SkinnedMesh>, Without<Lamp>)>,
    mut events: MessageReader<AssetEvent<Mesh>>,
) {
    let (edited, is_wanted) = (edited(&mut events), blockers.deadline.is_some());
    let all = meshes
        .iter_many(marked.keys().take_while(|_| is_wanted))
        .matched()
        .filter(|it| shown.contains(it.0));
    blockers.follow(all.map(|(entity, mesh, place)| {
        (entity, mesh.id(), place.affine(), edited.contains(&mesh.id()))
    }));
    blockers.build(&assets);
}
