//! How large a mesh is, which decides what may stand for it.

use bevy::{math::Affine3A, prelude::*};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bulk {
    /// It hides little: a bullet, a bottle or a pole.
    Slight,
    /// No larger than a bus.
    Vehicle,
    /// Too thin to have a room in it.
    Slab,
    Building,
}

impl Bulk {
    pub fn of(bounds: Aabb3d, to_world: &Affine3A) -> Self {
        let size = bounds.max - bounds.min;
        let mut sides = [0, 1, 2].map(|axis| size[axis] * to_world.matrix3.col(axis).length());
        sides.sort_by(f32::total_cmp);
        match sides {
            [_, ..0.5, ..=19.0] => Self::Slight,
            [..=2.6, ..=4.5, ..=19.0] => Self::Vehicle,
            [..=1.5, _, _] => Self::Slab,
            _ => Self::Building,
        }
    }
}
