//! The options of the command line, the settings file and the page's address: one parser for all.

#[cfg(any(test, not(feature = "app")))]
pub mod address;
mod camera;
mod layering;
mod settings_file;
mod sky;
pub mod time;
pub mod values;
#[cfg(feature = "app")]
mod view;
mod workbench;

use anyhow::Result;
use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use clap::{Args, Command, FromArgMatches};
use serde::Serialize;

pub use settings_file::{SettingsFile, to_toml};
#[cfg(feature = "app")]
pub use view::View;

use crate::{
    scene::{Choice, Scene, city},
    setup::Setup,
    stage::Resolution,
};
use values::{count, named, on_off, within};

// Each is `None` unless it was given, so that one set can be laid over another.
#[derive(Args, Default)]
#[command(args_override_self = true)]
pub struct Options {
    /// The same as SCENE
    #[arg(long, hide = true)]
    pub scene: Option<Choice>,
    /// Picks the town or the city [default: 1]
    #[arg(long, value_name = "N", value_parser = count(0, i64::MAX as u64))]
    seed: Option<u64>,
    /// The city's fixed lamps, up to 2,000,000 [default: 10,000]
    #[arg(long, value_name = "N", value_parser = count(1, city::MOST_LAMPS))]
    lamps: Option<u64>,
    /// The city's cars, up to 20,000 [default: one for ten lamps]
    #[arg(long, value_name = "N", value_parser = count(0, city::MOST_CARS))]
    cars: Option<u64>,
    /// How far the disc's lamps reach, as a share of its radius [default: 0.15]
    #[arg(long, value_name = "SHARE", value_parser = within(Scene::REACHES))]
    reach: Option<f32>,
    /// auto, on or off: overrules every lamp's switch
    #[arg(long, value_name = "MODE", value_parser = named::<LampOverride>)]
    switch: Option<LampOverride>,
    /// physical, classic or heat-map
    #[arg(long, value_name = "MODE", value_parser = named::<Shading>)]
    shading: Option<Shading>,
    /// Whether walls stop lamp light [default: on]
    #[arg(long, value_name = "on|off", value_parser = on_off)]
    lamp_shadows: Option<bool>,
    /// Whether roofs and walls hide the sky [default: on]
    #[arg(long, value_name = "on|off", value_parser = on_off, hide_short_help = true)]
    sky_visibility: Option<bool>,
    /// Whether surfaces throw light back [default: on]
    #[arg(long, value_name = "on|off", value_parser = on_off, hide_short_help = true)]
    bounce: Option<bool>,
    /// low, medium or high [default: high, but low in a browser or a software renderer's window]
    #[arg(long, value_name = "LEVEL", value_parser = named::<Quality>)]
    quality: Option<Quality>,
    /// The same as --quality high, or low
    #[arg(long, value_name = "on|off", value_parser = on_off, conflicts_with = "quality")]
    effects: Option<bool>,
    /// In the window: the picture's pixels for each of the window's
    #[arg(long, value_name = "FACTOR", value_parser = within(Resolution::LIMITS))]
    resolution: Option<f32>,
    #[command(flatten)]
    time: time::TimeOptions,
    #[command(flatten)]
    camera: camera::CameraOptions,
    #[command(flatten)]
    sky: sky::SkyOptions,
    #[command(flatten)]
    workbench: workbench::WorkbenchOptions,
}

/// Sets `target` if there is a value.
fn set<T>(target: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *target = value;
    }
}

impl Options {
    /// Parses keys and values, as in a settings file or an address.
    pub fn from_pairs<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let option = |(key, value): (&str, &str)| {
            format!("--{}={value}", key.trim().to_lowercase().replace('_', "-"))
        };
        let command = Command::new("lamplighter").no_binary_name(true).disable_help_flag(true);
        let matches = Self::augment_args(command)
            .mut_arg("utc_offset", |arg| arg.value_parser(values::stored_utc_offset))
            .try_get_matches_from(pairs.into_iter().map(option));
        matches.and_then(|matches| Self::from_arg_matches(&matches)).map_err(|error| {
            // The usage that follows is the command line's, and of no help here.
            let text = error.render().to_string();
            let lines = text.lines().take_while(|line| !line.starts_with("Usage:")).map(str::trim);
            let lines: Vec<_> =
                lines.filter(|line| !line.is_empty() && !line.contains("--help")).collect();
            anyhow::anyhow!(lines.join("; ").trim_start_matches("error: ").replace("'--", "'"))
        })
    }

    /// The scene that these options ask for, by name or by an option that only one has.
    pub fn scene(&self) -> Option<Choice> {
        self.scene
            .clone()
            .or(self.workbench.implies_scene().then_some(Choice::Workbench))
            .or(self.lamps.or(self.cars).map(|_| Choice::City))
            .or(self.reach.map(|_| Choice::Disc))
    }

    /// Refuses an option that would do nothing. Files and links hold those of every scene.
    #[cfg(feature = "app")]
    fn check_use(&self, Setup { scene, lens, .. }: &Setup) -> Result<()> {
        use Choice::*;
        for (is_given, what, scenes) in [
            (self.lamps.is_some(), "--lamps is", &[City][..]),
            (self.cars.is_some(), "--cars is", &[City]),
            (self.seed.is_some(), "--seed is", &[Town, City]),
            (self.reach.is_some(), "--reach is", &[Disc]),
            (
                self.workbench != default(),
                "the options under Workbench in --help are",
                &[Workbench],
            ),
        ] {
            let names = Vec::from_iter(scenes.iter().map(Choice::to_string)).join("` or `");
            let is_idle = is_given && !scenes.contains(&scene.choice);
            anyhow::ensure!(!is_idle, "{what} for `{names}`, but the scene is `{}`", scene.choice);
        }
        let has_no_bars = self.camera.letterbox == Some(true) && lens.aspect == Aspect::Window;
        anyhow::ensure!(!has_no_bars, "--letterbox needs an --aspect to fit, such as 16:9");
        Ok(())
    }

    pub fn apply(&self, setup: &mut Setup) -> Result<()> {
        let scene = &mut setup.scene;
        set(&mut scene.seed, self.seed);
        set(&mut scene.lamps, self.lamps);
        set(&mut scene.cars, self.cars.or(self.lamps.map(city::usual_cars)));
        set(&mut scene.reach, self.reach);
        set(&mut setup.switch, self.switch);
        set(&mut setup.shading, self.shading);
        set(&mut setup.lamp_shadows, self.lamp_shadows);
        set(&mut setup.sky_visibility, self.sky_visibility);
        set(&mut setup.bounce, self.bounce);
        let quality = self.effects.map(|on| if on { Quality::High } else { Quality::Low });
        setup.quality = self.quality.or(quality).or(setup.quality);
        setup.resolution = self.resolution.or(setup.resolution);
        // A preset places the camera, so it goes first.
        self.workbench.apply(setup)?;
        self.camera.apply(setup);
        self.sky.apply(setup);
        self.time.apply(&mut setup.clock, &mut setup.site)
    }
}

/// Options that give a setup, in groups with a heading each.
pub type Described = Vec<(&'static str, Vec<Entry>)>;
pub type Entry = (&'static str, toml::Value);

pub fn describe(setup: &Setup) -> Described {
    let scene = vec![
        ("scene", setup.scene.choice.to_string().into()),
        entry("seed", setup.scene.seed),
        entry("lamps", setup.scene.lamps),
        entry("cars", setup.scene.cars),
        entry("reach", setup.scene.reach),
        entry("switch", setup.switch),
        entry("shading", setup.shading),
        entry("lamp-shadows", setup.lamp_shadows),
    ];
    vec![
        ("Scene", scene),
        ("Time and place", time::describe(&setup.clock, &setup.site)),
        ("Camera", camera::describe(setup)),
        ("Sky", sky::describe(setup)),
        ("Workbench", workbench::describe(setup)),
    ]
}

fn entry(key: &'static str, value: impl Serialize) -> Entry {
    fn tidy(value: toml::Value) -> toml::Value {
        match value {
            toml::Value::String(name) => name.replace('_', "-").into(),
            toml::Value::Array(parts) => parts.into_iter().map(tidy).collect::<Vec<_>>().into(),
            // Widening an `f32` gives it digits that nobody typed.
            toml::Value::Float(wide) if f64::from(wide as f32) == wide => {
                (wide as f32).to_string().parse().unwrap_or(wide).into()
            }
            other => other,
        }
    }
    (key, tidy(toml::Value::try_from(value).expect("options are numbers, names and vectors")))
}

/// Radians as the degrees that were most likely typed for them.
fn degrees(radians: f32) -> f32 {
    let rounded = (radians.to_degrees() * 1e3).round() / 1e3;
    if rounded.to_radians() == radians { rounded } else { radians.to_degrees() }
}

/// A value as it would be typed on the command line.
pub fn to_text(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Array(parts) => parts.iter().map(to_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
