//! The materials that read the lamp index: the game's own, and the plugin's.

mod deferred;
mod drawing;
mod emission;
mod features;
mod halo;
mod joining;
mod lamp_material;
mod lean;
mod opting;
mod pipeline;
mod specializing;
mod twins;
mod unjoined;
mod with_lamps;

use bevy::{pbr::decal::ForwardDecalMaterial, prelude::*};

pub use features::Shading;
pub use halo::{HaloPlugin, NoHalos};
pub use joining::WithLampsPlugin;
pub use lamp_material::{Cull, LampMaterial};
pub use opting::{ExtendMaterials, NotExtended};
pub use with_lamps::{
    ExtendedStandardMaterial, LampBindings, LampBindings as LampExtension, WithLamps,
};

use crate::{
    lamp::require_store,
    problem::{Problems, require},
    schedule::{LamplighterSystems, has_renderer},
};

/// Puts every lamp on `StandardMaterial` and its decals, adds [`LampMaterial`], and makes emission
/// follow switches.
#[derive(Default)]
pub struct LampMaterialPlugin;

impl Plugin for LampMaterialPlugin {
    fn build(&self, app: &mut App) {
        require_store(app);
        app.register_type::<(Shading, ExtendMaterials, NotExtended)>().init_resource::<Shading>();
        if !has_renderer(app) {
            return;
        }
        with_lamps::add_material::<LampMaterial>(app);
        app.register_asset_reflect::<LampMaterial>()
            .add_plugins((
                WithLampsPlugin::<StandardMaterial>::default(),
                WithLampsPlugin::<ForwardDecalMaterial<StandardMaterial>>::default(),
                (deferred::plugin, emission::plugin, pipeline::plugin, unjoined::plugin),
            ))
            .add_systems(PostUpdate, lamp_material::check.in_set(LamplighterSystems::Materials));
    }

    fn finish(&self, app: &mut App) {
        let is_in_order =
            !has_renderer(app) || app.is_plugin_added::<MaterialPlugin<LampMaterial>>();
        let order = require(is_in_order, "LamplighterPlugins", "before DefaultPlugins", "after it");
        app.world_mut().resource_mut::<Problems>().check(order);
    }
}
