//! The game's own point and spot lights: switching them, and turning them into lamps.

use bevy::{
    light::{PointLightTexture, SpotLightTexture, VolumetricLight},
    prelude::*,
};

use super::{BakedLamp, Beam, Lamp, Lamps, Wiring};
use crate::{
    clock::Gains,
    engine::{BeforeExtraction, Overlay},
    inherited::{self, Under},
    schedule::{LamplighterSystems, has_renderer},
};

/// Replaces each `PointLight` and `SpotLight` on and below this entity by a [`Lamp`] that is as
/// bright at night, also in a scene that loads later. Like the lights, the lamps have no halo, and
/// are always on unless a [`Switch`](super::Switch) is on or above them.
///
/// A light with a shaft in volumetric fog, a texture or contact shadows stays as it is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct LightsAsLamps;

pub(super) fn plugin(app: &mut App) {
    app.register_type::<(LightsAsLamps, WasLight)>()
        .add_plugins(inherited::plugin::<LightsAsLamps>)
        .add_systems(PostUpdate, convert.in_set(LamplighterSystems::Build));
    if has_renderer(app) {
        app.add_plugins((Overlay::<PointLight>::plugin, Overlay::<SpotLight>::plugin))
            .add_systems(BeforeExtraction, switch.in_set(LamplighterSystems::Dim));
    }
}

/// On a lamp that was a light.
#[derive(Component, Reflect)]
#[reflect(Component)]
pub(super) struct WasLight;

fn convert(
    mut commands: Commands,
    lights: Query<
        (Entity, AnyOf<(&PointLight, &SpotLight)>),
        (
            With<Under<LightsAsLamps>>,
            (Without<VolumetricLight>, Without<PointLightTexture>, Without<SpotLightTexture>),
        ),
    >,
    gains: Gains,
) {
    for (entity, light) in &lights {
        let lamp = |lumens: f32, color, range| Lamp {
            color,
            ..Lamp::new(lumens / gains.lamps_at_night(), range).with_halo(false)
        };
        let (lamp, lights_lightmaps) = match light {
            (_, Some(spot)) if !spot.contact_shadows_enabled => {
                let outer = spot.outer_angle.min(std::f32::consts::FRAC_PI_2);
                let beam = Some(Beam { inner: spot.inner_angle.min(outer), outer });
                let lamp = Lamp { beam, ..lamp(spot.intensity, spot.color, spot.range) };
                (lamp, spot.affects_lightmapped_mesh_diffuse)
            }
            (Some(point), None) if !point.contact_shadows_enabled => (
                lamp(point.intensity, point.color, point.range),
                point.affects_lightmapped_mesh_diffuse,
            ),
            _ => continue,
        };
        commands
            .entity(entity)
            .remove::<(PointLight, SpotLight)>()
            .insert_if_new((lamp, WasLight))
            .insert_if(BakedLamp, || !lights_lightmaps);
    }
}

fn switch(
    lamps: Lamps,
    mut points: Query<(Entity, &Wiring, &mut PointLight)>,
    mut spots: Query<(Entity, &Wiring, &mut SpotLight)>,
    mut point_overlay: ResMut<Overlay<PointLight>>,
    mut spot_overlay: ResMut<Overlay<SpotLight>>,
) {
    let apply = |entity, color: &mut Color, shadows: &mut bool| {
        *color = LinearRgba::from_vec3(color.to_linear().to_vec3() * lamps.glow(entity).to_vec3())
            .into();
        *shadows &= lamps.is_on(entity);
    };
    for (entity, _, light) in points.iter_mut().filter(|it| it.1.channel.is_some()) {
        let light = point_overlay.edit(entity, light);
        apply(entity, &mut light.color, &mut light.shadow_maps_enabled);
    }
    for (entity, _, light) in spots.iter_mut().filter(|it| it.1.channel.is_some()) {
        let light = spot_overlay.edit(entity, light);
        apply(entity, &mut light.color, &mut light.shadow_maps_enabled);
    }
}
