//! Telling a mesh that one box stands for however large it is, such as a sea or a platform.

use bevy::{math::Vec3A, prelude::*};

use super::face::Face;

/// Any hole is less than this share of it.
const SLACK: f32 = 1e-3;

/// Its box, if it fills that, or else covers it from one side with nothing steep.
pub(super) fn bounds(mesh: &Mesh) -> Option<Aabb3d> {
    let (count, face) = Face::reader(mesh)?;
    let mut faces = (0..count).filter_map(face).peekable();
    let mut bounds = faces.peek()?.bounds();
    // For each axis, the areas that face either way along it, and the least cosine to it.
    let (apex, mut volume, mut areas, mut cosines) =
        (bounds.min, 0.0, [Vec3A::ZERO; 2], Vec3A::ONE);
    for face in faces {
        let area = face.normal() / 2.0;
        bounds = bounds.merge(&face.bounds());
        volume += area.dot(Vec3A::from(face.corners[0]) - apex) / 3.0;
        areas = [areas[0] + area.max(Vec3A::ZERO), areas[1] - area.min(Vec3A::ZERO)];
        cosines = cosines.min(area.normalize().abs());
    }
    let size = bounds.max - bounds.min;
    let covers = areas[0].max(areas[1]).cmpgt((1.0 - SLACK) * size.yzx() * size.zxy());
    let fills = volume > (1.0 - SLACK) * size.element_product() && size.min_element() > 0.0;
    (fills || (covers & cosines.cmpgt(Vec3A::splat(0.7))).any()).then_some(bounds)
}
