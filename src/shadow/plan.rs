//! The order in which fixed lamps are traced. Three kinds of work take turns, so that none starves:
//! the sweep through all lamps, those whose blockers have changed, and the foreground's fine maps.

use std::collections::VecDeque;

use bevy::{
    platform::{
        collections::{HashMap, HashSet},
        time::Instant,
    },
    prelude::*,
};

use super::{
    atlas::Atlas,
    changes::Changes,
    chart::Chart,
    foreground::Foreground,
    penumbra::Penumbrae,
    scene::Scene,
    sweep::{COARSE, SMALLEST, Sweep},
    tile::Tile,
    tracing::Tracing,
    workers::Workers,
};
use crate::index::{Displacement, LampIndex, Slot};

/// A fine map is mended if a change touches less than one in so many of its cells.
const MENDABLE: u32 = 3;
/// So many chunks learn of a change in a frame, whatever the budget.
const LEAST_CHUNKS: u32 = 16;
/// The shares of the table for coarse maps and for fine ones. The rest is for moving lamps and gaps.
const SHARES: [f32; 2] = [0.65, 0.25];

#[derive(Default)]
pub(super) struct Plan {
    sweep: Sweep,
    /// The lamps of the sweep's chunk and their sizes, the last first.
    swept: Vec<(Slot, u32)>,
    /// Lamps whose maps are out of date or too fine, and their sizes.
    stale: VecDeque<(Slot, u32)>,
    /// The stale cells of fine maps, which need not give way to coarse ones for a small change.
    torn: HashMap<Slot, IRect>,
    /// Those that a blocker's change has reached in this frame. A fine map would be wasted on them.
    disturbed: HashSet<Slot>,
    changes: Changes,
    foreground: Foreground,
    workers: Workers,
    is_sweeps_turn: bool,
}

impl Plan {
    pub fn is_done(&self, tiles: &Atlas) -> bool {
        let is_fine = |&(slot, size): &_| tiles.traced_size(slot).is_none_or(|it| it == size);
        !self.has_coarse_work()
            && self.changes.is_done()
            && self.workers.is_idle()
            && self.foreground.lamps.iter().all(is_fine)
    }

    pub fn has_coarse_work(&self) -> bool {
        !(self.sweep.is_done() && self.swept.is_empty() && self.stale.is_empty())
    }

    /// Forgets displaced lamps, and outdates the tiles that reach a change in the blockers.
    pub fn invalidate(&mut self, scene: &Scene, tiles: &mut Atlas, deadline: Instant) {
        if scene.index.displaced().next().is_some() && !self.is_done(tiles) {
            let displaced: HashSet<_> = scene
                .index
                .displaced()
                .filter(|it| it.1 != Displacement::Altered)
                .map(|it| it.0)
                .collect();
            self.swept.retain(|(slot, _)| !displaced.contains(slot));
            self.stale.retain(|(slot, _)| !displaced.contains(slot));
            self.torn.retain(|slot, _| !displaced.contains(slot));
            self.foreground.lamps.retain(|(slot, _)| !displaced.contains(slot));
            self.workers.cancel(|slot| displaced.contains(&slot));
        }
        for (slot, _) in scene.index.displaced().filter(|it| it.1 == Displacement::Altered) {
            if let Some(traced @ 1..) = tiles.traced_size(slot) {
                self.torn.remove(&slot);
                tiles.spoil(slot);
                self.stale.push_back((slot, traced.min(COARSE)));
            }
        }
        self.disturbed.clear();
        self.changes.add(scene.blockers.changes(), &scene.index);
        for _ in (0..).take_while(|&chunk| chunk < LEAST_CHUNKS || Instant::now() < deadline) {
            let Some(reached) = self.changes.next(&scene.index) else { break };
            reached.into_iter().for_each(|slot| self.disturb(slot, scene, tiles));
        }
    }

    fn disturb(&mut self, slot: Slot, scene: &Scene, tiles: &mut Atlas) {
        let is_near = self.foreground.has(slot);
        if is_near && !self.disturbed.insert(slot) {
            return;
        }
        // One that has no size is waiting already.
        let Some(traced @ 1..) = tiles.traced_size(slot) else { return };
        let torn = self.torn.remove(&slot);
        match is_near.then(|| tear(slot, torn, &self.changes.boxes, scene, tiles)).flatten() {
            Some(region) => self.torn.extend((!region.is_empty()).then_some((slot, region))),
            None => tiles.spoil(slot),
        }
        self.stale.push_back((slot, traced.min(COARSE)));
    }

    /// Traces until the deadline.
    pub fn trace(&mut self, scene: &Scene, tiles: &mut Atlas, deadline: Instant) {
        let eyes: Vec<_> = scene.viewers.iter().map(|viewer| viewer.eye).collect();
        let [coarse, fine] = SHARES.map(|share| share * tiles.room());
        self.sweep.follow(&eyes, scene, coarse);
        if let Some(dropped) = self.foreground.follow(&eyes, &scene.index, fine) {
            dropped.into_iter().for_each(|slot| self.outdate(slot, tiles));
            // The sweep may have had no room for them.
            let untraced =
                self.foreground.lamps.iter().filter(|it| tiles.traced_size(it.0) == Some(0));
            self.stale.extend(untraced.map(|it| (it.0, COARSE)));
        }
        loop {
            let has_begun = self.fill_batch(scene, tiles, deadline);
            self.workers.run(deadline).iter().for_each(|done| self.store(done, tiles));
            let has_work = has_begun || self.has_coarse_work() || !self.workers.is_batch_empty();
            if !has_work || Instant::now() >= deadline {
                break;
            }
        }
        self.workers.hand_over();
    }

    fn outdate(&mut self, slot: Slot, tiles: &mut Atlas) {
        self.torn.remove(&slot);
        if tiles.traced_size(slot) > Some(COARSE) {
            tiles.note_traced(slot, 0);
            self.stale.push_back((slot, COARSE));
        }
    }

    fn store(&mut self, done: &Tracing, tiles: &mut Atlas) {
        let (slot, size) = (done.slot, done.chart.size);
        if !done.is_whole() {
            if !tiles.mend(done) {
                self.outdate(slot, tiles);
            }
        } else if self.torn.contains_key(&slot) {
            // It is of the blockers as they were, and the tile that is to be mended is no older.
        } else if !tiles.insert(done) && size > SMALLEST {
            self.foreground.lamps.retain(|it| it.0 != slot);
            self.swept.push((slot, COARSE.min(size / 2)));
        }
    }

    /// Returns whether it has found anything to do.
    fn fill_batch(&mut self, scene: &Scene, tiles: &mut Atlas, deadline: Instant) -> bool {
        let mut has_begun = false;
        // Each turn takes little time, but there may be no end of lamps with nothing around them.
        for _ in (0..256).take_while(|&turn| turn < 3 || Instant::now() < deadline) {
            let next = match self.next_fine(scene, tiles) {
                Some(fine) => Some(fine),
                None if !self.workers.has_room_for_coarse() || !self.has_coarse_work() => break,
                None if self.is_sweeps_turn => self.next_swept(&scene.index, tiles),
                None => self.next_stale(tiles),
            };
            self.is_sweeps_turn ^= next.is_none_or(|it| it.1 <= COARSE);
            let Some((slot, mut size)) = next else { continue };
            has_begun = true;
            self.workers.cancel(|it| it == slot);
            let lamp = scene.index.fixed_lamp(slot);
            match self.torn.remove(&slot) {
                Some(region) => {
                    size = tiles.tile(slot).size();
                    self.workers.add(Tracing::of_region(slot, lamp, scene, size, region));
                }
                None if size == 0 => tiles.remove(slot, Tile::default()),
                None if scene.blockers.awaits(lamp.bounds()) => {}
                None => self.workers.add(Tracing::new(slot, lamp, scene, size)),
            }
            tiles.note_traced(slot, size);
        }
        has_begun
    }

    /// A lamp gets a coarse map first. Those in view go before the rest.
    fn next_fine(&self, scene: &Scene, tiles: &Atlas) -> Option<(Slot, u32)> {
        let lamps = self.workers.has_room_for_fine().then_some(&self.foreground.lamps)?;
        let due = lamps.iter().copied().filter(|&(slot, size)| {
            tiles.traced_size(slot).is_some_and(|traced| traced != 0 && traced != size)
                && !self.disturbed.contains(&slot)
                && !self.torn.contains_key(&slot)
                && !self.workers.is_tracing_coarse(slot)
        });
        due.min_by_key(|&(slot, _)| !scene.is_seen(&scene.index.fixed_lamp(slot)))
    }

    fn next_stale(&mut self, tiles: &Atlas) -> Option<(Slot, u32)> {
        let (slot, size) = self.stale.pop_front()?;
        let has_been_done = tiles.traced_size(slot)? != 0 && !self.torn.contains_key(&slot);
        // To begin again at each change would be never to finish.
        if !has_been_done && self.workers.is_tracing_coarse(slot) {
            self.stale.push_back((slot, size));
            return None;
        }
        (!has_been_done).then_some((slot, size))
    }

    fn next_swept(&mut self, index: &LampIndex, tiles: &Atlas) -> Option<(Slot, u32)> {
        if self.swept.is_empty() {
            let (slots, size) = self.sweep.next(index)?;
            for slot in slots {
                let (traced, is_near) = (tiles.traced_size(slot), self.foreground.has(slot));
                let size = if is_near { size.max(SMALLEST) } else { size };
                let is_due = traced == Some(0) || (!is_near && traced != Some(size));
                self.swept.extend(is_due.then_some((slot, size)));
            }
        }
        self.swept.pop()
    }
}

/// The cells of a lamp's map that are stale, with those that were. `None` if it is not to be mended.
fn tear(
    slot: Slot,
    torn: Option<IRect>,
    changes: &[Aabb3d],
    scene: &Scene,
    tiles: &Atlas,
) -> Option<IRect> {
    let (lamp, size) = (scene.index.fixed_lamp(slot), tiles.tile(slot).size());
    (size > COARSE && !tiles.is_wrong(slot)).then_some(())?;
    let changes = changes.iter().filter(|it| it.intersects(&lamp.bounds()));
    let regions = changes
        .map(|&it| Chart::new(&lamp, size).covering(lamp.position(), it, Penumbrae::reach(size)));
    let region = regions.chain(torn).filter(|it| !it.is_empty()).reduce(|all, it| all.union(it));
    Some(region.unwrap_or_default())
        .filter(|it| it.size().element_product() as u32 * MENDABLE < size * size)
}
