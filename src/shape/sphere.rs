//! Spheres by splitting triangles at their midpoints and pushing those out to the surface.

use bevy::prelude::*;

use super::{indexed, sphere_uv::unwrap};

/// The solid that a sphere is subdivided from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Polyhedron {
    /// 20 faces, which gives the most even triangles.
    #[default]
    Icosahedron,
    /// 8 faces.
    Octahedron,
    /// 4 faces.
    Tetrahedron,
}

impl Polyhedron {
    /// Each stands with a vertex at the top, and rings of vertices below it.
    fn solid(self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let ring = |count: u32, y: f32, turn: f32| {
            (0..count).map(move |step| {
                let angle = std::f32::consts::TAU * (step as f32 + turn) / count as f32;
                (vec3(angle.sin(), 0.0, angle.cos()) * (1.0 - y * y).sqrt()).with_y(y)
            })
        };
        let mut vertices = vec![Vec3::Y];
        let faces = match self {
            Self::Icosahedron => {
                let y = 0.2f32.sqrt();
                vertices.extend(ring(5, y, 0.0).chain(ring(5, -y, 0.5)).chain([Vec3::NEG_Y]));
                let strip =
                    |(a, b)| [[0, a, b], [a, a + 5, b], [b, a + 5, b + 5], [11, b + 5, a + 5]];
                (1..=5).map(|a| (a, a % 5 + 1)).flat_map(strip).collect()
            }
            Self::Octahedron => {
                vertices.extend(ring(4, 0.0, 0.0).chain([Vec3::NEG_Y]));
                (1..=4).flat_map(|a| [[0, a, a % 4 + 1], [5, a % 4 + 1, a]]).collect()
            }
            Self::Tetrahedron => {
                vertices.extend(ring(3, -1.0 / 3.0, 0.0));
                vec![[0, 1, 2], [0, 2, 3], [0, 3, 1], [3, 2, 1]]
            }
        };
        (vertices, faces)
    }
}

/// A closed surface whose triangles know their edges, so that splitting needs no search for the
/// midpoints that neighbours share.
struct Surface {
    vertices: Vec<Vec3>,
    edges: Vec<[u32; 2]>,
    /// Each triangle's sides in order: twice the edge's index, plus one if it runs backwards.
    faces: Vec<[u32; 3]>,
}

impl Surface {
    fn new(base: Polyhedron) -> Self {
        let (vertices, corners) = base.solid();
        let mut edges: Vec<[u32; 2]> = Vec::new();
        let mut side = |from, to| match edges.iter().position(|&edge| edge == [to, from]) {
            Some(index) => 2 * index as u32 + 1,
            None => {
                edges.push([from, to]);
                2 * (edges.len() as u32 - 1)
            }
        };
        let faces = corners.iter().map(|&[a, b, c]| [side(a, b), side(b, c), side(c, a)]).collect();
        Self { vertices, edges, faces }
    }

    fn corners(&self, face: [u32; 3]) -> [u32; 3] {
        face.map(|side| self.edges.as_flattened()[side as usize])
    }

    /// Adds a vertex for each edge, and returns the index of the first.
    fn add_midpoints(&mut self) -> u32 {
        let first = self.vertices.len();
        self.vertices.resize(first + self.edges.len(), Vec3::ZERO);
        let (ends, middles) = self.vertices.split_at_mut(first);
        for (middle, &[a, b]) in middles.iter_mut().zip(&self.edges) {
            *middle = (ends[a as usize] + ends[b as usize]).normalize();
        }
        first as u32
    }

    fn split(&mut self) {
        let first = self.add_midpoints();
        let mut edges = Vec::with_capacity(4 * self.edges.len());
        for (middle, &[from, to]) in (first..).zip(&self.edges) {
            edges.extend([[from, middle], [middle, to]]);
        }
        let mut faces = Vec::with_capacity(4 * self.faces.len());
        for face in &self.faces {
            // Edge `e` has become `2e` and `2e + 1`. A backward side meets them in the other order.
            let [a, b, c] = face.map(|side| 2 * side + (side & 1)).map(|half| [half, half ^ 2]);
            let [ab, bc, ca] = face.map(|side| first + side / 2);
            let inner = 2 * edges.len() as u32;
            edges.extend([[ab, bc], [bc, ca], [ca, ab]]);
            faces.extend([
                [a[0], inner + 5, c[1]],
                [b[0], inner + 1, a[1]],
                [c[0], inner + 3, b[1]],
                [inner, inner + 2, inner + 4],
            ]);
        }
        (self.edges, self.faces) = (edges, faces);
    }

    /// The last split, which has no use for new edges.
    fn split_into_triangles(&mut self) -> Vec<[u32; 3]> {
        let first = self.add_midpoints();
        let quarters = self.faces.iter().map(|&face| {
            let ([a, b, c], [ab, bc, ca]) = (self.corners(face), face.map(|side| first + side / 2));
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        });
        quarters.collect::<Vec<_>>().into_flattened()
    }
}

pub(super) fn mesh(base: Polyhedron, subdivisions: u32) -> Mesh {
    let mut surface = Surface::new(base);
    // Each triangle comes to half a vertex, and the seam copies a few.
    let triangles = surface.faces.len() << (2 * subdivisions);
    surface.vertices.reserve(triangles / 2 + (8 << subdivisions));
    (1..subdivisions).for_each(|_| surface.split());
    let mut triangles = match subdivisions {
        0 => surface.faces.iter().map(|&face| surface.corners(face)).collect(),
        _ => surface.split_into_triangles(),
    };
    let Surface { mut vertices, edges, faces } = surface;
    // Their memory is warm, and about to be wanted for the rest.
    drop((edges, faces));
    let uvs = unwrap(&mut vertices, &mut triangles);
    indexed(vertices.clone(), vertices, triangles.into_flattened())
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
}
