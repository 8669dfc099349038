//! The bounce of one lamp, from the patches that it lights (Keller, "Instant Radiosity", 1997).
//!
//! All probes gather from the same patches, so there is no noise from one to the next.

use std::f32::consts::{PI, TAU};

use bevy::{math::Vec3A, prelude::*, tasks::futures_lite::future::yield_now};

use super::{lattice::BLOCK, lobes::Bounce, survey::Survey};
use crate::{blocker::Scenery, index::Record, shadow::Scene};

const PATCHES: u32 = 128;
/// A probe casts rays to so many of them.
const TESTED: u32 = 12;

struct Patch {
    place: Vec3A,
    normal: Vec3A,
    /// The lumens that it throws back, for a lamp of one candela.
    flux: Vec3A,
    area: f32,
}

pub(super) struct Patches {
    lamp: Record,
    all: Vec<Patch>,
}

impl Patches {
    pub fn of(lamp: Record, scene: &Scene) -> Self {
        let surroundings = scene.blockers.around(&scene.light(&lamp), lamp.bounds());
        let (axis, edge) = match lamp.is_beam() {
            true => (lamp.direction().normalize(), 1.0 - lamp.outer().0),
            false => (Vec3A::NEG_Y, 2.0),
        };
        let ((across, along), steradians) = (axis.any_orthonormal_pair(), TAU * edge / PATCHES as f32);
        let patch = |nth: u32| {
            const GOLDEN_ANGLE: f32 = 2.399_963;
            let cosine = 1.0 - edge * (nth as f32 + 0.5) / PATCHES as f32;
            let round = Vec2::from_angle(GOLDEN_ANGLE * nth as f32) * (1.0 - cosine * cosine).sqrt();
            let direction = axis * cosine + across * round.x + along * round.y;
            let met = surroundings.as_ref()?.meet(direction, lamp.range())?;
            let (place, normal) = (lamp.position() + met.hit.point, -met.hit.normal);
            let facing_area = steradians * met.hit.point.length_squared();
            Some(Patch {
                place: place + normal * 0.01,
                normal,
                flux: Vec3A::from(met.albedo) * lamp.falloff(place) * facing_area,
                area: facing_area / met.hit.normal.dot(direction).max(0.2),
            })
        };
        Self { lamp, all: (0..PATCHES).filter_map(patch).collect() }
    }

    /// For each candela. It is `None` if no probe gets any.
    pub async fn bounce(&self, survey: &Survey, scenery: &Scenery) -> Option<Box<[Bounce; BLOCK]>> {
        let mut all = Box::new([Bounce::default(); BLOCK]);
        for (bounce, station) in all.iter_mut().zip(&survey.stations) {
            *bounce = station.place().map_or_else(default, |place| self.at(place, scenery));
            yield_now().await;
        }
        all.iter().any(|it| it.color != Vec3A::ZERO).then_some(all)
    }

    /// That of all the patches, times the share that a few rays find in view.
    fn at(&self, place: Vec3A, scenery: &Scenery) -> Bounce {
        // It ends with the lamp's range, as its own light does.
        let window = 1.0 - (place.distance(self.lamp.position()) / self.lamp.range()).powi(4);
        let (mut sum, mut running) = (Bounce::default(), [0.0; PATCHES as usize]);
        for (patch, running) in self.all.iter().zip(&mut running).take_while(|_| window > 0.0) {
            let (direction, distance) = (patch.place - place).normalize_and_length();
            // The form factor of a disc, which stays finite beside it.
            let share = (-direction.dot(patch.normal)).max(0.0) / (PI * distance * distance + patch.area);
            sum = sum + Bounce::of(patch.flux * share, direction);
            *running = sum.color.element_sum();
        }
        let total = sum.color.element_sum();
        let is_in_view = |&nth: &u32| {
            let drawn = total * (nth as f32 + 0.5) / TESTED as f32;
            let patch = &self.all[running[..self.all.len() - 1].partition_point(|&it| it < drawn)];
            let (direction, distance) = (patch.place - place).normalize_and_length();
            scenery.is_clear(place, direction, distance)
        };
        if total > 0.0 {
            sum * (window * window * (0..TESTED).filter(is_in_view).count() as f32 / TESTED as f32)
        } else {
            default()
        }
    }
}
