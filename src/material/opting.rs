//! Leaving some meshes to Bevy's own shader.

use bevy::prelude::*;

/// Leaves the meshes on and below this entity to Bevy's own shader, also in a scene that loads later.
/// They get only the lamps that have [stand-ins](super::StandIns).
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_lamplighter::material::opting"]
pub struct NotExtended;

/// Gives the meshes on and below this entity every lamp again, although a [`NotExtended`] is above.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_lamplighter::material::derived"]
pub struct ExtendMaterials;
