//! Where the sun, the moon and the stars are, in the site's frame: X east, Y up, -Z north.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use bevy::math::{DMat3, DQuat, DVec3};
use solar_positioning::{Location, SolarPositions, delta_t, time::JulianDate};

use super::{
    Site, StagedSky,
    micros::{DAY, HOUR, Micros, hour_of, time_of_day},
    moon,
};

pub(super) const SUNSET: f32 = (-0.8333f32).to_radians();
const J2000: f64 = 2_451_545.0;
const EARTH_RADIUS_KM: f64 = 6371.0;

/// The sky at one moment.
pub(super) struct Heavens {
    pub sun: DVec3,
    pub moon: DVec3,
    pub moon_lit_fraction: f64,
    /// From J2000 equatorial coordinates to the site's frame.
    pub stars: DQuat,
}

impl Site {
    pub(super) fn heavens(&self, time: Micros) -> Heavens {
        let sun = self.sun(time);
        let lit_fraction = |moon: DVec3| 0.5 - 0.5 * moon.normalize().dot(sun);
        if let Some(staged) = self.staged {
            let hour_angle = staged.hour_angle(time);
            let moon = self.equator(hour_angle - TAU * f64::from(staged.moon_phase)) * DVec3::X;
            let stars = self.equator(hour_angle);
            return Heavens { sun, moon, moon_lit_fraction: lit_fraction(moon), stars };
        }
        // Mean sidereal time, obliquity and precession: Meeus, equations 12.4, 22.2 and 21.5.
        let (date, delta_t) = self.julian_date(time);
        let centuries = (date + delta_t / 86_400.0 - J2000) / 36_525.0;
        let sidereal = 280.460_618_37 + 360.985_647_366_29 * (date - J2000) + self.longitude;
        let tilt = |t: f64| DQuat::from_rotation_x((23.439_291 - 0.013_004 * t).to_radians());
        let from_ecliptic = self.equator(sidereal.to_radians()) * tilt(centuries);
        let precession = DQuat::from_rotation_z((1.396_971 * centuries).to_radians());
        let moon = from_ecliptic * moon::ecliptic_position(centuries);
        Heavens {
            sun,
            moon: (moon - EARTH_RADIUS_KM * DVec3::Y).normalize(),
            moon_lit_fraction: lit_fraction(moon),
            stars: from_ecliptic * precession * tilt(0.0).inverse(),
        }
    }

    /// The one source of the sun's elevation, so that phases, events and lamps agree on a moment.
    pub(super) fn sun_elevation(&self, time: Micros) -> f32 {
        elevation(self.sun(time))
    }

    /// The direction of the north celestial pole.
    pub(super) fn pole(&self) -> DVec3 {
        let latitude = match self.staged {
            Some(staged) => FRAC_PI_2 - f64::from(staged.noon_elevation),
            None => self.latitude.to_radians(),
        };
        DVec3::new(0.0, latitude.sin(), -latitude.cos())
    }

    /// The angle through which the sky turns between two times.
    pub(super) fn turn(&self, from: Micros, to: Micros) -> f64 {
        match self.staged {
            Some(staged) => staged.hour_angle(to) - staged.hour_angle(from),
            None => TAU * (to - from) as f64 / DAY as f64,
        }
    }

    /// When the sun is highest on the day that starts at `midnight`, to within a minute.
    pub(super) fn noon(&self, midnight: Micros) -> Micros {
        if let Some(staged) = self.staged {
            return midnight + time_of_day(staged.sunrise + staged.day_hours() as f32 / 2.0);
        }
        // The equation of time, from the Earth's eccentricity and tilt (Meeus, chapter 28).
        let days = self.julian_date(midnight + DAY / 2).0 - J2000;
        let anomaly = (357.529 + 0.985_600_28 * days).to_radians();
        let longitude = (280.466 + 0.985_647_36 * days).to_radians();
        let minutes_early = 9.863 * (2.0 * longitude).sin() - 7.659 * anomaly.sin();
        let hour = 12.0 - self.longitude / 15.0 - minutes_early / 60.0;
        midnight + self.offset() + (hour * HOUR as f64) as Micros
    }

    fn sun(&self, time: Micros) -> DVec3 {
        if let Some(staged) = self.staged {
            return self.equator(staged.hour_angle(time)) * DVec3::X;
        }
        let (date, delta_t) = self.julian_date(time);
        let location = Location { latitude: self.latitude, longitude: self.longitude };
        let position = JulianDate::new(date, delta_t)
            .and_then(|date| SolarPositions::new().at_from_julian(date, location, 0.0, None));
        // Only a site that fails `validate` is refused.
        position.map_or(DVec3::Y, |position| {
            let (sin_up, cos_up) = position.elevation_angle().to_radians().sin_cos();
            let (east, north) = position.azimuth().to_radians().sin_cos();
            DVec3::new(east * cos_up, sin_up, -north * cos_up)
        })
    }

    /// From equatorial coordinates whose X axis has the given hour angle to the site's frame.
    fn equator(&self, hour_angle: f64) -> DQuat {
        let pole = self.pole();
        let on_meridian = DMat3::from_cols(DVec3::X.cross(pole), DVec3::X, pole);
        DQuat::from_mat3(&on_meridian) * DQuat::from_rotation_z(-hour_angle)
    }

    /// The Julian date, and ΔT in seconds. Whole milliseconds keep rounding from making the sun
    /// step backwards.
    fn julian_date(&self, time: Micros) -> (f64, f64) {
        let days = (time - self.offset()).div_euclid(1000) as f64 / (DAY / 1000) as f64;
        let delta_t = delta_t::estimate((1970.0 + days / 365.2425).min(3000.0));
        (2_440_587.5 + days, delta_t.unwrap_or_default())
    }
}

pub(super) fn elevation(direction: DVec3) -> f32 {
    direction.y.clamp(-1.0, 1.0).asin() as f32
}

impl StagedSky {
    /// The sun runs along the celestial equator, at one rate by day and another by night.
    fn hour_angle(&self, time: Micros) -> f64 {
        let height = f64::from(self.noon_elevation).sin();
        let at_sunset = (f64::from(SUNSET).sin() / height).acos();
        let (hours, day) = (hour_of(time - time_of_day(self.sunrise)), self.day_hours());
        if hours < day {
            at_sunset * (2.0 * hours / day - 1.0)
        } else {
            at_sunset + 2.0 * (PI - at_sunset) * (hours - day) / (24.0 - day)
        }
    }
}
