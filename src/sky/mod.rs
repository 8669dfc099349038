//! The sky, and the light of sun, moon and sky.

mod ambient;
mod atmosphere;
mod cameras;
mod choosing;
mod clouds;
mod colors;
mod dimming;
mod dome;
mod fixed;
mod light;
mod look;
mod map;
mod natural;
mod stars;
mod sun;
mod table;
mod undimmed;

use bevy::{camera::visibility::VisibilitySystems, prelude::*};

pub use ambient::FlatAmbient;
pub use cameras::NoSky;
pub use dimming::SkyHaze;
pub use fixed::FixedDaylight;
pub use light::SkyLight;
pub use look::Look;
pub use sun::Sun;
pub use undimmed::{Undimmed, UndimmedAmbient};

pub(crate) use {
    ambient::{ChooseSkyLit, SkyLit},
    colors::GROUND_ALBEDO,
    dimming::LightmapDimming,
    light::Surround,
    map::{DrawSkyMap, SKY_MAP_SIZE, SkyMap},
};

use crate::{
    assets::add_shaders,
    clock::require_daylight,
    engine,
    problem::{LastGood, accept},
    schedule::{LamplighterSystems, has_renderer},
};

/// Drives the [`Sun`] and the ambient light, and dims the game's other daylight at night.
#[derive(Default)]
pub struct SunPlugin;

impl Plugin for SunPlugin {
    fn build(&self, app: &mut App) {
        require_sky_light(app);
        app.register_type::<(Sun, FixedDaylight)>();
        if has_renderer(app) {
            let drive = (choosing::choose, sun::drive).chain().in_set(LamplighterSystems::Sun);
            app.add_plugins((dimming::plugin, fixed::plugin, engine::anchor_cascades::<Sun>))
                .init_resource::<choosing::SecondSuns>()
                .add_systems(PostUpdate, drive);
        }
    }
}

/// Draws the sky, with sun, moon, stars and clouds, behind each 3D camera. With the
/// [`SunPlugin`], that sky also lights surfaces from its direction.
#[derive(Default)]
pub struct SkyPlugin;

impl Plugin for SkyPlugin {
    fn build(&self, app: &mut App) {
        require_sky_light(app);
        app.register_type::<(NoSky, FlatAmbient)>();
        if has_renderer(app) {
            require_map_format(app);
            let choose = ambient::choose.in_set(ChooseSkyLit).after(LamplighterSystems::Sun);
            let hide = cameras::hide_dome.after(VisibilitySystems::CheckVisibility);
            app.add_plugins((dome::plugin, map::plugin)).add_systems(PostUpdate, (choose, hide));
        }
    }
}

/// Sets up what the sky map's readers need, though it may never be drawn. There must be a renderer.
pub(crate) fn require_map_format(app: &mut App) {
    if !app.world().contains_resource::<SkyLit>() {
        app.init_resource::<SkyLit>();
        add_shaders!(app, "sky_map");
    }
}

/// Sets up what both plugins read.
fn require_sky_light(app: &mut App) {
    require_daylight(app);
    if app.world().contains_resource::<table::SkyTable>() {
        return;
    }
    app.register_type::<(Look, SkyLight)>()
        .init_resource::<Look>()
        .init_resource::<LastGood<Look>>()
        .init_resource::<SkyLight>()
        .init_resource::<table::SkyTable>()
        .add_systems(
            PostUpdate,
            (accept::<Look>, light::update).chain().in_set(LamplighterSystems::Sky).in_set(Lit),
        );
}

/// Works out the [`SkyLight`].
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Lit;

fn luminance(color: Vec3) -> f32 {
    LinearRgba::from_vec3(color).luminance()
}

/// A colour, faded by `share` towards the grey that is as bright.
fn grey(color: Vec3, share: f32) -> Vec3 {
    color.lerp(Vec3::splat(luminance(color)), share)
}
