//! Option values, as people type them.

use bevy::prelude::*;
use bevy_lamplighter::{
    jiff::{
        SignedDuration, Timestamp,
        civil::{Date, DateTime},
    },
    panel::time_of_day,
    prelude::*,
};
use serde::de::{DeserializeOwned, IntoDeserializer};

type Parsed<T> = Result<T, String>;

pub fn number<T: TryFrom<f32> + std::str::FromStr + Into<f64> + Copy>(text: &str) -> Parsed<T> {
    let number = text.trim().trim_end_matches('°').replace('−', "-").parse().ok();
    number
        .filter(|&number: &T| number.into().is_finite())
        .ok_or("expected a finite number, such as 1.5".into())
}

/// A number in a closed range.
pub fn within(least: f32, most: f32) -> impl Fn(&str) -> Parsed<f32> + Clone {
    move |text| {
        let number = number(text).ok().filter(|number| (least..=most).contains(number));
        number.ok_or(format!("expected a number from {least} to {most}"))
    }
}

/// A whole number, which may have separators between its thousands, or be written as `5.0`.
pub fn count(least: u64, most: u64) -> impl Fn(&str) -> Parsed<u64> + Clone {
    move |text| {
        let groups: Vec<_> = text.trim().trim_end_matches(".0").split([',', '_', ' ']).collect();
        let number =
            groups.concat().parse().ok().filter(|_| groups[1..].iter().all(|it| it.len() == 3));
        let number = number.filter(|number| (least..=most).contains(number));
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
    let (width, height) = text.split_once([':', '/', 'x', 'X']).unwrap_or((text, "1"));
    let sides = number::<f32>(width)
        .ok()
        .zip(number::<f32>(height).ok())
        .filter(|&(_, height)| height > 0.0);
    let ratio = sides.map(|(width, height)| Aspect::Stretch(width / height));
    ratio.ok_or("expected a ratio such as 1.5 or 16:9, or window".into())
}

#[cfg(feature = "app")]
pub fn size(text: &str) -> Parsed<UVec2> {
    use crate::picture::MOST_PIXELS;
    let side = |text| count(1, MOST_PIXELS.into())(text).ok().map(|side| side as u32);
    let size = text.split_once(['x', 'X', '×']).and_then(|(w, h)| Some(uvec2(side(w)?, side(h)?)));
    size.ok_or(format!("expected WIDTHxHEIGHT, each from 1 to {MOST_PIXELS}"))
}

pub fn date(text: &str) -> Parsed<Date> {
    let date = Date::strptime("%Y-%m-%d", text.trim().replace('/', "-"));
    let year_first = text.trim().find(['-', '/']) == Some(4);
    match date {
        Ok(date) if year_first => Ok(date),
        Err(error) if year_first => {
            Err(format!("expected a date that exists, as YYYY-MM-DD ({error})"))
        }
        _ => Err("expected a date in the years 0001 to 2999, as YYYY-MM-DD".into()),
    }
}

/// Hours such as `2`, `-3.5`, `+05:30` or `UTC+2`.
pub fn utc_offset(text: &str) -> Parsed<f32> {
    let text = text.trim().to_lowercase();
    let text = text.trim_start_matches("utc").trim_start_matches("gmt").trim_start_matches('z');
    let (hours, minutes) =
        text.split_once(':').unwrap_or((if text.is_empty() { "0" } else { text }, "0"));
    let parts = number::<f32>(hours).ok().zip(within(0.0, 59.0)(minutes).ok());
    parts
        .map(|(hours, minutes)| hours + (minutes / 60.0).copysign(hours))
        .ok_or("expected hours, such as 2, -3.5 or +05:30".into())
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

pub fn hour(text: &str) -> Parsed<f32> {
    let hour = time_of_day(text).map(|time| time.as_secs_f32() / 3600.0);
    hour.ok_or("expected a time such as 6:00 or 8pm".into())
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
        assert_eq!(utc_offset("UTC-00:30"), Ok(-0.5));
        assert_eq!(named("Heat Map"), Ok(Shading::HeatMap));
        assert_eq!(date("2026/3/7"), Ok(Date::constant(2026, 3, 7)));
        assert!(date("01/02/2024").is_err() && date("2026-02-30").is_err());
    }
}
