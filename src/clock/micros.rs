//! Moments as whole microseconds, and the hours of a day.

use jiff::{
    SignedDuration,
    civil::{DateTime, date},
};

use crate::problem::{InvalidValue, require};

/// Microseconds since 1970-01-01 00:00 on the site's wall clock.
pub(super) type Micros = i64;

pub(super) const SECOND: Micros = 1_000_000;
pub(super) const HOUR: Micros = 3600 * SECOND;
pub(super) const DAY: Micros = 24 * HOUR;

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
/// The start of the year 1 and the end of 2999, where the ΔT model ends.
pub(super) const EARLIEST: Micros = -719_162 * DAY;
pub(super) const LATEST: Micros = 376_200 * DAY - 1;

pub(super) fn to_micros(time: DateTime) -> Micros {
    time.duration_since(EPOCH).as_micros() as Micros
}

pub(super) fn to_date_time(time: Micros) -> DateTime {
    EPOCH.saturating_add(SignedDuration::from_micros(time))
}

pub(super) fn hour_of(time: Micros) -> f64 {
    time.rem_euclid(DAY) as f64 / HOUR as f64
}

/// The time of day at `hour`, to the second: an `f32` hour is no finer than some milliseconds.
pub(super) fn time_of_day(hour: f32) -> Micros {
    (f64::from(hour) * 3600.0).round() as Micros * SECOND
}

/// As HH:MM.
pub(crate) fn hour_text(hour: f32) -> String {
    let minutes = time_of_day(hour) / (60 * SECOND);
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

pub(crate) fn check_hour(what: &'static str, hour: f32) -> Result<(), InvalidValue> {
    require((0.0..=24.0).contains(&hour), what, hour, "from 0 to 24")
}

/// How long ago the daily span `from..to` began, if `hour` lies in it. It may cross midnight.
pub(crate) fn hours_since(from: f32, to: f32, hour: f64) -> Option<f64> {
    let [from, to] = [from, to].map(|hour| time_of_day(hour) as f64 / HOUR as f64);
    let length = if to < from { to - from + 24.0 } else { to - from };
    Some((hour - from).rem_euclid(24.0)).filter(|&since| since < length)
}

pub(super) fn check_year(time: Micros) -> Result<(), InvalidValue> {
    let year = to_date_time(time).year();
    require((EARLIEST..=LATEST).contains(&time), "the year", year, "from 1 to 2999")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limits_are_the_stated_years() {
        assert_eq!(to_date_time(EARLIEST).to_string(), "0001-01-01T00:00:00");
        assert_eq!(to_date_time(LATEST).to_string(), "2999-12-31T23:59:59.999999");
    }

    #[test]
    fn spans_of_hours_cross_midnight() {
        assert_eq!(hours_since(22.0, 6.0, 1.0), Some(3.0));
        assert_eq!(hours_since(22.0, 6.0, 6.0), None);
        assert_eq!(hours_since(0.0, 24.0, 23.5), Some(23.5));
        assert_eq!(hours_since(8.0, 8.0, 8.0), None);
    }
}
