//! How much of the sky a point sees, and the light that surfaces throw back at it, from probes around each camera.

mod agenda;
mod block;
mod daylight;
mod demand;
mod fence;
mod jobs;
mod lattice;
mod lighting;
mod lobes;
mod patches;
mod probes;
mod sampling;
mod sensors;
mod settings;
mod sources;
mod stages;
mod station;
mod survey;
mod turn;
mod upkeep;
mod volume;

use bevy::prelude::*;

pub use settings::IndirectLight;
pub(crate) use {
    demand::Asked,
    fence::{FENCE_RAMP, FENCE_REACH, Fence},
    lattice::{PROBE_LEVELS, PROBE_SHIFT, PROBE_SPACING, PROBE_STANDOFF},
    lighting::Probe,
    probes::{Placement, Probes},
    sensors::sky_over,
};

use crate::{
    schedule::{LamplighterSystems, has_renderer},
    shadow::{self, TraceShadows},
    sky::ChooseSkyLit,
};

/// Makes roofs and walls hide the sky, and surfaces throw light back. It takes its blockers
/// from the [`LampShadowPlugin`](crate::lamp::LampShadowPlugin).
#[derive(Default)]
pub struct IndirectLightPlugin;

impl Plugin for IndirectLightPlugin {
    fn build(&self, app: &mut App) {
        require(app);
        let before = (sensors::find, demand::want_blockers).chain().before(TraceShadows);
        let after = (upkeep::update, sensors::read).after(TraceShadows);
        app.insert_resource(Asked((!has_renderer(app)).into()))
            .init_resource::<sensors::Sensors>()
            .add_systems(
                PostUpdate,
                (before, after).after(ChooseSkyLit).in_set(LamplighterSystems::Index),
            );
    }
}

/// Sets up the resources that the other plugins read, so that each works without this one.
pub(crate) fn require(app: &mut App) {
    shadow::require(app);
    app.register_type::<IndirectLight>().init_resource::<IndirectLight>().init_resource::<Probes>();
}
