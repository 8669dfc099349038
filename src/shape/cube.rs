//! The unit cube.

use bevy::prelude::*;

use super::indexed;

/// Each face's normal, and which way is up in its picture.
const FACES: [(Vec3, Vec3); 6] = [
    (Vec3::Z, Vec3::Y),
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::NEG_Z),
    (Vec3::NEG_Y, Vec3::Z),
];

/// A face's corners, counter-clockwise from the bottom left of its picture.
const UVS: [Vec2; 4] = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];

fn corners() -> impl Iterator<Item = Vec3> {
    FACES.into_iter().flat_map(|(normal, up)| {
        UVS.map(|uv| normal / 2.0 + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y))
    })
}

/// Indices into [`corners`].
fn triangles() -> impl Iterator<Item = u32> {
    (0..6).flat_map(|face| [0, 1, 2, 0, 2, 3].map(|corner| 4 * face + corner))
}

pub(super) fn textured() -> Mesh {
    let normals = FACES.iter().flat_map(|&(normal, _)| [normal; 4]).collect();
    indexed(corners().collect(), normals, triangles().collect())
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, UVS.repeat(6))
}

pub(super) fn colored() -> Mesh {
    // Red grows with y, green with x and blue with -z. A vertex's index is its colour's bits.
    let colors = (0..8).map(|index| (UVec3::new(index, index >> 1, index >> 2) & 1).as_vec3());
    let position = |color: Vec3| vec3(color.y - 0.5, color.x - 0.5, 0.5 - color.z);
    let index_of = |at: Vec3| BVec3::new(at.y > 0.0, at.x > 0.0, at.z < 0.0).bitmask();

    let positions: Vec<_> = colors.clone().map(position).collect();
    let normals = positions.iter().map(|position| position.normalize()).collect();
    let shared: Vec<_> = corners().map(index_of).collect();
    let colors: Vec<_> = colors.map(|color| color.extend(1.0)).collect();
    indexed(positions, normals, triangles().map(|corner| shared[corner as usize]).collect())
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
}
