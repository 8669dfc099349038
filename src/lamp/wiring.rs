//! Connects each entity's `Switch` to the switchboard.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{Channel, LampOverride, LampStore, Switch, switch::seed_at};
use crate::{
    clock::{Daylight, WorldClock},
    problem::Problems,
};

/// What an entity's light or emission follows.
#[derive(Component, Clone, Copy, Default, PartialEq)]
pub(crate) struct Wiring {
    /// That of its last good switch, or of the nearest one above it.
    pub channel: Option<Channel>,
    /// Whether the switch is its own, which makes it a user of the channel's bank.
    pub is_own: bool,
}

impl Wiring {
    fn own_channel(self) -> Option<Channel> {
        self.channel.filter(|_| self.is_own)
    }
}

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
            None if wiring.is_own => continue,
            None => board.connect(&Switch::OFF, words).unwrap_or_default(),
        };
        if let Some(old) = wiring.own_channel() {
            board.disconnect(old.bank, words);
        }
        wiring.set_if_neq(Wiring { channel: Some(board.channel(bank, seed)), is_own: true });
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
    let Ok(mut wiring) = wirings.get_mut(removed.entity) else { return };
    if let Some(channel) = std::mem::take(&mut *wiring).own_channel() {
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
