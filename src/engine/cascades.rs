//! Keeps the edges of a turning light's shadows from shimmering.
//!
//! Bevy snaps cascades to a grid through the world's origin, so far from there a turning light sweeps
//! that grid across the scene. This makes it turn about the camera instead.
//!
//! Test: `sky::the_shadow_of_a_fence_does_not_shimmer_under_a_slow_sun`

use bevy::{
    light::{Cascades, SimulationLightSystems},
    math::{DQuat, DVec2},
    platform::collections::HashMap,
    prelude::*,
};

/// Does that for the directional lights that have an `L`.
pub(crate) fn anchor_cascades<L: Component>(app: &mut App) {
    let anchor = anchor::<L>
        .after(SimulationLightSystems::UpdateDirectionalLightCascades)
        .before(SimulationLightSystems::UpdateLightFrusta);
    app.add_systems(PostUpdate, anchor);
}

/// For a light and a camera: the light's last rotation, and where the grid of shadow texels has an
/// intersection, in light space.
type Anchors = HashMap<(Entity, Entity), (Quat, DVec2)>;

fn anchor<L: Component>(
    mut lights: Query<(Entity, &GlobalTransform, &DirectionalLight, &mut Cascades), With<L>>,
    cameras: Query<&GlobalTransform, With<Camera>>,
    mut anchors: Local<Anchors>,
) {
    let old = std::mem::take(&mut *anchors);
    for (light, place, _, mut cascades) in lights.iter_mut().filter(|it| it.2.shadow_maps_enabled) {
        let now = place.rotation();
        for (camera, cascades) in &mut cascades.cascades {
            let eye = cameras.get(*camera).map_or(Vec3::ZERO, GlobalTransform::translation);
            let seen = |light: Quat| (DQuat::inverse(light.as_dquat()) * eye.as_dvec3()).truncate();
            let last = old.get(&(light, *camera));
            let origin =
                seen(now) + last.map_or(DVec2::ZERO, |&(before, origin)| origin - seen(before));
            anchors.insert((light, *camera), (now, origin));
            for cascade in cascades.iter_mut().filter(|_| origin.is_finite()) {
                let texel = f64::from(cascade.texel_size);
                let shift = (origin - (origin / texel).round() * texel).as_vec2().extend(0.0);
                let clip_shift = cascade.clip_from_cascade.transform_vector3(shift);
                cascade.world_from_cascade *= Mat4::from_translation(shift);
                cascade.clip_from_world =
                    Mat4::from_translation(-clip_shift) * cascade.clip_from_world;
            }
        }
    }
}
