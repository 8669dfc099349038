//! The world's clock.

use std::time::Duration;

use bevy::prelude::*;
use jiff::{
    Timestamp,
    civil::{Date, DateTime, date},
};

use super::{
    Site,
    micros::{
        DAY, Micros, SECOND, check_hour, check_year, hour_of, time_of_day, to_date_time, to_micros,
    },
};
use crate::problem::{InvalidValue, require};

/// How fast the day passes at speed 1.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case", deny_unknown_fields))]
pub enum Pace {
    /// 24 hours take this many seconds of play.
    DayLength(f64),
    /// Day and night each take their own time, whatever the season.
    DayAndNight {
        /// Seconds of play from sunrise to sunset, or for each 24 hours of polar day.
        day: f64,
        /// Seconds of play from sunset to sunrise, or for each 24 hours of polar night.
        night: f64,
    },
    /// The clock shows the computer's time at the site's UTC offset, and ignores the speed.
    SystemClock,
}

/// A timed move to another hour, in nanoseconds of play.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Glide {
    pub from: Micros,
    pub to: Micros,
    pub elapsed: u64,
    pub duration: u64,
}

/// How far the clock has moved since its events were last triggered. No part of the saved state.
/// It is `None` until the clock first runs in an app: what was done to it before is not passed.
#[derive(Debug, Default)]
pub(super) struct Unannounced(pub Option<Micros>);

impl Clone for Unannounced {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl PartialEq for Unannounced {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The date and time at the [`Site`], and how fast they run.
///
/// It starts at 17:00 on 30 March 2026, under a bright moon, and a day takes 24 minutes. It follows
/// Bevy's virtual time. A setter that refuses a value leaves the clock as it was.
///
/// ```
/// # use bevy_lamplighter::prelude::*;
/// let mut clock = WorldClock::default();
/// clock.set_hour(21.5)?;
/// clock.set_day_length(600.0)?;
/// assert_eq!(clock.date_time().to_string(), "2026-03-30T21:30:00");
/// assert!(clock.set_day_length(0.0).is_err());
/// # Ok::<(), InvalidValue>(())
/// ```
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default)]
pub struct WorldClock {
    pub(super) now: Micros,
    /// Attoseconds past `now`. Keeping them makes the clock independent of the frame steps.
    pub(super) carry: u64,
    /// Nanoseconds of play.
    pub(super) play: u64,
    pub(super) pace: Pace,
    pub(super) speed: f64,
    pub(super) paused: bool,
    pub(super) glide: Option<Glide>,
    /// When the clock last began to run forward without a jump.
    pub(super) run_start: Micros,
    /// World seconds per second of play in the last step.
    pub(super) rate: f64,
    #[reflect(ignore)]
    pub(super) unannounced: Unannounced,
}

impl Default for WorldClock {
    fn default() -> Self {
        let now = to_micros(date(2026, 3, 30).at(17, 0, 0, 0));
        Self {
            now,
            carry: 0,
            play: 0,
            pace: Pace::DayLength(24.0 * 60.0),
            speed: 1.0,
            paused: false,
            glide: None,
            run_start: now,
            rate: 0.0,
            unannounced: default(),
        }
    }
}

impl WorldClock {
    /// A clock that starts at a wall-clock time in the years 1 to 2999.
    pub fn new(time: DateTime) -> Result<Self, InvalidValue> {
        let mut clock = Self::default();
        clock.set_date_time(time)?;
        Ok(clock)
    }

    /// The date and time on the site's wall clock.
    pub fn date_time(&self) -> DateTime {
        to_date_time(self.now)
    }

    /// Hours since midnight, from 0 up to 24.
    pub fn hour(&self) -> f32 {
        (hour_of(self.now) as f32).min(24f32.next_down())
    }

    pub(crate) fn exact_hour(&self) -> f64 {
        hour_of(self.now)
    }

    /// The moment that the clock shows, given the site's UTC offset.
    pub fn moment(&self, site: &Site) -> Timestamp {
        Timestamp::from_microsecond(self.now - site.offset()).unwrap_or_default()
    }

    /// Time played, which also passes while the day is paused. It moves flames and clouds.
    pub fn play_time(&self) -> Duration {
        Duration::from_nanos(self.play)
    }

    /// Jumps to a wall-clock time in the years 1 to 2999.
    pub fn set_date_time(&mut self, time: DateTime) -> Result<(), InvalidValue> {
        self.jump_to(to_micros(time))
    }

    /// Jumps to a moment, given the site's UTC offset.
    pub fn set_moment(&mut self, moment: Timestamp, site: &Site) -> Result<(), InvalidValue> {
        self.jump_to(moment.as_microsecond() + site.offset())
    }

    /// Jumps to the same hour on another date.
    pub fn set_date(&mut self, date: Date) -> Result<(), InvalidValue> {
        self.set_date_time(date.to_datetime(self.date_time().time()))
    }

    /// Jumps to an hour of the same date, forward or back.
    pub fn set_hour(&mut self, hour: f32) -> Result<(), InvalidValue> {
        check_hour("the hour", hour)?;
        self.jump_to(self.now - self.now.rem_euclid(DAY) + time_of_day(hour))
    }

    /// Jumps forward to the next time that it is `hour`, as when the player sleeps.
    pub fn skip_to_hour(&mut self, hour: f32) -> Result<(), InvalidValue> {
        self.jump_to(self.next(hour)?)
    }

    /// Eases forward to the next time that it is `hour`, over `duration` of play, even if paused.
    pub fn glide_to_hour(&mut self, hour: f32, duration: Duration) -> Result<(), InvalidValue> {
        let to = self.next(hour)?;
        check_year(to)?;
        let duration = duration.as_nanos().min(i64::MAX as u128) as u64;
        self.glide = Some(Glide { from: self.now, to, elapsed: 0, duration });
        Ok(())
    }

    /// Whether a [glide](Self::glide_to_hour) is under way. A jump ends it.
    pub fn is_gliding(&self) -> bool {
        self.glide.is_some()
    }

    /// How fast the day passes at speed 1.
    pub fn pace(&self) -> Pace {
        self.pace
    }

    /// Sets how fast the day passes. Each length is from 0.001 to 10⁹ seconds.
    pub fn set_pace(&mut self, pace: Pace) -> Result<(), InvalidValue> {
        let check = |what, seconds: f64| {
            require((1e-3..=1e9).contains(&seconds), what, seconds, "from 0.001 to 1e9 seconds")
        };
        match pace {
            Pace::DayLength(length) => check("the day length", length)?,
            Pace::DayAndNight { day, night } => {
                check("the day length", day)?;
                check("the night length", night)?;
            }
            Pace::SystemClock => {}
        }
        self.pace = pace;
        Ok(())
    }

    /// Makes 24 hours take `seconds` of play.
    pub fn set_day_length(&mut self, seconds: f64) -> Result<(), InvalidValue> {
        self.set_pace(Pace::DayLength(seconds))
    }

    /// The multiplier on the pace.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the multiplier on the pace, up to a million. A negative one runs the clock backwards.
    pub fn set_speed(&mut self, speed: f64) -> Result<(), InvalidValue> {
        require(speed.abs() <= 1e6, "the speed", speed, "from -1e6 to 1e6")?;
        self.speed = speed;
        Ok(())
    }

    /// Whether the day is held still.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Holds the day still, or lets it go on. [Play time](Self::play_time) passes regardless.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// World seconds per second of play in the last frame.
    pub(crate) fn rate(&self) -> f64 {
        self.rate
    }

    /// World seconds for which the clock has been running forward without a jump or a pause.
    pub(crate) fn run_seconds(&self) -> f64 {
        (self.now - self.run_start) as f64 / SECOND as f64
    }

    fn next(&self, hour: f32) -> Result<Micros, InvalidValue> {
        check_hour("the hour", hour)?;
        Ok(self.now + (time_of_day(hour) - self.now).rem_euclid(DAY))
    }

    fn jump_to(&mut self, time: Micros) -> Result<(), InvalidValue> {
        check_year(time)?;
        self.move_to(time, 0);
        (self.glide, self.run_start) = (None, time);
        Ok(())
    }

    pub(super) fn move_to(&mut self, time: Micros, carry: u64) {
        self.unannounced.0 = self.unannounced.0.map(|way| way + time - self.now);
        (self.now, self.carry) = (time, carry);
    }
}
