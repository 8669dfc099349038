//! The world-space index: which lamps may reach a point.
//!
//! Space is cut into chunks, on several levels of size. Only chunks that have lamps exist, and each
//! has a grid of its own, as fine and as tall as its lamps call for.

mod directory;
mod footprint;
mod grid;
pub(crate) mod layout;
#[cfg(test)]
mod tests;

use bevy::{
    camera::primitives::{Aabb, Frustum},
    math::{Mat4, Vec3A, Vec3Swizzles},
    platform::collections::{HashMap, HashSet},
    tasks::{ComputeTaskPool, TaskPool},
};

pub(crate) use layout::{Cover, Key};

use super::{
    record::{Record, Slot},
    store::{Motion, Records, read},
    table::{Span, Table},
};
use crate::problem::InvalidValue;
use directory::Directory;
use grid::Builder;
use layout::LEVELS;

/// The most lamps that a chunk may have and go without a grid.
const PLAIN_LAMPS: usize = 48;

/// What a camera sees.
pub(crate) struct View<'a> {
    pub frustum: &'a Frustum,
    pub clip_from_world: Mat4,
    /// The pixels that a metre covers where clip space has a w of one.
    pub scale: f32,
}

impl View<'_> {
    fn pixels_across(&self, centre: Vec3A, width: f32) -> f32 {
        width * self.scale / self.clip_from_world.row(3).dot(centre.extend(1.0)).max(1e-3)
    }
}

#[derive(Default)]
pub(crate) struct Chunk {
    /// The lamps that may reach into it.
    pub slots: Vec<Slot>,
    /// No lamp in it has more candela than this.
    pub brightest: f32,
    /// Changes whenever `slots` does.
    pub revision: u64,
    grid: Span,
}

/// The fixed lamps or the moving ones.
///
/// A fixed chunk's grid is rebuilt when its lamps change. The moving grids all change at once, and
/// many small uploads are slow, so those in view are rebuilt into a few long runs.
pub(crate) struct Layer {
    pub chunks: HashMap<Key, Chunk>,
    pub directory: Directory,
    pub lamps: usize,
    /// Changes whenever a lamp comes or goes.
    pub revision: u64,
    /// A moving chunk that is fewer pixels across than this gets no grid: shading its few pixels
    /// with all of its lamps is quicker than sorting them.
    pub plain_below: f32,
    motion: Motion,
    lamps_by_level: [usize; LEVELS as usize + 1],
    dirty: bool,
    dirty_chunks: HashSet<Key>,
    /// Space to give back at the next flush.
    spent: Vec<Span>,
}

impl Layer {
    pub fn new(motion: Motion) -> Self {
        let (chunks, directory, lamps_by_level, dirty_chunks, spent) = Default::default();
        let (lamps, revision, dirty) = (0, 0, false);
        Self {
            chunks,
            directory,
            lamps,
            revision,
            plain_below: 200.0,
            motion,
            lamps_by_level,
            dirty,
            dirty_chunks,
            spent,
        }
    }

    pub fn uses(&self, level: u32) -> bool {
        self.lamps_by_level[level as usize] > 0
    }

    pub fn near(&self, point: Vec3A) -> impl Iterator<Item = Slot> {
        let chunks = (1..=LEVELS).filter(|&level| self.uses(level));
        let chunks = chunks.filter_map(move |level| self.chunks.get(&Key::at(level, point)));
        chunks.flat_map(|chunk| chunk.slots.iter().copied())
    }

    pub fn insert(&mut self, slot: Slot, cover: Cover, lamp: &Record) {
        self.count(cover, 1);
        for key in cover.keys() {
            self.edit(key, |chunk| {
                chunk.slots.push(slot);
                chunk.brightest = chunk.brightest.max(lamp.candela().max_element());
            });
        }
    }

    pub fn note_brightness(&mut self, cover: Cover, lamp: &Record) {
        for key in cover.keys() {
            if let Some(chunk) = self.chunks.get_mut(&key) {
                chunk.brightest = chunk.brightest.max(lamp.candela().max_element());
            }
        }
    }

    pub fn remove(&mut self, slot: Slot, cover: Cover) {
        self.count(cover, -1);
        for key in cover.keys() {
            self.edit(key, |chunk| {
                if let Some(index) = chunk.slots.iter().position(|&other| other == slot) {
                    chunk.slots.swap_remove(index);
                }
            });
        }
    }

    /// Removes all lamps in a span of slots, given the cover of each.
    pub fn remove_all(&mut self, slots: Span, covers: impl Iterator<Item = Cover>) {
        let covers = covers.inspect(|&cover| self.count(cover, -1));
        for key in covers.flat_map(Cover::keys).collect::<HashSet<_>>() {
            let gone = slots.start..slots.end();
            self.edit(key, |chunk| chunk.slots.retain(|slot| !gone.contains(slot)));
        }
    }

    /// Notes that a moving lamp or a camera has moved.
    pub fn touch(&mut self) {
        self.dirty = true;
    }

    pub fn touch_all(&mut self) {
        self.dirty = true;
        if self.motion == Motion::Fixed {
            self.dirty_chunks.extend(self.chunks.keys());
        }
    }

    /// Forgets what has changed, where no grids are needed.
    pub fn skip_flush(&mut self) {
        self.dirty_chunks.clear();
    }

    /// Rebuilds the grids that are out of date.
    pub fn flush(
        &mut self,
        records: &mut Records,
        words: &mut Table<u32>,
        views: &[View],
    ) -> Result<(), InvalidValue> {
        if !std::mem::take(&mut self.dirty) {
            return Ok(());
        }
        self.spent.drain(..).for_each(|span| words.free(span));
        match self.motion {
            Motion::Fixed => self.flush_fixed(records, words),
            Motion::Moving => self.flush_moving(records, words, views),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        let slots: usize = self.chunks.values().map(|chunk| chunk.slots.capacity()).sum();
        slots * size_of::<Slot>() + self.chunks.capacity() * size_of::<(Key, Chunk)>()
    }

    fn flush_fixed(
        &mut self,
        records: &mut Records,
        words: &mut Table<u32>,
    ) -> Result<(), InvalidValue> {
        let is_new = |key: &Key| self.chunks.get(key).is_some_and(|chunk| chunk.grid.len == 0);
        self.directory
            .reserve(self.dirty_chunks.iter().filter(|key| is_new(key)).count(), records)?;
        let mut keys: Vec<_> = std::mem::take(&mut self.dirty_chunks).into_iter().collect();
        // Should the table run out, chunks that had a grid get theirs back first.
        keys.sort_by_cached_key(|key| (is_new(key), *key));
        keys.retain(|key| {
            self.directory.remove(*key, records);
            let Some(chunk) = self.chunks.get_mut(key) else { return false };
            chunk.slots.shrink_to_fit();
            words.free(std::mem::take(&mut chunk.grid));
            true
        });
        if self.chunks.is_empty() {
            self.directory.clear(records);
        }
        let chunks: Vec<_> = keys.into_iter().map(|key| (key, &self.chunks[&key])).collect();
        let mut outcome = Ok(());
        for built in build(&chunks, &|builder, key, slots| builder.add(key, slots, records)) {
            for grid in &built.grids {
                match words.insert(&built.words[grid.words.clone()]) {
                    Ok(span) => {
                        self.directory.set(grid, span.start, records);
                        self.chunks.entry(grid.key).and_modify(|chunk| chunk.grid = span);
                    }
                    // It is tried again with the next change, which may have made room.
                    Err(full) => {
                        self.dirty_chunks.insert(grid.key);
                        outcome = Err(full);
                    }
                }
            }
        }
        outcome
    }

    fn flush_moving(
        &mut self,
        records: &mut Records,
        words: &mut Table<u32>,
        views: &[View],
    ) -> Result<(), InvalidValue> {
        let add = |builder: &mut Builder, key: Key, slots: &[Slot]| {
            let heights = slots.iter().map(|&slot| read(records, slot).position().y);
            let (low, high) =
                heights.fold((f32::MAX, f32::MIN), |(low, high), y| (low.min(y), high.max(y)));
            // No lamp's range is more than its chunk's width.
            let (width, corner) = (key.width(), key.corner());
            let bounds = Aabb::from_min_max(
                corner.extend(low - width).xzy(),
                (corner + width).extend(high + width).xzy(),
            );
            let seeing = views.iter().filter(|view| view.frustum.intersects_obb_identity(&bounds));
            match seeing.map(|view| view.pixels_across(bounds.center, width)).reduce(f32::max) {
                Some(pixels) if pixels < self.plain_below && slots.len() <= PLAIN_LAMPS => {
                    builder.add_plain(key, slots)
                }
                Some(_) => builder.add(key, slots, records),
                None => {}
            }
        };
        let chunks: Vec<_> = self.chunks.iter().map(|(&key, chunk)| (key, chunk)).collect();
        let batches = build(&chunks, &add);
        self.directory.clear(records);
        self.directory.reserve(batches.iter().map(|built| built.grids.len()).sum(), records)?;
        for built in batches.iter().filter(|built| !built.grids.is_empty()) {
            let span = words.insert(&built.words)?;
            self.spent.push(span);
            for grid in &built.grids {
                self.directory.set(grid, span.start + grid.words.start as u32, records);
            }
        }
        Ok(())
    }

    fn count(&mut self, cover: Cover, change: isize) {
        for count in [&mut self.lamps, &mut self.lamps_by_level[cover.level as usize]] {
            *count = count.saturating_add_signed(change);
        }
        self.revision += 1;
        self.dirty = true;
    }

    fn edit(&mut self, key: Key, change: impl FnOnce(&mut Chunk)) {
        let chunk = self.chunks.entry(key).or_default();
        change(chunk);
        chunk.revision = self.revision;
        if chunk.slots.is_empty() {
            self.spent
                .extend(self.chunks.remove(&key).map(|chunk| chunk.grid).filter(|g| g.len > 0));
        }
        if self.motion == Motion::Fixed {
            self.dirty_chunks.insert(key);
        }
    }
}

/// Builds the grids of some chunks, on all cores if there are enough of them.
fn build(
    chunks: &[(Key, &Chunk)],
    add: &(impl Fn(&mut Builder, Key, &[Slot]) + Sync),
) -> Vec<Builder> {
    let build_batch = |batch: &[(Key, &Chunk)]| {
        let mut builder = Builder::default();
        batch.iter().for_each(|(key, chunk)| add(&mut builder, *key, &chunk.slots));
        builder
    };
    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    let batch = chunks.len().div_ceil(2 * pool.thread_num()).clamp(128, 2048);
    if chunks.len() <= batch {
        return vec![build_batch(chunks)];
    }
    pool.scope(|scope| {
        chunks.chunks(batch).for_each(|batch| scope.spawn(async { build_batch(batch) }));
    })
}
