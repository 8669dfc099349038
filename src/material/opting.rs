//! Leaving some meshes to Bevy's own shader.

use bevy::{
    app::{HierarchyPropagatePlugin, Propagate, PropagateSet},
    prelude::*,
};

use crate::schedule::LamplighterSystems;

/// Leaves the meshes on and below this entity to Bevy's own shader, also in a scene that loads later.
/// They get only the lamps that have [stand-ins](crate::lamp::StandIns).
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct NotExtended;

/// Gives the meshes on and below this entity every lamp again, although a [`NotExtended`] is above.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct ExtendMaterials;

/// The nearest of those two markers on or above an entity.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) enum Opted {
    In,
    Out,
}

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(HierarchyPropagatePlugin::<Opted>::new(PostUpdate))
        .configure_sets(
            PostUpdate,
            PropagateSet::<Opted>::default().before(LamplighterSystems::Materials),
        )
        .add_observer(reconsider::<Add>)
        .add_observer(reconsider::<Remove>);
}

fn reconsider<E: EntityEvent>(
    event: On<E, (NotExtended, ExtendMaterials)>,
    mut commands: Commands,
) {
    commands.entity(event.event_target()).queue_silenced(|mut entity: EntityWorldMut| {
        if entity.contains::<NotExtended>() {
            entity.insert(Propagate(Opted::Out));
        } else if entity.contains::<ExtendMaterials>() {
            entity.insert(Propagate(Opted::In));
        } else {
            entity.remove::<Propagate<Opted>>();
        }
    });
}
