//! Whether the blockers are needed for the sky's sake.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{IndirectLight, sensors::Sensors};
use crate::{
    blocker::Blockers,
    sky::{SkyLit, Sun},
};

/// Whether a game has asked about daylight, or is a server, which is there to be asked.
#[derive(Resource)]
pub(crate) struct Asked(pub(super) AtomicBool);

impl Asked {
    pub fn note(&self) {
        self.0.store(true, Relaxed);
    }
}

#[derive(SystemParam)]
pub(super) struct Demand<'w, 's> {
    pub settings: Res<'w, IndirectLight>,
    sky_lit: Option<Res<'w, SkyLit>>,
    suns: Query<'w, 's, &'static DirectionalLight, With<Sun>>,
}

impl Demand<'_, '_> {
    pub fn has_camera(&self) -> bool {
        self.sky_lit.as_ref().is_some_and(|it| !it.is_empty())
    }

    pub fn is_for(&self, camera: Entity) -> bool {
        self.sky_lit.as_ref().is_some_and(|it| it.contains(&camera))
    }

    /// In the picture.
    pub fn hides_sky(&self) -> bool {
        self.settings.sky_visibility
            && self.has_camera()
            && self.suns.iter().any(|it| it.shadow_maps_enabled)
    }
}

pub(super) fn want_blockers(
    mut blockers: ResMut<Blockers>,
    demand: Demand,
    asked: Res<Asked>,
    sensors: Res<Sensors>,
) {
    let is_asked = asked.0.load(Relaxed) || !sensors.all.is_empty();
    blockers.hide_sky = demand.hides_sky() || (demand.settings.sky_visibility && is_asked);
}
