//! Fixed lamps in bulk.

use bevy::prelude::*;

use super::Lamp;
use crate::switch::Switch;

/// Many fixed lamps on one entity, at a fraction of the memory and time of an entity each.
///
/// They follow the entity's transform and visibility, and a large set moves as cheaply as one lamp.
/// Any change to the set itself indexes all of it again, so make one set for each district, and
/// spawn and despawn those as the player travels.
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
#[require(Transform, Visibility)]
#[type_path = "bevy_lamplighter::lamp::set"]
pub struct LampSet {
    pub(crate) groups: Vec<Group>,
    /// Where it first stood. The seeds come from there, so that they hold when it moves or is saved.
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) first_stood: Option<Vec3>,
}

#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_lamplighter::lamp::set"]
pub(crate) struct Group {
    pub lamp: Lamp,
    pub switch: Switch,
    positions: Vec<Vec3>,
    /// Empty unless the lamp has a beam.
    directions: Vec<Vec3>,
}

impl Group {
    /// The position and the forward direction of each lamp.
    pub fn places(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let directions = self.directions.iter().copied().chain(std::iter::repeat(Vec3::NEG_Z));
        self.positions.iter().copied().zip(directions)
    }
}

impl LampSet {
    /// Adds a copy of `lamp` at each place. Each takes its seed from where it first stands,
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

    pub(crate) fn heap_bytes(&self) -> usize {
        let bytes = |group: &Group| group.positions.len() + group.directions.len();
        self.groups.iter().map(|group| bytes(group) * size_of::<Vec3>() + size_of::<Group>()).sum()
    }
}
