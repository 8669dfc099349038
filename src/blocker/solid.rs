//! A box or a capsule, which stands for a part of something that moves. `shaders/casters.wesl`
//! casts its shadow.

use bevy::{
    math::{Affine3A, Vec3A},
    prelude::*,
};

use super::bvh::{around, with_volume};

#[derive(Clone, Copy)]
pub(crate) struct Solid {
    pub centre: Vec3A,
    /// Unit vectors. A capsule lies along the second.
    pub axes: Mat3A,
    pub half_size: Vec3A,
    pub is_capsule: bool,
    /// The share of light that it stops, which is less for something airy.
    pub opacity: f32,
}

impl Solid {
    /// The box with these axes around some points.
    pub(super) fn around(points: impl Iterator<Item = Vec3A>, axes: Mat3A) -> Self {
        let to_local = axes.transpose();
        let (low, high) = points
            .map(|it| to_local * it)
            .fold((Vec3A::MAX, Vec3A::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let (centre, half_size) = (axes * low.midpoint(high), (high - low) / 2.0);
        Self { centre, axes, half_size, is_capsule: false, opacity: 1.0 }
    }

    pub(super) fn transformed(self, by: &Affine3A) -> Self {
        let Mat3A { x_axis, y_axis, z_axis } = with_volume(by.matrix3) * self.axes;
        let y = y_axis.normalize();
        let z = x_axis.cross(y).normalize();
        Self {
            centre: by.transform_point3a(self.centre),
            axes: mat3a(y.cross(z), y, z),
            half_size: self.half_size * vec3a(x_axis.length(), y_axis.length(), z_axis.length()),
            ..self
        }
    }

    pub fn bounds(&self) -> Aabb3d {
        around(self.centre, self.axes.abs() * self.half_size)
    }

    /// It is all that is within the second value of a box of the first half size.
    pub fn core(&self) -> (Vec3A, f32) {
        let [x, y, z] = self.half_size.to_array();
        let radius = (x * z).sqrt().min(y);
        if self.is_capsule { (Vec3A::Y * (y - radius), radius) } else { (self.half_size, 0.0) }
    }

    pub(super) fn local(&self, point: Vec3A) -> Vec3A {
        self.axes.mul_transpose_vec3a(point - self.centre)
    }

    pub(super) fn distance(&self, point: Vec3A) -> f32 {
        let (half, radius) = self.core();
        (self.local(point).abs() - half).max(Vec3A::ZERO).length() - radius
    }

    /// Whether it is between two points, neither of which is in it.
    pub(super) fn is_between(&self, from: Vec3A, to: Vec3A) -> bool {
        if self.distance(from).min(self.distance(to)) < 0.01 {
            return false;
        }
        let ((half, radius), start) = (self.core(), self.local(from));
        let Ok((way, length)) = Dir3A::new_and_length(self.local(to) - start) else { return false };
        if !self.is_capsule {
            let ray = RayCast3d::new(start, way, length);
            return ray.aabb_intersection_at(&Aabb3d::new(Vec3A::ZERO, half)).is_some();
        }
        let height = (start.y - start.dot(*way) * way.y) / (1.0 - way.y * way.y).max(1e-6);
        let to_axis = Vec3A::Y * height.clamp(-half.y, half.y) - start;
        to_axis.distance(way * to_axis.dot(*way).clamp(0.0, length)) < radius
    }
}
