//! Handing a value down the hierarchy.
//!
//! Bevy's `Propagate` would put components on the game's entities, to be cloned and saved with them.

use std::marker::PhantomData;

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use crate::schedule::LamplighterSystems;

/// A value for each entity that has one of its own or from above.
#[derive(Resource, Deref)]
pub(crate) struct Inherited<V: Send + Sync + 'static> {
    #[deref]
    values: EntityHashMap<V>,
    changed: Vec<Entity>,
}

impl<V: Send + Sync> Default for Inherited<V> {
    fn default() -> Self {
        Self { values: default(), changed: default() }
    }
}

impl<V: Send + Sync> Inherited<V> {
    /// The entities whose value has come, changed or gone in this frame.
    pub fn changed(&self) -> impl Iterator<Item = Entity> {
        self.changed.iter().copied()
    }
}

/// No entity has it.
#[derive(Component)]
pub(crate) struct Nothing;

/// The hierarchy, for a value that depends on the components `A` and `B`.
#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's, A: Component, B: Component> {
    sources: Query<'w, 's, (), (Or<(With<A>, With<B>)>, Allow<Disabled>)>,
    changed:
        Query<'w, 's, Entity, (Or<(Changed<A>, Changed<B>, Changed<ChildOf>)>, Allow<Disabled>)>,
    removed: (RemovedComponents<'w, 's, A>, RemovedComponents<'w, 's, B>),
    detached: (RemovedComponents<'w, 's, ChildOf>, RemovedComponents<'w, 's, Disabled>),
    family: Query<'w, 's, (Option<&'static ChildOf>, Option<&'static Children>), Allow<Disabled>>,
}

impl<A: Component, B: Component> Hierarchy<'_, '_, A, B> {
    /// Brings `all` up to date. `value_of` is given an entity, its parent's value and its own old one.
    /// `due` are entities whose value may have changed for some other reason.
    pub fn hand_down<V: PartialEq + Send + Sync>(
        &mut self,
        all: &mut Inherited<V>,
        mut due: Vec<Entity>,
        mut value_of: impl FnMut(Entity, Option<&V>, Option<&V>) -> Option<V>,
    ) {
        all.changed.clear();
        if all.is_empty() && self.sources.is_empty() {
            return;
        }
        due.extend(self.removed.0.read().chain(self.removed.1.read()));
        due.extend(self.detached.0.read().chain(self.detached.1.read()).chain(&self.changed));
        while let Some(entity) = due.pop() {
            let (parent, children) = self.family.get(entity).unwrap_or_default();
            let old = all.get(&entity);
            let new = value_of(entity, parent.and_then(|it| all.get(&it.parent())), old);
            if new.as_ref() != old {
                match new {
                    Some(new) => all.values.insert(entity, new),
                    None => all.values.remove(&entity),
                };
                all.changed.push(entity);
                due.extend(children.into_iter().flatten());
            }
        }
    }
}

/// The entities on and below each `M`.
pub(crate) type Under<M> = Inherited<PhantomData<M>>;

/// Keeps [`Under<M>`], which ends at an `Undo`. Of the two on one entity, `M` wins if `wins_ties`.
pub(crate) fn follow_marker<M: Component, Undo: Component>(app: &mut App, wins_ties: bool) {
    let follow = move |mut hierarchy: Hierarchy<M, Undo>,
                       mut under: ResMut<Under<M>>,
                       markers: Query<(Has<M>, Has<Undo>), Allow<Disabled>>| {
        hierarchy.hand_down(&mut under, Vec::new(), |entity, above, _| {
            match markers.get(entity).ok()? {
                (false, false) => above.copied(),
                (is_marked, is_undone) => {
                    (is_marked && (wins_ties || !is_undone)).then_some(PhantomData)
                }
            }
        });
    };
    app.init_resource::<Under<M>>().add_systems(
        PostUpdate,
        follow.after(LamplighterSystems::Daylight).before(LamplighterSystems::Build),
    );
}
