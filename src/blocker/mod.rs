//! The world's geometry as light meets it, and rays against it.

mod alphas;
mod anchor;
mod bodies;
mod bulk;
mod bvh;
mod cabin;
mod choosing;
mod edits;
mod face;
mod finish;
mod fixture;
mod gaps;
mod instances;
mod intake;
mod light;
mod mask;
mod models;
mod motion;
mod nearby;
mod opacity;
mod paint;
mod pieces;
mod proxy;
mod rays;
mod sampling;
mod scenery;
mod sheet;
mod solid;
mod sources;
mod taking;
mod world;

use bevy::{camera::visibility::VisibilitySystems, prelude::*};

pub(crate) use {
    anchor::Movers,
    bodies::Body,
    bvh::Bvh,
    face::Hit,
    finish::{Finish, follow_material},
    fixture::clearance,
    light::Light,
    nearby::Met,
    opacity::Opacity,
    paint::Paint,
    rays::{Cursor, Surroundings, Triangle},
    scenery::{Columns, SKY_REACH, Scenery},
    solid::Solid,
    world::{Blockers, part_way_to},
};

use crate::{engine::Inquiry, schedule::LamplighterSystems};

/// Makes lamp light stop at what is not drawn. Whatever casts the sun's shadow stops it already.
///
/// On a mesh's own entity, the mesh blocks even while it is hidden or a `NotShadowCaster`, and so
/// can be a proxy for a meshlet mesh or for one that its shader displaces. With no renderer, as on a
/// server, only the meshes on and below an entity with this block.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_lamplighter::lamp::shadow"]
pub struct LampBlocker;

/// Lets lamp light through the meshes on and below this entity, down to the next [`LampBlocker`].
/// They still cast the sun's shadow.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_lamplighter::lamp::shadow"]
pub struct NotLampBlocker;

/// Brings [`Blockers`] up to date.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TakeBlockers;

/// There must be meshes.
pub(crate) fn plugin(app: &mut App) {
    follow_material(app, Finish::of_standard);
    let systems = (finish::inquire, taking::take).chain().after(VisibilitySystems::CalculateBounds);
    app.init_resource::<finish::Finishes>()
        .add_plugins((choosing::plugin, Inquiry::plugin))
        .add_systems(PostUpdate, systems.in_set(TakeBlockers).in_set(LamplighterSystems::Index));
}
