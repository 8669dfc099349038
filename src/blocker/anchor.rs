//! The large meshes that move, such as a ship. A lamp's map lags, and must go along with the one that
//! the lamp is aboard, or else that one's walls would slide into their own shadows.

use bevy::{math::Affine3A, prelude::*};

/// A mesh, and where it was.
#[derive(Clone, Copy)]
pub(crate) struct Anchor {
    pub(super) mesh: Entity,
    pub(super) to_world: Affine3A,
}

/// What moves among a lamp's surroundings.
#[derive(Clone, Copy, Default)]
pub(crate) struct Movers {
    /// The mesh that is nearest to the lamp, if it does.
    pub anchor: Option<Anchor>,
    /// Whether some of them do, and some do not.
    pub is_mixed: bool,
}
