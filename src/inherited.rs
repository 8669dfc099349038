//! Markers that apply to everything below the entity that has them.

use std::marker::PhantomData;

use bevy::{
    app::{HierarchyPropagatePlugin, Propagate, PropagateSet},
    prelude::*,
};

use crate::schedule::LamplighterSystems;

/// On each entity that has an `M`, and on all below it.
#[derive(Component, Clone, Default, PartialEq)]
pub(crate) struct Under<M: Component>(PhantomData<M>);

pub(crate) fn plugin<M: Component + Clone + Default + PartialEq>(app: &mut App) {
    app.add_plugins(HierarchyPropagatePlugin::<Under<M>>::new(PostUpdate))
        .configure_sets(
            PostUpdate,
            PropagateSet::<Under<M>>::default().before(LamplighterSystems::Build),
        )
        .add_observer(|added: On<Add, M>, mut commands: Commands| {
            commands.entity(added.entity).try_insert(Propagate(Under::<M>::default()));
        })
        .add_observer(|removed: On<Remove, M>, mut commands: Commands| {
            commands.entity(removed.entity).try_remove::<Propagate<Under<M>>>();
        });
}
