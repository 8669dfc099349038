//! From the sky model to the light of sun, moon and sky, after adaptation.

use std::f32::consts::PI;

use bevy::prelude::*;

use super::{
    Look, luminance,
    table::{LOWEST, SkyTable},
};
use crate::{
    clock::{Adaptation, Daylight, ExposureScale},
    noise::smoothstep,
    problem::LastGood,
};

/// Lux above the atmosphere.
pub(super) const SUN_LUX: f32 = 128_000.0;
pub(super) const FULL_MOON_LUX: f32 = 0.32;
/// Starlight and airglow on level ground.
const NIGHT_GLOW_LUX: f32 = 0.002;
/// Night looks blue to the dark-adapted eye (the Purkinje shift), although moonlight is not.
pub(super) const NIGHT_TINT: Vec3 = vec3(0.5, 0.8, 1.6);
/// The eye lifts shadows and sky against sunlight, which one exposure cannot.
const SKY_LIFT: f32 = 2.4;
/// The brightness of the ambient light at noon, after adaptation.
const NOON_AMBIENT: f32 = 620.0;
/// The sun's elevation at which the one directional light, which is then dark, turns to the moon.
const HANDOVER: f32 = -1f32.to_radians();
const CLOUD_HEIGHT_KM: f32 = 5.0;

/// The natural light that the plugin has worked out for this frame, after [`Adaptation`]. Read only.
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct SkyLight {
    direction: Vec3,
    direct: Vec3,
    ambient: Vec3,
    horizon: Vec3,
    dimming: f32,
    #[reflect(ignore)]
    pub(super) sky: SkyColors,
}

/// What the dome is drawn with, in cd/m². Pairs are for the sun and the moon.
#[derive(Clone, Debug, Default)]
pub(super) struct SkyColors {
    /// What each table is multiplied by.
    pub scattered: [Vec3; 2],
    pub glow: Vec3,
    pub overhead: Vec3,
    pub discs: [Vec3; 2],
    pub cloud_light: Vec3,
    pub cloud_shade: Vec3,
    pub stars: f32,
    pub gain: f32,
    pub exposure_scale: f32,
    /// The least ambient light.
    pub floor: Vec3,
}

impl SkyLight {
    /// The unit vector towards the sun by day, and the moon by night. It never points down.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// The lux from that direction.
    pub fn direct(&self) -> LinearRgba {
        LinearRgba::from_vec3(self.direct)
    }

    /// The ambient light, in cd/m².
    pub fn ambient(&self) -> LinearRgba {
        LinearRgba::from_vec3(self.ambient)
    }

    /// The typical luminance of the horizon, in cd/m², which is the colour of distant haze.
    pub fn horizon(&self) -> LinearRgba {
        LinearRgba::from_vec3(self.horizon)
    }

    /// What the game's own daylight is multiplied by: 1 by day, a few hundredths at night.
    pub fn dimming(&self) -> f32 {
        self.dimming
    }
}

/// The moon's light as a share of the full moon's, by Allen's fit of magnitude to phase angle.
pub(super) fn moon_brightness(daylight: &Daylight) -> f32 {
    let angle = (2.0 * daylight.moon_lit_fraction() - 1.0).clamp(-1.0, 1.0).acos().to_degrees();
    10f32.powf(-0.4 * (0.026 * angle + 4e-9 * angle.powi(4)))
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
    let (sun, moon) = (daylight.sun(), daylight.moon());
    let bodies = [sun, moon];
    let (atmosphere, skies) = table.light(&look, bodies.map(|body| body.elevation));
    let (lift, tint, floor) = match **adaptation {
        Adaptation::Auto { night_floor } => {
            (SKY_LIFT, NIGHT_TINT, night_floor * NOON_AMBIENT * scale.0)
        }
        Adaptation::Physical => (1.0, Vec3::ONE, 0.0),
    };
    let through = |height, body: usize| {
        Vec3::from(atmosphere.transmittance(height, bodies[body].direction.y))
    };
    let both = |of: &dyn Fn(usize) -> Vec3| of(0) + of(1);

    // In real lux.
    let in_space = [Vec3::splat(SUN_LUX), tint * FULL_MOON_LUX * moon_brightness(&daylight)];
    let risen = bodies.map(|body| smoothstep(0.0, 6f32.to_radians(), body.elevation));
    let clear = [0, 1].map(|body| in_space[body] * through(0.2, body) * risen[body]);
    let lingers = bodies.map(|body| smoothstep(LOWEST, 0.7 * LOWEST, body.elevation));
    // The blue hour is bluer to the eye than to a meter, by the same shift as the night.
    let twilight_tint = Vec3::ONE.lerp(tint, smoothstep(0.02, Daylight::DUSK, sun.elevation));
    let sources = [in_space[0] * twilight_tint, in_space[1]];
    let scattered = [0, 1].map(|body| sources[body] * skies[body].level * lingers[body]);
    let glow = tint * NIGHT_GLOW_LUX;
    let from_sky = both(&|body| scattered[body] * Vec3::from(skies[body].color)) + glow;
    let on_ground = both(&|body| clear[body] * bodies[body].direction.y.max(0.0));
    // Walls facing a low sun are bright too, and the eye adapts to them as well.
    let on_walls = both(&|body| {
        let low = bodies[body].direction.y.max(0.0);
        let share = smoothstep(-0.06, 0.07, bodies[body].elevation);
        in_space[body] * Vec3::from(atmosphere.transmittance(0.2, low)) * share
    });
    let gain =
        scale.0 * adaptation.daylight_gain(luminance(from_sky + 0.7 * on_ground + 0.3 * on_walls));

    let overcast = 0.95 * smoothstep(0.5, 1.0, look.cloud_cover);
    let (body, share) = match sun.elevation > HANDOVER {
        true => (0, 1.0),
        false => (1, smoothstep(HANDOVER, Daylight::DUSK, sun.elevation)),
    };
    let grey = |color: Vec3, share: f32| color.lerp(Vec3::splat(luminance(color)), share);
    // Bevy's ambient light comes from all sides, so it also stands for what the ground throws back.
    let bounced = on_ground * (0.2 + 0.3 * overcast);
    let ambient =
        grey(from_sky * lift.sqrt() * 1.25 + bounced, 0.2 + 0.5 * overcast) * gain * 1.3 / PI;
    let floor = tint / luminance(tint) * floor;
    let lacking = (1.0 - luminance(ambient) / luminance(floor).max(1e-9)).max(0.0);
    // Twilight lights the ground from one side only, and the rest of the sky must not turn black.
    let from_sun = luminance(scattered[0]) / luminance(from_sky + on_ground);
    let glow = glow * gain * 0.25 / PI + floor * 0.1 * (lacking + from_sun).min(1.0);

    // Moonlight would make a second day of the sky, where the eye sees it much darker than the ground.
    let night_sky = if lift > 1.0 { 0.4 } else { 1.0 };
    let dusk = smoothstep(0.0, 2.0 * Daylight::DUSK, sun.elevation);
    let twilight = 1.0.lerp(0.42, smoothstep(0.25, 0.0, sun.elevation)).lerp(0.15, dusk);
    let sky_lift = [(lift * twilight).max(if lift > 1.0 { 0.0 } else { 1.0 }), lift * night_sky];
    let scattered = [0, 1].map(|body| scattered[body] * gain * sky_lift[body]);
    let mean_sky = both(&|body| scattered[body] * Vec3::from(skies[body].color)) / PI + glow;
    let horizon = both(&|body| scattered[body] * Vec3::from(skies[body].horizon)) + glow;
    let lit_cloud = |body: usize| {
        let above = smoothstep(-0.04, 0.0, bodies[body].direction.y);
        in_space[body]
            * through(CLOUD_HEIGHT_KM, body)
            * above
            * if body == 0 { 1.0 } else { night_sky }
    };
    let cloud_light = both(&lit_cloud) * gain * 0.7 / PI;
    let cloud_light = cloud_light / (1.0 + luminance(cloud_light) / (14.0 * luminance(mean_sky)));
    let cloud_shade = grey(mean_sky, 0.35 + 0.5 * overcast) * 0.9 + cloud_light * 0.18;

    let adapted = lift > 1.0;
    let discs = if adapted { [60_000.0, 500.0.lerp(1700.0, dusk)] } else { [1.9e9, 3500.0] };
    let direction = bodies[body].direction;
    *light = SkyLight {
        direction: direction.with_y(direction.y.max(0.0)).normalize_or(Vec3::Y),
        direct: clear[body] * share * gain * (1.0 - overcast),
        ambient: ambient + floor * lacking,
        horizon: horizon.lerp(cloud_shade, overcast),
        dimming: (luminance(from_sky + on_ground) * gain
            / scale.0
            / if adapted { 2800.0 } else { 60_000.0 })
        .min(1.0),
        sky: SkyColors {
            scattered,
            glow,
            overhead: (both(&|body| scattered[body] * Vec3::from(skies[body].zenith())) + glow)
                .lerp(cloud_shade * 0.6, overcast),
            discs: [0, 1].map(|body| {
                let up = bodies[body].direction.y.max(0.0);
                Vec3::from(atmosphere.transmittance(0.2, up)).powf(1.0 / lift.sqrt())
                    * discs[body]
                    * scale.0
            }),
            cloud_light: cloud_light * (1.0 - overcast),
            cloud_shade,
            stars: scale.0
                * look.stars
                * if adapted { 900.0 * smoothstep(-0.06, -0.2, sun.elevation) } else { 0.5 },
            gain,
            exposure_scale: scale.0,
            floor,
        },
    };
}
