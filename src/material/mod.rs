//! The materials that read the lamp index, and its way to the GPU.

mod bindings;
mod constants;
mod derived;
mod emission;
mod extended;
mod features;
mod gpu;
mod halo;
mod lamp_material;
mod pipeline;
mod upload;

use bevy::prelude::*;

pub use bindings::{LampBindings, WithLamps, WithLampsPlugin};
pub use derived::ExtendMaterials;
pub use extended::{ExtendedStandardMaterial, LampExtension};
pub use features::Shading;
pub use halo::{HaloPlugin, NoHalos};
pub use lamp_material::{Cull, LampMaterial};

use crate::{
    lamp::require_store,
    schedule::{LamplighterSystems, has_renderer},
};

/// Adds [`LampMaterial`] and the extended `StandardMaterial`, and makes emission follow switches.
#[derive(Default)]
pub struct LampMaterialPlugin;

impl Plugin for LampMaterialPlugin {
    fn build(&self, app: &mut App) {
        require_store(app);
        app.register_type::<(Shading, ExtendMaterials)>().init_resource::<Shading>();
        if !has_renderer(app) {
            return;
        }
        bindings::add_material::<LampMaterial>(app);
        bindings::add_material::<ExtendedStandardMaterial>(app);
        app.register_asset_reflect::<LampMaterial>()
            .add_plugins((derived::plugin, features::plugin))
            .add_systems(
                PostUpdate,
                (lamp_material::check, emission::tag_meshes)
                    .chain()
                    .before(derived::Derive)
                    .in_set(LamplighterSystems::Materials),
            );
    }

    fn finish(&self, app: &mut App) {
        if has_renderer(app) && !app.world().contains_resource::<Assets<LampMaterial>>() {
            error!("LamplighterPlugins must be added after DefaultPlugins, or it draws nothing");
        }
    }
}
