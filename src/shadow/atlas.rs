//! The shadow table: the tiles, and a directory with a word for each lamp.

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{
    sweep::COARSE,
    tile::{GRAIN, GRAINS_BITS, LIVE, Tile},
    tracing::Tracing,
};
use crate::{
    index::{Packed, RECORD_TEXELS, Record, Slot},
    packing::{Mirror, Span, Table, Texel},
};

/// The seconds in which one level of detail gives way to another.
const FADE: f32 = 0.3;

#[derive(Clone, Copy, Default)]
struct Entry {
    tile: u32,
    grains: u16,
    /// The size at which it was traced, or zero if it must be traced again.
    traced: u16,
    /// Whether the blockers have changed since, so that it should give way at once.
    is_wrong: bool,
}

/// A tile that has been replaced by one of another size.
struct Fading {
    tile: Tile,
    spans: Vec<Span>,
    share: f32,
}

/// A tile that belongs to no lamp.
pub(super) struct Detached {
    /// The [`Record::shadow_key`] that it was traced for.
    pub key: Option<Packed>,
    tile: Tile,
    spans: Vec<Span>,
}

pub(super) struct Atlas {
    pub table: Table<Texel>,
    /// The most texels that the device can hold.
    pub device_capacity: u32,
    /// A [`Tile`] for each lamp, four to a texel. One beyond its end has none.
    directory: Mirror<Texel>,
    /// Where that is in the table.
    place: Span,
    entries: Vec<Entry>,
    /// Each lamp that has been traced, as it was then.
    keys: HashMap<Slot, Packed>,
    /// The layered cells that mending has added to tiles.
    mends: HashMap<Slot, Vec<Span>>,
    fading: HashMap<Slot, Fading>,
    /// The lamps whose tiles are of this frame, and so have never been seen.
    unseen: HashSet<Slot>,
}

impl Default for Atlas {
    fn default() -> Self {
        let (directory, place, entries, keys, mends, fading, unseen) = default();
        let (table, device_capacity) = (Table::new(0), GRAIN << GRAINS_BITS);
        Self { table, device_capacity, directory, place, entries, keys, mends, fading, unseen }
    }
}

fn number(slot: Slot) -> usize {
    (slot / RECORD_TEXELS) as usize
}

impl Atlas {
    /// Returns whether the limit has changed.
    pub fn set_max_bytes(&mut self, bytes: usize) -> bool {
        let capacity = (bytes / size_of::<Texel>()).min(self.device_capacity as usize) as u32;
        std::mem::replace(&mut self.table.capacity, capacity) != capacity
    }

    pub fn is_overfull(&self) -> bool {
        self.table.len() > self.table.capacity
    }

    /// The texels that tiles may take.
    pub fn room(&self) -> f32 {
        (self.table.capacity - self.place.len) as f32
    }

    /// Its address in words, and for how many lamps it has one.
    pub fn directory(&self) -> (u32, u32) {
        (4 * self.place.start, 4 * self.directory.len().min(self.place.len))
    }

    pub fn clear(&mut self) {
        let mut table = Table::new(self.table.capacity);
        table.is_uploaded = self.table.is_uploaded;
        *self = Self { table, device_capacity: self.device_capacity, ..Self::default() };
    }

    /// Makes the directory long enough for slots up to `end`, as far as half of the table allows.
    pub fn cover(&mut self, end: Slot) {
        self.directory.grow_to((number(end).div_ceil(4) as u32).min(self.table.capacity / 2));
        self.entries.resize(4 * self.directory.len() as usize, Entry::default());
    }

    /// Uploads the directory. Returns false if it has outgrown the room among the tiles.
    pub fn flush(&mut self) -> bool {
        self.table.mirror(&mut self.directory, &mut self.place).is_ok()
    }

    pub fn tile(&self, slot: Slot) -> Tile {
        Tile::unpack([self.entries.get(number(slot)).map_or(0, |entry| entry.tile)])
    }

    /// `None` for a lamp that the directory has no room for.
    pub fn traced_size(&self, slot: Slot) -> Option<u32> {
        self.entries.get(number(slot)).map(|entry| entry.traced.into())
    }

    /// A size of zero asks for the lamp to be traced again. Its old tile serves until then.
    pub fn note_traced(&mut self, slot: Slot, size: u32) {
        if let Some(entry) = self.entries.get_mut(number(slot)) {
            entry.traced = size as u16;
        }
    }

    /// Asks for every lamp to be traced again.
    pub fn outdate(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.traced = 0);
    }

    /// Asks for a lamp to be traced again, because its tile no longer fits the blockers.
    pub fn spoil(&mut self, slot: Slot) {
        if let Some(entry) = self.entries.get_mut(number(slot)) {
            (entry.traced, entry.is_wrong) = (0, true);
        }
    }

    /// Says that a lamp's tile is right as it is.
    pub fn vouch_for(&mut self, slot: Slot) {
        let size = self.tile(slot).size();
        if let Some(entry) = self.entries.get_mut(number(slot)) {
            (entry.traced, entry.is_wrong) = (size as u16, false);
        }
    }

    /// Leaves a lamp with a tile that takes no room: none, or the pending one.
    pub fn remove(&mut self, slot: Slot, left: Tile) {
        let old = self.detach(slot, left);
        self.free(old);
    }

    /// The same, but the old tile keeps its room until it is given to `attach` or `free`.
    pub fn detach(&mut self, slot: Slot, left: Tile) -> Detached {
        self.note_traced(slot, 0);
        let fading = self.fading.remove(&slot).into_iter().flat_map(|it| it.spans);
        fading.for_each(|span| self.table.free(span));
        Detached {
            key: self.keys.remove(&slot),
            tile: self.tile(slot),
            spans: self.replace(slot, left, 0),
        }
    }

    /// For a lamp that has none. It serves until the lamp is traced.
    pub fn attach(&mut self, slot: Slot, mut old: Detached) {
        if number(slot) >= self.entries.len() {
            return self.free(old);
        }
        self.replace(slot, old.tile, old.spans.pop().unwrap_or_default().len);
        self.keys.extend(old.key.map(|key| (slot, key)));
        self.mends.insert(slot, old.spans);
    }

    pub fn free(&mut self, old: Detached) {
        old.spans.into_iter().for_each(|span| self.table.free(span));
    }

    /// The lamp that a slot's tile is for.
    pub fn traced_as(&self, slot: Slot) -> Option<Record> {
        self.keys.get(&slot).copied().map(Record::unpack)
    }

    pub fn is_wrong(&self, slot: Slot) -> bool {
        self.entries.get(number(slot)).is_some_and(|it| it.is_wrong)
    }

    /// Returns the room of the old one: of its mends, and last of itself.
    fn replace(&mut self, slot: Slot, tile: Tile, texels: u32) -> Vec<Span> {
        let Some(entry) = self.entries.get_mut(number(slot)) else { return Vec::new() };
        let old = Span {
            start: Tile::unpack([entry.tile]).grains * GRAIN,
            len: u32::from(entry.grains) * GRAIN,
        };
        *entry = Entry {
            tile: tile.pack()[0],
            grains: (texels / GRAIN) as u16,
            is_wrong: false,
            ..*entry
        };
        if Tile::unpack([self.directory.get(number(slot) as u32 / 4)[number(slot) % 4]]).zoom
            != LIVE
        {
            self.set_live(slot, None);
        }
        let mut spans = self.mends.remove(&slot).unwrap_or_default();
        spans.extend((old.len > 0).then_some(old));
        spans
    }

    /// Has the directory lead to the nth `Live`, or to the lamp's tile.
    pub fn set_live(&mut self, slot: Slot, nth: Option<usize>) {
        if number(slot) < self.entries.len() {
            let live = nth.map(|nth| Tile { zoom: LIVE, size_bits: 0, grains: nth as u32 });
            let (at, mut texel) =
                (number(slot) as u32 / 4, self.directory.get(number(slot) as u32 / 4));
            texel[number(slot) % 4] = live.unwrap_or(self.tile(slot)).pack()[0];
            if texel != self.directory.get(at) {
                self.directory.set(at, texel);
            }
        }
    }

    /// Stores a whole map. Returns false if there was no room.
    pub fn insert(&mut self, tracing: &Tracing) -> bool {
        let (slot, size, old) = (tracing.slot, tracing.chart.size, self.tile(tracing.slot));
        let may_fade = !self.is_wrong(slot);
        self.keys.insert(slot, tracing.lamp.shadow_key());
        let spans = self.replace(slot, Tile::default(), 0);
        let fades = self.unseen.insert(slot)
            && may_fade
            && old.size() != 0
            && old.size() != size
            && old.size().max(size) > COARSE;
        let spent = match fades {
            true => {
                self.fading.insert(slot, Fading { tile: old, spans, share: 1.0 }).map(|it| it.spans)
            }
            false => Some(spans),
        };
        spent.into_iter().flatten().for_each(|span| self.table.free(span));
        if tracing.has_met_anything() && number(slot) < self.entries.len() {
            let (cells, layered) = (size * size / 4, &tracing.layered);
            let Some(span) = self.allocate(cells as usize + layered.len()) else { return false };
            self.table.write(span.start, &tracing.cells(span.start + cells));
            self.table.write(span.start + cells, layered);
            self.replace(slot, Tile::new(&tracing.chart, span.start), span.len);
        }
        true
    }

    /// Writes a part of a map over the lamp's tile. Returns false if it is time for a new tile.
    pub fn mend(&mut self, tracing: &Tracing) -> bool {
        let (tile, IRect { min, max }) = (self.tile(tracing.slot), tracing.region);
        let mends = self.mends.get(&tracing.slot).into_iter().flatten();
        let is_worn = mends.map(|span| span.len).sum::<u32>() > tile.size().pow(2) / 4;
        let is_fit = !is_worn && tile.size() == tracing.chart.size;
        let Some(span) = is_fit.then(|| self.allocate(tracing.layered.len())).flatten() else {
            return false;
        };
        self.table.write(span.start, &tracing.layered);
        for (y, row) in
            (min.y..).zip(tracing.cells(span.start).chunks((max.x - min.x) as usize / 4))
        {
            self.table
                .write(tile.grains * GRAIN + (y as u32 * tile.size() + min.x as u32) / 4, row);
        }
        self.mends.entry(tracing.slot).or_default().push(span);
        true
    }

    pub fn allocate(&mut self, texels: usize) -> Option<Span> {
        self.table.allocate(texels.next_multiple_of(GRAIN as usize)).ok()
    }

    pub fn is_fading(&self) -> bool {
        !self.fading.is_empty()
    }

    /// Ends a frame, and frees the tiles that have faded. Returns the others, with the share that is left of each.
    pub fn fade(&mut self, seconds: f32) -> impl Iterator<Item = (Slot, Tile, f32)> {
        self.unseen.clear();
        self.fading.values_mut().for_each(|it| it.share -= (seconds / FADE).max(0.01));
        for (_, faded) in self.fading.extract_if(|_, it| it.share <= 0.0) {
            faded.spans.into_iter().for_each(|span| self.table.free(span));
        }
        self.fading.iter().map(|(&slot, it)| (slot, it.tile, it.share))
    }
}
