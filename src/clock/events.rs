//! Events for the moments that the clock passes on its way forward.

use bevy::prelude::*;
use jiff::civil::{Date, DateTime};

use super::{
    Crossing, Daylight, Site, WorldClock,
    micros::{DAY, HOUR, Micros, check_hour, time_of_day, to_date_time},
};
use crate::problem::{LastGood, Problems};

/// Of a longer jump, only this last stretch is announced.
const LONGEST_JUMP: Micros = 31 * DAY;

/// Triggered at dawn, sunrise, sunset and dusk.
///
/// All of the clock's events come once each and in order, also after a jump forward; of a jump
/// over 31 days, those of the last 31. Going back triggers none, and a moment that is then passed
/// again is triggered again. Replacing the clock, as in loading a save, triggers none.
#[derive(Event, Clone, Copy, Debug, PartialEq)]
pub struct SunCrossed {
    /// Which of the four.
    pub crossing: Crossing,
    /// When, on the wall clock.
    pub at: DateTime,
}

/// Triggered on each full hour.
#[derive(Event, Clone, Copy, Debug, PartialEq)]
pub struct HourStruck {
    /// From 0 to 23.
    pub hour: u8,
    /// When, on the wall clock.
    pub at: DateTime,
}

/// Triggered at midnight, just before [`HourStruck`].
#[derive(Event, Clone, Copy, Debug, PartialEq)]
pub struct NewDay {
    /// The day that begins.
    pub date: Date,
}

/// Triggers [`AlarmRang`] on its entity every day at this hour.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Alarm {
    /// From 0 to 24.
    pub hour: f32,
}

/// Triggered on an entity when the clock passes its [`Alarm`].
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
pub struct AlarmRang {
    /// The entity with the alarm.
    pub entity: Entity,
    /// When, on the wall clock.
    pub at: DateTime,
}

enum Moment {
    Hour,
    Sun(Crossing),
    Alarm(Entity),
}

pub(super) fn announce(
    mut commands: Commands,
    mut clock: ResMut<WorldClock>,
    site: Res<LastGood<Site>>,
    alarms: Query<(Entity, &Alarm)>,
    mut problems: ResMut<Problems>,
) {
    let way = clock.bypass_change_detection().unannounced.0.replace(0).unwrap_or(0);
    if way <= 0 {
        return;
    }
    let (from, to) = (clock.now - way.min(LONGEST_JUMP), clock.now);
    let every = |period: Micros, offset: Micros| {
        let first = from + 1 + (offset - from - 1).rem_euclid(period);
        std::iter::successors(Some(first), move |at| Some(at + period)).take_while(|&at| at <= to)
    };

    let mut moments: Vec<_> = every(HOUR, 0).map(|at| (at, Moment::Hour)).collect();
    for (elevation, falling, rising) in [
        (Daylight::SUNSET, Crossing::Sunset, Crossing::Sunrise),
        (Daylight::DUSK, Crossing::Dusk, Crossing::Dawn),
    ] {
        let name = |(at, rises)| (at, Moment::Sun(if rises { rising } else { falling }));
        moments.extend(site.crossings(elevation, from, to).map(name));
    }
    for (entity, alarm) in &alarms {
        if problems.check_on(entity, check_hour("an alarm's hour", alarm.hour)).is_some() {
            moments
                .extend(every(DAY, time_of_day(alarm.hour)).map(|at| (at, Moment::Alarm(entity))));
        }
    }
    moments.sort_by_key(|&(at, _)| at);

    for (time, moment) in moments {
        let at = to_date_time(time);
        match moment {
            Moment::Hour => {
                if at.hour() == 0 {
                    commands.trigger(NewDay { date: at.date() });
                }
                commands.trigger(HourStruck { hour: at.hour() as u8, at });
            }
            Moment::Sun(crossing) => commands.trigger(SunCrossed { crossing, at }),
            // An observer may remove its alarm, which must then stay silent for the rest of a jump.
            Moment::Alarm(entity) => commands.queue(move |world: &mut World| {
                if world.get::<Alarm>(entity).is_some() {
                    world.trigger(AlarmRang { entity, at });
                }
            }),
        }
    }
}
