//! What a game writes: lamps, one at a time or in sets. They are plain data.

mod emitter;
mod host_lights;
mod set;

use bevy::prelude::*;

pub use emitter::{BakedLamp, Beam, Lamp, kelvin};
pub use host_lights::LightsAsLamps;
pub use set::LampSet;

use crate::{
    inheritance::{Nothing, follow_marker},
    schedule::LamplighterSystems,
};

pub(crate) fn plugin(app: &mut App) {
    follow_marker::<LightsAsLamps, Nothing>(app, true);
    app.register_type::<(Lamp, LampSet, BakedLamp, LightsAsLamps)>()
        .add_systems(PostUpdate, host_lights::convert.in_set(LamplighterSystems::Build));
}
