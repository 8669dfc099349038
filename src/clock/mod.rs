//! The date and time, the place, and where they put the sun and moon. Needs no renderer.

mod adaptation;
mod advance;
mod conditions;
mod crossing;
mod daylight;
mod ephemeris;
mod events;
mod micros;
mod moon;
#[cfg(feature = "serde")]
mod saved;
mod site;
mod time;

use bevy::prelude::*;

pub use adaptation::Adaptation;
pub use conditions::{between_hours, in_phase, is_day, is_night};
pub use crossing::Crossing;
pub use daylight::{Daylight, Phase, SkyPosition};
pub use events::{Alarm, AlarmRang, HourStruck, NewDay, SunCrossed};
pub use site::{Site, StagedSky};
pub use time::{Pace, WorldClock};

pub(crate) use adaptation::{ExposureScale, LampGain};
#[cfg(feature = "panel_without_fonts")]
pub(crate) use micros::hour_text;
pub(crate) use micros::{check_hour, hours_since};

use crate::{
    problem::{LastGood, accept},
    schedule::{self, LamplighterSystems},
};

/// Runs [`WorldClock`], keeps [`Daylight`] current and triggers the clock's events.
///
/// It works with `MinimalPlugins`. If you disable it, time stands still until you set the clock.
#[derive(Default)]
pub struct ClockPlugin;

impl Plugin for ClockPlugin {
    fn build(&self, app: &mut App) {
        require_daylight(app);
        app.register_type::<Alarm>().add_systems(
            PreUpdate,
            (accept::<Site>, advance::advance, daylight::refresh, events::announce)
                .chain()
                .in_set(LamplighterSystems::Clock),
        );
    }
}

/// Sets up the resources that the other plugins read, so that each works without [`ClockPlugin`].
pub(crate) fn require_daylight(app: &mut App) {
    schedule::configure(app);
    if app.world().contains_resource::<LastGood<Site>>() {
        return;
    }
    app.register_type::<(WorldClock, Site, Daylight, Adaptation)>()
        .init_resource::<WorldClock>()
        .init_resource::<Site>()
        .init_resource::<Adaptation>()
        .init_resource::<LastGood<Site>>()
        .init_resource::<LastGood<Adaptation>>()
        .init_resource::<Daylight>()
        .insert_resource(ExposureScale(1.0))
        .add_systems(
            PostUpdate,
            (accept::<Site>, accept::<Adaptation>, adaptation::match_exposure, daylight::refresh)
                .chain()
                .in_set(LamplighterSystems::Daylight),
        );
}
