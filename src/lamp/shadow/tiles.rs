//! The shadow table: the tiles, and a directory with a word for each lamp.

use std::collections::BTreeSet;

use super::tile::{ADDRESS_SHIFT, GRAIN, SIZE_SHIFT, Tracing};
use crate::lamp::{
    record::Slot,
    table::{Span, Table},
};

pub(crate) struct Tiles {
    pub table: Table<u32>,
    /// The most words that the device can hold.
    pub device_capacity: u32,
    /// Where `words` is in the table. A lamp beyond it has no tile.
    pub directory: Span,
    /// For each lamp, its tile's word, or zero.
    words: Vec<u32>,
    /// For each lamp, the size at which it was traced, or zero if it must be traced again.
    traced: Vec<u8>,
    dirty_pages: BTreeSet<u32>,
}

impl Default for Tiles {
    fn default() -> Self {
        let (directory, words, traced, dirty_pages) = Default::default();
        let device_capacity = GRAIN << (32 - ADDRESS_SHIFT);
        Self { table: Table::new(0), device_capacity, directory, words, traced, dirty_pages }
    }
}

impl Tiles {
    /// Returns whether the limit has changed.
    pub(super) fn set_max_bytes(&mut self, bytes: usize) -> bool {
        let capacity = (bytes / size_of::<u32>()).min(self.device_capacity as usize) as u32;
        std::mem::replace(&mut self.table.capacity, capacity) != capacity
    }

    pub(super) fn clear(&mut self) {
        let mut table = Table::new(self.table.capacity);
        table.uploaded = self.table.uploaded;
        *self = Self { table, device_capacity: self.device_capacity, ..Self::default() };
    }

    /// Makes the directory long enough for slots up to `end`, at the cost of all tiles if need be.
    /// Returns false if they were lost.
    pub(super) fn cover(&mut self, end: Slot) -> bool {
        let lamps = (end / 2).min(self.table.capacity / 2 / GRAIN * GRAIN);
        if lamps <= self.directory.len {
            return true;
        }
        let len = (lamps + lamps / 4).next_multiple_of(GRAIN) as usize;
        self.table.free(std::mem::take(&mut self.directory));
        let span = self.table.allocate(len).ok();
        if span.is_none() {
            self.clear();
        }
        self.directory = span.or_else(|| self.table.allocate(len).ok()).unwrap_or_default();
        self.words.resize(self.directory.len as usize, 0);
        self.traced.resize(self.directory.len as usize, 0);
        self.dirty_pages.extend(0..self.directory.len / GRAIN);
        span.is_some()
    }

    pub(super) fn traced_size(&self, slot: Slot) -> u32 {
        self.traced.get(slot as usize / 2).map_or(0, |&size| size.into())
    }

    /// Asks for the lamp to be traced again. Its old tile serves until then.
    pub(super) fn outdate(&mut self, slot: Slot) {
        self.note_traced(slot, 0);
    }

    pub(super) fn note_traced(&mut self, slot: Slot, size: u32) {
        if let Some(traced) = self.traced.get_mut(slot as usize / 2) {
            *traced = size as u8;
        }
    }

    pub(super) fn remove(&mut self, slot: Slot) {
        self.outdate(slot);
        self.free(slot);
    }

    fn free(&mut self, slot: Slot) {
        let word = self.words.get_mut(slot as usize / 2).map_or(0, std::mem::take);
        if word != 0 {
            let size = 1 << (word >> SIZE_SHIFT & 7);
            self.table.free(Span { start: (word >> ADDRESS_SHIFT) * GRAIN, len: size * size });
            self.dirty_pages.insert(slot / 2 / GRAIN);
        }
    }

    /// Stores a finished tile. Returns false if there was no room.
    pub(super) fn insert(&mut self, tracing: &Tracing) -> bool {
        self.free(tracing.slot);
        let index = tracing.slot / 2;
        if let Some(texels) = tracing.texels().filter(|_| index < self.directory.len) {
            let Ok(span) = self.table.insert(&texels) else { return false };
            self.words[index as usize] = tracing.word(span.start);
            self.dirty_pages.insert(index / GRAIN);
        }
        true
    }

    pub(super) fn flush(&mut self) {
        for page in std::mem::take(&mut self.dirty_pages) {
            let words = &self.words[(page * GRAIN) as usize..][..GRAIN as usize];
            self.table.write(self.directory.start + page * GRAIN, words);
        }
    }
}
