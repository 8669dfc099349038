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
    /// The share of the probe's light that gets to a point, which is so many spacings from it.
    pub fn pass(self, offset: Vec3A) -> f32 {
        let share = |word| {
            let Fence { x, y, z, end, doublings } = Fence::unpack([word]);
            ((end * FENCE_REACH - offset.dot(vec3a(x, y, z))) / (FENCE_RAMP * (1 << doublings as u32) as f32)).clamp(0.0, 1.0)
        };
        self.0.into_iter().take_while(|&it| it != 0).map(share).product()
    }

    /// For the probe at `origin`, which stands at `place`. `ends` are points all round the space that
    /// it lights, each with what hides it from there.
    pub fn around(scenery: &Scenery, (origin, spacing): (Vec3A, f32), place: Vec3A, ends: &[(Vec3A, Option<Met>)]) -> Self {
        let (mut fences, mut count, mut ends) = (Self::default(), 0, ends.to_vec());
        let is_beyond = |end: Vec3A, plane: &Hit| (end - plane.point).dot(plane.normal) > 0.0;
        while count < fences.0.len() {
            // A pole or a leaf hides too little to be worth what its plane would cut off.
            let worth = |plane: &Hit| -> i32 {
                let cut_off = ends.iter().filter(|it| is_beyond(it.0, plane));
                cut_off.map(|it| it.1.map_or(-2, |met| if met.is_slight { 5 } else { 40 })).sum()
            };
            // Across a corner, the plane that faces the probe cuts off less than either wall's.
            let planes = ends.iter().filter_map(|it| it.1).flat_map(|Met { hit, .. }| {
                let across = Hit { normal: (hit.point - place).normalize_or(hit.normal), ..hit };
                [(worth(&hit), hit), (worth(&across) - 1, across)]
            });
            let Some((1.., plane)) = planes.max_by_key(|it| it.0) else { break };
            let met = Vec::from_iter(ends.extract_if(.., |it| is_beyond(it.0, &plane)).filter_map(|it| it.1));
            let (near, reach) = ((plane.point - origin).dot(plane.normal) / spacing, plane.normal.abs().element_sum());
            // A wall is as thick as a room is wide where a floor or another wall meets it.
            let on_wall = met.iter().filter(|it| near < reach && it.hit.normal.dot(plane.normal) > 0.99);
            let thickness = on_wall.map(|it| thickness(scenery, it) / spacing).reduce(f32::min).unwrap_or(0.0);
            // With no air behind it within the probe's reach, a pixel can be spared the test.
            let is_solid = thickness == f32::INFINITY || (met.len() >= 6 && near + thickness > reach + 0.5);
            if near < reach && !is_solid {
                let thickness = thickness.min(THICKEST).min(THICKEST_METRES / spacing);
                let doublings = (thickness / FENCE_RAMP).log2().floor().max(0.0);
                let ([x, y, z], end) = (plane.normal.to_array(), ((near + thickness) / FENCE_REACH).clamp(-1.0, 1.0));
                fences.0[count] = Fence { x, y, z, end, doublings }.pack()[0];
                count += 1;
            }
        }
        fences
    }
}

/// In metres. It is infinite for the ground, which has no floor under it.
fn thickness(scenery: &Scenery, wall: &Met) -> f32 {
    let (point, inward) = (wall.hit.point, wall.hit.normal);
    let next = scenery.cast(point + inward * 0.002, inward, SKY_REACH);
    let far_face = next.filter(|it| it.is_back && !wall.is_back).map(|it| it.hit.point);
    let is_lowest = || far_face.map_or(next.is_none(), |it| scenery.is_clear(it + inward * 0.002, inward, SKY_REACH));
    match inward.y < -0.8 && is_lowest() {
        true => f32::INFINITY,
        false => far_face.map_or(0.0, |it| it.distance(point)),
    }
}
