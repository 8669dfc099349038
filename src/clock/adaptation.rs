//! The eye's adaptation: the gains that fit noon and midnight into one exposure.

use bevy::{
    camera::{Exposure, visibility::RenderLayers},
    ecs::system::SystemParam,
    prelude::*,
};

use super::Daylight;
use crate::{
    noise::smoothstep,
    problem::{Checked, InvalidValue, LastGood, require},
};

/// How the plugin scales its own lights. It never touches a camera's exposure.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case", deny_unknown_fields))]
pub enum Adaptation {
    /// Light is scaled to look right at any hour, at the exposure that the first 3D camera starts with.
    Auto {
        /// The least ambient light, as a share of noon's, from 0 to 1. The default is 0.06.
        night_floor: f32,
    },
    /// Real lux and lumens, for a game that drives exposure itself.
    Physical,
}

impl Default for Adaptation {
    fn default() -> Self {
        Self::Auto { night_floor: 0.06 }
    }
}

impl Adaptation {
    /// What a lamp's lumens are multiplied by at Bevy's default exposure: 64 at night, easing to 8
    /// once the sun is 6° up.
    pub fn lamp_gain(&self, daylight: &Daylight) -> f32 {
        let day = smoothstep(Daylight::DUSK, -Daylight::DUSK, daylight.sun().elevation);
        match self {
            Self::Auto { .. } => self.night_lamp_gain() * 0.125f32.powf(day),
            Self::Physical => 1.0,
        }
    }

    fn night_lamp_gain(&self) -> f32 {
        match self {
            Self::Auto { .. } => 64.0,
            Self::Physical => 1.0,
        }
    }

    /// What sun, moon and sky are multiplied by when together they give `lux`. Perceived
    /// brightness follows a power law (Stevens), which maps a million to one onto forty to one.
    pub(crate) fn daylight_gain(&self, lux: f32) -> f32 {
        match self {
            Self::Auto { .. } => 4200.0 * (lux / 1e5).powf(0.27) / lux,
            Self::Physical => 1.0,
        }
    }

    /// Names the value that is out of range.
    pub fn validate(&self) -> Result<(), InvalidValue> {
        let Self::Auto { night_floor } = *self else { return Ok(()) };
        require((0.0..=1.0).contains(&night_floor), "the night floor", night_floor, "from 0 to 1")
    }
}

impl Checked for Adaptation {
    fn check(&self) -> Result<(), InvalidValue> {
        self.validate()
    }
}

/// How much more light the game's camera needs than one at Bevy's default exposure.
#[derive(Resource, Clone, Copy, PartialEq)]
pub(crate) struct ExposureScale(pub f32);

/// Takes the exposure that the first 3D camera starts with. What the game does to it later is
/// meant to be seen, and so is not made up for.
pub(super) fn match_exposure(
    cameras: Query<(Entity, &Camera, Option<&Exposure>, Option<&RenderLayers>), With<Camera3d>>,
    adaptation: Res<LastGood<Adaptation>>,
    mut scale: ResMut<ExposureScale>,
    mut first_seen: Local<Option<(Entity, f32)>>,
) {
    first_seen.take_if(|(camera, _)| !cameras.contains(*camera));
    if first_seen.is_none() {
        // A preview on a layer of its own comes last.
        let first = cameras.iter().min_by_key(|&(entity, camera, _, layers)| {
            (
                !layers.unwrap_or_default().intersects(&default()),
                camera.order.unsigned_abs(),
                entity,
            )
        });
        *first_seen = first
            .map(|(entity, _, exposure, _)| (entity, exposure.copied().unwrap_or_default().ev100));
    }
    let stops = first_seen.map_or(0.0, |(_, ev100)| ev100 - Exposure::default().ev100);
    let applies = **adaptation != Adaptation::Physical && stops.abs() <= 20.0;
    scale.set_if_neq(ExposureScale(if applies { stops.exp2() } else { 1.0 }));
}

/// What the lamps' light is multiplied by, for the eye and for the game's exposure.
#[derive(SystemParam)]
pub(crate) struct LampGain<'w> {
    adaptation: Res<'w, LastGood<Adaptation>>,
    daylight: Res<'w, Daylight>,
    scale: Res<'w, ExposureScale>,
}

impl LampGain<'_> {
    pub fn now(&self) -> f32 {
        self.adaptation.lamp_gain(&self.daylight) * self.scale.0
    }

    pub fn at_night(&self) -> f32 {
        self.adaptation.night_lamp_gain() * self.scale.0
    }
}
