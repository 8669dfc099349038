//! Light by direction, in a few numbers. `shaders/probes.wesl` reads both forms.

use std::{
    f32::consts::PI,
    ops::{Add, Mul},
};

use bevy::{math::Vec3A, prelude::*};

/// How much of the sky shows: to a floor, to a wall on average, and more so to one that faces X or Z.
/// That is exact for a floor, and for a wall in the open.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Openness(pub Vec4);

impl Openness {
    pub const FULL: Self = Self(vec4(1.0, 0.5, 0.0, 0.0));

    /// For a steradian of sky.
    pub fn of(direction: Vec3A) -> Self {
        let [x, y, z] = direction.to_array();
        Self(vec4(y, direction.xz().length() / PI, x / 2.0, z / 2.0) / PI)
    }

    /// The share of a surface's view that is sky, weighted by the cosine.
    pub fn facing(self, normal: Vec3A) -> f32 {
        let [up, side, x, z] = self.0.to_array();
        (side.lerp(up / 2.0, normal.y * normal.y) + normal.dot(vec3a(x, up / 2.0, z))).max(0.0)
    }

    /// About the share of the whole sky.
    pub fn share(self) -> f32 {
        self.0.x / 2.0 + self.0.y
    }

    /// From a ground of this luminance that shows as the sky above it does.
    pub fn mirrored(self, ground: Vec3) -> Bounce {
        let [_, side, x, z] = self.0.to_array();
        Bounce { color: Vec3A::from(ground) * side, lean: vec3a(x, -side, z) * ground.element_sum() }
    }
}

/// The light of surfaces, in the first two bands of spherical harmonics. The colours share the second.
#[derive(Clone, Copy, Default)]
pub(super) struct Bounce {
    /// The mean luminance.
    pub color: Vec3A,
    /// A surface gets more by its normal's dot product with this, summed over the colours.
    pub lean: Vec3A,
}

impl Bounce {
    /// For a steradian of this luminance.
    pub fn of(luminance: Vec3A, direction: Vec3A) -> Self {
        Self { color: luminance / (4.0 * PI), lean: direction * luminance.element_sum() / (2.0 * PI) }
    }

    pub fn tinted(self, tint: Vec3) -> Self {
        let color = self.color * Vec3A::from(tint);
        Self { color, lean: self.lean * (color.element_sum() / self.color.element_sum().max(1e-30)) }
    }
}

impl Add for Bounce {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { color: self.color + other.color, lean: self.lean + other.lean }
    }
}

impl Mul<f32> for Bounce {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { color: self.color * factor, lean: self.lean * factor }
    }
}
