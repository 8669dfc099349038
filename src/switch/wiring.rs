//! Connects each entity to the circuit of its `Switch`, or of the nearest one above it.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    gains::{Channel, Circuit, Gains},
    rule::{Rule, Switch, seed_at},
    sheltered::Sheltered,
};
use crate::{
    inheritance::{Hierarchy, Inherited},
    problem::Problems,
};

/// What an entity's light or emission follows.
#[derive(Clone, PartialEq)]
pub(crate) struct Wiring {
    pub circuit: Circuit,
    pub channel: Channel,
    /// Whether the switch is on the entity itself.
    pub is_own: bool,
    /// Rules that act alike share a circuit, but may differ for a lamp below that warms up.
    rule: Rule,
}

impl Wiring {
    pub fn switch(&self) -> Switch {
        Switch { rule: self.rule, ..*self.circuit.switch }
    }
}

pub(crate) type Wirings = Inherited<Wiring>;

/// Beside an implied switch: with no switch above, it is always on.
#[derive(Component, Reflect)]
#[reflect(Component)]
pub(crate) struct OnByDefault;

/// Gives each switch without a seed one from where it stands, which `GlobalTransform` does not know yet.
pub(super) fn seed(
    mut switches: ParamSet<(Query<Entity, Changed<Switch>>, Query<&mut Switch>)>,
    mut enabled: RemovedComponents<Disabled>,
    transforms: TransformHelper,
) {
    for entity in switches.p0().iter().chain(enabled.read()).collect::<Vec<_>>() {
        if let Ok(mut switch) = switches.p1().get_mut(entity) {
            switch
                .bypass_change_detection()
                .seed
                .get_or_insert_with(|| first_seed(entity, &transforms));
        }
    }
}

pub(crate) fn first_seed(entity: Entity, transforms: &TransformHelper) -> u32 {
    seed_at(transforms.compute_global_transform(entity).unwrap_or_default().translation())
}

pub(super) fn wire(
    mut hierarchy: Hierarchy<Switch, OnByDefault>,
    switches: Query<(&Switch, Has<OnByDefault>), Allow<Disabled>>,
    (mut wirings, mut gains, mut problems): (ResMut<Wirings>, ResMut<Gains>, ResMut<Problems>),
    mut sheltered: ResMut<Sheltered>,
) {
    hierarchy.hand_down(
        &mut wirings,
        std::mem::take(&mut sheltered.changed),
        |entity, above, old| {
            let Ok((switch, is_on_by_default)) = switches.get(entity) else {
                return above.map(|above| Wiring { is_own: false, ..above.clone() });
            };
            let master = above.map(Wiring::switch).or(is_on_by_default.then_some(Switch::ON));
            let switch =
                master.filter(|_| switch.inherits()).map_or(*switch, |it| switch.under(&it));
            let switch = if sheltered.contains(entity) { switch.in_the_dark() } else { switch };
            // A bad switch leaves the last good one in force, or else is off.
            let (circuit, rule) = match problems.check_on(entity, gains.connect(&switch)) {
                Some(circuit) => (circuit, switch.rule),
                None if old.is_some_and(|old| old.is_own) => return old.cloned(),
                None => (gains.connect(&Switch::OFF).ok()?, Rule::Off),
            };
            let channel = gains.channel(&circuit, switch.seed.unwrap_or_default());
            Some(Wiring { circuit, channel, is_own: true, rule })
        },
    );
}
