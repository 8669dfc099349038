//! The tree above the chunks: what the lamps of a district, and of ever larger regions, come to.
//!
//! A district has the key of a chunk of the second level or above. Its own lamps are those that
//! stand in that chunk, or in a first-level chunk within it.

use std::collections::BTreeSet;

use bevy::{math::Vec3A, platform::collections::HashMap, prelude::*};

use super::{
    chunk::Chunks,
    key::Key,
    record::Record,
    texels::{Records, Slot},
};
use crate::{
    packing::{Span, Table, layout},
    problem::InvalidValue,
    switch::circuit_bit,
};

/// The most lamps in a list of halos.
pub(crate) const HALO_LIST: usize = 256;

/// A district looks at all of its lamps again after so many have come or gone.
const FEW_EDITS: u32 = 64;

/// A moving lamp counts as being anywhere in its block of this size, so that its district need not
/// follow each step. No block lies across two districts, and the ground is in the middle of one.
const BLOCK: Vec3A = vec3a(512.0, 16.0, 512.0);
const BLOCK_ORIGIN: Vec3A = vec3a(0.0, -8.0, 0.0);

/// The least corner of a point's block.
#[inline]
pub(super) fn block_of(point: Vec3A) -> Vec3A {
    ((point - BLOCK_ORIGIN) / BLOCK).floor() * BLOCK + BLOCK_ORIGIN
}

layout! {
    /// Comes before the slots of a list of halos.
    pub(crate) struct HaloList: [u32; 1] {
        count: u32 = Uint(16),
        carrier: u32 = Uint(16),
    }
}

/// What some lamps come to.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Summary {
    /// The corners of the box that they stand in.
    pub min: Vec3A,
    pub max: Vec3A,
    /// None has more candela than this.
    pub brightest: f32,
    /// Nor a longer range than this.
    pub farthest: f32,
    /// Their [`circuit_bit`]s, and so zero for no lamps.
    pub circuits: u64,
}

impl Default for Summary {
    fn default() -> Self {
        Self { min: Vec3A::MAX, max: Vec3A::MIN, brightest: 0.0, farthest: 0.0, circuits: 0 }
    }
}

impl Summary {
    #[inline]
    fn of(lamp: &Record) -> Self {
        let (brightest, circuits) = (lamp.candela().max_element(), circuit_bit(lamp.channel));
        Self {
            min: lamp.position(),
            max: lamp.position(),
            brightest,
            farthest: lamp.range(),
            circuits,
        }
    }

    #[inline]
    fn merge(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            brightest: self.brightest.max(other.brightest),
            farthest: self.farthest.max(other.farthest),
            circuits: self.circuits | other.circuits,
        }
    }

    fn in_whole_blocks(self) -> Self {
        let (min, max) = (block_of(self.min), block_of(self.max) + BLOCK);
        if self.circuits == 0 { self } else { Self { min, max, ..self } }
    }

    pub fn distance(&self, point: Vec3A) -> f32 {
        point.min(self.max).max(self.min).distance(point)
    }
}

#[derive(Default)]
pub(super) struct District {
    pub own: Summary,
    /// With the districts below it.
    pub all: Summary,
    pub chunks: BTreeSet<Key>,
    pub children: BTreeSet<Key>,
    halos: Span,
    /// Whether it is among the stale ones, which spares a look there for each of its lamps.
    is_stale: bool,
    /// Kept while lamps come and go a few at a time, to spare a look at all the others.
    roll: Option<Roll>,
    /// How many have come or gone since that look.
    edits: u32,
}

/// A district's own lamps.
struct Roll {
    /// It may still count some that have gone.
    summary: Summary,
    with_halos: Vec<Slot>,
}

impl District {
    /// The addresses of the lists of its own lamps' halos.
    pub fn halo_lists(&self) -> impl Iterator<Item = u32> + use<> {
        self.halos.range().step_by(HALO_LIST + 1)
    }

    fn call_roll(&self, chunks: &Chunks, records: &Records) -> Roll {
        let mut slots = Vec::new();
        self.chunks.iter().for_each(|key| chunks[key].residents(*key, records, &mut slots));
        let lamps = slots.iter().map(|&slot| Summary::of(&records.lamp(slot)));
        let summary = lamps.fold(default(), Summary::merge);
        slots.retain(|&slot| records.lamp(slot).has_halo == 1);
        slots.shrink_to_fit();
        Roll { summary, with_halos: slots }
    }

    fn refit_own(
        &mut self,
        (chunks, carrier, are_moving): (&Chunks, u32, bool),
        records: &Records,
        words: &mut Table<u32>,
    ) -> Result<(), InvalidValue> {
        let is_kept = self.edits <= FEW_EDITS;
        let roll = self.roll.take().unwrap_or_else(|| {
            self.edits = 0;
            self.call_roll(chunks, records)
        });
        self.own = if are_moving { roll.summary.in_whole_blocks() } else { roll.summary };
        let mut lists = Vec::with_capacity(roll.with_halos.len() + 1);
        for slots in roll.with_halos.chunks(HALO_LIST) {
            lists.extend(HaloList { count: slots.len() as u32, carrier }.pack());
            lists.extend_from_slice(slots);
        }
        self.roll = is_kept.then_some(roll);
        words.free(std::mem::take(&mut self.halos));
        words.insert(&lists).map(|span| self.halos = span)
    }
}

#[derive(Default, Deref)]
pub(super) struct Districts {
    #[deref]
    all: HashMap<Key, District>,
    /// Those whose own lamps have changed.
    stale: BTreeSet<Key>,
}

/// The district of a lamp that is listed on this level.
fn district_of(level: u32, lamp: &Record) -> Key {
    Key::at(level.max(2), lamp.position())
}

impl Districts {
    fn touch(&mut self, key: Key) -> &mut District {
        let district = self.all.entry(key).or_default();
        if !std::mem::replace(&mut district.is_stale, true) {
            self.stale.insert(key);
        }
        district
    }

    pub fn touch_all(&mut self) {
        Vec::from_iter(self.all.keys().copied()).into_iter().for_each(|key| _ = self.touch(key));
    }

    /// Notes that a chunk has come or gone.
    pub fn set_exists(&mut self, chunk: Key, exists: bool) {
        let key = chunk.parent().filter(|_| chunk.level() == 1).unwrap_or(chunk);
        let chunks = &mut self.all.entry(key).or_default().chunks;
        _ = if exists { chunks.insert(chunk) } else { chunks.remove(&chunk) };
        // The district itself has then come or gone.
        if chunks.len() == usize::from(exists) {
            self.touch(key).roll = None;
        }
    }

    /// The roll that a lamp which comes or goes is on, if that is kept.
    fn roll_for(&mut self, level: u32, lamp: &Record) -> Option<&mut Roll> {
        let district = self.touch(district_of(level, lamp));
        district.edits = district.edits.saturating_add(1);
        district.roll.take_if(|_| district.edits > FEW_EDITS);
        district.roll.as_mut()
    }

    pub fn insert(&mut self, level: u32, slot: Slot, lamp: &Record) {
        if let Some(roll) = self.roll_for(level, lamp) {
            roll.summary = roll.summary.merge(Summary::of(lamp));
            roll.with_halos.extend((lamp.has_halo == 1).then_some(slot));
        }
    }

    pub fn remove(&mut self, level: u32, slot: Slot, lamp: &Record) {
        self.roll_for(level, lamp)
            .into_iter()
            .for_each(|it| it.with_halos.retain(|&it| it != slot));
    }

    /// Notes a change to a lamp that stays in its layer and level, unless the summary still holds.
    pub fn update(&mut self, level: u32, slot: Slot, old: &Record, new: &Record) {
        let own = self.get(&district_of(level, new)).map(|it| it.own).unwrap_or_default();
        let place = |it: &Record| (it.channel, it.has_halo, block_of(it.position()));
        let has_grown = new.candela().max_element() > own.brightest || new.range() > own.farthest;
        if has_grown || place(old) != place(new) {
            self.remove(level, slot, old);
            self.insert(level, slot, new);
        }
    }

    /// Brings the stale districts, and all above them, up to date.
    pub fn refit(
        &mut self,
        layer: (&Chunks, u32, bool),
        records: &Records,
        words: &mut Table<u32>,
    ) -> Result<(), InvalidValue> {
        let (mut due, mut outcome) = (std::mem::take(&mut self.stale), Ok(()));
        // Keys sort by level, so children come first.
        while let Some(key) = due.pop_first() {
            let mut district = self.all.remove(&key).unwrap_or_default();
            if std::mem::take(&mut district.is_stale) {
                outcome = outcome.and(district.refit_own(layer, records, words));
            }
            district.children.retain(|child| self.all.contains_key(child));
            let children = district.children.iter().map(|child| self.all[child].all);
            let all = children.fold(district.own, Summary::merge);
            let exists = !district.chunks.is_empty() || !district.children.is_empty();
            if let Some(parent) = key.parent().filter(|_| all != district.all || !exists) {
                self.all.entry(parent).or_default().children.insert(key);
                due.insert(parent);
            }
            if exists {
                self.all.insert(key, District { all, ..district });
            }
        }
        outcome
    }

    pub fn heap_bytes(&self) -> usize {
        let rolls = self.values().flat_map(|it| &it.roll);
        rolls.map(|it| it.with_halos.capacity() * size_of::<Slot>()).sum()
    }

    /// Visits the districts whose summary passes, and is below none that does not.
    pub fn search(
        &self,
        key: Key,
        passes: &impl Fn(&Summary) -> bool,
        visit: &mut impl FnMut(&District),
    ) {
        if let Some(district) = self.get(&key).filter(|it| passes(&it.all)) {
            if passes(&district.own) {
                visit(district);
            }
            district.children.iter().for_each(|&child| self.search(child, passes, visit));
        }
    }
}
