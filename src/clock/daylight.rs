//! What the clock and the site come to: the sun, the moon and the phase of the day.

use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};

use super::{
    Site, WorldClock,
    ephemeris::elevation,
    micros::{Micros, SECOND},
};
use crate::problem::LastGood;

/// The part of the day, by the height of the sun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
pub enum Phase {
    /// From dusk to dawn.
    Night,
    /// From dawn to sunrise.
    MorningTwilight,
    /// From sunrise to sunset.
    Day,
    /// From sunset to dusk.
    EveningTwilight,
}

/// Where the centre of the sun or the moon is, without refraction.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct SkyPosition {
    /// The unit vector towards it, in world space.
    pub direction: Vec3,
    /// Radians above the horizon.
    pub elevation: f32,
    /// Radians clockwise from north.
    pub azimuth: f32,
}

/// The sun, the moon and the phase of the day. Read it; to change it, set [`WorldClock`] or [`Site`].
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource)]
pub struct Daylight {
    sun: SkyPosition,
    moon: SkyPosition,
    moon_lit_fraction: f32,
    stars: Quat,
    time: Micros,
    site: Site,
    /// The sun in the site's own frame.
    local_sun: DVec3,
}

impl Default for Daylight {
    fn default() -> Self {
        Self::at(&default(), &default())
    }
}

impl Daylight {
    /// The sun's elevation at sunrise and sunset, -0.8333°: its rim seems to touch the horizon.
    pub const SUNSET: f32 = super::ephemeris::SUNSET;
    /// The sun's elevation at dawn and dusk, -6°: the end of civil twilight.
    pub const DUSK: f32 = (-6.0f32).to_radians();

    /// The daylight at any time and place. The site should pass [`Site::validate`].
    pub fn at(clock: &WorldClock, site: &Site) -> Self {
        let heavens = site.heavens(clock.now);
        let to_world = DQuat::from_rotation_y(site.north.into());
        let position = |local: DVec3| SkyPosition {
            direction: (to_world * local).as_vec3(),
            elevation: elevation(local),
            azimuth: local.x.atan2(-local.z).rem_euclid(std::f64::consts::TAU) as f32,
        };
        Self {
            sun: position(heavens.sun),
            moon: position(heavens.moon),
            moon_lit_fraction: heavens.moon_lit_fraction as f32,
            stars: (to_world * heavens.stars).as_quat(),
            time: clock.now,
            site: *site,
            local_sun: heavens.sun,
        }
    }

    /// Where the sun is.
    pub fn sun(&self) -> SkyPosition {
        self.sun
    }

    /// Where the moon is.
    pub fn moon(&self) -> SkyPosition {
        self.moon
    }

    /// How much of the moon's disc is lit, from 0 to 1.
    pub fn moon_lit_fraction(&self) -> f32 {
        self.moon_lit_fraction
    }

    /// Turns J2000 equatorial directions (X to the equinox, Z to the pole) into world space.
    pub fn stars(&self) -> Quat {
        self.stars
    }

    /// The part of the day.
    pub fn phase(&self) -> Phase {
        match self.sun.elevation {
            high if high >= Self::SUNSET => Phase::Day,
            low if low < Self::DUSK => Phase::Night,
            _ if self.local_sun.x > 0.0 => Phase::MorningTwilight,
            _ => Phase::EveningTwilight,
        }
    }

    /// The sun's elevation some hours ago at most, by turning the sky back. Far cheaper than the
    /// ephemeris, and exact for no delay.
    pub(crate) fn sun_elevation_before(&self, seconds: f64) -> f32 {
        if seconds == 0.0 {
            return self.sun.elevation;
        }
        let turn = self.site.turn(self.time - (seconds * SECOND as f64) as Micros, self.time);
        elevation(DQuat::from_axis_angle(self.site.pole(), turn) * self.local_sun)
    }
}

pub(super) fn refresh(
    clock: Res<WorldClock>,
    site: Res<LastGood<Site>>,
    mut daylight: ResMut<Daylight>,
) {
    if (daylight.time, daylight.site) != (clock.now, **site) {
        *daylight = Daylight::at(&clock, &site);
    }
}
