//! Lamps, their switches, and the index that gives each point a short list of them.

mod audience;
mod board;
mod diagnostics;
mod disabling;
mod emitter;
mod host_lights;
mod index;
mod placing;
mod query;
mod ranking;
pub(crate) mod record;
mod set;
mod shadow;
mod stand_in;
mod store;
mod switch;
pub(crate) mod table;
mod wiring;

use bevy::{camera::visibility::VisibilityPlugin, prelude::*};

pub use audience::BakedLamp;
pub use diagnostics::LampDiagnosticsPlugin;
pub use emitter::{Beam, Lamp, kelvin};
pub use host_lights::LightsAsLamps;
pub use query::Lamps;
pub use set::LampSet;
pub use shadow::{LampBlocker, LampShadowPlugin, LampShadows, NotLampBlocker};
pub use stand_in::{SeesLamps, StandInPlugin, StandIns};
pub use switch::{LampOverride, Rule, Switch};

pub(crate) use {
    board::{BUCKETS, Channel},
    index::layout,
    shadow::{ADDRESS_SHIFT, GRAIN, SIZE_SHIFT, Shadows, ZOOM_STEPS},
    stand_in::{NeedsStandIns, STAND_IN_TAG, StandIn},
    store::LampStore,
    wiring::{Wiring, first_seed},
};

use crate::{clock::require_daylight, schedule::LamplighterSystems};

/// Follows every [`Lamp`], [`LampSet`] and [`Switch`]. It needs no renderer.
#[derive(Default)]
pub struct LampPlugin;

impl Plugin for LampPlugin {
    fn build(&self, app: &mut App) {
        require_store(app);
        // On a server nothing propagates visibility, and every entity would count as hidden.
        let obeys_visibility = app.is_plugin_added::<VisibilityPlugin>();
        app.register_type::<(Lamp, LampSet, Switch, BakedLamp)>()
            .add_plugins(host_lights::plugin)
            .insert_resource(placing::ObeysVisibility(obeys_visibility))
            .add_observer(wiring::unwire)
            .add_observer(placing::remove_lamp)
            .add_observer(placing::change_audience::<Insert>)
            .add_observer(placing::change_audience::<Remove>)
            .add_observer(set::remove_set)
            .add_observer(disabling::put_out)
            .add_observer(disabling::bring_back)
            .add_systems(
                PostUpdate,
                (
                    (wiring::wire, wiring::throw_switches)
                        .chain()
                        .in_set(LamplighterSystems::Switches),
                    (
                        placing::place_lamps,
                        set::place_sets,
                        wiring::throw_switches.run_if(wiring::has_new_channels),
                    )
                        .chain()
                        .in_set(LamplighterSystems::Lamps),
                    store::update_index.in_set(LamplighterSystems::Index),
                ),
            );
    }

    fn finish(&self, app: &mut App) {
        // `MinimalPlugins` would leave every lamp at the origin.
        if !app.is_plugin_added::<TransformPlugin>() {
            app.add_plugins(TransformPlugin);
        }
    }
}

/// Sets up the resources that the other plugins read, so that each works without [`LampPlugin`].
pub(crate) fn require_store(app: &mut App) {
    require_daylight(app);
    app.register_type::<(LampOverride, LampShadows)>()
        .init_resource::<LampStore>()
        .init_resource::<Shadows>()
        .init_resource::<NeedsStandIns>()
        .init_resource::<LampShadows>()
        .init_resource::<LampOverride>();
}
