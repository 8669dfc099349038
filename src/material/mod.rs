//! Who reads the tables: the game's own materials and the plugin's, and the stand-ins for the rest.

mod emission;
mod lamp_material;
mod opting;
mod own_materials;
mod pipeline;
mod pool;
mod shading;
mod stand_in;
mod twins;
mod unjoined;
mod with_lamps;

use bevy::{pbr::decal::ForwardDecalMaterial, prelude::*};

pub use lamp_material::{Cull, LampMaterial};
pub use opting::{ExtendMaterials, NotExtended};
pub use own_materials::WithLampsPlugin;
pub use shading::Shading;
pub use stand_in::{SeesLamps, StandInPlugin, StandIns};
pub use with_lamps::{
    ExtendedStandardMaterial, LampBindings, LampBindings as LampExtension, WithLamps,
};

pub(crate) use {stand_in::StandIn, with_lamps::add_material};

use crate::{
    blocker::{Finish, Opacity, Paint, follow_material},
    engine,
    problem::{Problems, require},
    schedule::{LamplighterSystems, has_renderer},
    shadow,
};

/// Puts every lamp on `StandardMaterial` and its decals, adds [`LampMaterial`], and makes emission
/// follow switches.
#[derive(Default)]
pub struct LampMaterialPlugin;

impl Plugin for LampMaterialPlugin {
    fn build(&self, app: &mut App) {
        shadow::require(app);
        app.register_type::<(Shading, ExtendMaterials, NotExtended)>()
            .init_resource::<Shading>()
            .init_resource::<stand_in::NeedsStandIns>();
        if !has_renderer(app) {
            return;
        }
        app.add_plugins((
            WithLampsPlugin::<StandardMaterial>::default(),
            WithLampsPlugin::<ForwardDecalMaterial<StandardMaterial>>::default(),
            engine::deferred_lighting,
        ))
        .add_systems(
            PostUpdate,
            (
                emission::follow.in_set(LamplighterSystems::Materials),
                unjoined::detect
                    .after(LamplighterSystems::Lamps)
                    .before(LamplighterSystems::StandIns),
            ),
        )
        .add_systems(Last, (shading::apply, shading::omit_unused));
        with_lamps::Joined::add::<LampMaterial>(app);
        engine::once_used::<LampMaterial>(app, |app| {
            engine::join::<LampMaterial>(app.add_plugins(pipeline::plugin));
            follow_material(app, |it: &LampMaterial| Finish {
                opacity: Opacity::new(
                    it.alpha_mode,
                    it.base_color,
                    &it.base_color_texture,
                    it.uv_transform,
                ),
                paint: Paint::new(it.base_color, &it.base_color_texture, it.unlit),
            });
            app.add_systems(PostUpdate, lamp_material::check.in_set(LamplighterSystems::Materials));
        });
    }

    fn finish(&self, app: &mut App) {
        let is_in_order =
            !has_renderer(app) || app.is_plugin_added::<MaterialPlugin<LampMaterial>>();
        let order = require(is_in_order, "LamplighterPlugins", "before DefaultPlugins", "after it");
        app.world_mut().resource_mut::<Problems>().check(order);
    }
}
