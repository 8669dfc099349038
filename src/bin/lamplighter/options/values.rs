//! Option values, as people type them.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_lamplighter::{
    jiff::{SignedDuration, Timestamp, civil::DateTime},
    panel::{
        time_of_day,
        typed::{self, Parsed},
    },
    prelude::*,
};
use serde::de::{DeserializeOwned, IntoDeserializer};

pub fn number(text: &str) -> Parsed<f32> {
    typed::number(text).map(|number| number as f32)
}

/// In a file or a link, 5.45 is the hours that were saved. But 5.30 can only have been typed.
pub fn stored_utc_offset(text: &str) -> Parsed<f64> {
    let saved = typed::number(text).ok().filter(|hours| hours.to_string() == text);
    saved.map_or_else(|| typed::utc_offset(text), Ok)
}

/// A number in a closed range.
pub fn within(limits: RangeInclusive<f32>) -> impl Fn(&str) -> Parsed<f32> + Clone {
    move |text| {
        let number = number(text).ok().filter(|number| limits.contains(number));
        number.ok_or(format!("expected a number from {} to {}", limits.start(), limits.end()))
    }
}

/// A whole number in a closed range.
pub fn count(least: u64, most: u64) -> impl Fn(&str) -> Parsed<u64> + Clone {
    move |text| {
        let number = typed::count(text).ok().filter(|number| (least..=most).contains(number));
        number.ok_or(format!("expected a whole number from {least} to {most}"))
    }
}

fn numbers<const N: usize>(text: &str) -> Option<[f32; N]> {
    let text = text.trim().trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
    let parts: Vec<_> = if text.contains(',') {
        text.split(',').collect()
    } else {
        text.split_whitespace().collect()
    };
    parts.into_iter().map(number).collect::<Parsed<Vec<_>>>().ok()?.try_into().ok()
}

pub fn vector(text: &str) -> Parsed<Vec3> {
    numbers(text).map(Vec3::from).ok_or("expected three finite numbers, as X,Y,Z".into())
}

pub fn pair(text: &str) -> Parsed<Vec2> {
    numbers(text).map(Vec2::from).ok_or("expected two finite numbers, as X,Z".into())
}

pub fn on_off(text: &str) -> Parsed<bool> {
    match text.trim().to_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Ok(true),
        "off" | "false" | "no" | "0" => Ok(false),
        _ => Err("expected on or off".into()),
    }
}

/// A variant of an enum by its name, in any case, with hyphens, spaces or underscores.
pub fn named<T: DeserializeOwned>(text: &str) -> Parsed<T> {
    let name = text.trim().to_lowercase().replace(['-', ' '], "_");
    T::deserialize(name.into_deserializer()).map_err(|error: serde::de::value::Error| {
        let error = error.to_string().replace('_', "-");
        error.rsplit_once("expected").map_or(error.clone(), |(_, names)| format!("expected{names}"))
    })
}

pub fn look(text: &str) -> Parsed<Look> {
    let found = Look::PRESETS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
    found
        .map(|&(_, look)| look)
        .ok_or(format!("expected one of {}", Look::PRESETS.map(|it| it.0).join(", ")))
}

/// A ratio such as `1.5`, `16:9` or `4/3`, or `window`.
pub fn aspect(text: &str) -> Parsed<Aspect> {
    if text.trim().eq_ignore_ascii_case("window") {
        return Ok(Aspect::Window);
    }
    typed::ratio(text)
        .map(|ratio| Aspect::Stretch(ratio as f32))
        .map_err(|expected| expected + ", or window")
}

#[cfg(feature = "app")]
pub fn size(text: &str) -> Parsed<UVec2> {
    use crate::picture::MOST_PIXELS;
    let side = |text| count(1, MOST_PIXELS.into())(text).ok().map(|side| side as u32);
    let size = text.split_once(['x', 'X', '×']).and_then(|(w, h)| Some(uvec2(side(w)?, side(h)?)));
    size.ok_or(format!("expected WIDTHxHEIGHT, each from 1 to {MOST_PIXELS}"))
}

/// What `--time` may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    /// Since the day's midnight at the site, up to 24 hours.
    TimeOfDay(SignedDuration),
    /// A date and time on the site's wall clock.
    Local(DateTime),
    Moment(Timestamp),
}

pub fn time(text: &str) -> Parsed<When> {
    let text = text.trim();
    let moment = text.parse().map(When::Moment).ok();
    // A bare date would pass for its midnight.
    let local = || text.parse().map(When::Local).ok().filter(|_| text.contains(':'));
    let when = moment.or_else(local).or_else(|| time_of_day(text).map(When::TimeOfDay));
    when.ok_or(
        "expected a time such as 18:30 or 7pm, or a moment such as 2026-06-21T18:30:00Z".into(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_people_type_them() {
        for (typed, minutes) in [
            ("7:05", 425),
            (" 07:05:00 ", 425),
            ("7pm", 1140),
            ("7:30 P.M.", 1170),
            ("12am", 0),
            ("12:15pm", 735),
            ("Noon", 720),
            ("24:00", 1440),
            ("18", 1080),
        ] {
            assert_eq!(
                time(typed),
                Ok(When::TimeOfDay(SignedDuration::from_mins(minutes))),
                "{typed}"
            );
        }
        for typed in ["25:00", "7:60", "7:5", "13pm", "7.30", "", "2026-06-21", "dusk"] {
            assert!(time(typed).is_err(), "{typed}");
        }
        assert_eq!(time("2026-06-21 20:30:00+02:00"), time("2026-06-21T18:30:00z"));
    }

    #[test]
    fn other_values_are_read_as_people_type_them() {
        for typed in ["-1, 2, 3", "(-1,2,3)", "-1 2 3", "[−1.0, 2, 3e0]"] {
            assert_eq!(vector(typed), Ok(vec3(-1.0, 2.0, 3.0)), "{typed}");
        }
        assert!(
            vector("1,5 2,5 3,5").is_err() && vector("1,2").is_err() && vector("1,2,nan").is_err()
        );
        assert_eq!(aspect("16:9"), Ok(Aspect::Stretch(16.0 / 9.0)));
        assert_eq!(size("1920X1080"), Ok(uvec2(1920, 1080)));
        assert_eq!(count(0, 1 << 20)("10,000"), Ok(10_000));
        assert!(count(0, 100)("1,5").is_err());
        assert_eq!(typed::utc_offset("UTC-00:30"), Ok(-0.5));
        assert_eq!(["+0530", "5:30", "5.5"].map(typed::utc_offset), [Ok(5.5), Ok(5.5), Ok(5.5)]);
        assert!(typed::utc_offset("5.30").unwrap_err().contains("5:30"));
        assert_eq!(
            ["59.3N", "33.9° s", "-12"].map(typed::latitude),
            [Ok(59.3), Ok(-33.9), Ok(-12.0)]
        );
        assert!(typed::latitude("-5S").is_err() && typed::latitude("5W").is_err());
        assert_eq!(["100k", "1.5M"].map(typed::count), [Ok(100_000), Ok(1_500_000)]);
        assert_eq!(["1,5", "0,125", "45°"].map(number), [Ok(1.5), Ok(0.125), Ok(45.0)]);
        assert!(number("1,500").unwrap_err().contains("1.5 or 1500"));
        assert_eq!(named("Heat Map"), Ok(Shading::HeatMap));
        assert_eq!(typed::date("2026/3/7").unwrap().to_string(), "2026-03-07");
        assert!(typed::date("01/02/2024").is_err());
        assert!(typed::date("2026-02-30").unwrap_err().contains("February 2026 has 28 days"));
    }
}
