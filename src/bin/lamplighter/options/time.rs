//! Options for the clock and the site.

use anyhow::{Result, ensure};
use bevy_lamplighter::{
    jiff::civil::{Date, Time},
    panel::typed,
    prelude::*,
};
use clap::Args;

use super::{
    Entry, degrees, entry, set,
    values::{When, number, on_off, time},
};

// What `almanac` takes too.
#[derive(Args, Default)]
#[command(next_help_heading = "Time and place")]
pub struct MomentOptions {
    /// HH:MM at the site, or an RFC 3339 moment
    #[arg(long, value_parser = time)]
    time: Option<When>,
    /// YYYY-MM-DD [default: 2026-03-30]
    #[arg(long, value_parser = typed::date)]
    date: Option<Date>,
    /// Degrees north [default: 45]
    #[arg(long, value_name = "DEGREES", value_parser = typed::latitude)]
    latitude: Option<f64>,
    /// Degrees east [default: 0]
    #[arg(long, value_name = "DEGREES", value_parser = typed::longitude)]
    longitude: Option<f64>,
    /// Hours ahead of UTC [default: from the longitude]
    #[arg(long, value_name = "HOURS", value_parser = typed::utc_offset)]
    utc_offset: Option<f64>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Time and place")]
pub struct TimeOptions {
    #[command(flatten)]
    moment: MomentOptions,
    /// Seconds that 24 hours take [default: 240]
    #[arg(long, value_name = "SECONDS", value_parser = typed::number)]
    day_length: Option<f64>,
    /// Multiplies the pace; below zero, time runs backwards
    #[arg(long, value_name = "FACTOR", value_parser = typed::number, hide_short_help = true)]
    speed: Option<f64>,
    /// Whether the day is held still
    #[arg(long, value_name = "on|off", value_parser = on_off)]
    paused: Option<bool>,
    /// Turns north from -Z, counter-clockwise
    #[arg(long, value_name = "DEGREES", value_parser = number, hide_short_help = true)]
    north: Option<f32>,
    /// An art-directed sky in place of astronomy. The next four options turn it on
    #[arg(long, value_name = "on|off", value_parser = on_off, hide_short_help = true)]
    staged: Option<bool>,
    /// The staged sunrise
    #[arg(long, value_name = "TIME", value_parser = typed::hour, hide_short_help = true)]
    sunrise: Option<f64>,
    /// The staged sunset
    #[arg(long, value_name = "TIME", value_parser = typed::hour, hide_short_help = true)]
    sunset: Option<f64>,
    /// The staged sun's greatest height
    #[arg(long, value_name = "DEGREES", value_parser = number, hide_short_help = true)]
    noon_elevation: Option<f32>,
    /// The staged moon's age: 0 is new, 0.5 full
    #[arg(long, value_name = "SHARE", value_parser = number, hide_short_help = true)]
    moon_phase: Option<f32>,
}

impl MomentOptions {
    pub fn apply(&self, clock: &mut WorldClock, site: &mut Site) -> Result<()> {
        // Asking for a place or a date is asking for the real sky.
        if self.latitude.is_some() || self.longitude.is_some() || self.date.is_some() {
            site.staged = None;
        }
        set(&mut site.latitude, self.latitude);
        set(&mut site.longitude, self.longitude);
        let zone = self.longitude.map(|longitude| Site::new(0.0, longitude).utc_offset);
        set(&mut site.utc_offset, self.utc_offset.map(|hours| hours as f32).or(zone));
        site.validate()?;

        if let Some(date) = self.date {
            let has_date = matches!(self.time, Some(When::Local(_) | When::Moment(_)));
            ensure!(!has_date, "the time already has a date, so leave the date {date} out");
            clock.set_date(date)?;
        }
        match self.time {
            Some(When::Moment(moment)) => clock.set_moment(moment, site)?,
            Some(When::Local(time)) => clock.set_date_time(time)?,
            Some(When::TimeOfDay(time)) => {
                clock.set_date_time(midnight(clock).checked_add(time)?)?
            }
            None => {}
        }
        Ok(())
    }
}

pub fn midnight(clock: &WorldClock) -> bevy_lamplighter::jiff::civil::DateTime {
    clock.date_time().date().to_datetime(Time::midnight())
}

impl TimeOptions {
    pub fn apply(&self, clock: &mut WorldClock, site: &mut Site) -> Result<()> {
        self.moment.apply(clock, site)?;
        clock.set_pace(self.day_length.map_or(clock.pace(), Pace::DayLength))?;
        clock.set_speed(self.speed.unwrap_or(clock.speed()))?;
        clock.set_paused(self.paused.unwrap_or(clock.is_paused()));
        set(&mut site.north, self.north.map(f32::to_radians));

        let mut sky = site.staged.unwrap_or_default();
        let noon = self.noon_elevation.map(f32::to_radians);
        let [sunrise, sunset] = [self.sunrise, self.sunset].map(|it| it.map(|hour| hour as f32));
        set(&mut sky.sunrise, sunrise);
        set(&mut sky.sunset, sunset);
        set(&mut sky.noon_elevation, noon);
        set(&mut sky.moon_phase, self.moon_phase);
        let implied = sunrise.or(sunset).or(noon).or(self.moon_phase).is_some();
        site.staged = self.staged.unwrap_or(implied || site.staged.is_some()).then_some(sky);
        Ok(site.validate()?)
    }
}

pub fn describe(clock: &WorldClock, site: &Site) -> Vec<Entry> {
    let now = clock.date_time();
    let mut entries = vec![
        entry("date", now.date()),
        entry("time", now.time()),
        entry("speed", clock.speed()),
        entry("paused", clock.is_paused()),
        entry("latitude", site.latitude),
        entry("longitude", site.longitude),
        entry("utc-offset", site.utc_offset),
        entry("north", degrees(site.north)),
        entry("staged", site.staged.is_some()),
    ];
    if let Pace::DayLength(seconds) = clock.pace() {
        entries.insert(2, entry("day-length", seconds));
    }
    if let Some(sky) = site.staged {
        let time = |hour: f32| {
            let seconds = (hour * 3600.0).round() as u32;
            format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        };
        entries.extend([
            entry("sunrise", time(sky.sunrise)),
            entry("sunset", time(sky.sunset)),
            entry("noon-elevation", degrees(sky.noon_elevation)),
            entry("moon-phase", sky.moon_phase),
        ]);
    }
    entries
}
