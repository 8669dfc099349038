//! Fixed lamps in bulk.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    Lamp, LampStore, Switch, placing::ObeysVisibility, record::Record, switch::seed_at, table::Span,
};
use crate::problem::Problems;

/// Many fixed lamps on one entity, at a fraction of the memory and time of an entity each.
///
/// They follow the entity's transform and visibility. Any change to the set indexes all of it
/// again, so make one set for each district, and spawn and despawn those as the player travels.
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
    pub fn remove(self, store: &mut LampStore) {
        store.remove_all(self.slots);
        self.banks.into_iter().for_each(|bank| store.board.disconnect(bank, &mut store.words));
    }
}

pub(super) fn place_sets(
    mut sets: Query<
        (&LampSet, &GlobalTransform, &InheritedVisibility, &mut PlacedSet),
        Or<(Changed<LampSet>, Changed<GlobalTransform>, Changed<InheritedVisibility>)>,
    >,
    obeys_visibility: Res<ObeysVisibility>,
    mut store: ResMut<LampStore>,
    mut problems: ResMut<Problems>,
) {
    let store = &mut *store;
    for (set, transform, visibility, mut placed) in &mut sets {
        std::mem::take(&mut *placed).remove(store);
        if set.is_empty() || (obeys_visibility.0 && !visibility.get()) {
            continue;
        }
        let Some(span) = problems.check(store.allocate(set.len())) else { continue };
        placed.slots = span;
        let (mut slots, to_world) = ((span.start..).step_by(2), transform.affine());
        for group in &set.groups {
            let Some(record) = problems.check(Record::new(&group.lamp)) else { continue };
            let bank = store.board.connect(&group.switch, &mut store.words);
            let Some(bank) = problems.check(bank) else { continue };
            placed.banks.push(bank);
            for ((position, forward), slot) in group.places().zip(&mut slots) {
                let position = to_world.transform_point3a(position.into());
                let forward = to_world.transform_vector3a(forward.into());
                if let Some(record) = problems.check(record.placed(position, forward)) {
                    let seed = group.switch.seed.unwrap_or_else(|| seed_at(position.into()));
                    let channel = store.board.channel(bank, seed);
                    store.insert(slot, record.wired(channel));
                }
            }
        }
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
