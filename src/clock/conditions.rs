//! Run conditions on the time of day.

use bevy::prelude::*;

use super::{Daylight, Phase, WorldClock, hours_since};

/// True from sunrise to sunset.
pub fn is_day(daylight: Res<Daylight>) -> bool {
    daylight.phase() == Phase::Day
}

/// True from dusk to dawn, which is when a default [`Switch`](crate::lamp::Switch) is on.
pub fn is_night(daylight: Res<Daylight>) -> bool {
    daylight.phase() == Phase::Night
}

/// True during one phase of the day.
pub fn in_phase(phase: Phase) -> impl Fn(Res<Daylight>) -> bool + Clone {
    move |daylight| daylight.phase() == phase
}

/// True from one hour up to another, across midnight if `to` is the smaller.
pub fn between_hours(from: f32, to: f32) -> impl Fn(Res<WorldClock>) -> bool + Clone {
    let [from, to] = [from, to].map(|hour| hour.clamp(0.0, 24.0));
    move |clock| hours_since(from, to, clock.exact_hour()).is_some()
}
