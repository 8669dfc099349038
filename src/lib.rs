#![doc = include_str!("../docs/game.md")]

pub mod camera;
pub mod clock;
pub mod indirect;
#[cfg(feature = "panel_without_fonts")]
pub mod panel;
pub mod prop;
pub mod shape;
pub mod sky;

mod assets;
mod blocker;
mod cameras;
mod diagnostics;
mod effect;
mod engine;
mod index;
mod inheritance;
mod noise;
mod packing;
mod problem;
mod quality;
mod query;
mod schedule;
mod shadow;
mod switch;
mod tables;
mod viewers;

// These two show their own folder, and also what is built on it. That is said here, so that the
// folders' imports go one way. Types that can be saved keep their `type_path` wherever they move.

/// Lamps, their switches and shadows, and asking about their light.
pub mod lamp {
    #[path = "mod.rs"]
    mod folder;

    pub use folder::*;

    pub use crate::{
        blocker::{LampBlocker, NotLampBlocker},
        diagnostics::LampDiagnosticsPlugin,
        index::LampPlugin,
        material::{SeesLamps, StandInPlugin, StandIns},
        query::Lamps,
        shadow::{LampShadowPlugin, LampShadows},
        switch::{LampOverride, Rule, Switch},
    };
}

/// The materials that have every lamp: the game's own, and the plugin's.
pub mod material {
    #[path = "mod.rs"]
    mod folder;

    pub use folder::*;

    pub use crate::effect::{HaloPlugin, NoHalos};
}

use bevy::app::{PluginGroup, PluginGroupBuilder};

/// The library whose dates and times the clock uses.
pub use jiff;
pub use problem::{InvalidValue, Problems};
pub use quality::Quality;
pub use schedule::LamplighterSystems;

/// What most games need.
pub mod prelude {
    #[cfg(feature = "panel_without_fonts")]
    pub use crate::panel::{PanelPlugin, PanelSections};
    pub use crate::{
        InvalidValue, LamplighterPlugins, LamplighterSystems, Problems, Quality,
        camera::{Aspect, Lens, Optics, Viewpoint},
        clock::{
            Adaptation, Alarm, AlarmRang, Crossing, Daylight, HourStruck, NewDay, Pace, Phase,
            Site, StagedSky, SunCrossed, WorldClock, between_hours, in_phase, is_day, is_night,
        },
        indirect::IndirectLight,
        lamp::{
            Lamp, LampBlocker, LampOverride, LampSet, LampShadows, Lamps, LightsAsLamps,
            NotLampBlocker, Rule, StandIns, Switch,
        },
        material::{
            Cull, ExtendMaterials, LampMaterial, NoHalos, NotExtended, Shading, WithLampsPlugin,
        },
        prop::{Car, LampPost},
        shape::{Polyhedron, Shape},
        sky::{
            FixedDaylight, FlatAmbient, Look, NoSky, SkyHaze, SkyLight, Sun, Undimmed,
            UndimmedAmbient,
        },
    };
}

/// Day, night and lamps. Add it after `DefaultPlugins`, or after `MinimalPlugins` on a server.
///
/// Each of these can be disabled: [`ClockPlugin`](clock::ClockPlugin), [`SunPlugin`](sky::SunPlugin),
/// [`SkyPlugin`](sky::SkyPlugin), [`LampPlugin`](lamp::LampPlugin),
/// [`LampShadowPlugin`](lamp::LampShadowPlugin), [`IndirectLightPlugin`](indirect::IndirectLightPlugin),
/// [`StandInPlugin`](lamp::StandInPlugin),
/// [`LampMaterialPlugin`](material::LampMaterialPlugin), [`HaloPlugin`](material::HaloPlugin),
/// [`ShapePlugin`](shape::ShapePlugin), [`PropPlugin`](prop::PropPlugin) and
/// [`LensPlugin`](camera::LensPlugin).
#[derive(Default)]
pub struct LamplighterPlugins;

impl PluginGroup for LamplighterPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(clock::ClockPlugin)
            .add(sky::SunPlugin)
            .add(sky::SkyPlugin)
            .add(lamp::LampPlugin)
            .add(lamp::LampShadowPlugin)
            .add(indirect::IndirectLightPlugin)
            .add(lamp::StandInPlugin)
            .add(material::LampMaterialPlugin)
            .add(material::HaloPlugin)
            .add(shape::ShapePlugin)
            .add(prop::PropPlugin)
            .add(camera::LensPlugin)
    }
}
