//! Light by direction, in a few numbers. `shaders/probes.wesl` reads both forms.

use std::{
    f32::consts::PI,
    ops::{Add, Mul},
};

use bevy::{math::Vec3A, prelude::*};
use half::bf16;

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
        let lean = vec3a(x, -side, z) * ground.element_sum();
        Bounce { lean, ..Bounce::from_all_sides(Vec3A::from(ground) * side) }
    }
}

/// The light of surfaces. It is exact for a surface that faces along an axis, and for any beside a
/// single wall. The colours share how it is spread.
#[derive(Clone, Copy, Default)]
pub(super) struct Bounce {
    /// The mean over the six ways that such a surface can face, in cd/m².
    pub color: Vec3A,
    /// Summed over the colours: what is added for the normal's squares, which is zero in all, and for the normal.
    pub even: Vec3A,
    pub lean: Vec3A,
}

impl Bounce {
    pub fn from_all_sides(color: Vec3A) -> Self {
        Self { color, ..default() }
    }

    /// For a steradian of this luminance.
    fn of(luminance: Vec3A, direction: Vec3A) -> Self {
        let (light, mean) = (luminance / (2.0 * PI), direction.abs().element_sum() / 3.0);
        let sum = light.element_sum();
        Self { color: light * mean, even: (direction.abs() - mean) * sum, lean: direction * sum }
    }

    pub fn tinted(self, tint: Vec3) -> Self {
        let color = self.color * Vec3A::from(tint);
        Self { color, ..self * (color.element_sum() / self.color.element_sum().max(1e-30)) }
    }
}

/// A [`Bounce`] that is being summed. It has one hue for all directions, and so takes that which the
/// surfaces beside the probe get: a floor does not see its own colour.
#[derive(Clone, Copy, Default)]
pub(super) struct Gathering {
    sum: Bounce,
    hue: Vec3A,
}

impl Gathering {
    /// `light` is a luminance times steradians, and `facing` the mean normal of those surfaces.
    pub fn add(&mut self, light: Vec3A, direction: Vec3A, facing: Vec3) {
        /// Anything that passes by may face another way.
        const LEAST: f32 = 0.1;
        self.sum = self.sum + Bounce::of(light, direction);
        self.hue += light * (LEAST + direction.dot(facing.into()).max(0.0));
    }

    pub fn finish(self) -> Bounce {
        let color = self.hue * (self.sum.color.element_sum() / self.hue.element_sum().max(1e-30));
        Bounce { color, ..self.sum }
    }
}

/// A [`Bounce`] in less memory.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ShortBounce([[bf16; 3]; 3]);

impl From<Bounce> for ShortBounce {
    fn from(it: Bounce) -> Self {
        Self([it.color, it.even, it.lean].map(|it| it.to_array().map(bf16::from_f32)))
    }
}

impl From<ShortBounce> for Bounce {
    fn from(it: ShortBounce) -> Self {
        let [color, even, lean] = it.0.map(|it| it.map(bf16::to_f32).into());
        Self { color, even, lean }
    }
}

impl Add for Bounce {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            color: self.color + other.color,
            even: self.even + other.even,
            lean: self.lean + other.lean,
        }
    }
}

impl Mul<f32> for Bounce {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { color: self.color * factor, even: self.even * factor, lean: self.lean * factor }
    }
}
