//! A mesh's triangles, in pieces that are small enough to be taken within a frame.

use std::sync::Arc;

use bevy::{
    math::{Affine3A, Vec3A},
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use obvhs::triangle::Triangle;

use super::bvh::{Bvh, convert};

/// The most triangles in a piece.
pub(super) const PIECE: usize = 2048;

#[derive(Clone)]
pub(super) struct Piece {
    pub triangles: Arc<Bvh<Triangle>>,
    /// How far the mesh has been moved since they were taken.
    pub offset: Vec3A,
}

impl Piece {
    pub fn new(triangles: &[Triangle]) -> Option<Self> {
        Some(Self { triangles: Arc::new(Bvh::new(triangles, bounds)?), offset: Vec3A::ZERO })
    }

    pub fn bounds(&self) -> Aabb3d {
        self.triangles.bounds(self.offset)
    }
}

pub(super) fn bounds(triangle: &Triangle) -> Aabb3d {
    let bounds = triangle.aabb();
    Aabb3d { min: convert(bounds.min), max: convert(bounds.max) }
}

/// Up to a piece of a mesh's triangles in world space, or `None` if there are none from `first` on.
pub(super) fn triangles(mesh: &Mesh, to_world: Affine3A, first: usize) -> Option<Vec<Triangle>> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?;
    let indices = mesh.try_indices_option().ok()?;
    let corners = indices.map_or(positions.len(), Indices::len);
    let (stride, count) = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => (3, corners / 3),
        PrimitiveTopology::TriangleStrip => (1, corners.saturating_sub(2)),
        _ => return None,
    };
    let corner = |corner: usize| {
        let index = match indices {
            Some(Indices::U16(indices)) => indices[corner].into(),
            Some(Indices::U32(indices)) => indices[corner] as usize,
            None => corner,
        };
        let point = to_world.transform_point3a((*positions.get(index)?).into());
        point.abs().cmple(Vec3A::splat(1e9)).all().then_some(point)
    };
    let triangle = |index: usize| {
        let [v0, v1, v2] = [0, 1, 2].map(|offset| corner(index * stride + offset));
        let (a, b, c) = (v0?, v1?, v2?);
        let triangle = Triangle { v0: convert(a), v1: convert(b), v2: convert(c) };
        ((b - a).cross(c - a) != Vec3A::ZERO).then_some(triangle)
    };
    (first < count).then(|| (first..count.min(first + PIECE)).filter_map(triangle).collect())
}
