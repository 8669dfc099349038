//! The sun, moon and stars against JPL's ephemeris, and the staged sky against what was asked for.

use bevy::prelude::*;
use bevy_lamplighter::{
    clock::SkyPosition,
    jiff::{SignedDuration, civil::DateTime},
    prelude::*,
};

use crate::support::{Row, rows};

fn direction(row: &Row, body: &str) -> Vec3 {
    let [up, round] =
        ["elevation", "azimuth"].map(|angle| row.number(&format!("{body}_{angle}")).to_radians());
    vec3(round.sin() * up.cos(), up.sin(), -round.cos() * up.cos())
}

fn degrees_apart(a: Vec3, b: Vec3) -> f32 {
    a.distance(b).to_degrees()
}

fn daylight(time: &str, site: &Site) -> Daylight {
    Daylight::at(&WorldClock::new(time.parse().unwrap()).unwrap(), site)
}

#[test]
fn the_sun_and_moon_are_where_jpl_has_them() {
    let mut worst = Vec3::ZERO;
    for row in rows("sky_positions") {
        let (site, mut clock) = (row.site(), WorldClock::default());
        clock.set_moment(row["utc"].parse().unwrap(), &site).unwrap();
        let daylight = Daylight::at(&clock, &site);
        let error = |found: SkyPosition, body| {
            let by_angles =
                Quat::from_euler(EulerRot::YXZ, -found.azimuth, found.elevation, 0.0) * Vec3::NEG_Z;
            degrees_apart(found.direction, direction(&row, body))
                .max(degrees_apart(by_angles, direction(&row, body)))
        };
        let lit = (daylight.moon_lit_fraction() - row.number("moon_lit_fraction")).abs();
        let errors = vec3(error(daylight.sun(), "sun"), error(daylight.moon(), "moon"), lit);
        assert!(errors.cmplt(vec3(0.02, 0.05, 0.02)).all(), "{errors} for {row:?}");
        worst = worst.max(errors);
    }
    println!("worst errors of sun, moon and lit fraction: {worst}");
}

#[test]
fn crossings_are_within_a_minute_and_absent_in_polar_day_and_night() {
    let mut worst = 0;
    for row in rows("sun_crossings") {
        let site = row.site().with_utc_offset(0.0);
        let midnight: DateTime = row["utc_date"].parse().unwrap();
        let crossings = match row.number("elevation") {
            -6.0 => [Crossing::Dawn, Crossing::Dusk],
            _ => [Crossing::Sunrise, Crossing::Sunset],
        };
        for (crossing, column) in crossings.into_iter().zip(["rises", "sets"]) {
            let found = site.next(crossing, midnight).filter(|at| at.date() == midnight.date());
            let expected = row[column].parse().ok().map(|time| midnight.date().to_datetime(time));
            assert_eq!(found.is_some(), expected.is_some(), "{found:?} for {row:?}");
            let error = found.zip(expected).map_or(0, |(a, b)| a.duration_since(b).abs().as_secs());
            assert!(error < 60, "{found:?} for {row:?}");
            worst = worst.max(error);
        }
    }
    println!("worst error: {worst} s");
}

#[test]
fn the_next_sunrise_may_be_months_away() {
    // At the North Pole the sun rises once a year, a few days before the March equinox.
    let sunrise =
        Site::new(90.0, 0.0).next(Crossing::Sunrise, "2025-10-15".parse().unwrap()).unwrap();
    assert_eq!((sunrise.year(), sunrise.month(), sunrise.day()), (2026, 3, 18));
}

#[test]
fn stars_stand_where_the_almanac_has_them() {
    let star = |ascension: f32, declination: f32| {
        (Vec2::from_angle(ascension.to_radians()) * declination.to_radians().cos())
            .extend(declination.to_radians().sin())
    };
    // Sidereal time at Greenwich was 280.46° at J2000, so Vega, at 279.235°, was just past the meridian.
    let sky = daylight("2000-01-01T11:55:07", &Site::new(38.784, 0.0)).stars();
    assert!(degrees_apart(sky * star(279.235, 38.784), Vec3::Y) < 0.02);
    // Polaris was 0.736° from the pole in 2000, and precession brings it to 0.45° in 2100.
    for (year, expected) in [(2000, 0.736), (2100, 0.453)] {
        let sky = daylight(&format!("{year}-06-01"), &Site::new(90.0, 0.0)).stars();
        assert!((degrees_apart(sky * star(37.955, 89.264), Vec3::Y) - expected).abs() < 0.02);
    }
}

#[test]
fn north_can_be_turned() {
    let turned = Site { north: std::f32::consts::FRAC_PI_2, ..default() };
    // With north at -X, the noon sun is in the south, at +X.
    let sun = daylight("2026-03-30T12:04", &turned).sun().direction;
    assert!(sun.x > 0.6 && sun.z.abs() < 0.01, "{sun}");
}

#[test]
fn a_staged_sky_keeps_its_hours_on_every_date() {
    let sky = StagedSky { sunrise: 6.0, sunset: 20.0, noon_elevation: 0.9, moon_phase: 0.5 };
    let site = Site::staged(sky);
    for date in ["2026-06-21", "1999-12-21"] {
        let midnight: DateTime = date.parse().unwrap();
        for (crossing, hours) in [(Crossing::Sunrise, 6), (Crossing::Sunset, 20)] {
            let off = site.next(crossing, midnight).unwrap().duration_since(midnight)
                - SignedDuration::from_hours(hours);
            assert!(off.abs().as_millis() < 10);
        }
        assert!((daylight(&format!("{date}T13:00"), &site).sun().elevation - 0.9).abs() < 1e-5);
        let night = daylight(&format!("{date}T01:00"), &site);
        assert!(night.moon_lit_fraction() > 0.999 && (night.moon().elevation - 0.9).abs() < 1e-5);
    }
}
