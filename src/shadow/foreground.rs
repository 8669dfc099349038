//! The fixed lamps that are close enough to a camera to be worth a fine map.

use bevy::math::{FloatOrd, Vec3A};

use super::{standpoint::Standpoint, tile::usual_texels};
use crate::index::{LampIndex, Slot};

/// Tile sizes, for how many lamps at most, and up to how many of their ranges from a camera.
const DETAIL: [(u32, usize, f32); 3] = [(512, 8, 1.5), (256, 32, 3.0), (128, 96, 5.0)];
/// A lamp that has a fine map counts as this much nearer, so that it does not come and go.
const HYSTERESIS: f32 = 0.85;
/// They are chosen anew when a camera has moved this many metres.
const STRIDE: f32 = 2.0;

#[derive(Default)]
pub(super) struct Foreground {
    standpoint: Standpoint,
    /// With their sizes, the nearest first.
    pub lamps: Vec<(Slot, u32)>,
}

impl Foreground {
    pub fn has(&self, slot: Slot) -> bool {
        self.lamps.iter().any(|it| it.0 == slot)
    }

    /// Shares out `room` texels. If it has chosen anew, returns the lamps that have dropped out.
    pub fn follow(
        &mut self,
        eyes: &[Vec3A],
        index: &LampIndex,
        mut room: f32,
    ) -> Option<Vec<Slot>> {
        if !self.standpoint.moves_to(eyes, index, STRIDE) {
            return None;
        }
        let near = index.fixed_around(eyes).map(|slot| {
            let lamp = index.fixed_lamp(slot);
            let distance =
                eyes.iter().map(|eye| eye.distance(lamp.position())).fold(f32::MAX, f32::min);
            (FloatOrd(distance / lamp.range()), slot)
        });
        let mut near: Vec<_> = near.collect();
        let most = DETAIL[2].1;
        if near.len() > 2 * most {
            near.select_nth_unstable(2 * most);
            near.truncate(2 * most);
        }
        for (FloatOrd(ranges), slot) in &mut near {
            let size = self.lamps.iter().find(|it| it.0 == *slot).map_or(64, |it| it.1);
            *ranges *= HYSTERESIS.powi((size / 64).ilog2() as i32);
        }
        near.sort_unstable();
        let lamps = near.into_iter().enumerate().map_while(|(rank, (FloatOrd(ranges), slot))| {
            let is_worthy = |&(size, most, farthest): &(u32, usize, f32)| {
                rank < most && ranges < farthest && usual_texels(size) <= room / 6.0
            };
            let (size, ..) = DETAIL.into_iter().find(is_worthy)?;
            room -= usual_texels(size);
            Some((slot, size))
        });
        let old = std::mem::replace(&mut self.lamps, lamps.collect());
        Some(old.into_iter().map(|it| it.0).filter(|&slot| !self.has(slot)).collect())
    }
}
