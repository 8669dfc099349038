//! The light of sun, moon and sky, after adaptation.

use std::f32::consts::PI;

use bevy::prelude::*;

use super::{
    Look,
    colors::SkyColors,
    grey, luminance,
    natural::{Eye, MOON, NaturalLight, SUN},
    table::SkyTable,
};
use crate::{
    clock::{Adaptation, Daylight, ExposureScale},
    noise::smoothstep,
    problem::LastGood,
};

/// The brightness of the ambient light at noon, after adaptation.
pub(super) const NOON_AMBIENT: f32 = 620.0;
/// The same for the sun, in lux.
pub(super) const NOON_LUX: f32 = 4200.0;
/// The share of an ambient light that Bevy has a white, matte surface reflect.
const AMBIENT_RESPONSE: f32 = 0.45;
/// The share of sunlight that comes through a closed deck of clouds, from all sides.
const THROUGH_CLOUDS: f32 = 0.25;
/// The sun's elevation at which the one directional light, which is then dark, turns to the moon.
const HANDOVER: f32 = -1f32.to_radians();

/// The natural light that the plugin has worked out for this frame, after [`Adaptation`]. Read only.
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct SkyLight {
    direction: Vec3,
    direct: Vec3,
    ambient: Vec3,
    dimming: f32,
    /// In real lux: what the sky puts on level ground, and what comes from `direction`.
    real: (Vec3, Vec3),
    /// What real lux are multiplied by.
    pub(super) gain: f32,
    /// The part of that which is for the camera's exposure.
    pub(super) exposure_scale: f32,
    /// The least ambient light.
    pub(super) floor: Vec3,
    /// The least that the sky map gives a matte surface, whichever way it faces.
    pub(super) least: Vec3,
    #[reflect(ignore)]
    pub(super) colors: SkyColors,
}

/// What lights a place in the open, in cd/m² but for the sun's lux.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Surround {
    pub sky: Vec3,
    pub sun: Vec3,
    pub ground: Vec3,
    /// The least that a matte surface gets at night.
    pub floor: Vec3,
}

impl SkyLight {
    /// The real lux on level ground that sees this share of the sky, and the sun or the moon or not.
    pub(crate) fn real_lux(&self, sky: f32, is_sunlit: bool) -> Vec3 {
        self.real.0 * sky + self.real.1 * self.direction.y * f32::from(is_sunlit)
    }

    pub(crate) fn surround(&self) -> Surround {
        let SkyColors { above, ground, .. } = self.colors;
        Surround {
            sky: above.max(self.least),
            sun: self.direct,
            ground,
            floor: self.floor * AMBIENT_RESPONSE,
        }
    }

    /// The unit vector towards the sun by day, and the moon by night. It never points down.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// The lux from that direction.
    pub fn direct(&self) -> LinearRgba {
        LinearRgba::from_vec3(self.direct)
    }

    /// The ambient light as one colour, in cd/m². Materials that have not joined are lit by that.
    pub fn ambient(&self) -> LinearRgba {
        LinearRgba::from_vec3(self.ambient)
    }

    /// The typical luminance of the horizon, in cd/m², which is the colour of distant haze.
    pub fn horizon(&self) -> LinearRgba {
        LinearRgba::from_vec3(self.colors.horizon)
    }

    /// What the game's own daylight is multiplied by: 1 by day, a few hundredths at night.
    pub fn dimming(&self) -> f32 {
        self.dimming
    }
}

pub(super) fn update(
    mut light: ResMut<SkyLight>,
    mut table: ResMut<SkyTable>,
    daylight: Res<Daylight>,
    look: Res<LastGood<Look>>,
    adaptation: Res<LastGood<Adaptation>>,
    scale: Res<ExposureScale>,
) {
    if !daylight.is_changed()
        && !look.is_changed()
        && !adaptation.is_changed()
        && !scale.is_changed()
    {
        return;
    }
    let eye = Eye::from(**adaptation);
    let natural = NaturalLight::new(&mut table, &daylight, &look, &eye);
    let (skylight, on_ground, overcast) =
        (natural.skylight(), natural.on_ground(), natural.overcast);
    let adapted = adaptation.daylight_gain(natural.adapting_lux());
    let gain = adapted * scale.0;

    // Bevy's ambient light comes from all sides, so it also stands for what the ground throws back.
    let bounced = on_ground * (0.2 + 0.3 * overcast);
    let ambient =
        grey(skylight * eye.lift.sqrt() * 1.25 + bounced, 0.2 + 0.5 * overcast) * gain * 1.3 / PI;
    let night_tint = eye.night_tint / luminance(eye.night_tint);
    let floor = night_tint * eye.night_floor * NOON_AMBIENT * scale.0;
    let lacking = (1.0 - luminance(ambient) / luminance(floor).max(1e-9)).max(0.0);
    // Twilight lights the ground from one side only, and the rest of the sky must not turn black.
    let lux = luminance(skylight + on_ground);
    let from_sun = luminance(natural.scattered[SUN]) / lux;
    let least_sky = floor * 0.1 * (lacking + from_sun).min(1.0);

    let sun = daylight.sun().elevation;
    // Nor must the sides of things that face away from it.
    let twilight =
        smoothstep(0.0, Daylight::DUSK / 2.0, sun) * from_sun * f32::from(eye.is_adapted);
    let least = floor.max(night_tint * luminance(ambient) * 0.5 * twilight) * AMBIENT_RESPONSE;

    let (body, share) =
        if sun > HANDOVER { (SUN, 1.0) } else { (MOON, smoothstep(HANDOVER, Daylight::DUSK, sun)) };
    let full_day = if eye.is_adapted { 2800.0 } else { 60_000.0 };
    let direct = natural.direct[body] * share * (1.0 - overcast);
    *light = SkyLight {
        direction: natural.bodies[body]
            .direction
            .with_y(natural.height(body))
            .normalize_or(Vec3::Y),
        direct: direct * gain,
        real: (skylight + on_ground * overcast * THROUGH_CLOUDS, direct),
        ambient: ambient + floor * lacking,
        dimming: (lux * adapted / full_day).min(1.0),
        gain,
        exposure_scale: scale.0,
        floor,
        least,
        colors: SkyColors::new(&natural, &eye, &look, gain, least_sky, scale.0),
    };
}
