//! The hash table in which a shader finds the grid of a chunk.

use super::{
    grid::Grid,
    layout::{HASH_FACTOR, Key},
};
use crate::{
    lamp::{store::Records, table::Span},
    problem::InvalidValue,
};

/// Open addressing with linear probing, in the records table. An entry is the chunk's key, the
/// address of its grid, the grid's lowest Y and its shape. An empty chunk keeps its key, with no
/// shape, until the directory is next rebuilt.
#[derive(Default)]
pub(crate) struct Directory {
    /// Its length is a power of two, or zero before there is any chunk.
    pub span: Span,
    keys: usize,
}

impl Directory {
    /// At most this share is in use, since a pixel pays for every probe.
    const SPARSENESS: usize = 3;

    /// Makes room for `more` keys.
    pub fn reserve(&mut self, more: usize, records: &mut Records) -> Result<(), InvalidValue> {
        if (self.keys + more) * Self::SPARSENESS <= self.span.len as usize {
            return Ok(());
        }
        let entries = (self.span.start..self.span.end()).map(|at| records.get(at));
        let live: Vec<_> = entries.filter(|&[.., shape]| shape != 0).collect();
        let len = ((live.len() * 5 / 4 + more) * Self::SPARSENESS).next_power_of_two();
        let old = std::mem::replace(&mut self.span, records.allocate(len)?);
        records.free(old);
        self.keys = 0;
        live.into_iter().for_each(|entry| self.put(entry, records));
        Ok(())
    }

    pub fn clear(&mut self, records: &mut Records) {
        records.free(std::mem::take(self).span);
    }

    /// Points a chunk at its grid. There must be room for the key.
    pub(super) fn set(&mut self, grid: &Grid, address: u32, records: &mut Records) {
        self.put([grid.key.0, address, grid.bottom.to_bits(), grid.shape], records);
    }

    pub fn remove(&mut self, key: Key, records: &mut Records) {
        if self.span.len > 0 && records.get(self.find(key, records))[0] == key.0 {
            self.put([key.0, 0, 0, 0], records);
        }
    }

    /// How far a hash is shifted right to give a place in the table.
    pub fn shift(&self) -> u32 {
        self.span.len.leading_zeros() + 1
    }

    /// The address of the key's entry, or of the free one where it would go.
    pub fn find(&self, key: Key, records: &Records) -> u32 {
        let mut place = key.0.wrapping_mul(HASH_FACTOR) >> self.shift();
        while ![0, key.0].contains(&records.get(self.span.start + place)[0]) {
            place = (place + 1) % self.span.len;
        }
        self.span.start + place
    }

    fn put(&mut self, entry: [u32; 4], records: &mut Records) {
        let at = self.find(Key(entry[0]), records);
        self.keys += usize::from(records.get(at)[0] == 0);
        records.set(at, entry);
    }
}
