//! Keeps the edges of the sun's shadows from shimmering as it moves.

use bevy::{
    ecs::entity::EntityHashMap,
    light::Cascades,
    math::{DQuat, DVec2},
    prelude::*,
};

#[derive(Component, Default)]
pub(super) struct Steadiness {
    last_aim: Quat,
    shown: Quat,
    /// The light's rotation when the cascades were last anchored.
    anchored: Quat,
    /// For each camera, where its grid of shadow texels has an intersection, in light space.
    origins: EntityHashMap<DVec2>,
}

impl Steadiness {
    /// The rotation to show: the last one, while the aim is creeping and within a step of it.
    pub fn hold(&mut self, aim: Quat, step: f32, seconds: f32) -> Quat {
        let from = |other: Quat| (aim * Vec3::Z).distance(other * Vec3::Z);
        let creeping = from(self.last_aim) <= step * seconds;
        if !(creeping && from(self.shown) < step) {
            self.shown = aim;
        }
        self.last_aim = aim;
        self.shown
    }
}

/// Bevy snaps cascades to a grid through the world's origin, so far from there a turning light
/// sweeps that grid across the scene. This makes it turn about the camera instead.
pub(super) fn anchor_cascades(
    mut suns: Query<(&GlobalTransform, &DirectionalLight, &mut Steadiness, &mut Cascades)>,
    cameras: Query<&GlobalTransform, With<Camera>>,
) {
    for (transform, light, mut steadiness, mut cascades) in &mut suns {
        if !light.shadow_maps_enabled {
            continue;
        }
        let now = transform.rotation();
        let before = std::mem::replace(&mut steadiness.anchored, now);
        steadiness.origins.retain(|camera, _| cascades.cascades.contains_key(camera));
        for (camera, cascades) in &mut cascades.cascades {
            let eye = cameras.get(*camera).map_or(Vec3::ZERO, GlobalTransform::translation);
            let seen = |light: Quat| (DQuat::inverse(light.as_dquat()) * eye.as_dvec3()).truncate();
            let origin = steadiness.origins.entry(*camera).or_insert(seen(before));
            *origin += seen(now) - seen(before);
            for cascade in cascades.iter_mut().filter(|_| origin.is_finite()) {
                let texel = f64::from(cascade.texel_size);
                let shift = (*origin - (*origin / texel).round() * texel).as_vec2().extend(0.0);
                let clip_shift = cascade.clip_from_cascade.transform_vector3(shift);
                cascade.world_from_cascade *= Mat4::from_translation(shift);
                cascade.clip_from_world =
                    Mat4::from_translation(-clip_shift) * cascade.clip_from_world;
            }
        }
    }
}
