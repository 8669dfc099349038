//! The scenes, and changing from one to another.

pub mod city;
pub mod disc;
mod kit;
#[cfg(feature = "app")]
pub mod model;
pub mod paint;
mod town;
mod traffic;
pub mod workbench;

use std::{fmt, ops::RangeInclusive, path::PathBuf, str::FromStr};

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

pub use traffic::Circuit;

pub fn plugin(app: &mut App) {
    app.init_resource::<Scene>()
        .add_plugins((workbench::plugin, city::plugin, traffic::plugin, disc::plugin))
        .add_systems(Update, rebuild.in_set(Rebuild).run_if(resource_changed::<Scene>));
    #[cfg(feature = "app")]
    app.add_plugins(model::plugin);
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rebuild;

/// What is shown. Changing it builds the scene anew.
#[derive(Resource, Clone, PartialEq)]
pub struct Scene {
    pub choice: Choice,
    pub seed: u64,
    pub lamps: u64,
    pub cars: u64,
    pub reach: f32,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            choice: default(),
            seed: 1,
            lamps: 10_000,
            cars: city::usual_cars(10_000),
            reach: 0.15,
        }
    }
}

impl Scene {
    pub const REACHES: RangeInclusive<f32> = 0.01..=2.0;

    /// The camera that it is first seen through.
    pub fn camera(&self) -> (Lens, Viewpoint) {
        let lens = |fovy: f32, near, far| Lens {
            height: 100.0,
            ..Lens::perspective(fovy.to_radians(), near, far)
        };
        match self.choice {
            Choice::Town => (
                lens(50.0, 0.5, 2000.0),
                Viewpoint::new(vec3(69.0, 29.0, 64.0), vec3(0.0, 5.5, 0.0)),
            ),
            Choice::Disc => (
                Lens { height: 50.0, ..lens(45.0, 0.1, 500.0) },
                Viewpoint::new(vec3(0.0, 24.0, 47.0), vec3(0.0, 1.5, 0.0)),
            ),
            Choice::City => (lens(45.0, 1.0, 100_000.0), city::overview(self.lamps)),
            Choice::Model(_) => (
                Lens { height: 20.0, ..lens(40.0, 0.1, 1000.0) },
                Viewpoint::new(vec3(9.0, 7.0, 19.0), vec3(0.0, 3.0, 0.0)),
            ),
            Choice::Workbench => {
                let (_, lens, viewpoint) = workbench::Preset::default().settings();
                (lens, viewpoint)
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Choice {
    #[default]
    Town,
    Disc,
    Workbench,
    City,
    Model(PathBuf),
}

impl Choice {
    pub const BUILT_IN: [Self; 4] = [Self::Town, Self::Disc, Self::Workbench, Self::City];

    /// The hour at which it opens.
    pub fn hour(&self) -> f32 {
        match self {
            Self::Town | Self::Model(_) => 17.75,
            Self::Disc => 16.0,
            Self::Workbench => 11.0,
            Self::City => 21.0,
        }
    }

    /// How far beyond the point looked at the sun's shadows should go.
    pub fn shadow_reach(&self) -> f32 {
        match self {
            Self::Town => 70.0,
            Self::City => 400.0,
            _ => 25.0,
        }
    }

    /// Refuses a model that cannot be shown, as far as that is known before loading it.
    pub fn check(&self) -> anyhow::Result<()> {
        match self {
            #[cfg(feature = "app")]
            Self::Model(path) => model::check(path),
            #[cfg(not(feature = "app"))]
            Self::Model(_) => anyhow::bail!("models open only in the desktop app"),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Model(path) => path.display().fmt(formatter),
            other => formatter.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}

impl FromStr for Choice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.trim().to_lowercase();
        if name.ends_with(".glb") || name.ends_with(".gltf") {
            return Ok(Self::Model(std::path::absolute(text).unwrap_or(text.into())));
        }
        if name.ends_with(".toml") {
            return Err("expected a scene; a settings file goes after --settings");
        }
        let found = Self::BUILT_IN.into_iter().find(|choice| choice.to_string() == name);
        found.ok_or("expected town, disc, workbench, city, or a .glb or .gltf file")
    }
}

/// On each entity of the scene that has no parent.
#[derive(Component, Clone, Default)]
#[require(Transform, Visibility)]
pub struct InScene;

/// On an entity whose part of the scene is still being built or loaded.
#[derive(Component, Default)]
pub struct Unfinished;

#[cfg(feature = "app")]
pub fn is_built(world: &mut World) -> bool {
    world.query::<&Unfinished>().iter(world).next().is_none()
}

/// Rounds a distance up, so that what depends on it seldom changes as a camera moves.
pub fn up_to_quarter_octave(distance: f32) -> f32 {
    ((distance.log2() * 4.0).ceil() / 4.0).exp2()
}

pub fn clear(world: &mut World) {
    let old: Vec<_> = world.query_filtered::<Entity, With<InScene>>().iter(world).collect();
    for entity in old {
        world.despawn(entity);
    }
}

fn rebuild(world: &mut World) {
    clear(world);
    let scene = world.resource::<Scene>().clone();
    match &scene.choice {
        Choice::Town => town::spawn(world, scene.seed),
        Choice::Disc => disc::spawn(world, scene.reach),
        Choice::Workbench => workbench::spawn(world),
        Choice::City => city::spawn(world, &scene),
        #[cfg(feature = "app")]
        Choice::Model(path) => model::spawn(world, path),
        #[cfg(not(feature = "app"))]
        Choice::Model(_) => {}
    }
}
