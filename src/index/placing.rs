//! Keeps the index in step with the entities that have a `Lamp` or a `LampSet`.

use bevy::{
    camera::visibility::RenderLayers,
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
        system::SystemParam,
    },
    math::Affine3A,
    prelude::*,
};

use super::{
    audience::Audiences,
    lamps::{LampIndex, Owner},
    record::{Packed, Record},
};
use crate::{
    engine::Shown,
    lamp::{BakedLamp, Lamp, LampSet},
    problem::Problems,
    switch::{Circuit, Gains, Wiring, Wirings, seed_at},
    viewers::Viewers,
};

/// For each set, where it stood when its lamps were placed, and the circuits that they are on.
#[derive(Resource, Default)]
pub(super) struct PlacedSets(EntityHashMap<(Affine3A, Vec<Circuit>)>);

#[derive(SystemParam)]
pub(super) struct Placer<'w> {
    index: ResMut<'w, LampIndex>,
    sets: ResMut<'w, PlacedSets>,
    gains: ResMut<'w, Gains>,
    audiences: ResMut<'w, Audiences>,
    problems: ResMut<'w, Problems>,
    wirings: Res<'w, Wirings>,
    viewers: Res<'w, Viewers>,
}

type Moved = Or<(Changed<GlobalTransform>, Changed<InheritedVisibility>)>;
type Surroundings = (&'static GlobalTransform, Option<&'static RenderLayers>, Has<BakedLamp>);

pub(super) fn place(
    mut placer: Placer,
    (moved_lamps, lamps): (
        Query<
            (Entity, Ref<Lamp>, &GlobalTransform, Ref<InheritedVisibility>),
            Or<(Changed<Lamp>, Moved)>,
        >,
        Query<(Ref<Lamp>, Surroundings)>,
    ),
    mut sets: ParamSet<(
        Query<Entity, (With<LampSet>, Or<(Changed<LampSet>, Moved)>)>,
        Query<(&mut LampSet, Surroundings)>,
    )>,
    (mut rewired, relayered): (
        ResMut<Rewired>,
        Query<Entity, (Changed<RenderLayers>, Or<(With<Lamp>, With<LampSet>)>)>,
    ),
    shown: Shown,
) {
    let mut rewired = std::mem::take(&mut rewired.0);
    rewired.extend(placer.wirings.changed().chain(&relayered));
    rewired.extend(placer.index.settle().into_iter().map(Owner::entity));

    // Most lamps that change have only moved a little.
    let edited = moved_lamps.iter().filter(|(entity, lamp, place, visibility)| {
        let (position, forward) = (place.translation_vec3a(), -place.affine().matrix3.z_axis);
        lamp.is_changed()
            || visibility.is_changed()
            || !placer.index.nudge(*entity, position, forward)
    });
    let edited: Vec<_> = edited.map(|it| it.0).filter(|it| !rewired.contains(it)).collect();
    for entity in edited.into_iter().chain(rewired.iter().copied()) {
        let Ok((lamp, (place, layers, is_baked))) = lamps.get(entity) else { continue };
        if shown.contains(entity) {
            let audience = placer.audience(entity, layers, is_baked);
            placer.place_lamp(entity, lamp, place.affine(), audience);
        } else {
            placer.remove(Owner::Lamp(entity));
        }
    }
    let moved_sets: Vec<_> = sets.p0().iter().filter(|it| !rewired.contains(it)).collect();
    let mut sets = sets.p1();
    for entity in moved_sets.into_iter().chain(rewired.iter().copied()) {
        let Ok((mut set, (place, layers, is_baked))) = sets.get_mut(entity) else { continue };
        if set.is_changed() || !shown.contains(entity) {
            placer.remove(Owner::Set(entity));
        }
        if shown.contains(entity) && !set.is_empty() {
            set.bypass_change_detection().first_stood.get_or_insert(place.translation());
            let audience = placer.audience(entity, layers, is_baked);
            placer.place_set(entity, &set, place.affine(), audience, rewired.contains(&entity));
        }
    }
}

impl Placer<'_> {
    fn remove(&mut self, owner: Owner) {
        self.index.remove(owner);
        if let Owner::Set(entity) = owner {
            self.sets.0.remove(&entity);
        }
    }

    fn audience(&mut self, entity: Entity, layers: Option<&RenderLayers>, is_baked: bool) -> u32 {
        self.problems
            .check_on(entity, self.audiences.index_of(layers, is_baked))
            .unwrap_or_default()
    }

    /// A bad value or place leaves the last good one in force.
    fn place_lamp(&mut self, entity: Entity, lamp: Ref<Lamp>, place: Affine3A, audience: u32) {
        let old = self.index.first(Owner::Lamp(entity));
        let new = (lamp.is_changed() || old.is_none())
            .then(|| self.problems.check_on(entity, Record::new(&lamp)));
        let Some(new) = new.flatten().or(old) else { return };
        let placed =
            self.problems.check_on(entity, new.placed(place.translation, -place.matrix3.z_axis));
        let stayed = || old.map(|old| new.placed(old.position(), old.direction()).unwrap_or(old));
        let Some(new) = placed.or_else(stayed) else { return };
        let channel =
            self.wirings.get(&entity).map_or_else(|| self.gains.unswitched(), |it| it.channel);
        let has_shifted =
            old.is_some_and(|old| self.viewers.is_origin_shift(new.position() - old.position()));
        let outcome = self.index.place(
            Owner::Lamp(entity),
            &[new.wired(channel, audience).pack()],
            has_shifted,
        );
        self.problems.check_on(entity, outcome);
    }

    fn place_set(
        &mut self,
        entity: Entity,
        set: &LampSet,
        mut place: Affine3A,
        audience: u32,
        is_rewired: bool,
    ) {
        let owner = Owner::Set(entity);
        let old =
            self.sets.0.get(&entity).map(|it| it.0).filter(|_| self.index.first(owner).is_some());
        if old.is_none()
            && self.problems.check_on(entity, self.index.has_room_for(set.len())).is_none()
        {
            return;
        }
        let was_carried = self.index.is_carried(owner);
        let has_shifted = old.is_some_and(|old| {
            !was_carried
                && old.matrix3 == place.matrix3
                && self.viewers.is_origin_shift(place.translation - old.translation)
        });
        let pose = old
            .filter(|&old| was_carried || (old != place && !has_shifted))
            .and_then(|old| rigid(old, place));
        if pose.is_some_and(|pose| self.index.carry(owner, pose)) {
            place = old.unwrap_or(place);
        } else if was_carried {
            self.index.remove(owner);
        }
        if old != Some(place) || is_rewired || self.index.first(owner).is_none() {
            let (lamps, circuits) = self.records(entity, set, place, audience);
            self.sets.0.insert(entity, (place, circuits));
            self.problems.check_on(entity, self.index.place(owner, &lamps, has_shifted));
        }
    }

    /// A bad lamp gets a record of zeros.
    fn records(
        &mut self,
        entity: Entity,
        set: &LampSet,
        place: Affine3A,
        audience: u32,
    ) -> (Vec<Packed>, Vec<Circuit>) {
        let (mut lamps, mut circuits) = (Vec::with_capacity(set.len()), Vec::new());
        for group in &set.groups {
            let controls = |it: &&Wiring| it.is_own || group.switch.has_default_rule();
            let master = self.wirings.get(&entity).filter(controls);
            let switch = master.map_or(group.switch, |it| group.switch.under(&it.switch()));
            let good =
                self.gains.connect(&switch).and_then(|it| Ok((Record::new(&group.lamp)?, it)));
            let good = self.problems.check_on(entity, good);
            lamps.extend(group.places().map(|(position, forward)| {
                let Some((lamp, circuit)) = &good else { return default() };
                let seed = switch
                    .seed
                    .unwrap_or_else(|| seed_at(set.first_stood.unwrap_or_default() + position));
                let lamp = lamp.wired(self.gains.channel(circuit, seed), audience);
                let placed = lamp.placed(
                    place.transform_point3a(position.into()),
                    place.transform_vector3a(forward.into()),
                );
                self.problems.check_on(entity, placed).map_or(Packed::default(), |it| it.pack())
            }));
            circuits.extend(good.map(|it| it.1));
        }
        (lamps, circuits)
    }
}

/// The motion from one place to another, if it only turns and slides. A rotation that a game adds
/// to in each frame drifts from unit length, so a little scale is let pass.
fn rigid(from: Affine3A, to: Affine3A) -> Option<Isometry3d> {
    let turn = to.matrix3 * from.matrix3.inverse();
    let rotation = Quat::from_mat3a(&turn).normalize();
    let is_rigid =
        Mat3A::from_quat(rotation).abs_diff_eq(turn, 1e-3) && to.translation.length() < 1e9;
    is_rigid.then(|| Isometry3d::new(to.translation - rotation * from.translation, rotation))
}

/// The entities that are to be read afresh, although nothing of theirs looks changed.
#[derive(Resource, Default)]
pub(super) struct Rewired(EntityHashSet);

pub(super) fn rewire<E: EventPattern<Event: EntityEvent>>(
    event: On<E>,
    lamps: Query<(), (Or<(With<Lamp>, With<LampSet>)>, Allow<Disabled>)>,
    mut rewired: ResMut<Rewired>,
) {
    rewired.0.extend(Some(event.event_target()).filter(|&it| lamps.contains(it)));
}

/// For an entity that loses its lamp, its set, or both.
pub(super) fn remove<E: EventPattern<Event: EntityEvent>>(
    owners: &'static [fn(Entity) -> Owner],
) -> impl Fn(On<E>, Placer) {
    move |event, mut placer| {
        owners.iter().for_each(|owner| placer.remove(owner(event.event_target())))
    }
}
