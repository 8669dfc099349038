//! The one directional light that is sun by day and moon by night.

use bevy::{
    ecs::entity::EntityHashMap,
    light::{Atmosphere, SunDisk},
    pbr::AtmosphereSettings,
    prelude::*,
};

use super::{
    SkyLight,
    natural::{SUN_LUX, moonlight},
};
use crate::{
    clock::{Adaptation, Daylight},
    noise::smoothstep,
    problem::LastGood,
};

/// Marks the `DirectionalLight` that the plugin drives. It sets the colour, the illuminance and the
/// `GlobalTransform`, and leaves the shadow settings and the `Transform` to you.
///
/// If no light is marked, the plugin adopts the strongest of those that light the world, one with
/// shadows before one without. If there is none, it spawns one.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Default)]
#[require(DirectionalLight)]
pub struct Sun {
    /// A slow sun moves in steps of this many radians, and its shadows are quite still in between.
    /// The default is 0.05°. A sun that would step more than once a second moves smoothly.
    pub step: f32,
}

impl Default for Sun {
    fn default() -> Self {
        Self { step: 0.05f32.to_radians() }
    }
}

#[derive(Default)]
pub(super) struct Stepping {
    last_aim: Quat,
    shown: Quat,
}

impl Stepping {
    /// The rotation to show: the last one, while the aim is creeping and within a step of it.
    fn hold(&mut self, aim: Quat, step: f32, seconds: f32) -> Quat {
        let from = |other: Quat| (aim * Vec3::Z).distance(other * Vec3::Z);
        let creeping = from(self.last_aim) <= step * seconds;
        if !(creeping && from(self.shown) < step) {
            self.shown = aim;
        }
        self.last_aim = aim;
        self.shown
    }
}

pub(super) fn drive(
    mut commands: Commands,
    mut suns: Query<(Entity, &Sun, &mut DirectionalLight, &mut GlobalTransform)>,
    atmospheres: Query<(), With<Atmosphere>>,
    atmosphere_cameras: Query<(), With<AtmosphereSettings>>,
    (sky, daylight, adaptation): (Res<SkyLight>, Res<Daylight>, Res<LastGood<Adaptation>>),
    time: Res<Time<Real>>,
    mut steps: Local<EntityHashMap<Stepping>>,
) {
    let has_atmosphere = !atmospheres.is_empty() && !atmosphere_cameras.is_empty();
    let (direction, lux, is_sun) = match has_atmosphere {
        true => from_space(&daylight, &sky, **adaptation),
        false => (sky.direction(), sky.direct().to_vec3(), true),
    };
    // With the pole as its up, the light turns about one axis, and shadow texels slide along one.
    let pole = daylight.stars() * Vec3::Z;
    steps.retain(|&sun, _| suns.contains(sun));
    for (entity, sun, mut light, mut transform) in &mut suns {
        light.illuminance = lux.max_element();
        light.color = LinearRgba::from_vec3(lux / light.illuminance.max(1e-12)).into();
        let aim = Transform::IDENTITY.looking_to(-direction, pole).rotation;
        let rotation = steps.entry(entity).or_default().hold(aim, sun.step, time.delta_secs());
        *transform =
            Transform::from_translation(transform.translation()).with_rotation(rotation).into();
        if has_atmosphere {
            // The dome draws the moon, with its phase.
            commands.entity(entity).try_insert(if is_sun { SunDisk::EARTH } else { SunDisk::OFF });
        }
    }
}

/// Bevy's atmosphere does its own tinting, and needs the sun below the horizon to make twilight.
/// Returns the direction, the lux and whether the light is the sun.
fn from_space(daylight: &Daylight, sky: &SkyLight, adaptation: Adaptation) -> (Vec3, Vec3, bool) {
    const LAST_TWILIGHT: f32 = -9f32.to_radians();
    let (sun, moon) = (daylight.sun(), daylight.moon());
    if sun.elevation > LAST_TWILIGHT {
        let fade = smoothstep(LAST_TWILIGHT, Daylight::DUSK, sun.elevation);
        return (
            sun.direction,
            Vec3::splat(SUN_LUX * sky.gain.min(4.0 * sky.exposure_scale) * fade),
            true,
        );
    }
    let fade = smoothstep(LAST_TWILIGHT, 2.0 * Daylight::DUSK, sun.elevation);
    (moon.direction, moonlight(daylight, &adaptation.into()) * sky.gain * fade, false)
}
