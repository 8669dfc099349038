//! The shadow table: the tiles, and a directory with a word for each lamp.

use super::tile::{GRAIN, GRAINS_BITS, Tile, Tracing};
use crate::{
    index::{RECORD_TEXELS, Slot},
    packing::{Mirror, Span, Table},
};

pub(super) struct Atlas {
    pub table: Table<u32>,
    /// The most words that the device can hold.
    pub device_capacity: u32,
    /// A [`Tile`] for each lamp. One beyond its end has none.
    pub directory: Mirror<u32>,
    /// Where that is in the table.
    pub place: Span,
    /// For each lamp, the size at which it was traced, or zero if it must be traced again.
    traced: Vec<u8>,
}

impl Default for Atlas {
    fn default() -> Self {
        let (directory, place, traced) = Default::default();
        Self {
            table: Table::new(0),
            device_capacity: GRAIN << GRAINS_BITS,
            directory,
            place,
            traced,
        }
    }
}

fn entry(slot: Slot) -> u32 {
    slot / RECORD_TEXELS
}

impl Atlas {
    /// Returns whether the limit has changed.
    pub fn set_max_bytes(&mut self, bytes: usize) -> bool {
        let capacity = (bytes / size_of::<u32>()).min(self.device_capacity as usize) as u32;
        std::mem::replace(&mut self.table.capacity, capacity) != capacity
    }

    pub fn clear(&mut self) {
        let mut table = Table::new(self.table.capacity);
        table.is_uploaded = self.table.is_uploaded;
        *self = Self { table, device_capacity: self.device_capacity, ..Self::default() };
    }

    /// Makes the directory long enough for slots up to `end`, as far as half of the table allows.
    pub fn cover(&mut self, end: Slot) {
        self.directory.grow_to(entry(end).min(self.table.capacity / 2));
        self.traced.resize(self.directory.len() as usize, 0);
    }

    /// Uploads the directory. Returns false if it has outgrown the room among the tiles.
    pub fn flush(&mut self) -> bool {
        self.table.mirror(&mut self.directory, &mut self.place).is_ok()
    }

    pub fn traced_size(&self, slot: Slot) -> u32 {
        self.traced.get(entry(slot) as usize).map_or(0, |&size| size.into())
    }

    /// A size of zero asks for the lamp to be traced again. Its old tile serves until then.
    pub fn note_traced(&mut self, slot: Slot, size: u32) {
        if let Some(traced) = self.traced.get_mut(entry(slot) as usize) {
            *traced = size as u8;
        }
    }

    pub fn remove(&mut self, slot: Slot) {
        self.note_traced(slot, 0);
        self.free(slot);
    }

    fn free(&mut self, slot: Slot) {
        let tile = Tile::unpack([self.directory.get(entry(slot))]);
        if tile.size_bits != 0 {
            self.table.free(Span { start: tile.grains * GRAIN, len: 1 << (2 * tile.size_bits) });
            self.directory.set(entry(slot), 0);
        }
    }

    /// Stores a finished tile. Returns false if there was no room.
    pub fn insert(&mut self, tracing: &Tracing) -> bool {
        self.free(tracing.slot);
        if let Some(texels) =
            tracing.texels().filter(|_| entry(tracing.slot) < self.directory.len())
        {
            let Ok(span) = self.table.insert(&texels) else { return false };
            self.directory.set(entry(tracing.slot), tracing.word(span.start));
        }
        true
    }
}
