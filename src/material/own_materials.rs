//! Giving a game's own material every lamp.

use std::{hash::Hash, marker::PhantomData};

use bevy::prelude::*;

use super::{
    ExtendMaterials, NotExtended, WithLamps,
    emission::Emissions,
    twins,
    with_lamps::{Joined, add_material},
};
use crate::{engine, inheritance::follow_marker, schedule::has_renderer, tables};

/// Gives the material `M` every lamp. Add it beside `M`'s `MaterialPlugin`.
///
/// That is all for an `ExtendedMaterial<StandardMaterial, _>` with no fragment shader of its own. A
/// shader that calls Bevy's `apply_pbr_lighting` changes one import:
///
/// ```wesl
/// import bevy_lamplighter::pbr::apply_pbr_lighting;
/// ```
///
/// One that does its own lighting can ask for the lamps' light alone:
///
/// ```wesl
/// import bevy_lamplighter::lamps::lamp_illuminance;
///
/// let lux = lamp_illuminance(in.world_position.xyz, normalize(in.world_normal));
/// return vec4(albedo / PI * lux * view.exposure, 1.0);
/// ```
///
/// For highlights too, pass `bevy_lamplighter::surface::new_surface(..)` to `lamp_luminance`.
pub struct WithLampsPlugin<M>(PhantomData<fn() -> M>);

impl<M> Default for WithLampsPlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: Material<Data: Copy + Eq + Hash>> Plugin for WithLampsPlugin<M> {
    fn build(&self, app: &mut App) {
        if has_renderer(app) && !app.is_plugin_added::<MaterialPlugin<WithLamps<M>>>() {
            tables::require(app);
            engine::once_used::<WithLamps<M>>(app, |app| {
                add_material::<WithLamps<M>>(app);
                engine::keep_settings::<WithLamps<M>, M>(app);
            });
            if !app.world().contains_resource::<Emissions>() {
                follow_marker::<NotExtended, ExtendMaterials>(
                    app.init_resource::<Emissions>(),
                    true,
                );
            }
        }
    }

    fn finish(&self, app: &mut App) {
        let are_there = app.is_plugin_added::<MaterialPlugin<WithLamps<M>>>()
            && app.is_plugin_added::<MaterialPlugin<M>>();
        if are_there && Joined::add::<M>(app) {
            engine::once_used::<M>(app, |app| {
                engine::join::<M>(app);
                engine::read_cutouts::<M>(app);
                twins::add::<M>(app);
            });
        }
    }

    /// A game and a crate that it uses may both join a material.
    fn is_unique(&self) -> bool {
        false
    }
}
