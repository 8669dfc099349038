//! Options for the look of the sky.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use clap::Args;

use super::{
    Entry, entry, set,
    values::{look, number, pair, vector},
};
use crate::setup::Setup;

#[derive(Args, Default)]
#[command(next_help_heading = "Sky")]
pub struct SkyOptions {
    /// fair, clear, misty, overcast or alien
    #[arg(long, value_name = "NAME", value_parser = look)]
    look: Option<Look>,
    /// Dust and mist, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = number)]
    haze: Option<f32>,
    /// Cloud cover, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = number)]
    clouds: Option<f32>,
    /// The clouds' drift, in metres a second
    #[arg(long, value_name = "X,Z", value_parser = pair, hide_short_help = true)]
    wind: Option<Vec2>,
    /// How the air scatters each colour, against the Earth's
    #[arg(long, value_name = "R,G,B", value_parser = vector, hide_short_help = true)]
    air: Option<Vec3>,
    /// How much larger than life the sun and moon are
    #[arg(long, value_name = "FACTOR", value_parser = number, hide_short_help = true)]
    disc_scale: Option<f32>,
    /// The stars' brightness
    #[arg(long, value_name = "FACTOR", value_parser = number, hide_short_help = true)]
    stars: Option<f32>,
    /// The least ambient light, as a share of noon's
    #[arg(long, value_name = "SHARE", value_parser = number, hide_short_help = true)]
    night_floor: Option<f32>,
}

impl SkyOptions {
    pub fn apply(&self, setup: &mut Setup) {
        let look = &mut setup.look;
        set(look, self.look);
        set(&mut look.haze, self.haze);
        set(&mut look.cloud_cover, self.clouds);
        set(&mut look.wind, self.wind);
        set(&mut look.air, self.air);
        set(&mut look.disc_scale, self.disc_scale);
        set(&mut look.stars, self.stars);
        set(
            &mut setup.adaptation,
            self.night_floor.map(|night_floor| Adaptation::Auto { night_floor }),
        );
    }
}

pub fn describe(setup: &Setup) -> Vec<Entry> {
    let look = setup.look;
    let mut entries = vec![
        entry("haze", look.haze),
        entry("clouds", look.cloud_cover),
        entry("wind", look.wind),
        entry("air", look.air),
        entry("disc-scale", look.disc_scale),
        entry("stars", look.stars),
    ];
    if let Adaptation::Auto { night_floor } = setup.adaptation {
        entries.push(entry("night-floor", night_floor));
    }
    // With both on, the file is one that 0.1 opens too.
    let switches = [("sky-visibility", setup.sky_visibility), ("bounce", setup.bounce)];
    entries.extend(switches.into_iter().filter(|it| !it.1).map(|(key, is_on)| entry(key, is_on)));
    entries
}
