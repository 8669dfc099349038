//! Keeping a layer's grids up to date on the GPU.
//!
//! A fixed chunk's grid is rebuilt when its lamps change. The moving grids all change at once, and
//! many small uploads are slow, so those in view are rebuilt into a few long runs.

use bevy::{
    camera::primitives::Aabb,
    math::{Affine3A, Vec3Swizzles},
    platform::collections::HashSet,
    tasks::{ComputeTaskPool, TaskPool},
};

use super::{
    chunk::{Chunk, Chunks},
    directory::Directory,
    grid::{Builder, Grid},
    key::Key,
    texels::{Records, Slot},
};
use crate::{
    packing::{Span, Table},
    problem::InvalidValue,
    viewers::Viewers,
};

/// A moving chunk gets no grid while it is fewer pixels across than this, and has no more lamps
/// than this: shading its few pixels with all of them is less work than sorting them.
const PLAIN: (f32, usize) = (3.0, 48);

#[derive(Default)]
pub(super) struct Grids {
    pub directory: Directory,
    /// The fixed chunks whose lamps have changed.
    pub stale: HashSet<Key>,
    /// Space to give back at the next rebuild.
    pub spent: Vec<Span>,
}

impl Grids {
    pub fn rebuild_stale(
        &mut self,
        chunks: &mut Chunks,
        records: &mut Records,
        words: &mut Table<u32>,
    ) -> Result<(), InvalidValue> {
        self.spent.drain(..).for_each(|span| words.free(span));
        let is_new = |key: &Key| chunks.get(key).is_some_and(|chunk| chunk.grid.len == 0);
        self.directory.reserve(self.stale.iter().filter(|key| is_new(key)).count(), records)?;
        let mut keys: Vec<_> = std::mem::take(&mut self.stale).into_iter().collect();
        // Should the table run out, chunks that had a grid get theirs back first.
        keys.sort_by_cached_key(|key| (is_new(key), *key));
        keys.retain(|key| {
            self.directory.remove(*key, records);
            let Some(chunk) = chunks.get_mut(key) else { return false };
            chunk.shrink();
            words.free(std::mem::take(&mut chunk.grid));
            true
        });
        if chunks.is_empty() {
            self.directory.clear(records);
        }
        let stale: Vec<_> = keys.into_iter().map(|key| (key, &chunks[&key])).collect();
        let mut outcome = Ok(());
        for built in build(&stale, &|builder, key, slots| builder.add(key, slots, records)) {
            for (grid, place) in built.grids {
                match words.insert(&built.words[place]) {
                    Ok(span) => {
                        self.directory.set(Grid { address: span.start, ..grid }, records);
                        chunks.entry(Key(grid.key)).and_modify(|chunk| chunk.grid = span);
                    }
                    // It is tried again with the next change, which may have made room.
                    Err(full) => {
                        self.stale.insert(Key(grid.key));
                        outcome = Err(full);
                    }
                }
            }
        }
        outcome
    }

    /// The lamps are all between the two heights.
    pub fn rebuild_in_view(
        &mut self,
        (chunks, (lowest, highest)): (&Chunks, (f32, f32)),
        viewers: &Viewers,
        records: &mut Records,
        words: &mut Table<u32>,
    ) -> Result<(), InvalidValue> {
        self.spent.drain(..).for_each(|span| words.free(span));
        let add = |builder: &mut Builder, key: Key, slots: &[Slot]| {
            let heights = slots.iter().map(|&slot| records.lamp(slot).position().y);
            // Traffic is all at about one height, which spares a look at each lamp.
            let (low, high) = match highest - lowest <= key.width() {
                true => (lowest, highest),
                false => {
                    heights.fold((f32::MAX, f32::MIN), |(low, high), y| (low.min(y), high.max(y)))
                }
            };
            // No lamp's range is more than its chunk's width.
            let (width, corner) = (key.width(), key.corner());
            let bounds = Aabb::from_min_max(
                corner.extend(low - width).xzy(),
                (corner + width).extend(high + width).xzy(),
            );
            let seeing = viewers.iter().filter(|view| view.may_see(&bounds, &Affine3A::IDENTITY));
            match seeing.map(|view| view.pixels_across(bounds.center, width)).reduce(f32::max) {
                Some(pixels) if pixels < PLAIN.0 && slots.len() <= PLAIN.1 => {
                    builder.add_plain(key, slots)
                }
                Some(_) => builder.add(key, slots, records),
                None => {}
            }
        };
        let batches =
            build(&chunks.iter().map(|(&key, chunk)| (key, chunk)).collect::<Vec<_>>(), &add);
        self.directory.clear(records);
        self.directory.reserve(batches.iter().map(|built| built.grids.len()).sum(), records)?;
        for built in batches {
            let span = words.insert(&built.words)?;
            self.spent.push(span);
            for (grid, place) in built.grids {
                self.directory
                    .set(Grid { address: span.start + place.start as u32, ..grid }, records);
            }
        }
        Ok(())
    }
}

/// Builds the grids of some chunks, on all cores if there are enough of them.
fn build(
    chunks: &[(Key, &Chunk)],
    add: &(impl Fn(&mut Builder, Key, &[Slot]) + Sync),
) -> Vec<Builder> {
    let build_batch = |batch: &[(Key, &Chunk)]| {
        let mut builder = Builder::default();
        batch.iter().for_each(|(key, chunk)| add(&mut builder, *key, chunk.slots()));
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
