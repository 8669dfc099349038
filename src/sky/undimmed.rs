//! Opting out of the night.

use bevy::prelude::*;

/// Keeps this entity's directional light, ambient light, environment map, irradiance volume,
/// lightmap, skybox and fog as they are at night. A light with it is never adopted as the sun.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_lamplighter::sky::dimming"]
pub struct Undimmed;

/// Insert this to keep `GlobalAmbientLight` as you set it, by day and by night.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource, Default)]
#[type_path = "bevy_lamplighter::sky::dimming"]
pub struct UndimmedAmbient;
