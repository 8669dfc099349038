//! The light of sun, moon and sky in real lux, and how the eye takes it.

use bevy::prelude::*;

use super::{
    Look,
    atmosphere::Atmosphere,
    luminance,
    table::{LOWEST, SkyTable, Slice},
};
use crate::{
    clock::{Adaptation, Daylight, SkyPosition},
    noise::smoothstep,
};

/// Lux above the atmosphere.
pub(super) const SUN_LUX: f32 = 128_000.0;
const FULL_MOON_LUX: f32 = 0.32;
/// Starlight and airglow on level ground.
const NIGHT_GLOW_LUX: f32 = 0.002;
/// The height from which the sky is seen.
pub(super) const GROUND_KM: f32 = 0.2;

/// The indices of what comes in pairs.
pub(super) const SUN: usize = 0;
pub(super) const MOON: usize = 1;

/// The sum over the sun and the moon.
pub(super) fn both(of: impl Fn(usize) -> Vec3) -> Vec3 {
    of(SUN) + of(MOON)
}

/// How an [`Adaptation`] departs from what a meter would read, other than by its gain.
pub(super) struct Eye {
    pub is_adapted: bool,
    /// The eye lifts shadows and sky against sunlight, which one exposure cannot.
    pub lift: f32,
    /// Night looks blue to the dark-adapted eye (the Purkinje shift), although moonlight is not.
    pub night_tint: Vec3,
    /// The least ambient light, as a share of noon's.
    pub night_floor: f32,
}

impl From<Adaptation> for Eye {
    fn from(adaptation: Adaptation) -> Self {
        match adaptation {
            Adaptation::Auto { night_floor } => {
                Self { is_adapted: true, lift: 2.4, night_tint: vec3(0.5, 0.8, 1.6), night_floor }
            }
            Adaptation::Physical => {
                Self { is_adapted: false, lift: 1.0, night_tint: Vec3::ONE, night_floor: 0.0 }
            }
        }
    }
}

/// The moon's lux above the atmosphere, by Allen's fit of its magnitude to its phase angle.
pub(super) fn moonlight(daylight: &Daylight, eye: &Eye) -> Vec3 {
    let angle = (2.0 * daylight.moon_lit_fraction() - 1.0).clamp(-1.0, 1.0).acos().to_degrees();
    eye.night_tint * FULL_MOON_LUX * 10f32.powf(-0.4 * (0.026 * angle + 4e-9 * angle.powi(4)))
}

pub(super) struct NaturalLight<'a> {
    pub bodies: [SkyPosition; 2],
    pub skies: &'a [Slice; 2],
    atmosphere: &'a Atmosphere,
    pub in_space: [Vec3; 2],
    /// On a surface that faces each body, under no clouds.
    pub direct: [Vec3; 2],
    /// What each of `skies` is multiplied by.
    pub scattered: [Vec3; 2],
    pub glow: Vec3,
    /// From 0 under broken clouds to nearly 1 under a closed deck.
    pub overcast: f32,
}

impl<'a> NaturalLight<'a> {
    pub fn new(table: &'a mut SkyTable, daylight: &Daylight, look: &Look, eye: &Eye) -> Self {
        let bodies = [daylight.sun(), daylight.moon()];
        let (atmosphere, skies) = table.light(look, bodies.map(|body| body.elevation));
        let in_space = [Vec3::splat(SUN_LUX), moonlight(daylight, eye)];
        let direct = [SUN, MOON].map(|body| {
            let SkyPosition { direction, elevation, .. } = bodies[body];
            let risen = smoothstep(0.0, 6f32.to_radians(), elevation);
            in_space[body] * Vec3::from(atmosphere.transmittance(GROUND_KM, direction.y)) * risen
        });
        // The blue hour is bluer to the eye than to a meter, by the same shift as the night.
        let blue_hour = smoothstep(0.02, Daylight::DUSK, bodies[SUN].elevation);
        let sources = [in_space[SUN] * Vec3::ONE.lerp(eye.night_tint, blue_hour), in_space[MOON]];
        let scattered = [SUN, MOON].map(|body| {
            let lingers = smoothstep(LOWEST, 0.7 * LOWEST, bodies[body].elevation);
            sources[body] * skies[body].level * lingers
        });
        let glow = eye.night_tint * NIGHT_GLOW_LUX;
        let overcast = 0.95 * smoothstep(0.5, 1.0, look.cloud_cover);
        Self { bodies, skies, atmosphere, in_space, direct, scattered, glow, overcast }
    }

    /// The share of light that reaches a height in km from a direction with this Y.
    pub fn transmittance(&self, height: f32, up: f32) -> Vec3 {
        self.atmosphere.transmittance(height, up).into()
    }

    /// A body's Y, or zero once it has set.
    pub fn height(&self, body: usize) -> f32 {
        self.bodies[body].direction.y.max(0.0)
    }

    /// What the sky puts on level ground.
    pub fn skylight(&self) -> Vec3 {
        both(|body| self.scattered[body] * Vec3::from(self.skies[body].color)) + self.glow
    }

    /// What the sun and moon put on it directly.
    pub fn on_ground(&self) -> Vec3 {
        both(|body| self.direct[body] * self.height(body))
    }

    /// The lux that the eye adapts to. Walls that face a low sun are bright too, and count as well.
    pub fn adapting_lux(&self) -> f32 {
        let on_walls = both(|body| {
            let shows = smoothstep(-0.06, 0.07, self.bodies[body].elevation);
            self.in_space[body] * self.transmittance(GROUND_KM, self.height(body)) * shows
        });
        luminance(self.skylight() + 0.7 * self.on_ground() + 0.3 * on_walls)
    }
}
