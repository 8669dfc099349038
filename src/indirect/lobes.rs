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

/// A [`Bounce`] that is being summed. It is made exact for the surfaces beside the probe, however they are
/// turned, and takes the hue that they get: a floor does not see its own colour.
#[derive(Clone, Copy)]
pub(super) struct Gathering {
    facing: Vec3A,
    sum: Bounce,
    on_surfaces: Vec3A,
}

impl Gathering {
    /// `facing` is the mean normal of those surfaces.
    pub fn new(facing: Vec3) -> Self {
        Self { facing: facing.into(), sum: default(), on_surfaces: Vec3A::ZERO }
    }

    /// `light` is a luminance times steradians.
    pub fn add(&mut self, light: Vec3A, direction: Vec3A) {
        self.sum = self.sum + Bounce::of(light, direction);
        self.on_surfaces += light * direction.dot(self.facing).max(0.0) / PI;
    }

    pub fn finish(self) -> Bounce {
        /// Anything that passes by may face another way, and so the rest has this much say in the hue.
        const REST: f32 = 0.3;
        let Self { facing, sum: Bounce { color, even, lean }, on_surfaces } = self;
        let shown = color.element_sum() + even.dot(facing * facing) + lean.dot(facing);
        // This leaves the light from behind them as it is.
        let lacking = (on_surfaces.element_sum() - shown) * facing.length_squared() / 2.0;
        let (hue, mean) = (on_surfaces + color * REST, (color.element_sum() + lacking).max(0.0));
        Bounce {
            color: hue * (mean / hue.element_sum().max(1e-30)),
            even,
            lean: lean + facing * lacking,
        }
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
