//! Meshes and lights that the plugin spawns for itself.

use bevy::{
    camera::visibility::{NoFrustumCulling, RenderLayers},
    light::NotShadowCaster,
    prelude::*,
};

/// On the sky's and the halos' meshes, which their vertex shaders place, and no light falls on.
#[derive(Component)]
#[require(NoFrustumCulling, NotShadowCaster)]
pub(crate) struct Scenery;

/// Every layer that one of these cameras sees, for what must show in all of them.
pub(crate) fn all_layers<'a>(
    cameras: impl Iterator<Item = Option<&'a RenderLayers>>,
) -> RenderLayers {
    cameras.flatten().fold(RenderLayers::default(), |all, layers| all.union(layers))
}
