//! Connects each entity's `Switch` to the switchboard.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{Channel, LampOverride, LampStore, Switch, switch::seed_at};
use crate::{
    clock::{Daylight, WorldClock},
    problem::Problems,
};

/// The channel of an entity's last good switch.
#[derive(Component, Default, PartialEq)]
pub(crate) struct Wiring(pub Option<Channel>);

pub(super) fn wire(
    mut switches: Query<(&mut Switch, &mut Wiring, Entity), Changed<Switch>>,
    transforms: TransformHelper,
    mut store: ResMut<LampStore>,
    mut problems: ResMut<Problems>,
) {
    let LampStore { board, words, .. } = &mut *store;
    for (mut switch, mut wiring, entity) in &mut switches {
        let switch = switch.bypass_change_detection();
        let seed = *switch.seed.get_or_insert_with(|| first_seed(entity, &transforms));
        let bank = match problems.check(board.connect(switch, words)) {
            Some(bank) => bank,
            None if wiring.0.is_some() => continue,
            None => board.connect(&Switch::OFF, words).unwrap_or_default(),
        };
        if let Some(old) = wiring.0 {
            board.disconnect(old.bank, words);
        }
        wiring.set_if_neq(Wiring(Some(board.channel(bank, seed))));
    }
}

/// A seed from where an entity stands, which `GlobalTransform` does not know in its first frame.
pub(crate) fn first_seed(entity: Entity, transforms: &TransformHelper) -> u32 {
    seed_at(transforms.compute_global_transform(entity).unwrap_or_default().translation())
}

pub(super) fn has_new_channels(store: Res<LampStore>) -> bool {
    store.board.has_new_channels()
}

pub(super) fn unwire(
    removed: On<Remove, (Switch, Wiring)>,
    mut wirings: Query<&mut Wiring, Allow<Disabled>>,
    mut store: ResMut<LampStore>,
) {
    let LampStore { board, words, .. } = &mut *store;
    if let Some(channel) = wirings.get_mut(removed.entity).ok().and_then(|mut w| w.0.take()) {
        board.disconnect(channel.bank, words);
    }
}

pub(super) fn throw_switches(
    mut store: ResMut<LampStore>,
    clock: Res<WorldClock>,
    daylight: Res<Daylight>,
    overrule: Res<LampOverride>,
) {
    let LampStore { board, words, .. } = &mut *store;
    board.evaluate(&clock, &daylight, *overrule, words);
}
