//! A few of a mesh's triangles, which stand for its shape.

use bevy::{math::Vec3A, prelude::*};

use super::face::{Face, triangles};

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub corners: [Vec3A; 3],
    pub vertices: [usize; 3],
    /// Of itself and of the triangles that were passed over for it.
    pub area: f32,
}

impl Sample {
    pub fn normal(&self) -> Vec3A {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalize()
    }

    pub fn middle(&self) -> Vec3A {
        self.corners.iter().sum::<Vec3A>() / 3.0
    }
}

/// All the large triangles, and about `wanted` of the rest.
pub(super) fn samples(mesh: &Mesh, wanted: usize) -> Option<Vec<Sample>> {
    let ((count, face), (_, vertices)) = (Face::reader(mesh)?, triangles(mesh)?);
    let stride = count.div_ceil(wanted);
    let area = |index| face(index).map_or(0.0, |it| it.normal().length() / 2.0);
    let areas: Vec<_> = (0..count).map(area).collect();
    let large = areas.iter().sum::<f32>() / wanted as f32;
    let chosen = areas.into_iter().enumerate().filter(|it| it.0 % stride == 0 || it.1 > large);
    let samples = chosen.filter_map(|(index, area)| {
        let area = if area > large { area } else { area * stride as f32 };
        Some(Sample {
            corners: face(index)?.corners.map(Vec3A::from),
            vertices: vertices(index),
            area,
        })
    });
    Some(samples.collect::<Vec<_>>()).filter(|it| !it.is_empty())
}

pub(super) fn points(samples: &[Sample]) -> impl Iterator<Item = Vec3A> + Clone {
    samples.iter().flat_map(|it| it.corners)
}

pub(super) fn area(samples: &[Sample]) -> f32 {
    samples.iter().map(|it| it.area).sum()
}

/// The volume of the cones from a point to the triangles, which for a closed mesh is its own.
/// It is negative if they face inwards.
pub(super) fn enclosed(samples: &[Sample], apex: Vec3A) -> f32 {
    samples.iter().map(|it| it.area * it.normal().dot(it.corners[0] - apex) / 3.0).sum()
}
