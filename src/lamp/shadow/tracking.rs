//! Finds the meshes that block lamp light, and notices when they change.

use bevy::{ecs::entity::EntityHashSet, mesh::skinning::SkinnedMesh, prelude::*};

use super::{LampBlocker, LampShadows, NotLampBlocker, Shadows};
use crate::{
    assets::edited,
    lamp::{Lamp, placing::ObeysVisibility},
};

pub(super) fn track(
    mut shadows: ResMut<Shadows>,
    settings: Res<LampShadows>,
    roots: Query<Entity, With<LampBlocker>>,
    children: Query<&Children>,
    exempt: Query<(), With<NotLampBlocker>>,
    meshes: Query<
        (&Mesh3d, &GlobalTransform, Option<&InheritedVisibility>),
        (Without<SkinnedMesh>, Without<Lamp>),
    >,
    obeys_visibility: Option<Res<ObeysVisibility>>,
    mut mesh_events: MessageReader<AssetEvent<Mesh>>,
    mut seen: Local<EntityHashSet>,
) {
    let edited = edited(&mut mesh_events);
    let obeys_visibility = obeys_visibility.is_some_and(|obeys| obeys.0);

    // Walking the blockers each frame is cheap, and misses no reparenting or late-loading scene.
    seen.clear();
    let mut stack: Vec<_> = roots.iter().filter(|_| settings.enabled).collect();
    while let Some(entity) = stack.pop() {
        if exempt.contains(entity) {
            continue;
        }
        stack.extend(children.get(entity).into_iter().flatten().filter(|&&c| !roots.contains(c)));
        if let Ok((mesh, transform, visibility)) = meshes.get(entity)
            && (!obeys_visibility || visibility.is_some_and(|visibility| visibility.get()))
        {
            seen.insert(entity);
            shadows.blockers.set(
                entity,
                mesh.id(),
                transform.affine(),
                edited.contains(&mesh.id()),
            );
        }
    }
    shadows.blockers.retain(&seen);
}
