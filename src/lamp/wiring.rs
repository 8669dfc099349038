//! Connects each entity's `Switch`, or the nearest one above it, to the switchboard.

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    prelude::*,
};

use super::{Channel, LampOverride, LampStore, Switch, host_lights::WasLight, switch::seed_at};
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

/// Wires each switch that has changed or moved, and hands its channel down to the next one that
/// has a rule of its own.
pub(super) fn wire(
    mut commands: Commands,
    mut switches: ParamSet<(
        Query<Entity, Changed<Switch>>,
        Query<(&mut Switch, &mut Wiring, Has<WasLight>)>,
    )>,
    adopted: Query<Entity, Changed<ChildOf>>,
    (mut unswitched, mut orphaned): (RemovedComponents<Switch>, RemovedComponents<ChildOf>),
    mut enabled: RemovedComponents<Disabled>,
    unswitched_wirings: Query<Option<&Wiring>, Without<Switch>>,
    (parents, children, transforms): (Query<&ChildOf>, Query<&Children>, TransformHelper),
    mut store: ResMut<LampStore>,
    mut problems: ResMut<Problems>,
) {
    let changed: Vec<_> = switches.p0().iter().collect();
    let (mut switches, mut stack, mut inherited) =
        (switches.p1(), Vec::new(), EntityHashMap::new());
    let moved = adopted.iter().chain(orphaned.read()).chain(enabled.read());
    for top in changed.into_iter().chain(unswitched.read()).chain(moved) {
        let owner = parents.iter_ancestors(top).find_map(|above| switches.get(above).ok());
        stack.push((top, owner.and_then(|(_, wiring, _)| wiring.channel)));
        while let Some((entity, above)) = stack.pop() {
            let channel = if let Ok((mut switch, mut wiring, was_light)) = switches.get_mut(entity)
            {
                if entity != top && !switch.gives_way() {
                    continue;
                }
                let switch = switch.bypass_change_detection();
                switch.seed.get_or_insert_with(|| first_seed(entity, &transforms));
                let master = above.and_then(|above| store.board.switch(above.bank));
                let master =
                    master.or(was_light.then_some(Switch::ON)).filter(|_| switch.gives_way());
                let switch = master.map_or(*switch, |master| switch.under(&master));
                let new = connect(*wiring, &switch, &mut store, &mut problems);
                if !wiring.set_if_neq(new) {
                    continue;
                }
                new.channel
            } else {
                inherited.insert(entity, above);
                above
            };
            stack.extend(children.get(entity).into_iter().flatten().map(|&child| (child, channel)));
        }
    }
    for (entity, channel) in inherited {
        if unswitched_wirings.get(entity).is_ok_and(|old| old.and_then(|it| it.channel) != channel)
        {
            commands.entity(entity).try_insert(Wiring { channel, is_own: false });
        }
    }
}

/// A bad switch leaves the last good one in force, or else is off.
fn connect(old: Wiring, switch: &Switch, store: &mut LampStore, problems: &mut Problems) -> Wiring {
    let LampStore { board, words, .. } = store;
    let bank = match problems.check(board.connect(switch, words)) {
        Some(bank) => bank,
        None if old.is_own => return old,
        None => board.connect(&Switch::OFF, words).unwrap_or_default(),
    };
    if let Some(old) = old.own_channel() {
        board.disconnect(old.bank, words);
    }
    Wiring { channel: Some(board.channel(bank, switch.seed.unwrap_or_default())), is_own: true }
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
