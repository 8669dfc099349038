//! Going through all the fixed lamps, to give each a coarse map: the chunks in view first, and
//! the nearest first.

use bevy::{
    math::{FloatOrd, Vec3A},
    platform::collections::HashMap,
};

use super::{scene::Scene, standpoint::Standpoint, tile::usual_texels};
use crate::index::{Key, LampIndex, Slot};

pub(super) const SMALLEST: u32 = 8;
/// The finest map that is quick enough to trace whenever something moves.
pub(super) const COARSE: u32 = 64;
/// Tile sizes, and up to how many chunk widths from a camera each is used.
const DETAIL: [(u32, f32); 2] = [(COARSE, 0.6), (32, 3.0)];
/// It is planned anew when a camera has moved this many metres.
const STRIDE: f32 = 12.0;

/// A chunk's lamps, as of `revision`, are traced at `size`.
#[derive(Clone, Copy, PartialEq)]
struct Goal {
    revision: u32,
    size: u32,
}

#[derive(Default)]
pub(super) struct Sweep {
    standpoint: Standpoint,
    /// Chunks to visit, the last first.
    chunks: Vec<(Key, Goal)>,
    reached: HashMap<Key, Goal>,
}

impl Sweep {
    pub fn is_done(&self) -> bool {
        self.chunks.is_empty()
    }

    /// The next chunk's lamps, and their size. Zero is for no map.
    pub fn next(&mut self, index: &LampIndex) -> Option<(Vec<Slot>, u32)> {
        let (key, goal) = self.chunks.pop()?;
        self.reached.insert(key, goal);
        Some((index.residents(index.fixed(), key), goal.size))
    }

    /// Shares out `room` texels: to every lamp the same least size, and the rest to the nearest.
    pub fn follow(&mut self, eyes: &[Vec3A], scene: &Scene, room: f32) {
        let index = &*scene.index;
        if !self.standpoint.moves_to(eyes, index, STRIDE) {
            return;
        }
        let chunks = index.fixed().chunks().iter().map(|(&key, chunk)| {
            let y = index.fixed_lamp(chunk.slots()[0]).position().y;
            let distances = eyes.iter().map(|&eye| {
                key.distance(eye).hypot(((eye.y - y).abs() - 2.0 * key.width()).max(0.0))
            });
            (FloatOrd(distances.fold(f32::MAX, f32::min) / key.width()), key, chunk)
        });
        let mut chunks: Vec<_> = chunks.collect();
        chunks.sort_unstable_by_key(|&(distance, key, _)| (distance, key));

        let lamps = index.fixed().len() as f32;
        let listed: usize = chunks.iter().map(|(.., chunk)| chunk.slots().len()).sum();
        let sizes = [16, SMALLEST].into_iter();
        let least =
            sizes.clone().find(|&size| lamps * usual_texels(size) <= 0.8 * room).unwrap_or(0);
        let mut spare = room - lamps * usual_texels(least);

        self.reached.retain(|key, _| index.fixed().chunks().contains_key(key));
        self.chunks.clear();
        let mut shrinking = Vec::new();
        for (FloatOrd(distance), key, chunk) in chunks {
            let at_home = chunk.slots().len() as f32 * lamps / listed as f32;
            let cost = |size| at_home * (usual_texels(size) - usual_texels(least));
            let detail = DETAIL.iter().filter(|detail| distance < detail.1).map(|detail| detail.0);
            // No chunk takes more than an eighth of what is left, so that detail falls gradually.
            let size = detail
                // Where some lamps must go without, the room goes furthest in the smallest.
                .chain(sizes.clone().filter(|&size| least > 0 || size == SMALLEST))
                .find(|&size| size >= least && cost(size) <= spare / 8.0);
            let goal = Goal { revision: chunk.revision(), size: size.unwrap_or(least) };
            spare -= cost(goal.size);
            match self.reached.get(&key) {
                Some(reached) if *reached == goal => {}
                Some(reached) if reached.size > goal.size => shrinking.push((key, goal)),
                _ => self.chunks.push((key, goal)),
            }
        }
        self.chunks.reverse();
        self.chunks.sort_by_cached_key(|&(key, _)| scene.may_see(key));
        // Shrinking is quick, and makes the room that the others need.
        self.chunks.append(&mut shrinking);
    }
}
