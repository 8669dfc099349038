//! Which lamps may reach a point.
//!
//! Space is cut into chunks, on several levels of size. Only chunks that have lamps exist. Each has
//! a grid of its own, as fine and as tall as its lamps call for, and above them is a tree of districts.

mod audience;
mod chunk;
mod directory;
mod districts;
mod footprint;
mod grid;
mod key;
mod lamps;
mod layer;
mod placing;
mod ranking;
mod rebuilding;
mod record;
mod rendering;
#[cfg(test)]
mod tests;
mod texels;

use bevy::{camera::visibility::RenderLayers, ecs::entity_disabling::Disabled, prelude::*};

pub(crate) use {
    audience::Audiences,
    directory::DirectoryHead,
    districts::{HALO_LIST, HaloList},
    grid::Grid,
    key::{COORDINATE_BITS, HASH_FACTOR, Key, LEVEL_SHIFT},
    lamps::{Displacement, FRAME_TEXELS, LampIndex, SKY_MAP},
    ranking::Wanted,
    record::{Packed, Record, cone_extent},
    rendering::Carrier,
    texels::{RECORD_TEXELS, Slot},
};

use lamps::Owner;

use crate::{
    engine::Shown,
    lamp::{self, BakedLamp, Lamp, LampSet},
    schedule::LamplighterSystems,
    switch::{self, LateChannels},
};

/// Follows every [`Lamp`], [`LampSet`] and [`Switch`](switch::Switch). It needs no renderer.
#[derive(Default)]
pub struct LampPlugin;

impl Plugin for LampPlugin {
    fn build(&self, app: &mut App) {
        require(app);
        app.add_plugins((switch::plugin, lamp::plugin))
            .init_resource::<placing::PlacedSets>()
            .init_resource::<placing::Rewired>()
            .add_observer(placing::remove::<Remove<Lamp>>(&[Owner::Lamp]))
            .add_observer(placing::remove::<Remove<LampSet>>(&[Owner::Set]))
            .add_observer(placing::remove::<Add<Disabled>>(&[Owner::Lamp, Owner::Set]))
            .add_observer(placing::rewire::<Remove<(RenderLayers, BakedLamp, Disabled)>>)
            .add_observer(placing::rewire::<Add<BakedLamp>>)
            .add_systems(
                PostUpdate,
                (
                    (placing::place.before(LateChannels), rendering::refit.after(LateChannels))
                        .in_set(LamplighterSystems::Lamps),
                    rendering::rebuild.in_set(RebuildIndex).in_set(LamplighterSystems::Index),
                ),
            );
    }

    fn finish(&self, app: &mut App) {
        // `MinimalPlugins` would leave every lamp at the origin.
        if !app.is_plugin_added::<TransformPlugin>() {
            app.add_plugins(TransformPlugin);
        }
    }
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RebuildIndex;

/// Sets up the resources that the other plugins read, so that each works without [`LampPlugin`].
pub(crate) fn require(app: &mut App) {
    switch::require(app);
    Shown::require(app);
    app.init_resource::<LampIndex>().init_resource::<Audiences>();
}
