//! The planes that keep a probe's light on its own side of a wall.
//!
//! They belong to the probe and not to a cell, so the light has no seam from one cell to the next.

use bevy::{math::Vec3A, prelude::*};

use crate::{
    blocker::{Hit, Met, SKY_REACH, Scenery},
    packing::layout,
};

/// In spacings. No plane is further from its probe.
pub(crate) const FENCE_REACH: f32 = 2.0;
/// In spacings. The light ends within this at the thinnest wall, and within up to eight times this in a thick one.
pub(crate) const FENCE_RAMP: f32 = 0.04;
/// A wall is taken to end within so many spacings and so many metres, since it may be thinner elsewhere.
const THICKEST: f32 = 8.0 * FENCE_RAMP;
const THICKEST_METRES: f32 = 0.15;

layout! {
    /// Zero is none.
    pub(crate) struct Fence: [u32; 1] {
        /// The normal, which points away from the probe.
        x: f32 = Snorm(7),
        y: f32 = Snorm(7),
        z: f32 = Snorm(7),
        /// Where the light has ended, in `FENCE_REACH`es.
        end: f32 = Snorm(9),
        /// How often `FENCE_RAMP` is doubled.
        doublings: f32 = Uint(2),
    }
}

/// Those of one probe.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Fences(pub [u32; 4]);

impl Fences {
    /// For the probe at `origin`, which stands at `place`. `ends` are points all round the space that
    /// it lights, each with what hides it from there.
    pub fn around(
        scenery: &Scenery,
        (origin, spacing): (Vec3A, f32),
        place: Vec3A,
        ends: &[(Vec3A, Option<Met>)],
    ) -> Self {
        let near = |wall: &Hit| (wall.point - origin).dot(wall.normal) / spacing;
        let ends = ends.iter().filter_map(|&(end, met)| match met {
            None => Some((end, None)),
            Some(met) if near(&met.hit) >= met.hit.normal.abs().element_sum() => None,
            Some(met) => Some((end, Some((met, thickness(scenery, &met, place, end)?)))),
        });
        let (mut fences, mut ends) = (Self::default(), Vec::from_iter(ends));
        let is_beyond = |end: Vec3A, wall: &Hit| (end - wall.point).dot(wall.normal) > 0.0;
        for word in &mut fences.0 {
            // A pole or a leaf hides too little to be worth what its plane would cut off.
            let worth = |wall: &Hit| -> i32 {
                let cut_off = ends.iter().filter(|it| is_beyond(it.0, wall));
                cut_off.map(|it| it.1.map_or(-1, |it| if it.0.is_slight { 3 } else { 26 })).sum()
            };
            let walls =
                ends.iter().filter_map(|it| it.1).map(|(Met { hit, .. }, _)| (worth(&hit), hit));
            let Some((1.., wall)) = walls.max_by_key(|it| it.0) else { break };
            let cut_off = ends.extract_if(.., |it| is_beyond(it.0, &wall)).filter_map(|it| it.1);
            let thickness =
                (cut_off.map(|it| it.1).fold(THICKEST_METRES, f32::min) / spacing).min(THICKEST);
            let doublings = (thickness / FENCE_RAMP).log2().floor().max(0.0);
            let ([x, y, z], end) = (
                wall.normal.to_array(),
                ((near(&wall) + thickness) / FENCE_REACH).clamp(-1.0, 1.0),
            );
            *word = Fence { x, y, z, end, doublings }.pack()[0];
        }
        fences
    }
}

/// The metres of solid behind a face, on the way to `end`. It is `None` if that way ends in the solid or
/// in the ground: there is nothing to light there, and a pixel can be spared the test.
fn thickness(scenery: &Scenery, wall: &Met, place: Vec3A, end: Vec3A) -> Option<f32> {
    let (Hit { point, normal }, way) = (wall.hit, (end - place).normalize_or_zero());
    let inside = point + way * 0.002;
    let far_face = scenery
        .cast(inside, way, SKY_REACH)
        .filter(|it| it.is_back && !wall.is_back)
        .map(|it| it.hit.point);
    let has_no_floor_under = |from: Vec3A| {
        normal.y < -0.8 && scenery.is_clear(from + way * 0.002, Vec3A::NEG_Y, SKY_REACH)
    };
    match far_face {
        Some(far) if (end - far).dot(way) < 0.0 => None,
        _ if has_no_floor_under(far_face.unwrap_or(inside)) => None,
        _ => Some(far_face.map_or(0.0, |far| (far - point).dot(normal))),
    }
}
