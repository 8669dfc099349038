//! The meshes that are on their way to being blockers, and how those that are have moved.

use bevy::{
    ecs::entity::{EntityHashMap, EntityIndexSet},
    math::Affine3A,
};

use super::motion::Motion;

/// What is kept only while there are blockers.
#[derive(Default)]
pub(super) struct Intake {
    pub motion: Motion,
    /// Where each rigid body, and each mesh that is watched, was last.
    pub places: EntityHashMap<Affine3A>,
    /// New meshes that there has been no time for, the next last.
    pub backlog: EntityIndexSet,
}
