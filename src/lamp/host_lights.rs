//! Turning the game's own point and spot lights into lamps.

use bevy::{
    light::{PointLightTexture, SpotLightTexture, VolumetricLight},
    prelude::*,
};

use super::{BakedLamp, Beam, Lamp};
use crate::{clock::LampGain, inheritance::Under, switch::OnByDefault};

/// Replaces each `PointLight` and `SpotLight` on and below this entity by a [`Lamp`] that is as
/// bright at night, also in a scene that loads later. Like the lights, the lamps have no halo, and
/// are always on unless a [`Switch`](crate::switch::Switch) is on or above them.
///
/// A light with a shaft in volumetric fog, a texture or contact shadows stays as it is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_lamplighter::lamp::host_lights"]
pub struct LightsAsLamps;

pub(super) fn convert(
    mut commands: Commands,
    lights: Query<
        (Entity, AnyOf<(&PointLight, &SpotLight)>),
        (Without<VolumetricLight>, Without<PointLightTexture>, Without<SpotLightTexture>),
    >,
    (under, gain): (Res<Under<LightsAsLamps>>, LampGain),
) {
    for (entity, light) in lights.iter().filter(|(entity, _)| under.contains_key(entity)) {
        let lamp = |lumens: f32, color, range, radius| Lamp {
            color,
            radius,
            ..Lamp::new(lumens / gain.at_night(), range).with_halo(false)
        };
        let (lamp, lights_lightmaps) = match light {
            (_, Some(spot)) if !spot.contact_shadows_enabled => {
                let outer = spot.outer_angle.min(std::f32::consts::FRAC_PI_2);
                let beam = Some(Beam { inner: spot.inner_angle.min(outer), outer });
                let lamp =
                    Lamp { beam, ..lamp(spot.intensity, spot.color, spot.range, spot.radius) };
                (lamp, spot.affects_lightmapped_mesh_diffuse)
            }
            (Some(point), None) if !point.contact_shadows_enabled => (
                lamp(point.intensity, point.color, point.range, point.radius),
                point.affects_lightmapped_mesh_diffuse,
            ),
            _ => continue,
        };
        commands
            .entity(entity)
            .remove::<(PointLight, SpotLight)>()
            .insert_if_new((lamp, OnByDefault))
            .insert_if(BakedLamp, || !lights_lightmaps);
    }
}
