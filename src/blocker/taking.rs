//! Keeps the blockers in step with the game's meshes.

use bevy::{ecs::entity::EntityHashMap, math::Affine3A, prelude::*};

use super::{
    bulk::Bulk,
    choosing::Meshes,
    mask::Masks,
    motion::{Motion, Poses},
    opacity::{Opacities, Opacity},
    solid::Solid,
    sources::Sources,
    world::Blockers,
};
use crate::problem::{Problems, require};

/// The share of a moving thing with an alpha mask that is taken to be solid.
const MASKED: f32 = 0.6;

/// What is kept only while there are blockers.
#[derive(Default)]
pub(super) struct Taken {
    motion: Motion,
    /// Where each rigid body, and each mesh that is watched, was last.
    places: EntityHashMap<Affine3A>,
}

pub(super) fn take(
    (mut blockers, mut opacities, mut problems): (
        ResMut<Blockers>,
        ResMut<Opacities>,
        ResMut<Problems>,
    ),
    (mut meshes, poses): (Meshes, Poses),
    (assets, mut events): (Res<Assets<Mesh>>, MessageReader<AssetEvent<Mesh>>),
    mut images: Option<(Res<Assets<Image>>, MessageReader<AssetEvent<Image>>)>,
    (mut taken, mut masks): (Local<Option<Taken>>, Local<Masks>),
) {
    let Blockers { deadline, max_bytes, copies, models, instances, bodies, is_watching } =
        &mut *blockers;
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } | AssetEvent::Removed { id } => {
                copies.follow(id, assets.get(id), *max_bytes / 3);
                models.restart(id);
                taken.iter_mut().for_each(|it| it.motion.forget(id));
            }
            AssetEvent::Unused { id } => {
                copies.follow(id, None, 0);
                models.remove(id);
            }
            AssetEvent::LoadedWithDependencies { .. } => {}
        }
    }
    let mut due = std::mem::take(&mut opacities.changed);
    if let Some((images, events)) = &mut images {
        for event in events.read() {
            let (AssetEvent::Added { id }
            | AssetEvent::Modified { id }
            | AssetEvent::Removed { id }) = *event
            else {
                continue;
            };
            let is_mask = if images.contains(id) {
                opacities.masks.contains(&id)
            } else {
                opacities.masks.remove(&id)
            };
            if masks.follow(id, images.get(id), is_mask) {
                due.extend(opacities.masked_by(id));
            }
        }
    }
    let Some(deadline) = *deadline else {
        if taken.take().is_some() {
            (*models, *instances, *bodies, *is_watching) = default();
        }
        return;
    };
    let is_first = taken.is_none();
    due.extend(meshes.due(is_first));
    let Taken { motion, places } = taken.get_or_insert_default();
    due.extend(motion.settle().into_iter().chain(poses.entities()));

    let sources = Sources(&assets, copies);
    instances.changes.clear();
    due.sort_unstable();
    due.dedup();
    for entity in due {
        let instance = meshes.get(entity).and_then(|mut instance| {
            instance.mask = match opacities.of(entity, meshes.is_marked(entity)) {
                Opacity::Solid => None,
                Opacity::Clear => return None,
                // Where the holes cannot be read, no shadow is less wrong than that of a whole card.
                Opacity::Masked { texture, cutoff, uv_transform } => {
                    Some(masks.get((texture, &images.as_ref()?.0), cutoff, uv_transform)?)
                }
            };
            Some(instance)
        });
        let (pose, was) = (poses.of(entity), places.remove(&entity));
        let was = was.or_else(|| instances.get(entity).map(|it| it.to_world));
        let bulk = instance.as_ref().and_then(|it| it.bulk(models));
        // A bullet would otherwise be at rest for a frame, and have the lamps around it traced again.
        if let Some(new) = instance.as_ref().filter(|_| was.is_none() && !is_first)
            && bulk == Some(Bulk::Slight)
            && !pose.is_deformed()
        {
            motion.watch(entity);
            places.insert(entity, new.to_world);
            continue;
        }
        // A few solids would not do for a ship or a windmill, and so its lamps are traced again.
        let body = instance.as_ref().filter(|it| {
            pose.is_deformed()
                || (motion.is_moving(entity, was.is_some_and(|was| was != it.to_world))
                    && bulk.is_some_and(|it| it <= Bulk::Vehicle))
        });
        let proxy =
            body.and_then(|it| motion.proxy((it.mesh, pose.skin.is_some()), &sources, deadline));
        if let Some((body, proxy)) = body.zip(proxy) {
            let cover = if body.mask.is_some() { MASKED } else { 1.0 };
            let solids = poses.solids(proxy, &pose, body.to_world);
            let solids = solids.map(|it| Solid { opacity: it.opacity * cover, ..it });
            bodies.set(entity, solids, body.layers.clone());
            places.insert(entity, body.to_world);
            instances.set(entity, None, models);
        } else {
            bodies.remove(entity);
            instances.set(entity, instance.filter(|_| pose.skin.is_none()), models);
        }
    }
    *is_watching = motion.is_watching();
    let room = max_bytes.saturating_sub(copies.bytes() + instances.bytes());
    let rebuilt = models.build(&sources, room, deadline);
    instances.close(&rebuilt, models);
    let allowed = "few enough for `LampShadows::max_bytes`; some large meshes stop no light";
    problems.check(require(
        models.all_fit() && !copies.has_refused,
        "the number of blockers' triangles",
        "too high",
        allowed,
    ));
}
