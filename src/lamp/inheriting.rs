//! An entity without a `Switch` shares the wiring of the nearest one above it.

use bevy::prelude::*;

use super::{Switch, Wiring};

pub(super) fn hand_down(
    mut commands: Commands,
    rewired: Query<Entity, (Changed<Wiring>, With<Switch>, With<Children>)>,
    adopted: Query<Entity, (Changed<ChildOf>, Without<Switch>)>,
    (mut unswitched, mut orphaned): (RemovedComponents<Switch>, RemovedComponents<ChildOf>),
    owners: Query<&Wiring, With<Switch>>,
    heirs: Query<Option<&Wiring>, Without<Switch>>,
    (parents, children): (Query<&ChildOf>, Query<&Children>),
    mut stack: Local<Vec<Entity>>,
) {
    let below = |entity| children.get(entity).into_iter().flatten().copied();
    let tops = rewired.iter().flat_map(below).chain(&adopted);
    for top in tops.chain(unswitched.read()).chain(orphaned.read()) {
        let owner = parents.iter_ancestors(top).find_map(|above| owners.get(above).ok());
        let wiring = Wiring { channel: owner.and_then(|it| it.channel), is_own: false };
        stack.push(top);
        while let Some(entity) = stack.pop() {
            let Ok(old) = heirs.get(entity) else { continue };
            if old.and_then(|old| old.channel) != wiring.channel {
                commands.entity(entity).try_insert(wiring);
            }
            stack.extend(below(entity));
        }
    }
}
