//! The colours that the dome is drawn with. Their factors are chosen by eye.

use std::f32::consts::PI;

use bevy::prelude::*;

use super::{
    Look, grey, luminance,
    natural::{Eye, GROUND_KM, MOON, NaturalLight, SUN, both},
    table::Slice,
};
use crate::{clock::Daylight, noise::smoothstep};

const CLOUD_HEIGHT_KM: f32 = 5.0;
/// Between dry earth and old concrete.
pub(crate) const GROUND_ALBEDO: Vec3 = vec3(0.26, 0.23, 0.18);

/// In cd/m². Pairs are for the sun and the moon.
#[derive(Clone, Debug, Default)]
pub(super) struct SkyColors {
    /// What each table is multiplied by.
    pub scattered: [Vec3; 2],
    pub glow: Vec3,
    pub overhead: Vec3,
    pub horizon: Vec3,
    pub discs: [Vec3; 2],
    pub cloud_light: Vec3,
    pub cloud_shade: Vec3,
    pub stars: f32,
    /// The mean of the whole sky, with its clouds.
    pub above: Vec3,
    /// Of level ground under the sky, and the sun or the moon.
    pub ground: Vec3,
}

impl SkyColors {
    /// `gain` applies to the natural light, and `least` is added to the darkest sky. Discs and stars
    /// have a brightness of their own, which only `exposure_scale` changes.
    pub fn new(
        light: &NaturalLight,
        eye: &Eye,
        look: &Look,
        gain: f32,
        least: Vec3,
        exposure_scale: f32,
    ) -> Self {
        let (sun, overcast) = (light.bodies[SUN].elevation, light.overcast);
        let dusk = smoothstep(0.0, 2.0 * Daylight::DUSK, sun);
        // Moonlight would make a second day of the sky, which the eye sees as darker than the ground.
        let (twilight, moonlit, discs, stars) = if eye.is_adapted {
            let twilight = 1.0.lerp(0.42, smoothstep(0.25, 0.0, sun)).lerp(0.15, dusk);
            let stars = 900.0 * smoothstep(-0.06, -0.2, sun);
            (twilight, 0.4, [60_000.0, 500.0.lerp(1700.0, dusk)], stars)
        } else {
            (1.0, 1.0, [1.9e9, 3500.0], 0.5)
        };

        let glow = light.glow * gain * 0.25 / PI + least;
        let scattered = [(SUN, twilight), (MOON, moonlit)]
            .map(|(body, share)| light.scattered[body] * gain * eye.lift * share);
        let sky = |part: fn(&Slice) -> Vec3A| {
            both(|body| scattered[body] * Vec3::from(part(&light.skies[body]))) + glow
        };
        let mean_sky = sky(|slice| slice.color / PI);

        let on_clouds = both(|body| {
            let up = light.bodies[body].direction.y;
            let share = smoothstep(-0.04, 0.0, up) * [1.0, moonlit][body];
            light.in_space[body] * light.transmittance(CLOUD_HEIGHT_KM, up) * share
        });
        let lit = on_clouds * gain * 0.7 / PI;
        let lit = lit / (1.0 + luminance(lit) / (14.0 * luminance(mean_sky)));
        // A closed deck takes the red out of a low sun.
        let cloud_shade = grey(mean_sky, 0.35 + 0.5 * overcast) * 0.9 + grey(lit, overcast) * 0.18;

        let above = mean_sky.lerp(cloud_shade, overcast);
        let sunlit = light.on_ground() * gain * (1.0 - overcast) / PI;

        Self {
            ground: GROUND_ALBEDO * (above + sunlit),
            above,
            scattered,
            glow,
            overhead: sky(Slice::zenith).lerp(cloud_shade * 0.6, overcast),
            horizon: sky(|slice| slice.horizon).lerp(cloud_shade, overcast),
            discs: [SUN, MOON].map(|body| {
                let through = light.transmittance(GROUND_KM, light.height(body));
                through.powf(1.0 / eye.lift.sqrt()) * discs[body] * exposure_scale
            }),
            cloud_light: lit * (1.0 - overcast),
            cloud_shade,
            stars: stars * look.stars * exposure_scale,
        }
    }
}
