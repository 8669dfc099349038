//! The planes that keep a probe's light on its own side of a wall.
//!
//! They belong to the probe and not to a cell, so the light has no seam from one cell to the next.

use bevy::{math::Vec3A, prelude::*};

use crate::{
    blocker::{Met, Scenery},
    packing::layout,
};

/// In spacings. No plane is further from its probe.
pub(crate) const FENCE_REACH: f32 = 2.0;
/// In spacings. The light ends within this at the thinnest wall, and within up to eight times this in a thick one.
pub(crate) const FENCE_RAMP: f32 = 0.04;
/// A wall is taken to end within so many spacings, since it may be thinner elsewhere.
const THICKEST: f32 = 8.0 * FENCE_RAMP;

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
            ((end * FENCE_REACH - offset.dot(vec3a(x, y, z))) / (FENCE_RAMP * doublings.exp2())).clamp(0.0, 1.0)
        };
        self.0.into_iter().take_while(|&it| it != 0).map(share).product()
    }

    /// For the probe at `origin`. `ends` are points all round the space that it lights, each with what
    /// hides it from the probe.
    pub fn around(scenery: &Scenery, (origin, spacing): (Vec3A, f32), ends: &[(Vec3A, Option<Met>)]) -> Self {
        let (mut fences, mut count, mut ends) = (Self::default(), 0, ends.to_vec());
        let is_beyond = |end: Vec3A, wall: &Met| (end - wall.hit.point).dot(wall.hit.normal) > 0.0;
        while count < fences.0.len() {
            // A pole or a leaf hides too little to be worth what its plane would cut off.
            let worth = |wall: &Met| -> i32 {
                let cut_off = ends.iter().filter(|it| is_beyond(it.0, wall));
                cut_off.map(|it| if it.1.is_some() { 3 } else { -1 }).sum()
            };
            let walls = ends.iter().filter_map(|it| it.1).map(|it| (worth(&it), it));
            let Some((1.., wall)) = walls.max_by_key(|it| it.0) else { break };
            ends.retain(|it| !is_beyond(it.0, &wall));
            let normal = wall.hit.normal;
            let near = (wall.hit.point - origin).dot(normal) / spacing;
            let thickness = thickness(scenery, &wall) / spacing;
            // With no air behind it within the probe's reach, a pixel can be spared the test.
            if near + thickness < normal.abs().element_sum() + 0.5 {
                let ([x, y, z], thickness) = (normal.to_array(), thickness.min(THICKEST));
                let doublings = (thickness / FENCE_RAMP).log2().floor().max(0.0);
                let end = ((near + thickness) / FENCE_REACH).clamp(-1.0, 1.0);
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
    let next = scenery.cast(point + inward * 0.002, inward);
    let far_face = next.filter(|it| it.is_back && !wall.is_back).map(|it| it.hit.point);
    let is_lowest = || far_face.map_or(next.is_none(), |it| scenery.cast(it + inward * 0.002, inward).is_none());
    match inward.y < -0.8 && is_lowest() {
        true => f32::INFINITY,
        false => far_face.map_or(0.0, |it| it.distance(point)),
    }
}
