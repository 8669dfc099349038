//! The tree above the chunks: what the lamps of a district, and of ever larger regions, come to.
//!
//! A district has the key of a chunk of the second level or above. Its own lamps are those that
//! stand in that chunk, or in a first-level chunk within it.

use std::collections::BTreeSet;

use bevy::{math::Vec3A, platform::collections::HashMap, prelude::*};

use super::{chunk::Chunks, key::Key, record::Record, texels::Records};
use crate::{
    packing::{Span, Table, layout},
    problem::InvalidValue,
    switch::circuit_bit,
};

/// The most lamps in a list of halos.
pub(crate) const HALO_LIST: usize = 256;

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
#[derive(Clone, Copy)]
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
}

impl District {
    /// The addresses of the lists of its own lamps' halos.
    pub fn halo_lists(&self) -> impl Iterator<Item = u32> + use<> {
        self.halos.range().step_by(HALO_LIST + 1)
    }
}

#[derive(Default, Deref)]
pub(super) struct Districts {
    #[deref]
    all: HashMap<Key, District>,
    /// Those whose own lamps have changed.
    stale: BTreeSet<Key>,
}

fn district_of(chunk: Key) -> Key {
    chunk.parent().filter(|_| chunk.level() == 1).unwrap_or(chunk)
}

impl Districts {
    /// Notes that a chunk's lamps have changed.
    pub fn touch(&mut self, chunk: Key) {
        self.stale.insert(district_of(chunk));
    }

    /// Notes that a chunk has come or gone.
    pub fn set_exists(&mut self, chunk: Key, exists: bool) {
        let chunks = &mut self.all.entry(district_of(chunk)).or_default().chunks;
        _ = if exists { chunks.insert(chunk) } else { chunks.remove(&chunk) };
        // The district itself has then come or gone.
        if chunks.len() == usize::from(exists) {
            self.touch(chunk);
        }
    }

    pub fn touch_all(&mut self) {
        self.stale.extend(self.all.keys());
    }

    /// Notes a change to a lamp that stays in its layer and level, unless the summary still holds.
    pub fn update(&mut self, level: u32, old: &Record, new: &Record) {
        let [from, to] = [old, new].map(|it| Key::at(level, it.position()));
        let own = self.get(&district_of(to)).map(|it| it.own).unwrap_or_default();
        let place = |it: &Record| (it.channel, it.has_halo, block_of(it.position()));
        let has_grown = new.candela().max_element() > own.brightest || new.range() > own.farthest;
        if has_grown || place(old) != place(new) {
            [from, to].into_iter().for_each(|it| self.touch(it));
        }
    }

    /// Brings the stale districts, and all above them, up to date.
    pub fn refit(
        &mut self,
        (chunks, carrier, are_moving): (&Chunks, u32, bool),
        records: &Records,
        words: &mut Table<u32>,
    ) -> Result<(), InvalidValue> {
        let (stale, mut outcome) = (std::mem::take(&mut self.stale), Ok(()));
        let (mut due, mut slots) = (stale.clone(), Vec::new());
        // Keys sort by level, so children come first.
        while let Some(key) = due.pop_first() {
            let mut district = self.all.remove(&key).unwrap_or_default();
            if stale.contains(&key) {
                slots.clear();
                for key in &district.chunks {
                    chunks[key].residents(*key, records, &mut slots);
                }
                let lamps = slots.iter().map(|&slot| Summary::of(&records.lamp(slot)));
                let own = lamps.fold(default(), Summary::merge);
                district.own = if are_moving { own.in_whole_blocks() } else { own };
                slots.retain(|&slot| records.lamp(slot).has_halo == 1);
                let lists = slots.chunks(HALO_LIST).flat_map(|slots| {
                    HaloList { count: slots.len() as u32, carrier }
                        .pack()
                        .into_iter()
                        .chain(slots.iter().copied())
                });
                words.free(std::mem::take(&mut district.halos));
                outcome = outcome.and(
                    words.insert(&lists.collect::<Vec<_>>()).map(|span| district.halos = span),
                );
            }
            district.children.retain(|child| self.all.contains_key(child));
            district.all = district
                .children
                .iter()
                .map(|child| self.all[child].all)
                .fold(district.own, Summary::merge);
            if let Some(parent) = key.parent() {
                self.all.entry(parent).or_default().children.insert(key);
                due.insert(parent);
            }
            if !district.chunks.is_empty() || !district.children.is_empty() {
                self.all.insert(key, district);
            }
        }
        outcome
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
