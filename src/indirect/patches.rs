//! The bounce of one lamp, from the patches that it lights (Keller, "Instant Radiosity", 1997).
//!
//! All probes gather from the same patches, so there is no noise from one to the next.

use std::f32::consts::{PI, TAU};

use bevy::{math::Vec3A, prelude::*, tasks::futures_lite::future::yield_now};

use super::{
    lattice::BLOCK,
    lobes::{Bounce, Gathering, ShortBounce},
    sampling::{ALL_SECTORS, directions},
    station::Station,
    survey::Survey,
};
use crate::{blocker::Scenery, index::Record, shadow::Scene};

const PATCHES: u32 = 2 * ALL_SECTORS;
/// A probe casts about so many rays to them, outdoors and indoors.
const RAYS: [usize; 2] = [12, 40];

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
        let ((across, along), steradians) =
            (axis.any_orthonormal_pair(), TAU * edge / PATCHES as f32);
        let patch = |way: Vec3A| {
            let cosine = 1.0 - edge * (1.0 - way.y) / 2.0;
            let round = way.xz().normalize() * (1.0 - cosine * cosine).sqrt();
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
        // Those that follow each other are mostly neighbours.
        let ways = (0..ALL_SECTORS).flat_map(|sector| directions(sector, PATCHES / ALL_SECTORS));
        Self { lamp, all: ways.filter_map(patch).collect() }
    }

    /// For each candela. It is `None` if no probe gets any.
    pub async fn bounce(
        &self,
        survey: &Survey,
        scenery: &Scenery,
    ) -> Option<Box<[ShortBounce; BLOCK]>> {
        let mut all = Box::new([ShortBounce::default(); BLOCK]);
        for (bounce, station) in all.iter_mut().zip(&survey.stations) {
            *bounce = self.at(station, scenery).into();
            yield_now().await;
        }
        all.iter().any(|it| *it != default()).then_some(all)
    }

    /// The patches are cut into runs of equal light, and one ray decides for each run.
    fn at(&self, station: &Station, scenery: &Scenery) -> Bounce {
        let Station::InAir { place, facing, is_indoors, .. } = *station else { return default() };
        // It ends with the lamp's range, as its own light does.
        let window = 1.0 - (place.distance(self.lamp.position()) / self.lamp.range()).powi(4);
        let unshadowed = self.all.iter().take_while(|_| window > 0.0).filter_map(|patch| {
            let (direction, distance) = (patch.place - place).normalize_and_length();
            // The form factor of a disc, which stays finite beside it.
            let share = -direction.dot(patch.normal) / (PI * distance * distance + patch.area);
            (share > 0.0).then(|| (patch.place, patch.flux * share))
        });
        let mut all = Vec::with_capacity(self.all.len());
        all.extend(unshadowed);
        let weight = |it: &(Vec3A, Vec3A)| it.1.element_sum();
        let (run, mut so_far) =
            (all.iter().map(weight).sum::<f32>() / RAYS[usize::from(is_indoors)] as f32, 0.0);
        let goes_on = |last: &(Vec3A, Vec3A), next: &(Vec3A, Vec3A)| {
            let goes_on = so_far + weight(last) + weight(next) / 2.0 <= run;
            so_far = if goes_on { so_far + weight(last) } else { 0.0 };
            goes_on
        };
        let in_view =
            all.chunk_by(goes_on).filter(|run| scenery.joins(place, run[run.len() / 2].0));
        let mut sum = Gathering::new(facing);
        in_view.flatten().for_each(|&(patch, light)| sum.add(light, (patch - place).normalize()));
        sum.finish() * (window * window)
    }
}
