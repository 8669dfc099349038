//! Decides which lamps are traced, how finely, and in what order.

use bevy::{
    math::{FloatOrd, Vec3A},
    platform::{
        collections::{HashMap, HashSet},
        time::Instant,
    },
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};

use super::{atlas::Atlas, tile::Tracing};
use crate::{
    blocker::{Blockers, Surroundings},
    index::{Key, LampIndex, Record, Slot, Wanted},
    switch::Gains,
    viewers::Viewers,
};

/// Tile sizes, and up to how many chunk widths from a camera each is used.
const DETAIL: [(u32, f32); 4] = [(128, 0.6), (64, 2.0), (32, 6.0), (16, f32::INFINITY)];
const SMALLEST: u32 = 8;
/// The plan is made anew when a camera has moved this many metres.
const STRIDE: f32 = 12.0;
/// This many moving lamps get the finer of the two sizes.
const FINE_MOVING: usize = 16;
/// About as many rays as the cores are handed at a time.
const BATCH_RAYS: u32 = 16_384;

/// A chunk's lamps, as of `revision`, are traced at `size`.
#[derive(Clone, Copy, PartialEq)]
struct Goal {
    revision: u32,
    size: u32,
}

#[derive(Default)]
pub(super) struct Plan {
    /// The cameras and the revision of the fixed lamps for which the plan was made.
    inputs: Option<(Vec<Vec3A>, u32)>,
    /// Chunks to visit, the last first.
    chunks: Vec<(Key, Goal)>,
    reached: HashMap<Key, Goal>,
    /// Lamps to trace and their sizes, the last first.
    lamps: Vec<(Slot, u32)>,
    tracing: Vec<Tracing>,
    moving: HashSet<Slot>,
}

impl Plan {
    pub fn is_done(&self) -> bool {
        self.inputs.is_some()
            && self.chunks.is_empty()
            && self.lamps.is_empty()
            && self.tracing.is_empty()
    }

    /// Drops the tiles of displaced lamps, and outdates those that reach a change in the blockers.
    pub fn invalidate(&mut self, changes: &[Aabb3d], index: &LampIndex, tiles: &mut Atlas) {
        for (slot, has_shifted) in index.displaced() {
            // If the walls have come along, the old tile is right. But it may have been a teleport.
            if has_shifted { tiles.note_traced(slot, 0) } else { tiles.remove(slot) }
        }
        if !self.lamps.is_empty() || !self.tracing.is_empty() {
            let displaced: HashSet<_> = index.displaced().map(|it| it.0).collect();
            if !displaced.is_empty() {
                self.lamps.retain(|(slot, _)| !displaced.contains(slot));
                self.tracing.retain(|tracing| !displaced.contains(&tracing.slot));
            }
        }
        let Some(all) = changes.iter().copied().reduce(|all, change| all.merge(&change)) else {
            return;
        };
        // Among very many changes, it is quicker to trace a few lamps needlessly than to sort it out.
        let changes = if changes.len() > 64 { &[all] } else { changes };
        let touches = |bounds: Aabb3d| changes.iter().any(|change| change.intersects(&bounds));
        for (key, chunk) in index.fixed().chunks() {
            // A lamp reaches at most one chunk's width beyond its own.
            let (low, high) = (key.corner() - key.width(), key.corner() + 2.0 * key.width());
            if touches(Aabb3d {
                min: vec3a(low.x, f32::MIN, low.y),
                max: vec3a(high.x, f32::MAX, high.y),
            }) {
                self.reached.remove(key);
                for &slot in chunk.slots() {
                    if touches(index.fixed_lamp(slot).bounds()) {
                        tiles.note_traced(slot, 0);
                    }
                }
            }
        }
        self.inputs = None;
    }

    /// Traces fixed lamps, nearest first, until the deadline.
    pub fn trace_fixed(
        &mut self,
        index: &LampIndex,
        blockers: &Blockers,
        tiles: &mut Atlas,
        viewers: &Viewers,
        deadline: Instant,
    ) {
        let eyes: Vec<_> = viewers.iter().map(|viewer| viewer.eye).collect();
        let holds = self.inputs.as_ref().is_some_and(|(old, revision)| {
            let stayed = old.iter().zip(&eyes).all(|(old, new)| old.distance(*new) < STRIDE);
            *revision == index.fixed().revision() && old.len() == eyes.len() && stayed
        });
        if !holds {
            self.replan(eyes, index, tiles.table.capacity - tiles.place.len);
        }
        while !self.is_done() {
            self.fill_batch(index, blockers, tiles);
            trace(&mut self.tracing, Some(deadline));
            for done in self.tracing.extract_if(.., |tracing| tracing.is_done()) {
                if !tiles.insert(&done) && done.size > SMALLEST {
                    self.lamps.push((done.slot, done.size / 2));
                }
            }
            if Instant::now() >= deadline {
                break;
            }
        }
    }

    /// Traces the moving lamps that matter most, in full.
    pub fn trace_moving(
        &mut self,
        index: &LampIndex,
        blockers: &Blockers,
        tiles: &mut Atlas,
        scene: (&Gains, &Viewers),
        count: usize,
    ) {
        let wanted = Wanted { count, only_moving: true, audiences: u32::MAX };
        let chosen = index.most_important(wanted, scene, |slot| self.moving.contains(&slot));
        // A lamp that has come to rest keeps its tile until it is traced as a fixed one.
        self.moving
            .drain()
            .filter(|&slot| !index.is_fixed(slot))
            .for_each(|slot| tiles.remove(slot));
        let tracings = chosen.iter().enumerate().filter_map(|(rank, &slot)| {
            let (lamp, size) = (index.lamp(slot)?, if rank < FINE_MOVING { 32 } else { 16 });
            Some(Tracing::new(slot, lamp, around(&lamp, blockers)?, size))
        });
        let mut tracings: Vec<_> = tracings.collect();
        trace(&mut tracings, None);
        for tracing in &tracings {
            tiles.insert(tracing);
        }
        self.moving.extend(chosen);
    }

    /// Shares out `room` words: to every lamp the same least size, and the rest to the nearest.
    fn replan(&mut self, eyes: Vec<Vec3A>, index: &LampIndex, room: u32) {
        let chunks = index.fixed().chunks().iter().map(|(&key, chunk)| {
            let y = index.fixed_lamp(chunk.slots()[0]).position().y;
            let distances = eyes.iter().map(|&eye| {
                key.distance(eye).hypot(((eye.y - y).abs() - 2.0 * key.width()).max(0.0))
            });
            (FloatOrd(distances.fold(f32::MAX, f32::min) / key.width()), key, chunk)
        });
        let mut chunks: Vec<_> = chunks.collect();
        chunks.sort_unstable_by_key(|&(distance, key, _)| (distance, key));

        // A tenth is left for moving lamps and for gaps between tiles.
        let (room, lamps) = (room as f32 * 0.9, index.fixed().len() as f32);
        let listed: usize = chunks.iter().map(|(.., chunk)| chunk.slots().len()).sum();
        let sizes = [16, SMALLEST].into_iter();
        let least =
            sizes.clone().find(|size| lamps * (size * size) as f32 <= 0.8 * room).unwrap_or(0);
        let mut spare = room - lamps * (least * least) as f32;

        self.reached.retain(|key, _| index.fixed().chunks().contains_key(key));
        self.chunks.clear();
        let mut shrinking = Vec::new();
        for (FloatOrd(distance), key, chunk) in chunks {
            let at_home = chunk.slots().len() as f32 * lamps / listed as f32;
            let cost = |size: u32| at_home * (size * size - least * least) as f32;
            let detail = DETAIL.iter().filter(|detail| distance < detail.1).map(|detail| detail.0);
            // No chunk takes more than an eighth of what is left, so that detail falls gradually.
            let size = detail
                .chain(sizes.clone())
                .find(|&size| size >= least && cost(size) <= spare / 8.0);
            let goal = Goal { revision: chunk.revision(), size: size.unwrap_or(least) };
            spare -= cost(goal.size);
            match self.reached.get(&key) {
                Some(reached) if *reached == goal => {}
                Some(reached) if reached.size > goal.size => shrinking.push((key, goal)),
                _ => self.chunks.push((key, goal)),
            }
        }
        // Shrinking is quick, and makes the room that the others need.
        self.chunks.reverse();
        self.chunks.append(&mut shrinking);
        self.inputs = Some((eyes, index.fixed().revision()));
    }

    fn fill_batch(&mut self, index: &LampIndex, blockers: &Blockers, tiles: &mut Atlas) {
        let threads = ComputeTaskPool::get_or_init(TaskPool::default).thread_num();
        let mut rays: u32 = self.tracing.iter().map(|tracing| tracing.size * tracing.size).sum();
        for _ in 0..256 {
            if rays >= BATCH_RAYS && self.tracing.len() >= threads {
                return;
            }
            if let Some((slot, size)) = self.lamps.pop() {
                self.tracing.retain(|tracing| tracing.slot != slot);
                let lamp = index.fixed_lamp(slot);
                match around(&lamp, blockers).filter(|_| size > 0) {
                    Some(near) => self.tracing.push(Tracing::new(slot, lamp, near, size)),
                    None => tiles.remove(slot),
                }
                tiles.note_traced(slot, size);
                rays += size * size;
            } else if let Some((key, goal)) = self.chunks.pop() {
                self.reached.insert(key, goal);
                let due = index.residents(index.fixed(), key).into_iter();
                let due =
                    due.filter(|&slot| goal.size == 0 || tiles.traced_size(slot) != goal.size);
                self.lamps.extend(due.map(|slot| (slot, goal.size)));
            }
        }
    }
}

fn around(lamp: &Record, blockers: &Blockers) -> Option<Surroundings> {
    blockers.around(lamp.position(), lamp.range(), lamp.bounds())
}

fn trace(tracings: &mut [Tracing], deadline: Option<Instant>) {
    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    let share = tracings.len().div_ceil(4 * pool.thread_num()).max(1);
    pool.scope(|scope| {
        for (index, batch) in tracings.chunks_mut(share).enumerate() {
            scope.spawn(async move {
                // The first always makes some headway, however short the budget.
                let in_time = || index == 0 || deadline.is_none_or(|end| Instant::now() < end);
                batch
                    .iter_mut()
                    .take_while(|_| in_time())
                    .for_each(|tracing| tracing.run(deadline));
            });
        }
    });
}
