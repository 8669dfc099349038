//! Keeps the blockers in step with the game's meshes.

use bevy::{ecs::system::SystemParam, math::FloatOrd, platform::time::Instant, prelude::*};

use super::{
    bulk::Bulk,
    choosing::Meshes,
    edits::Edits,
    finish::{Finish, Finishes},
    instances::Instance,
    intake::Intake,
    motion::Poses,
    opacity::Opacity,
    proxy::Fit,
    solid::Solid,
    sources::Sources,
    world::{Blockers, part_way_to},
};
use crate::{
    problem::{Problems, require},
    viewers::Viewers,
};

/// The share of a moving thing with an alpha mask that is taken to be solid.
const MASKED: f32 = 0.6;
/// So many new meshes are taken in a frame whatever the budget, unless a mask has to be read.
const LEAST: usize = 64;

#[derive(SystemParam)]
pub(super) struct Taker<'w, 's> {
    blockers: ResMut<'w, Blockers>,
    finishes: ResMut<'w, Finishes>,
    meshes: Meshes<'w, 's>,
    poses: Poses<'w, 's>,
    assets: Edits<'w, 's>,
    viewers: Res<'w, Viewers>,
}

pub(super) fn take(mut taker: Taker, mut problems: ResMut<Problems>) {
    taker.assets.follow(&mut taker.blockers, &mut taker.finishes);
    let mut due = std::mem::take(&mut taker.finishes.changed);
    let intake = taker.blockers.intake.take();
    let Some(deadline) = taker.blockers.deadline else {
        if intake.is_some() {
            let Blockers { models, instances, bodies, .. } = &mut *taker.blockers;
            (*models, *instances, *bodies) = default();
        }
        return;
    };
    due.extend(taker.meshes.due(intake.is_none()));
    let mut intake = intake.unwrap_or_default();
    due.extend(intake.motion.settle().into_iter().chain(taker.poses.entities()));
    due.sort_unstable();
    due.dedup();
    taker.blockers.instances.changes.clear();
    taker.blockers.instances.scenery_changes.clear();
    taker.follow(due, &mut intake, deadline);
    taker.admit(&mut intake, deadline);

    let Blockers { max_bytes, copies, models, instances, .. } = &mut *taker.blockers;
    let room = max_bytes.saturating_sub(copies.bytes() + instances.bytes());
    let rebuilt = models.build(&Sources(&taker.assets.meshes, copies), room, deadline);
    instances.close(&rebuilt, models);
    let allowed = "few enough for `LampShadows::max_bytes`; some large meshes stop no light";
    let all_fit = models.all_fit() && !copies.has_refused;
    problems.check(require(all_fit, "the number of blockers' triangles", "too high", allowed));
    taker.blockers.intake = Some(intake);
}

impl Taker<'_, '_> {
    /// Brings those that are blockers already up to date. The others join the backlog, nearest last.
    fn follow(&mut self, due: Vec<Entity>, intake: &mut Intake, deadline: Instant) {
        let mut new = Vec::new();
        for entity in due {
            match self.look_at(entity) {
                Some((it, _))
                    if !self.blockers.has(entity) && !self.poses.of(entity).is_deformed() =>
                {
                    let distances = self.viewers.iter().map(|viewer| it.distance(viewer.eye));
                    new.push((FloatOrd(-distances.fold(f32::MAX, f32::min)), entity));
                }
                seen => self.place(entity, seen, intake, deadline),
            }
        }
        new.sort_unstable();
        intake.backlog.extend(new.into_iter().map(|it| it.1));
    }

    /// Takes from the backlog for half of the time that is left. Their trees need the rest.
    fn admit(&mut self, intake: &mut Intake, deadline: Instant) {
        let (end, masks) = (part_way_to(deadline, 2), self.blockers.masks.len());
        for taken in 1.. {
            let Some(entity) = intake.backlog.pop() else { break };
            let seen = self.look_at(entity);
            self.place(entity, seen, intake, deadline);
            if (taken >= LEAST || self.blockers.masks.len() != masks) && Instant::now() >= end {
                break;
            }
        }
    }

    /// `None` if it is not to stop light.
    fn look_at(&mut self, entity: Entity) -> Option<(Instance, Finish)> {
        let instance = self.meshes.get(entity)?;
        let finish = self.finishes.of(entity, self.meshes.is_marked(entity));
        (finish.opacity != Opacity::Clear).then_some((instance, finish))
    }

    /// Makes it an instance, a body or neither.
    fn place(
        &mut self,
        entity: Entity,
        seen: Option<(Instance, Finish)>,
        Intake { motion, places, .. }: &mut Intake,
        deadline: Instant,
    ) {
        let Blockers { copies, models, masks, tints, instances, bodies, .. } = &mut *self.blockers;
        let paint = seen.as_ref().map(|it| it.1.paint).unwrap_or_default();
        let instance = seen.and_then(|(mut instance, Finish { opacity, .. })| {
            if let Opacity::Masked { texture, cutoff, uv_transform } = opacity {
                // Where the holes cannot be read, no shadow is less wrong than that of a whole card.
                let images = self.assets.images.as_ref()?;
                instance.mask = Some(masks.get((texture, images), cutoff, uv_transform)?);
            }
            Some(instance)
        });
        let (pose, was) = (self.poses.of(entity), places.remove(&entity));
        let was = was.or_else(|| instances.get(entity).map(|it| it.to_world));
        let bulk = instance.as_ref().and_then(|it| it.bulk(models));
        // A bullet would otherwise be at rest for a frame, and have the lamps around it traced again.
        if let Some(new) = instance.as_ref().filter(|_| was.is_none())
            && bulk == Some(Bulk::Slight)
            && !pose.is_deformed()
        {
            motion.watch(entity);
            places.insert(entity, new.to_world);
            return;
        }
        if instance.as_ref().zip(was).is_some_and(|(it, was)| it.to_world != was) {
            motion.step(entity);
        }
        let fit = |it: &Instance| match bulk {
            _ if pose.skin.is_some() => Some(Fit::Joints),
            _ if pose.is_deformed() => Some(Fit::Shape),
            _ if !motion.is_moving(entity) => None,
            Some(Bulk::Slight | Bulk::Vehicle) => Some(Fit::Shape),
            Some(Bulk::Slab) if it.mask.is_none() => Some(Fit::Sheet),
            // A few solids would not do for a ship or a windmill, and so its lamps are traced again.
            _ => None,
        };
        let key = instance.as_ref().and_then(|it| Some((it.mesh, fit(it)?)));
        let sources = Sources(&self.assets.meshes, copies);
        let proxy = key.and_then(|key| motion.proxy(key, &sources, deadline));
        if let Some((body, proxy)) = instance.as_ref().zip(proxy) {
            let cover = if body.mask.is_some() { MASKED } else { 1.0 };
            let solids = self.poses.solids(proxy, &pose, body.to_world);
            let solids = solids.map(|it| Solid { opacity: it.opacity * cover, ..it });
            bodies.set(entity, solids, body.layers.clone(), proxy.is_cabin);
            places.insert(entity, body.to_world);
            instances.set(entity, None, models);
        } else {
            bodies.remove(entity);
            let instance = instance.filter(|_| pose.skin.is_none()).map(|it| {
                let albedo = tints.albedo(
                    paint,
                    (it.mesh, &self.assets.meshes),
                    self.assets.images.as_deref(),
                );
                Instance { albedo: albedo.filter(|_| !motion.is_moving(entity)), ..it }
            });
            instances.set(entity, instance, models);
        }
    }
}
