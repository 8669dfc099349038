//! The system sets, and the one place where they are ordered.

use bevy::{
    asset::AssetEventSystems,
    camera::{CameraUpdateSystems, visibility::VisibilitySystems},
    light::SimulationLightSystems,
    prelude::*,
    transform::TransformSystems,
};

use crate::{
    cameras::{self, WorldCameras},
    problem::Problems,
    quality::Quality,
    viewers::{self, Viewers},
};

/// The plugin's work, in the order that it runs. All but `Clock` and `Dim` are in `PostUpdate`, so
/// whatever you change in `Update` shows in the same frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LamplighterSystems {
    /// In `PreUpdate`: advances the clock and triggers its events.
    Clock,
    /// Brings [`Daylight`](crate::clock::Daylight) up to date with a clock that was set.
    Daylight,
    /// Builds props and shapes.
    Build,
    /// Evaluates switches.
    Switches,
    /// Places cameras that have a viewpoint and fits letterboxed ones, before Bevy updates cameras.
    Cameras,
    /// Works out the sky and its light.
    Sky,
    /// Chooses and aims the sun, once transforms are propagated.
    Sun,
    /// Applies each [`Lens`](crate::camera::Lens).
    Lens,
    /// Passes switches on to the emission of meshes.
    Materials,
    /// Follows lamps that were spawned, moved or changed.
    Lamps,
    /// Gives the lamps that matter most a Bevy light.
    StandIns,
    /// Fits the frusta to the lenses.
    Frusta,
    /// Updates the lamp index and the lamps' shadows.
    Index,
    /// After `Last`: dims and switches the game's own lights, for as long as the renderer reads them.
    Dim,
}

pub(crate) fn configure(app: &mut App) {
    use LamplighterSystems::*;
    if app.world().contains_resource::<Problems>() {
        return;
    }
    app.register_type::<Quality>().init_resource::<Quality>();
    app.init_resource::<WorldCameras>().init_resource::<Viewers>().add_systems(
        PostUpdate,
        (
            cameras::find.after(Sky).after(TransformSystems::Propagate).before(Sun),
            viewers::follow.after(Lens).before(Materials),
        ),
    );
    app.init_resource::<Problems>().configure_sets(
        PostUpdate,
        (
            (Daylight, Build, Switches, Cameras, Sky, Sun, Lens).chain(),
            (Lens, Materials, Lamps, StandIns, Frusta, Index).chain(),
            Cameras.before(CameraUpdateSystems),
            Sky.before(TransformSystems::Propagate).before(AssetEventSystems),
            Sun.before(VisibilitySystems::VisibilityPropagate),
            Materials.after(AssetEventSystems),
            Lens.after(CameraUpdateSystems)
                .before(SimulationLightSystems::UpdateDirectionalLightCascades),
            Lamps.after(VisibilitySystems::VisibilityPropagate),
            StandIns
                .before(SimulationLightSystems::UpdateBounds)
                .before(VisibilitySystems::UpdateFrusta),
            Frusta
                .after(VisibilitySystems::UpdateFrusta)
                .before(VisibilitySystems::CheckVisibility),
        ),
    );
}

/// Whether Bevy's 3D renderer is there. Plugins that draw do nothing without it, as on a server.
pub(crate) fn has_renderer(app: &App) -> bool {
    app.is_plugin_added::<bevy::pbr::PbrPlugin>()
        && app.get_sub_app(bevy::render::RenderApp).is_some()
}
