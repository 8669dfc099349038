//! Light scattered by air, dust and ozone.
//!
//! The model, its constants and its estimate of multiple scattering are those of Sébastien Hillaire,
//! *A Scalable and Production Ready Sky and Atmosphere Rendering Technique* (2020). Lengths are in
//! kilometres, and light is per unit of light arriving from space.

use std::f32::consts::{PI, TAU};

use bevy::{math::Vec3A, prelude::*};

const GROUND: f32 = 6360.0;
const TOP: f32 = GROUND + 80.0;
const RAYLEIGH: Vec3A = Vec3A::new(5.802e-3, 13.558e-3, 33.1e-3);
const MIE: f32 = 3.996e-3;
const MIE_ALBEDO: f32 = 0.9;
const MIE_ASYMMETRY: f32 = 0.76;
const OZONE: Vec3A = Vec3A::new(0.650e-3, 1.881e-3, 0.085e-3);
const GROUND_ALBEDO: f32 = 0.25;

/// A smooth function of two numbers from 0 to 1.
#[derive(Default)]
struct Samples {
    size: UVec2,
    values: Vec<Vec3A>,
}

impl Samples {
    fn new(size: UVec2, function: impl Fn(Vec2) -> Vec3A) -> Self {
        let at = |index| uvec2(index % size.x, index / size.x).as_vec2() / (size - 1).as_vec2();
        Self { size, values: (0..size.x * size.y).map(at).map(function).collect() }
    }

    fn get(&self, at: Vec2) -> Vec3A {
        let at = at.clamp(Vec2::ZERO, Vec2::splat(0.9999)) * (self.size - 1).as_vec2();
        let (cell, within) = (at.as_uvec2(), at - at.as_uvec2().as_vec2());
        let row = |y: u32| {
            let first = (y * self.size.x + cell.x) as usize;
            self.values[first].lerp(self.values[first + 1], within.x)
        };
        row(cell.y).lerp(row(cell.y + 1), within.y)
    }
}

/// What the air does to light in one kilometre.
struct Medium {
    rayleigh: Vec3A,
    mie: f32,
    extinction: Vec3A,
}

pub(super) struct Atmosphere {
    rayleigh: Vec3A,
    mie: f32,
    transmittance: Samples,
    /// The eighth root of multiply scattered light, which fades too steeply to interpolate as it is.
    multiple: Samples,
}

/// Table coordinates are square roots, which puts most samples near the ground and the horizon.
fn radius_at(coordinate: f32) -> f32 {
    GROUND + 0.01 + coordinate * coordinate * (TOP - GROUND - 0.1)
}

fn height_coordinate(radius: f32) -> f32 {
    ((radius - GROUND).max(0.0) / (TOP - GROUND)).sqrt()
}

/// The sine of the horizon's elevation, which is below zero from any height.
fn horizon(radius: f32) -> f32 {
    -((radius - GROUND).max(0.0) * (radius + GROUND)).sqrt() / radius
}

impl Atmosphere {
    /// `air` and `dust` multiply the Earth's scattering on a clear day.
    pub fn new(air: Vec3, dust: f32) -> Self {
        let (rayleigh, mie) = (RAYLEIGH * Vec3A::from(air), MIE * dust);
        let mut model = Self { rayleigh, mie, transmittance: default(), multiple: default() };
        model.transmittance = Samples::new(uvec2(48, 20), |at| {
            let radius = radius_at(at.y);
            let up = horizon(radius).lerp(1.0, at.x * at.x) + 1e-4;
            let ray = vec3a((1.0 - up * up).max(0.0).sqrt(), up, 0.0);
            model.march(radius, ray, 20, |_, _, _| {})
        });
        model.multiple = Samples::new(uvec2(32, 7), |at| {
            let up = (2.0 * at.x - 1.0) * (2.0 * at.x - 1.0).abs();
            let light = vec3a((1.0 - up * up).sqrt(), up, 0.0);
            model.scatter_again(radius_at(at.y), light).map(|part| part.sqrt().sqrt().sqrt())
        });
        model
    }

    /// The share of light that reaches `height` from a direction whose elevation has sine `up`.
    pub fn transmittance(&self, height: f32, up: f32) -> Vec3A {
        let (radius, horizon) = (GROUND + height, horizon(GROUND + height));
        if up < horizon {
            return Vec3A::ZERO;
        }
        let above = ((up - horizon) / (1.0 - horizon)).sqrt();
        self.transmittance.get(vec2(above, height_coordinate(radius)))
    }

    /// The sky's luminance along a ray from the ground.
    pub fn luminance(&self, ray: Vec3A, light: Vec3A) -> Vec3A {
        let (cosine, g) = (ray.dot(light), MIE_ASYMMETRY);
        let rayleigh_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
        let mie_phase = (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));
        let mut sum = Vec3A::ZERO;
        self.march(GROUND + 0.2, ray, 20, |point, medium, weight| {
            let (zenith, radius) = point.normalize_and_length();
            let up = zenith.dot(light);
            let phased = medium.rayleigh * rayleigh_phase + medium.mie * mie_phase;
            let at = vec2(0.5 + 0.5 * up.abs().sqrt().copysign(up), height_coordinate(radius));
            let multiple = (0..3).fold(self.multiple.get(at), |root, _| root * root);
            let once = phased * self.transmittance(radius - GROUND, up);
            sum += weight * (once + (medium.rayleigh + medium.mie) * multiple);
        });
        sum
    }

    /// Light scattered twice or more: the second order, over one minus the share that each further
    /// order keeps.
    fn scatter_again(&self, radius: f32, light: Vec3A) -> Vec3A {
        const RAYS: u32 = 24;
        let (mut second, mut albedo) = (Vec3A::ZERO, Vec3A::ZERO);
        for index in 0..RAYS {
            let y = 1.0 - (2 * index + 1) as f32 / RAYS as f32;
            let (sin, cos) = (index as f32 * TAU * 0.618_034).sin_cos();
            let ray = (vec3a(cos, 0.0, sin) * (1.0 - y * y).sqrt()).with_y(y);
            let through = self.march(radius, ray, 8, |point, medium, weight| {
                let (zenith, radius) = point.normalize_and_length();
                let scattered = weight * (medium.rayleigh + medium.mie);
                second +=
                    scattered * self.transmittance(radius - GROUND, zenith.dot(light)) / (4.0 * PI);
                albedo += scattered;
            });
            if y < horizon(radius) && light.y > 0.0 {
                second += through * self.transmittance(0.0, light.y) * light.y * GROUND_ALBEDO / PI;
            }
        }
        second / (RAYS as f32 - albedo)
    }

    /// Steps to the ground or to space, and returns the transmittance. `visit` gets each point, the
    /// medium there, and how much of what is scattered there in a kilometre reaches the start.
    fn march(
        &self,
        radius: f32,
        ray: Vec3A,
        steps: u32,
        mut visit: impl FnMut(Vec3A, &Medium, Vec3A),
    ) -> Vec3A {
        let along = radius * ray.y;
        let chord =
            |shell: f32| (along * along + (shell - radius) * (shell + radius)).max(0.0).sqrt();
        let length =
            if ray.y < horizon(radius) { -along - chord(GROUND) } else { chord(TOP) - along };
        let distance = |step: u32| length * (step as f32 / steps as f32).powi(2);
        (0..steps).fold(Vec3A::ONE, |through, step| {
            let (from, to) = (distance(step), distance(step + 1));
            let point = Vec3A::Y * radius + ray * from.midpoint(to);
            let medium = self.medium((point.length() - GROUND).max(0.0));
            let passed = (-medium.extinction * (to - from)).exp();
            visit(point, &medium, through * (1.0 - passed) / medium.extinction);
            through * passed
        })
    }

    fn medium(&self, height: f32) -> Medium {
        let (rayleigh, mie) =
            (self.rayleigh * (-height / 8.0).exp(), self.mie * (-height / 1.2).exp());
        let ozone = OZONE * (1.0 - (height - 25.0).abs() / 15.0).max(0.0);
        Medium { rayleigh, mie, extinction: rayleigh + mie / MIE_ALBEDO + ozone }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_zenith_lets_through_what_the_layers_add_up_to() {
        // An exponential layer's depth is its density times its scale height; the ozone's is a triangle.
        let depth = RAYLEIGH * 8.0 + MIE / MIE_ALBEDO * 1.2 + OZONE * 15.0;
        let found = Atmosphere::new(Vec3::ONE, 1.0).transmittance(0.0, 1.0);
        assert!(found.abs_diff_eq((-depth).exp(), 5e-3), "{found}");
    }
}
