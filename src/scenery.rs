//! Meshes that the plugin spawns for itself.

use bevy::{camera::visibility::NoFrustumCulling, light::NotShadowCaster, prelude::*};

use crate::engine::Hidden;

/// On the sky's and the halos' meshes, which their vertex shaders place, and no light falls on.
#[derive(Component)]
#[require(Hidden, NoFrustumCulling, NotShadowCaster)]
pub(crate) struct Scenery;
