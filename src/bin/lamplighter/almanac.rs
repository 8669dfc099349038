//! `lamplighter almanac`: the sun and the moon for a time and place.

use std::io::Write;

use anyhow::Result;
use bevy_lamplighter::{
    jiff::{SignedDuration, tz::Offset},
    prelude::*,
};
use clap::Args;
use serde::Serialize;

use crate::{
    options::time::{MomentOptions, midnight},
    setup::Setup,
};

#[derive(Args)]
pub struct Almanac {
    /// Prints one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    moment: MomentOptions,
}

#[derive(Serialize)]
struct Page {
    time: String,
    sun_elevation: f32,
    sun_azimuth: f32,
    moon_elevation: f32,
    moon_azimuth: f32,
    moon_lit_fraction: f32,
    phase: &'static str,
    lamps_on: bool,
    dawn: Option<String>,
    sunrise: Option<String>,
    sunset: Option<String>,
    dusk: Option<String>,
}

impl Almanac {
    pub fn run(self) -> Result<()> {
        let Setup { mut clock, mut site, .. } = Setup::of(Default::default());
        self.moment.apply(&mut clock, &mut site)?;
        let page = Page::new(&clock, &site)?;
        let text = if self.json { serde_json::to_string_pretty(&page)? } else { page.table(&site) };
        Ok(writeln!(std::io::stdout(), "{text}")?)
    }
}

impl Page {
    fn new(clock: &WorldClock, site: &Site) -> Result<Self> {
        let (daylight, today) = (Daylight::at(clock, site), midnight(clock));
        let offset = Offset::from_seconds((site.utc_offset * 3600.0).round() as i32)?;
        let show = |time| {
            Some(format!("{:.0}", offset.to_timestamp(time).ok()?.display_with_offset(offset)))
        };
        // A summer's evening can end after midnight, and is still that day's.
        let (noon, day) = (today + SignedDuration::from_hours(12), SignedDuration::from_hours(24));
        let morning = site.next(Crossing::Sunrise, today).filter(|at| at.date() == today.date());
        let crossing = |crossing| {
            let is_evening = matches!(crossing, Crossing::Sunset | Crossing::Dusk);
            let from = if is_evening { morning.unwrap_or(noon) } else { today };
            let next = site.next(crossing, from - SignedDuration::from_micros(1));
            next.filter(|&at| at < from + day).and_then(show)
        };
        Ok(Self {
            time: show(clock.date_time()).unwrap_or_default(),
            sun_elevation: daylight.sun().elevation.to_degrees(),
            sun_azimuth: daylight.sun().azimuth.to_degrees(),
            moon_elevation: daylight.moon().elevation.to_degrees(),
            moon_azimuth: daylight.moon().azimuth.to_degrees(),
            moon_lit_fraction: daylight.moon_lit_fraction(),
            phase: match daylight.phase() {
                Phase::Night => "night",
                Phase::MorningTwilight => "morning_twilight",
                Phase::Day => "day",
                Phase::EveningTwilight => "evening_twilight",
            },
            lamps_on: Switch::default().is_on_at(clock, &daylight),
            dawn: crossing(Crossing::Dawn),
            sunrise: crossing(Crossing::Sunrise),
            sunset: crossing(Crossing::Sunset),
            dusk: crossing(Crossing::Dusk),
        })
    }

    fn table(&self, site: &Site) -> String {
        let position = |elevation: f32, azimuth: f32| {
            format!("elevation {elevation:6.2}°, azimuth {azimuth:6.2}°")
        };
        let time = |time: &Option<String>| time.clone().unwrap_or("none on this day".into());
        let lit = self.moon_lit_fraction * 100.0;
        let rows = [
            ("time", self.time.clone()),
            ("place", format!("latitude {}°, longitude {}°", site.latitude, site.longitude)),
            ("sun", position(self.sun_elevation, self.sun_azimuth)),
            (
                "moon",
                format!("{}, {lit:.0}% lit", position(self.moon_elevation, self.moon_azimuth)),
            ),
            ("phase", self.phase.replace('_', " ")),
            ("lamps", if self.lamps_on { "on" } else { "off" }.into()),
            ("dawn", time(&self.dawn)),
            ("sunrise", time(&self.sunrise)),
            ("sunset", time(&self.sunset)),
            ("dusk", time(&self.dusk)),
        ];
        rows.map(|(name, value)| format!("{name:9}{value}")).join("\n")
    }
}
