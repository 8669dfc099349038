//! The bounce of the sky and the sun, for each unit of their light.

use std::f32::consts::PI;

use bevy::{math::Vec3A, prelude::*};

use super::{
    lattice::{BLOCK, PROBE_LEVELS},
    lobes::{Bounce, Gathering},
    sampling::{ALL_SECTORS, integrate},
    survey::{Survey, Surveys},
};
use crate::{
    blocker::{SKY_REACH, Scenery},
    sky::GROUND_ALBEDO,
};

/// A surface's sky is looked up in the finest coarser level of which it is within so many spacings.
pub(super) const LOOKUP_REACH: f32 = 6.0;
/// For [`integrate`].
const RAYS: [u32; 2] = [40, 256];
/// For each level, in radians: the sun is taken to move in such steps.
const SUN_STEPS: [f32; PROBE_LEVELS as usize] = [0.05, 0.05, 0.09, 0.14, 0.2];

pub(super) fn stepped(sun: Vec3, level: u32) -> Vec3A {
    let step = SUN_STEPS[level as usize];
    (Vec3A::from(sun) / step).round().max(vec3a(f32::MIN, 0.5, f32::MIN)).normalize_or(Vec3A::Y)
}

pub(super) struct DayBounce {
    /// For a sky of 1 cd/m², and for a lux from `sun`.
    pub of_sky_and_sun: [[Bounce; 2]; BLOCK],
    pub sun: Vec3A,
}

impl DayBounce {
    pub async fn of(
        survey: &Survey,
        surveys: &Surveys,
        scenery: &Scenery,
        sun: Vec3A,
    ) -> Box<Self> {
        let (level, spacing) = (survey.key.level, survey.key.spacing());
        let look = |nth: usize, place: Vec3A, direction: Vec3A| {
            let Some(met) = scenery.cast(place, direction, SKY_REACH) else {
                // Where the level ends, the ground of the sky map goes on.
                let albedo = Vec3A::from(GROUND_ALBEDO) * f32::from(direction.y < 0.0);
                return ([albedo, albedo * sun.y / PI], direction.y < 0.0);
            };
            let (point, normal, albedo) = (met.hit.point, -met.hit.normal, Vec3A::from(met.albedo));
            let is_sunlit =
                normal.dot(sun) > 0.0 && scenery.is_clear(point + normal * 0.01, sun, SKY_REACH);
            let coarser = (point.distance(place) / (LOOKUP_REACH * spacing)).log2().ceil().max(1.0);
            let known = Some(level + coarser as u32).filter(|&it| it < PROBE_LEVELS);
            // Outdoors, a probe from beyond a wall does no harm.
            let is_in_view = |probe: Vec3A| {
                !survey.stations[nth].is_indoors() || scenery.joins(point + normal * 0.01, probe)
            };
            let sky = known.and_then(|level| surveys.sky_on(level, point, normal, is_in_view));
            let sky = sky.unwrap_or_else(|| survey.sky[nth].facing(normal));
            ([albedo * sky, albedo * normal.dot(sun) * f32::from(is_sunlit) / PI], is_sunlit)
        };
        let mut sums = Vec::from_iter(survey.stations.map(|it| [Gathering::new(it.facing()); 2]));
        let add = |nth: usize, seen: [Vec3A; 2], direction, steradians: f32| {
            for (sum, luminance) in sums[nth].iter_mut().zip(seen) {
                sum.add(luminance * steradians, direction);
            }
        };
        integrate(&survey.stations, (ALL_SECTORS, RAYS), look, add).await;
        Box::new(Self {
            of_sky_and_sun: std::array::from_fn(|nth| sums[nth].map(Gathering::finish)),
            sun,
        })
    }
}
