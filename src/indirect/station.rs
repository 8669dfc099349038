//! Finding a place in the air for a probe, and what is around it.

use bevy::{
    math::{FloatOrd, Vec3A},
    prelude::*,
};

use super::{fence::Fences, lattice::PROBE_STANDOFF};
use crate::blocker::{Met, Scenery};

/// In spacings: how far a probe is moved to get out of a solid, and how far it then stands off.
const FURTHEST_MOVE: f32 = 1.4;
const CLEARANCE: f32 = 0.15;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Station {
    /// No surface is near, and the next level serves what flies there.
    Vacant,
    /// It is deep in a solid.
    Buried,
    InAir {
        place: Vec3A,
        fences: Fences,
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
    fn new(scenery: &Scenery, (origin, spacing): (Vec3A, f32), place: Vec3A) -> Self {
        let rays = std::array::from_fn(|nth| {
            let step = (nth + usize::from(nth >= 13)) as i32 / ivec3(1, 3, 9) % 3 - 1;
            let end = origin + step.as_vec3a() * spacing * 1.05;
            (end, scenery.cast(place, (end - place).normalize_or(Vec3A::Y)))
        });
        Self { place, rays }
    }

    fn met(&self) -> impl Iterator<Item = Met> {
        self.rays.iter().filter_map(|it| it.1)
    }

    fn is_in_solid(&self) -> bool {
        let backs = self.met().filter(|it| it.is_back).count();
        backs >= 5 && 2 * backs > self.met().count()
    }

    /// The places just outside the solid that it is in, nearest first.
    fn ways_out(&self, spacing: f32) -> Vec<Vec3A> {
        let backs = self.met().filter(|it| it.is_back).map(|it| it.hit);
        let near = backs.filter(|it| it.point.distance(self.place) < FURTHEST_MOVE * spacing);
        let mut exits = Vec::from_iter(near);
        exits.sort_by_key(|it| FloatOrd(it.point.distance(self.place)));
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
            let mut outside = outlook.ways_out(spacing).into_iter().map(|it| Outlook::new(scenery, probe, it));
            let Some(moved) = outside.find(|it| !it.is_in_solid()) else { return Self::Buried };
            outlook = moved;
        }
        let Outlook { place, rays } = outlook;
        let is_sky = |it: &&(Vec3A, Option<Met>)| it.1.is_none() && it.0.y > origin.y + spacing / 2.0;
        let hides = |end: Vec3A| move |it: &Met| it.hit.point.distance(place) < end.distance(place);
        let ends = rays.map(|(end, met)| (end, met.filter(hides(end))));
        let is_indoors = rays.iter().filter(is_sky).count() < 3;
        Self::InAir { place, fences: Fences::around(scenery, probe, &ends), is_indoors }
    }

    pub fn place(&self) -> Option<Vec3A> {
        if let Self::InAir { place, .. } = self { Some(*place) } else { None }
    }

    pub fn fences(&self) -> Fences {
        if let Self::InAir { fences, .. } = self { *fences } else { default() }
    }
}
