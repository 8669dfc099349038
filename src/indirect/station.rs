//! Finding a place in the air for a probe, and what is around it.

use bevy::{
    math::{FloatOrd, Vec3A},
    prelude::*,
};

use super::{fence::Fences, lattice::PROBE_STANDOFF};
use crate::blocker::{Hit, Met, SKY_REACH, Scenery};

/// In spacings: how far a probe is moved to get out of a solid, and how far it then stands off.
const FURTHEST_MOVE: f32 = 1.4;
const CLEARANCE: f32 = 0.15;
/// In spacings. It is more than one, or a corner could poke in between the rays.
const LOOKOUT: f32 = 1.35;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Station {
    /// No surface is near, and the next level serves what flies there.
    Vacant,
    /// It is in a solid, and is not worth getting out.
    Buried,
    InAir {
        place: Vec3A,
        fences: Fences,
        /// The mean normal of the surfaces beside it.
        facing: Vec3,
        /// Whether the sky shows in only a few directions, which takes more rays.
        is_indoors: bool,
    },
}

/// What the rays from a place meet, on their way to each of a probe's 26 neighbours.
struct Outlook {
    place: Vec3A,
    rays: [(Vec3A, Option<Met>); 26],
}

impl Outlook {
    /// It looks far only where the near surfaces leave a doubt.
    fn new(scenery: &Scenery, (origin, spacing): (Vec3A, f32), place: Vec3A) -> Self {
        let within = |beyond: f32| {
            let rays = std::array::from_fn(|nth| {
                let step = (nth + usize::from(nth >= 13)) as i32 / ivec3(1, 3, 9) % 3 - 1;
                let end = origin + step.as_vec3a() * spacing * LOOKOUT;
                let direction = (end - place).normalize_or(Vec3A::Y);
                (end, scenery.cast(place, direction, end.distance(place) + beyond))
            });
            Self { place, rays }
        };
        Some(within(0.0))
            .filter(|it| it.met().all(|met| !met.is_back))
            .unwrap_or_else(|| within(SKY_REACH))
    }

    fn met(&self) -> impl Iterator<Item = Met> {
        self.rays.iter().filter_map(|it| it.1)
    }

    fn is_in_solid(&self) -> bool {
        let backs = self.met().filter(|it| it.is_back).count();
        backs >= 5 && 2 * backs > self.met().count()
    }

    /// The places just outside the solid that it is in, nearest first.
    fn ways_out(&self, scenery: &Scenery, spacing: f32) -> Vec<Vec3A> {
        let backs = self.met().filter(|it| it.is_back).map(|it| it.hit);
        let near = backs.filter(|it| it.point.distance(self.place) < FURTHEST_MOVE * spacing);
        let mut exits = Vec::from_iter(near);
        exits.sort_by_key(|it| FloatOrd(it.point.distance(self.place)));
        // Under open, level ground, the probe above it does its work.
        let is_ground = |it: &Hit| {
            it.normal.y > 0.95 && scenery.is_clear(it.point + it.normal * 0.01, it.normal, spacing)
        };
        if exits.first().is_some_and(is_ground) {
            return Vec::new();
        }
        let mut tried = Vec::<Vec3A>::new();
        exits.retain(|exit| {
            let is_new = tried.iter().all(|it| it.dot(exit.normal) < 0.7);
            tried.extend(is_new.then_some(exit.normal));
            is_new
        });
        exits.iter().take(3).map(|it| it.point + it.normal * CLEARANCE * spacing).collect()
    }
}

impl Station {
    pub fn find(scenery: &Scenery, probe @ (origin, spacing): (Vec3A, f32)) -> Self {
        if !scenery.touches(Aabb3d::new(origin, Vec3A::splat((1.0 + PROBE_STANDOFF) * spacing))) {
            return Self::Vacant;
        }
        let mut outlook = Outlook::new(scenery, probe, origin);
        if outlook.is_in_solid() {
            let mut outside = outlook
                .ways_out(scenery, spacing)
                .into_iter()
                .map(|it| Outlook::new(scenery, probe, it));
            let Some(moved) = outside.find(|it| !it.is_in_solid()) else { return Self::Buried };
            outlook = moved;
        }
        let Outlook { place, rays } = outlook;
        let hides = |end: Vec3A| move |it: &Met| it.hit.point.distance(place) < end.distance(place);
        let ends = rays.map(|(end, met)| (end, met.filter(hides(end))));
        let upward = [Vec3A::ZERO, Vec3A::X, Vec3A::NEG_X, Vec3A::Z, Vec3A::NEG_Z]
            .map(|it| (it + Vec3A::Y).normalize());
        let is_indoors = upward
            .into_iter()
            .filter(|&it| scenery.is_clear(place, it, SKY_REACH))
            .nth(1)
            .is_none();
        let pull = |it: Met| {
            -it.hit.normal / (it.hit.point.distance_squared(place) + 0.1 * spacing * spacing)
        };
        let facing =
            ends.iter().filter_map(|it| it.1).map(pull).sum::<Vec3A>().normalize_or_zero().into();
        Self::InAir {
            place,
            facing,
            fences: Fences::around(scenery, probe, place, &ends),
            is_indoors,
        }
    }

    pub fn place(&self) -> Option<Vec3A> {
        if let Self::InAir { place, .. } = self { Some(*place) } else { None }
    }

    pub fn facing(&self) -> Vec3 {
        if let Self::InAir { facing, .. } = self { *facing } else { Vec3::ZERO }
    }

    pub fn is_indoors(&self) -> bool {
        matches!(self, Self::InAir { is_indoors: true, .. })
    }

    pub fn fences(&self) -> Fences {
        if let Self::InAir { fences, .. } = self { *fences } else { default() }
    }
}
