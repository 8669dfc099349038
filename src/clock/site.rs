//! Where on Earth the world lies, or which made-up sky it has.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;

use super::micros::{Micros, check_hour, hour_text, time_of_day};
use crate::problem::{Checked, InvalidValue, require};

/// Where the world lies. A bad value is reported once, and the last good site stays in force.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Site {
    /// Degrees north of the equator, from -90 to 90.
    pub latitude: f64,
    /// Degrees east of Greenwich, from -180 to 180.
    pub longitude: f64,
    /// Hours by which the wall clock is ahead of UTC, from -24 to 24.
    pub utc_offset: f32,
    /// Radians by which north is turned from -Z, counter-clockwise as seen from above.
    pub north: f32,
    /// Replaces astronomy by a day that is the same on every date.
    pub staged: Option<StagedSky>,
}

impl Default for Site {
    fn default() -> Self {
        Self::new(45.0, 0.0)
    }
}

impl Site {
    /// A real place, in the whole-hour time zone nearest to its longitude.
    pub fn new(latitude: f64, longitude: f64) -> Self {
        let utc_offset = (longitude / 15.0).round() as f32 + 0.0;
        Self { latitude, longitude, utc_offset, north: 0.0, staged: None }
    }

    /// A place with an art-directed sky.
    pub fn staged(sky: StagedSky) -> Self {
        Self { staged: Some(sky), ..default() }
    }

    /// Sets the hours by which the wall clock is ahead of UTC.
    pub fn with_utc_offset(self, utc_offset: f32) -> Self {
        Self { utc_offset, ..self }
    }

    /// Names the first value that is out of range.
    pub fn validate(&self) -> Result<(), InvalidValue> {
        let Self { latitude, longitude, utc_offset, north, staged } = *self;
        require(latitude.abs() <= 90.0, "latitude", latitude, "from -90 to 90 degrees")?;
        require(longitude.abs() <= 180.0, "longitude", longitude, "from -180 to 180 degrees")?;
        require(utc_offset.abs() <= 24.0, "the UTC offset", utc_offset, "from -24 to 24 hours")?;
        require(north.is_finite(), "north", north, "a finite angle")?;
        staged.map_or(Ok(()), |sky| sky.validate())
    }

    pub(super) fn offset(&self) -> Micros {
        time_of_day(self.utc_offset.clamp(-24.0, 24.0))
    }
}

impl Checked for Site {
    fn check(&self) -> Result<(), InvalidValue> {
        self.validate()
    }
}

/// An art-directed sky: the sun rises in the east and passes to the south at the hours you choose.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct StagedSky {
    /// The hour of sunrise.
    pub sunrise: f32,
    /// The hour of sunset. Day and night each last at least half an hour.
    pub sunset: f32,
    /// The sun's height half-way between them, in radians, from 10° to 90°.
    pub noon_elevation: f32,
    /// The moon's age, from 0 to 1: 0 is new, 0.25 first quarter, 0.5 full.
    pub moon_phase: f32,
}

impl Default for StagedSky {
    fn default() -> Self {
        Self { sunrise: 6.0, sunset: 20.0, noon_elevation: 60f32.to_radians(), moon_phase: 0.5 }
    }
}

impl StagedSky {
    pub(super) fn day_hours(&self) -> f64 {
        f64::from(self.sunset - self.sunrise).rem_euclid(24.0)
    }

    fn validate(&self) -> Result<(), InvalidValue> {
        check_hour("sunrise", self.sunrise)?;
        check_hour("sunset", self.sunset)?;
        let apart = (0.5..=23.5).contains(&self.day_hours());
        require(apart, "sunset", hour_text(self.sunset), "at least half an hour from sunrise")?;
        let high = (10f32.to_radians()..=FRAC_PI_2).contains(&self.noon_elevation);
        let degrees = self.noon_elevation.to_degrees();
        require(high, "the noon elevation", degrees, "from 10 to 90 degrees")?;
        let phase = self.moon_phase;
        require((0.0..=1.0).contains(&phase), "the moon's phase", phase, "from 0 to 1")
    }
}
