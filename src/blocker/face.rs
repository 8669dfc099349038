//! One triangle of a mesh.

use bevy::{
    math::Vec3A,
    mesh::{
        Indices, PrimitiveTopology,
        VertexAttributeValues::{Float32x2, Float32x3, Snorm16x4, Unorm16x2},
    },
    prelude::*,
};

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub corners: [Vec3; 3],
    uvs: [Vec2; 3],
}

/// Where a ray has met one.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub point: Vec3A,
    /// A unit vector, on the side that the ray goes to.
    pub normal: Vec3A,
}

/// How many a mesh has, and the means to read the vertices of each.
pub(super) fn triangles(mesh: &Mesh) -> Option<(usize, impl Fn(usize) -> [usize; 3])> {
    let vertices = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.len();
    let indices = mesh.try_indices_option().ok()?;
    let corners = indices.map_or(vertices, Indices::len);
    let (stride, count) = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => (3, corners / 3),
        PrimitiveTopology::TriangleStrip => (1, corners.saturating_sub(2)),
        _ => return None,
    };
    Some((count, move |triangle: usize| {
        // Every other triangle of a strip is wound the other way.
        let order = if stride == 1 && triangle % 2 == 1 { [1, 0, 2] } else { [0, 1, 2] };
        order.map(|corner| match (indices, triangle * stride + corner) {
            (Some(Indices::U16(indices)), at) => indices[at].into(),
            (Some(Indices::U32(indices)), at) => indices[at] as usize,
            (None, at) => at,
        })
    }))
}

impl Face {
    /// How many a mesh has, and the means to read each. One that has no area is `None`.
    pub fn reader(mesh: &Mesh) -> Option<(usize, impl Fn(usize) -> Option<Self>)> {
        let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?;
        let uvs = mesh.try_attribute(Mesh::ATTRIBUTE_UV_0).ok();
        // A compressed mesh has each as a share of a range.
        let position = move |vertex: usize| match positions {
            Float32x3(all) => Some(Vec3::from(*all.get(vertex)?)),
            Snorm16x4(all) => {
                let share = Vec3A::from_vec4(all.get(vertex)?.map(f32::from).into()) / 32_767.0;
                mesh.final_aabb.map(|it| (it.center() + it.half_size() * share).into())
            }
            _ => None,
        };
        let uv = move |vertex: usize| match uvs? {
            Float32x2(all) => Some(Vec2::from(*all.get(vertex)?)),
            Unorm16x2(all) => {
                let share = Vec2::from(all.get(vertex)?.map(f32::from)) / 65_535.0;
                mesh.final_uv_ranges[0].map(|it| it.min + (it.max - it.min) * share)
            }
            _ => None,
        };
        let (count, triangle) = triangles(mesh)?;
        Some((count, move |face: usize| {
            let vertices = triangle(face);
            let corners = vertices.map(|it| position(it).unwrap_or(Vec3::NAN));
            let uvs = vertices.map(|it| uv(it).unwrap_or_default());
            let is_near = corners.iter().all(|it| it.abs().cmple(Vec3::splat(1e9)).all());
            Some(Self { corners, uvs }).filter(|it| is_near && it.normal() != Vec3A::ZERO)
        }))
    }

    /// On its front, and twice as long as its area.
    pub fn normal(&self) -> Vec3A {
        let [a, b, c] = self.corners.map(Vec3A::from);
        (b - a).cross(c - a)
    }

    pub fn bounds(&self) -> Aabb3d {
        let [a, b, c] = self.corners.map(Vec3A::from);
        Aabb3d { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    /// Where a line meets it, from either side: in lengths of `direction`, and on the texture.
    /// After Möller and Trumbore (1997).
    #[inline]
    pub fn intersect(&self, origin: Vec3A, direction: Vec3A) -> Option<(f32, Vec2)> {
        /// Faces overlap by this share of their size, so that no ray slips through a seam.
        const OVERLAP: f32 = 1e-5;
        let [a, b, c] = self.corners.map(Vec3A::from);
        let (p, q) = (direction.cross(c - a), (origin - a).cross(b - a));
        let scale = (b - a).dot(p).recip();
        let (u, v) = ((origin - a).dot(p) * scale, direction.dot(q) * scale);
        (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP).then(|| {
            let [a_uv, b_uv, c_uv] = self.uvs;
            ((c - a).dot(q) * scale, a_uv + (b_uv - a_uv) * u + (c_uv - a_uv) * v)
        })
    }
}
