//! When things shine: the rules, who inherits them, and the frame's gains.

mod gains;
mod host_lights;
mod rule;
mod sheltered;
mod wiring;

use bevy::prelude::*;

pub use rule::{LampOverride, Rule, Switch};

pub(crate) use {
    gains::{CHANNEL_BITS, Channel, Circuit, Gain, Gains, circuit_bit},
    rule::{VARIATIONS, seed_at},
    sheltered::Sheltered,
    wiring::{OnByDefault, Wiring, Wirings, first_seed},
};

use crate::{
    clock::require_daylight,
    schedule::{LamplighterSystems, has_renderer},
};

/// Sets up the resources that others read.
pub(crate) fn require(app: &mut App) {
    require_daylight(app);
    app.register_type::<(Switch, LampOverride, OnByDefault)>()
        .init_resource::<Gains>()
        .init_resource::<Wirings>()
        .init_resource::<Sheltered>()
        .init_resource::<LampOverride>();
}

/// A second evaluation of the gains, for the channels that sets and panes asked for since the first.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LateChannels;

pub(crate) fn plugin(app: &mut App) {
    let wire = (wiring::seed, wiring::wire, gains::evaluate).chain();
    let again = gains::evaluate.run_if(gains::has_new_channels).in_set(LateChannels);
    app.add_systems(
        PostUpdate,
        (wire.in_set(LamplighterSystems::Switches), again.in_set(LamplighterSystems::Lamps)),
    );
    if has_renderer(app) {
        app.add_plugins(host_lights::plugin);
    }
}
