//! The table of texels: lamps' records, directories and carriers, with a copy on the CPU.

use super::record::{Packed, Record};
use crate::{
    packing::{Mirror, Patch, Span, Table, Texel},
    problem::InvalidValue,
};

/// The address of a lamp's first texel.
pub(crate) type Slot = u32;

/// The texels of a record. Every span of the table is a multiple of this.
pub(crate) const RECORD_TEXELS: u32 = 2;
pub(super) const ADDRESS_BITS: u32 = 24;

pub(super) fn slots(span: Span) -> impl Iterator<Item = Slot> {
    span.range().step_by(RECORD_TEXELS as usize)
}

pub(super) struct Records {
    pub table: Table<Texel>,
    pub texels: Mirror<Texel>,
}

impl Records {
    pub fn new() -> Self {
        Self { table: Table::new(1 << ADDRESS_BITS), texels: Mirror::default() }
    }

    /// Allocates zeroed texels.
    pub fn allocate(&mut self, len: usize) -> Result<Span, InvalidValue> {
        self.table.allocate(len).inspect(|span| self.texels.grow_to(span.range().end))
    }

    pub fn free(&mut self, span: Span) {
        span.range().for_each(|at| self.texels.set(at, Texel::default()));
        self.table.free(span);
    }

    #[inline(always)]
    pub fn packed(&self, slot: Slot) -> Packed {
        bytemuck::cast([self.texels.get(slot), self.texels.get(slot + 1)])
    }

    #[inline(always)]
    pub fn lamp(&self, slot: Slot) -> Record {
        Record::unpack(self.packed(slot))
    }

    /// The records of a span, blank ones too.
    pub fn records(&self, span: Span) -> impl Iterator<Item = (Slot, Record)> {
        let read = move |slot| span.range().contains(&slot).then(|| (slot, self.lamp(slot)));
        std::iter::successors(read(span.start), move |(slot, lamp)| {
            read(slot + RECORD_TEXELS * (1 + lamp.extra))
        })
    }

    pub fn lamps(&self, span: Span) -> impl Iterator<Item = (Slot, Record)> {
        self.records(span).filter(|(_, lamp)| lamp.exists())
    }

    #[inline]
    pub fn write(&mut self, at: u32, words: Packed) {
        let texels: [Texel; 2] = bytemuck::cast(words);
        (at..).zip(texels).for_each(|(at, texel)| self.texels.set(at, texel));
    }

    pub fn take_patches(&mut self) -> Vec<Patch<Texel>> {
        self.texels.write_to(&mut self.table, 0);
        self.table.take_patches()
    }
}
