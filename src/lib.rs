#![doc = include_str!("../docs/game.md")]

pub mod camera;
pub mod clock;
pub mod lamp;
pub mod material;
#[cfg(feature = "panel_without_fonts")]
pub mod panel;
pub mod prop;
pub mod shape;
pub mod sky;

mod assets;
mod cameras;
mod engine;
mod inherited;
mod noise;
mod problem;
mod scenery;
mod schedule;
mod shaders;
mod tables;

use bevy::app::{PluginGroup, PluginGroupBuilder};

/// The library whose dates and times the clock uses.
pub use jiff;
pub use problem::{InvalidValue, Problems};
pub use schedule::LamplighterSystems;

/// What most games need.
pub mod prelude {
    #[cfg(feature = "panel_without_fonts")]
    pub use crate::panel::{PanelPlugin, PanelSections};
    pub use crate::{
        InvalidValue, LamplighterPlugins, LamplighterSystems, Problems,
        camera::{Aspect, Lens, Optics, Viewpoint},
        clock::{
            Adaptation, Alarm, AlarmRang, Crossing, Daylight, HourStruck, NewDay, Pace, Phase,
            Site, StagedSky, SunCrossed, WorldClock, between_hours, in_phase, is_day, is_night,
        },
        lamp::{
            Lamp, LampBlocker, LampOverride, LampSet, LampShadows, Lamps, LightsAsLamps,
            NotLampBlocker, Rule, StandIns, Switch,
        },
        material::{
            Cull, ExtendMaterials, LampMaterial, NoHalos, NotExtended, Shading, WithLampsPlugin,
        },
        prop::{Car, LampPost},
        shape::{Polyhedron, Shape},
        sky::{Look, NoSky, SkyHaze, SkyLight, Sun, Undimmed, UndimmedAmbient},
    };
}

/// Day, night and lamps. Add it after `DefaultPlugins`, or after `MinimalPlugins` on a server.
///
/// Each of these can be disabled: [`ClockPlugin`](clock::ClockPlugin), [`SunPlugin`](sky::SunPlugin),
/// [`SkyPlugin`](sky::SkyPlugin), [`LampPlugin`](lamp::LampPlugin),
/// [`LampShadowPlugin`](lamp::LampShadowPlugin), [`StandInPlugin`](lamp::StandInPlugin),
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
            .add(lamp::StandInPlugin)
            .add(material::LampMaterialPlugin)
            .add(material::HaloPlugin)
            .add(shape::ShapePlugin)
            .add(prop::PropPlugin)
            .add(camera::LensPlugin)
    }
}
