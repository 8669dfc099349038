//! Makes night fall on the game's own daylight: fill lights, ambient light, environment maps,
//! irradiance volumes, lightmaps, skyboxes and fog.

use bevy::{
    camera::{Exposure, visibility::RenderLayers},
    ecs::{component::Mutable, query::QueryFilter},
    light::{AtmosphereEnvironmentMapLight, IrradianceVolume, Skybox, VolumetricFog},
    prelude::*,
};

use super::{
    FixedDaylight, Look, SkyLight, Sun, Undimmed, UndimmedAmbient, choosing::SecondSuns, luminance,
};
use crate::{
    cameras::WorldCameras,
    engine::{BeforeExtraction, Overlay},
    problem::LastGood,
    schedule::LamplighterSystems,
};

/// On a camera: its `DistanceFog` takes the colour of the horizon, and its density from [`Look::haze`].
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(DistanceFog)]
pub struct SkyHaze;

/// What the exposure of lightmaps is multiplied by.
#[derive(Resource)]
pub(crate) struct LightmapDimming(pub f32);

pub(super) fn plugin(app: &mut App) {
    app.register_type::<(Undimmed, UndimmedAmbient, SkyHaze)>()
        .insert_resource(LightmapDimming(1.0))
        .add_plugins((Overlay::<GlobalAmbientLight>::plugin, Overlay::<DirectionalLight>::plugin))
        .add_systems(
            BeforeExtraction,
            (
                global_ambient.run_if(not(resource_exists::<UndimmedAmbient>)),
                directional_lights,
                lightmaps,
            )
                .in_set(LamplighterSystems::Dim),
        )
        .add_systems(PostUpdate, haze.in_set(LamplighterSystems::Sun));
    dim::<IrradianceVolume, ()>(app, |volume, sky| volume.intensity *= sky.dimming());
    dim::<VolumetricFog, ()>(app, |fog, sky| fog.ambient_intensity *= sky.dimming());
    dim::<Skybox, ()>(app, |skybox, sky| skybox.brightness *= sky.dimming());
    // A map that Bevy renders from its atmosphere already follows the sun.
    dim::<EnvironmentMapLight, Without<AtmosphereEnvironmentMapLight>>(app, |map, sky| {
        map.intensity *= sky.dimming();
    });
    dim::<AmbientLight, ()>(app, |light, sky| {
        (light.color, light.brightness) = split(dim_ambient(light.color, light.brightness, sky));
    });
    dim::<DistanceFog, Without<SkyHaze>>(app, |fog, sky| {
        let own = fog.color.to_linear();
        // Grey fog would stand out against the blue of the night.
        let night = Some(sky.floor / luminance(sky.floor)).filter(|tint| tint.is_finite());
        let gain = night.unwrap_or(Vec3::ONE).lerp(Vec3::ONE, sky.dimming()) * sky.dimming();
        fog.color = LinearRgba::from_vec3(own.to_vec3() * gain).with_alpha(own.alpha).into();
    });
}

fn dim<C, F>(app: &mut App, change: fn(&mut C, &SkyLight))
where
    C: Component<Mutability = Mutable> + Clone,
    F: QueryFilter + 'static,
{
    let system = move |mut components: Query<
        (Entity, &mut C, Has<Camera3d>),
        (F, Without<Undimmed>, Without<FixedDaylight>),
    >,
                       mut overlay: ResMut<Overlay<C>>,
                       (sky, world_cameras): (Res<SkyLight>, Res<WorldCameras>)| {
        for (entity, component, is_camera) in components.iter_mut().filter(|_| sky.dimming() < 1.0)
        {
            // Night does not fall on a preview.
            if !is_camera || world_cameras.contains(entity) {
                change(overlay.edit(entity, component), &sky);
            }
        }
    };
    app.add_plugins(Overlay::<C>::plugin)
        .add_systems(BeforeExtraction, system.in_set(LamplighterSystems::Dim));
}

fn directional_lights(
    mut lights: Query<
        (Entity, &mut DirectionalLight, Option<&RenderLayers>),
        (Without<Sun>, Without<Undimmed>),
    >,
    mut overlay: ResMut<Overlay<DirectionalLight>>,
    (sky, world_cameras, second_suns): (Res<SkyLight>, Res<WorldCameras>, Res<SecondSuns>),
) {
    for (entity, light, layers) in &mut lights {
        let share = if second_suns.0.contains(&entity) { 0.0 } else { sky.dimming() };
        if share < 1.0 && layers.unwrap_or_default().intersects(world_cameras.layers()) {
            overlay.edit(entity, light).illuminance *= share;
        }
    }
}

/// Each change has materials prepared again, so it goes in steps that are too small to see.
fn lightmaps(mut dimming: ResMut<LightmapDimming>, sky: Res<SkyLight>) {
    const STEPS_IN_AN_OCTAVE: f32 = 64.0;
    dimming.0 = ((sky.dimming().log2() * STEPS_IN_AN_OCTAVE).round() / STEPS_IN_AN_OCTAVE).exp2();
}

/// The game's ambient light, giving way to the night's floor, which is never the brighter.
fn dim_ambient(color: Color, brightness: f32, sky: &SkyLight) -> Vec3 {
    let own = color.to_linear().to_vec3() * brightness;
    let floor = sky.floor * (luminance(own) / luminance(sky.floor).max(1e-12)).min(1.0);
    floor.lerp(own, sky.dimming())
}

fn split(light: Vec3) -> (Color, f32) {
    let brightness = luminance(light);
    (LinearRgba::from_vec3(light / brightness.max(1e-12)).into(), brightness)
}

/// If the game has not set it, it is the sky's.
pub(super) fn is_games_own(light: &GlobalAmbientLight) -> bool {
    let unset = GlobalAmbientLight::default();
    (light.color, light.brightness) != (unset.color, unset.brightness)
}

fn global_ambient(
    mut lights: Query<(Entity, &mut GlobalAmbientLight)>,
    mut overlay: ResMut<Overlay<GlobalAmbientLight>>,
    sky: Res<SkyLight>,
) {
    for (entity, light) in &mut lights {
        let light = overlay.edit(entity, light);
        (light.color, light.brightness) = split(match is_games_own(light) {
            true => dim_ambient(light.color, light.brightness, &sky),
            false => sky.ambient().to_vec3(),
        });
    }
}

fn haze(
    mut cameras: Query<(&mut DistanceFog, Option<&Exposure>), With<SkyHaze>>,
    sky: Res<SkyLight>,
    look: Res<LastGood<Look>>,
) {
    // From 100 km in the clearest air down to 1 km.
    let visibility = 100_000.0 * 0.01f32.powf(look.haze);
    for (mut fog, exposure) in &mut cameras {
        let exposure = exposure.copied().unwrap_or_default().exposure();
        fog.color = (sky.horizon() * exposure).with_alpha(1.0).into();
        fog.falloff = FogFalloff::from_visibility(visibility);
    }
}
