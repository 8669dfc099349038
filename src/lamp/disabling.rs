//! A `Disabled` entity drops out of every query, so its lamps are put out as it goes.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{Lamp, LampSet, LampStore, Switch, placing::Placed, set::PlacedSet};

pub(super) fn put_out(
    disabled: On<Add, Disabled>,
    mut placed: Query<AnyOf<(&mut Placed, &mut PlacedSet)>, Allow<Disabled>>,
    mut store: ResMut<LampStore>,
) {
    let Ok((lamp, set)) = placed.get_mut(disabled.entity) else { return };
    if let Some(mut lamp) = lamp {
        lamp.remove(&mut store);
    }
    if let Some(mut set) = set {
        std::mem::take(&mut *set).remove(&mut store);
    }
}

/// Has everything read afresh, since what changed in the meantime went unseen.
pub(super) fn bring_back(
    enabled: On<Remove, Disabled>,
    mut entities: Query<AnyOf<(&mut Lamp, &mut LampSet, &mut Switch)>, Allow<Disabled>>,
) {
    let Ok((lamp, set, switch)) = entities.get_mut(enabled.entity) else { return };
    lamp.into_iter().for_each(|mut lamp| lamp.set_changed());
    set.into_iter().for_each(|mut set| set.set_changed());
    switch.into_iter().for_each(|mut switch| switch.set_changed());
}
