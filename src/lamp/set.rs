//! Fixed lamps in bulk.

use bevy::{camera::visibility::RenderLayers, ecs::entity_disabling::Disabled, prelude::*};

use super::{
    Lamp, LampStore, Switch, Wiring,
    placing::{AudienceParts, ObeysVisibility},
    record::{Record, Slot},
    switch::seed_at,
    table::Span,
};
use crate::problem::Problems;

/// Many fixed lamps on one entity, at a fraction of the memory and time of an entity each.
///
/// They follow the entity's transform and visibility. Any change to the set indexes all of it
/// again, so make one set for each district, and spawn and despawn those as the player travels.
/// A [`Switch`] on the entity works them all. One further up works those whose rule is the default.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_lamplighter::prelude::*;
/// let posts = (0..1000).map(|i| Transform::from_xyz(i as f32 * 12.0, 6.0, 0.0));
/// let avenue = LampSet::default().with(Lamp::street(), Switch::default(), posts);
/// assert_eq!(avenue.len(), 1000);
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform, Visibility, PlacedSet)]
pub struct LampSet {
    groups: Vec<Group>,
}

#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Group {
    lamp: Lamp,
    switch: Switch,
    positions: Vec<Vec3>,
    /// Empty unless the lamp has a beam.
    directions: Vec<Vec3>,
}

impl Group {
    fn places(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let directions = self.directions.iter().copied().chain(std::iter::repeat(Vec3::NEG_Z));
        self.positions.iter().copied().zip(directions)
    }
}

impl LampSet {
    /// Adds a copy of `lamp` at each place. Each takes its seed from its position in the world,
    /// unless `switch` has one.
    pub fn add(&mut self, lamp: Lamp, switch: Switch, places: impl IntoIterator<Item = Transform>) {
        let (mut positions, mut directions) = (Vec::new(), Vec::new());
        for place in places {
            positions.push(place.translation);
            directions.extend(lamp.beam.map(|_| place.rotation * Vec3::NEG_Z));
        }
        positions.shrink_to_fit();
        directions.shrink_to_fit();
        self.groups.push(Group { lamp, switch, positions, directions });
    }

    /// The set, after [`add`](Self::add).
    pub fn with(
        mut self,
        lamp: Lamp,
        switch: Switch,
        places: impl IntoIterator<Item = Transform>,
    ) -> Self {
        self.add(lamp, switch, places);
        self
    }

    /// How many lamps it holds.
    pub fn len(&self) -> usize {
        self.groups.iter().map(|group| group.positions.len()).sum()
    }

    /// Whether it holds no lamp.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each lamp, with its switch and its place relative to the entity.
    pub fn iter(&self) -> impl Iterator<Item = (Lamp, Switch, Transform)> {
        self.groups.iter().flat_map(|group| {
            group.places().map(|(position, forward)| {
                let place = Transform::from_translation(position).looking_to(forward, Vec3::Y);
                (group.lamp, group.switch, place)
            })
        })
    }

    /// Each group with its lamps' slots, unless `span` is empty.
    fn slots(&self, span: Span) -> impl Iterator<Item = (&Group, impl Iterator<Item = Slot>)> {
        let mut next = span.start;
        self.groups.iter().filter(move |_| span.len > 0).map(move |group| {
            let start = next;
            next += 2 * group.positions.len() as u32;
            (group, (start..next).step_by(2))
        })
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let bytes = |group: &Group| group.positions.len() + group.directions.len();
        self.groups.iter().map(|group| bytes(group) * size_of::<Vec3>() + size_of::<Group>()).sum()
    }
}

/// What the store holds for a set.
#[derive(Component, Default)]
pub(super) struct PlacedSet {
    slots: Span,
    banks: Vec<u32>,
}

impl PlacedSet {
    /// Indexes the lamps, as yet with no switch.
    fn insert(
        &mut self,
        set: &LampSet,
        transform: &GlobalTransform,
        store: &mut LampStore,
        problems: &mut Problems,
    ) {
        let span = (!set.is_empty()).then(|| problems.check(store.allocate(set.len())));
        self.slots = span.flatten().unwrap_or_default();
        let to_world = transform.affine();
        for (group, slots) in set.slots(self.slots) {
            let record = group.switch.validate().and_then(|()| Record::new(&group.lamp));
            let Some(record) = problems.check(record) else { continue };
            for ((position, forward), slot) in group.places().zip(slots) {
                let position = to_world.transform_point3a(position.into());
                let forward = to_world.transform_vector3a(forward.into());
                if let Some(record) = problems.check(record.placed(position, forward)) {
                    store.insert(slot, record);
                }
            }
        }
    }

    /// Gives the lamps their switches and their audience, which leaves the index as it is.
    fn wire(
        &mut self,
        set: &LampSet,
        wiring: Wiring,
        audience: u32,
        store: &mut LampStore,
        problems: &mut Problems,
    ) {
        let master = wiring.channel.and_then(|channel| store.board.switch(channel.bank));
        let old_banks = std::mem::take(&mut self.banks);
        for (group, slots) in set.slots(self.slots) {
            let switch = match master {
                Some(master) if wiring.is_own || group.switch.has_default_rule() => {
                    group.switch.under(&master)
                }
                _ => group.switch,
            };
            let bank = problems.check(store.board.connect(&switch, &mut store.words));
            self.banks.extend(bank);
            for slot in slots {
                let seed =
                    switch.seed.unwrap_or_else(|| seed_at(store.record(slot).position().into()));
                let channel = store.board.channel(bank.unwrap_or_default(), seed);
                store.rewire(slot, channel, audience);
            }
        }
        old_banks.into_iter().for_each(|bank| store.board.disconnect(bank, &mut store.words));
    }

    pub fn remove(self, store: &mut LampStore) {
        store.remove_all(self.slots);
        self.banks.into_iter().for_each(|bank| store.board.disconnect(bank, &mut store.words));
    }
}

pub(super) fn place_sets(
    mut sets: Query<
        (
            (Ref<LampSet>, Ref<GlobalTransform>, Ref<InheritedVisibility>),
            (Option<&Wiring>, AudienceParts),
            &mut PlacedSet,
        ),
        Or<(
            Changed<LampSet>,
            Changed<GlobalTransform>,
            Changed<InheritedVisibility>,
            Changed<Wiring>,
            Changed<RenderLayers>,
            Changed<PlacedSet>,
        )>,
    >,
    obeys_visibility: Res<ObeysVisibility>,
    mut store: ResMut<LampStore>,
    mut problems: ResMut<Problems>,
) {
    let store = &mut *store;
    for ((set, transform, visibility), (wiring, (layers, is_baked)), mut placed) in &mut sets {
        if set.is_changed() || transform.is_changed() || visibility.is_changed() {
            std::mem::take(&mut *placed).remove(store);
            if !obeys_visibility.0 || visibility.get() {
                placed.insert(&set, &transform, store, &mut problems);
            }
        }
        let audience = problems.check(store.audiences.index_of(layers, is_baked));
        let wiring = wiring.copied().unwrap_or_default();
        placed.wire(&set, wiring, audience.unwrap_or_default(), store, &mut problems);
    }
}

pub(super) fn remove_set(
    removed: On<Remove, (LampSet, PlacedSet)>,
    mut sets: Query<&mut PlacedSet, Allow<Disabled>>,
    mut store: ResMut<LampStore>,
) {
    if let Ok(mut placed) = sets.get_mut(removed.entity) {
        std::mem::take(&mut *placed).remove(&mut store);
    }
}
