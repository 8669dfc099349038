//! Finding the walls of a hollow mesh, such as a lift or a wagon. One box would be no room.

use bevy::prelude::*;

use super::{
    sampling::{Sample, enclosed},
    solid::Solid,
};

/// A wall is within this share of the way from the side of the box to its centre.
const THICKEST: f32 = 0.3;
/// Its inner face has at least this share of the area that the thickest walls would leave.
const LEAST_COVER: f32 = 0.8;

/// The triangles of each wall, if the mesh is hollow and at least five sides of its box are walls.
pub(super) fn walls(samples: &[Sample], whole: &Solid) -> Option<Vec<Vec<Sample>>> {
    let half = whole.half_size;
    // Two skins, back to back, enclose next to nothing. So does one that faces inwards.
    (enclosed(samples, whole.centre) < 0.5 * 8.0 * half.element_product()).then_some(())?;
    let wall = |side: usize| {
        let (axis, way) = (side / 2, [1.0, -1.0][side % 2]);
        let facing = |it: &Sample| way * it.normal().dot(whole.axes.col(axis));
        let is_part = |it: &&Sample| {
            facing(it).abs() > 0.9
                && way * whole.local(it.middle())[axis] > (1.0 - THICKEST) * half[axis]
        };
        let wall: Vec<_> = samples.iter().filter(is_part).copied().collect();
        let inner: f32 = wall.iter().filter(|it| facing(it) < 0.0).map(|it| it.area).sum();
        let inside = 4.0 * (half.yzx() * half.zxy())[axis] * (1.0 - THICKEST).powi(2);
        (inner > LEAST_COVER * inside).then_some(wall)
    };
    Some((0..6).filter_map(wall).collect::<Vec<_>>()).filter(|walls| walls.len() >= 5)
}
