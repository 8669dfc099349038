//! The hash table in which a shader finds the grid of a chunk.

use bevy::prelude::default;

use super::{
    grid::Grid,
    key::{HASH_FACTOR, Key},
    texels::{ADDRESS_BITS, Records},
};
use crate::{
    packing::{Span, layout},
    problem::InvalidValue,
};

layout! {
    /// Where a directory is.
    pub(crate) struct DirectoryHead: [u32; 1] {
        pub address: u32 = Uint(ADDRESS_BITS),
        /// It has two to this power of entries, or none for zero.
        pub bits: u32 = Uint(5),
    }
}

/// [`Grid`]s by open addressing with linear probing, in the table of records. An empty chunk keeps
/// its key, with no layers, until the directory is next rebuilt.
#[derive(Default)]
pub(super) struct Directory {
    pub span: Span,
    keys: usize,
}

impl Directory {
    /// At most this share is in use, since a pixel pays for every probe.
    const SPARSENESS: usize = 3;

    pub fn head(&self) -> DirectoryHead {
        DirectoryHead { address: self.span.start, bits: self.span.len.max(1).ilog2() }
    }

    /// Makes room for `more` keys.
    pub fn reserve(&mut self, more: usize, records: &mut Records) -> Result<(), InvalidValue> {
        if (self.keys + more) * Self::SPARSENESS <= self.span.len as usize {
            return Ok(());
        }
        let entries = self.span.range().map(|at| Grid::unpack(records.texels.get(at)));
        let live: Vec<_> = entries.filter(|grid| grid.layers > 0.0).collect();
        let len = ((live.len() * 5 / 4 + more) * Self::SPARSENESS).next_power_of_two();
        let old = std::mem::replace(&mut self.span, records.allocate(len)?);
        records.free(old);
        self.keys = 0;
        live.into_iter().for_each(|grid| self.set(grid, records));
        Ok(())
    }

    pub fn clear(&mut self, records: &mut Records) {
        records.free(std::mem::take(self).span);
    }

    /// There must be room for the key.
    pub fn set(&mut self, grid: Grid, records: &mut Records) {
        let (at, old) = self.find(Key(grid.key), records);
        self.keys += usize::from(old.key == 0);
        records.texels.set(at, grid.pack());
    }

    pub fn remove(&mut self, key: Key, records: &mut Records) {
        if self.span.len > 0 && self.find(key, records).1.key == key.0 {
            self.set(Grid { key: key.0, ..default() }, records);
        }
    }

    /// The key's entry and its address, or the free one where it would go.
    pub fn find(&self, key: Key, records: &Records) -> (u32, Grid) {
        let mut place = key.0.wrapping_mul(HASH_FACTOR) >> (32 - self.head().bits);
        loop {
            let grid = Grid::unpack(records.texels.get(self.span.start + place));
            if [0, key.0].contains(&grid.key) {
                return (self.span.start + place, grid);
            }
            place = (place + 1) % self.span.len;
        }
    }
}
