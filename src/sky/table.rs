//! The sky as a small table, computed once for each half degree of the light's elevation.

use std::f32::consts::PI;

use bevy::{math::Vec3A, platform::collections::HashMap, prelude::*};

use super::{Look, atmosphere::Atmosphere, luminance};

/// Columns run from the light's bearing to the opposite one, and rows from horizon to zenith.
pub(super) const SIDE: usize = 32;
const STEP: f32 = 0.5f32.to_radians();
/// Below this the light leaves no trace in the sky.
pub(super) const LOWEST: f32 = -17f32.to_radians();

/// The sky under a light at one elevation.
#[derive(Clone)]
pub(super) struct Slice {
    /// Luminance, over `level`. Twilight changes by orders of magnitude, and its shape slowly.
    pub texels: Vec<Vec3A>,
    /// The lux on level ground, per lux in space.
    pub level: f32,
    /// The colour of that light, with a luminance of one.
    pub color: Vec3A,
    /// The geometric mean of the texels along the horizon, which the glow of twilight cannot swamp.
    pub horizon: Vec3A,
}

impl Slice {
    fn new(atmosphere: &Atmosphere, elevation: f32) -> Self {
        let light = vec3a(elevation.cos(), elevation.sin(), 0.0);
        // Both axes are squares, which puts most texels near the light and the horizon.
        let square = |index: f32| (index / (SIDE - 1) as f32).clamp(0.0, 1.0).powi(2);
        let bearing = |column: f32| 2.0 * square(column).asin();
        let (mut texels, mut lux, mut horizon) = (Vec::new(), Vec3A::ZERO, Vec3A::ZERO);
        for index in 0..SIDE * SIDE {
            let (row, column) = ((index / SIDE) as f32, (index % SIDE) as f32);
            let (up, (sin, cos)) = (square(row), bearing(column).sin_cos());
            let ray = (vec3a(cos, 0.0, sin) * (1.0 - up * up).sqrt()).with_y(up);
            let texel = atmosphere.luminance(ray, light);
            let width = bearing(column + 0.5) - bearing(column - 0.5);
            lux += texel * width * (square(row + 0.5).powi(2) - square(row - 0.5).powi(2));
            if index / SIDE == 4 {
                horizon += (texel + 1e-30).ln() * width / PI;
            }
            texels.push(texel);
        }
        let level = luminance(lux.into()).max(1e-20);
        texels.iter_mut().for_each(|texel| *texel /= level);
        Self { texels, level, color: lux / level, horizon: horizon.exp() / level }
    }

    pub fn zenith(&self) -> Vec3A {
        self.texels[SIDE * SIDE - 1]
    }

    fn blend(&self, other: &Self, t: f32) -> Self {
        Self {
            texels: self.texels.iter().zip(&other.texels).map(|(a, b)| a.lerp(*b, t)).collect(),
            level: self.level * (other.level / self.level).powf(t),
            color: self.color.lerp(other.color, t),
            horizon: self.horizon.lerp(other.horizon, t),
        }
    }
}

#[derive(Resource, Default)]
pub(super) struct SkyTable {
    /// The air and the step of haze that the rest was computed for.
    made_for: (Vec3, f32),
    atmosphere: Option<Atmosphere>,
    slices: HashMap<i32, Slice>,
    /// The skies of the sun and the moon, as last lit.
    pub current: Option<[Slice; 2]>,
}

impl SkyTable {
    /// Makes `current` the skies for these elevations.
    pub fn light(&mut self, look: &Look, elevations: [f32; 2]) -> (&Atmosphere, &[Slice; 2]) {
        let (air, haze) = (look.air, (look.haze * 50.0).round() / 50.0);
        if self.made_for != (air, haze) {
            *self = Self { made_for: (air, haze), ..default() };
        }
        let dust = || 40f32.powf(haze * haze.sqrt());
        let atmosphere = &*self.atmosphere.get_or_insert_with(|| Atmosphere::new(air, dust()));
        let skies = elevations.map(|elevation| {
            let place = elevation.max(LOWEST) / STEP;
            let below = place.floor() as i32;
            for step in [below, below + 1] {
                self.slices
                    .entry(step)
                    .or_insert_with(|| Slice::new(atmosphere, step as f32 * STEP));
            }
            self.slices[&below].blend(&self.slices[&(below + 1)], place - place.floor())
        });
        (atmosphere, self.current.insert(skies))
    }
}
