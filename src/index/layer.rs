//! Lamps that are indexed together: the fixed ones, the moving ones, or a set that is carried.

use bevy::{math::Vec3A, platform::collections::HashSet, prelude::*};

use super::{
    chunk::{Chunk, Chunks},
    districts::Districts,
    key::{ChunkRange, Key, LEVELS},
    rebuilding::Grids,
    record::Record,
    texels::{Records, Slot},
};
use crate::{
    packing::{Span, Table},
    problem::InvalidValue,
    viewers::Viewers,
};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Motion {
    #[default]
    Fixed,
    /// Each lamp by itself.
    Moving,
    /// These slots, all as one. The pose takes them from where they were indexed to where they are.
    Carried(Span, Isometry3d),
}

#[derive(Default)]
pub(crate) struct Layer {
    pub(super) motion: Motion,
    pub(super) districts: Districts,
    pub(super) grids: Grids,
    chunks: Chunks,
    lamps_by_level: [usize; LEVELS as usize + 1],
    revision: u32,
    /// Whether lamps have come, gone or moved since the grids were built.
    has_changed: bool,
}

impl Layer {
    pub fn len(&self) -> usize {
        self.lamps_by_level.iter().sum()
    }

    pub fn chunks(&self) -> &Chunks {
        &self.chunks
    }

    /// The keys of the chunks that any of the boxes reaches into.
    pub fn chunks_touching(&self, boxes: &[Aabb3d]) -> Vec<Key> {
        let levels = || (1..=LEVELS).filter(|&level| self.uses(level));
        let ranges =
            boxes.iter().flat_map(|&it| levels().map(move |level| ChunkRange::at(level, it)));
        let ranges: Vec<_> = ranges.collect();
        if ranges.iter().map(|it| it.len()).sum::<f32>() > self.chunks.len() as f32 {
            let is_touched = |key: &Key| ranges.iter().any(|it| it.contains(*key));
            return self.chunks.keys().copied().filter(is_touched).collect();
        }
        let keys =
            ranges.into_iter().flat_map(ChunkRange::keys).filter(|it| self.chunks.contains_key(it));
        Vec::from_iter(HashSet::<_>::from_iter(keys))
    }

    /// Changes whenever a lamp comes or goes.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub(super) fn uses(&self, level: u32) -> bool {
        self.lamps_by_level[level as usize] > 0
    }

    pub(super) fn pose(&self) -> Isometry3d {
        if let Motion::Carried(_, pose) = self.motion { pose } else { Isometry3d::IDENTITY }
    }

    pub(super) fn carried(&self) -> Span {
        if let Motion::Carried(slots, _) = self.motion { slots } else { default() }
    }

    /// One of its lamps, where it is in the world.
    #[inline]
    pub(super) fn to_world(&self, lamp: Record) -> Record {
        if let Motion::Carried(_, pose) = self.motion { lamp.carried(pose) } else { lamp }
    }

    /// Visits the lamps that may reach a point of the world.
    pub(super) fn search(&self, point: Vec3A, records: &Records, mut visit: impl FnMut(Slot)) {
        let point = self.pose().inverse_transform_point(point);
        let levels = (1..=LEVELS).filter(|&level| self.uses(level));
        for chunk in levels.filter_map(|level| self.chunks.get(&Key::at(level, point))) {
            match self.motion {
                Motion::Moving => chunk.slots().iter().copied().for_each(&mut visit),
                _ => chunk.search(point, records, &mut visit),
            }
        }
    }

    pub(super) fn insert(&mut self, slots: Span, records: &Records) {
        self.revision = self.revision.wrapping_add(1);
        for (slot, lamp) in records.lamps(slots) {
            let range = ChunkRange::of(&lamp);
            self.lamps_by_level[range.level as usize] += 1;
            self.districts.insert(range.level, slot, &lamp);
            range.keys().for_each(|key| self.edit(key, |listed| listed.push(slot)));
        }
    }

    pub(super) fn remove(&mut self, slots: Span, records: &Records) {
        self.revision = self.revision.wrapping_add(1);
        let mut keys = HashSet::new();
        for (slot, lamp) in records.lamps(slots) {
            let range = ChunkRange::of(&lamp);
            self.lamps_by_level[range.level as usize] -= 1;
            self.districts.remove(range.level, slot, &lamp);
            keys.extend(range.keys());
        }
        for key in keys {
            self.edit(key, |listed| listed.retain(|slot| !slots.range().contains(slot)));
        }
    }

    /// Follows a moving lamp from some chunks to others of the same level.
    pub(super) fn relist(&mut self, slot: Slot, old: ChunkRange, new: ChunkRange) {
        old.keys_outside(new).for_each(|key| self.edit(key, |it| it.retain(|&it| it != slot)));
        new.keys_outside(old).for_each(|key| self.edit(key, |it| it.push(slot)));
    }

    fn edit(&mut self, key: Key, change: impl FnOnce(&mut Vec<Slot>)) {
        let chunk = self.chunks.entry(key).or_default();
        self.has_changed = true;
        // The moving layer's grids are all rebuilt together.
        if self.motion != Motion::Moving && chunk.revision() != self.revision {
            self.grids.stale.insert(key);
        }
        if chunk.slots().is_empty() {
            self.districts.set_exists(key, true);
        }
        change(chunk.edit(self.revision));
        if chunk.slots().is_empty() {
            self.districts.set_exists(key, false);
            self.grids
                .spent
                .extend(self.chunks.remove(&key).map(|it| it.grid).filter(|it| it.len > 0));
        }
    }

    /// Notes that lamps have moved within their chunks.
    pub(super) fn touch(&mut self) {
        self.has_changed = true;
    }

    /// Has everything built again.
    pub(super) fn touch_all(&mut self) {
        self.has_changed = true;
        self.districts.touch_all();
        self.grids.stale.extend(self.chunks.keys().filter(|_| self.motion != Motion::Moving));
    }

    /// Carriers count from 1.
    pub(super) fn refit(
        &mut self,
        carrier: u32,
        records: &Records,
        words: &mut Table<u32>,
    ) -> Result<(), InvalidValue> {
        self.districts.refit((&self.chunks, carrier, self.motion == Motion::Moving), records, words)
    }

    pub(super) fn rebuild(
        &mut self,
        viewers: &Viewers,
        records: &mut Records,
        words: &mut Table<u32>,
    ) -> Result<(), InvalidValue> {
        match (self.motion, std::mem::take(&mut self.has_changed)) {
            (Motion::Moving, has_changed) if has_changed || viewers.have_moved => {
                let all = self.districts.get(&Key::WORLD).map(|it| it.all).unwrap_or_default();
                let heights = (all.min.y, all.max.y);
                self.grids.rebuild_in_view((&self.chunks, heights), viewers, records, words)
            }
            (_, true) => self.grids.rebuild_stale(&mut self.chunks, records, words),
            _ => Ok(()),
        }
    }

    /// Forgets what has changed, where nothing is drawn.
    pub(super) fn skip_rebuild(&mut self) {
        (self.districts, self.grids) = default();
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let slots: usize = self.chunks.values().map(Chunk::heap_bytes).sum();
        slots + self.districts.heap_bytes() + self.chunks.capacity() * size_of::<(Key, Chunk)>()
    }
}
