//! The part of the shadow table that is written anew in each frame: each [`Live`], then the casters.

use bevy::platform::collections::HashMap;

use super::{atlas::Atlas, casters::Casters, scene::Scene, tile::Live};
use crate::{
    index::Slot,
    packing::{Span, Texel},
};

#[derive(Default)]
pub(super) struct LiveLamps {
    /// Their order is kept from frame to frame, so that the directory seldom changes.
    slots: Vec<Slot>,
    span: Span,
}

impl LiveLamps {
    pub fn address(&self) -> u32 {
        self.span.start
    }

    /// `moving` has those lamps. The frame is so many `seconds` long.
    pub fn write(
        &mut self,
        moving: impl Iterator<Item = (Slot, Live)>,
        casters: &Casters,
        scene: &Scene,
        tiles: &mut Atlas,
        seconds: f32,
    ) {
        let mut all: HashMap<_, _> = moving.collect();
        let at_rest = |slot| Live::at_rest(&scene.index.lamp(slot).unwrap_or_default());
        for (slot, tile, share) in tiles.fade(seconds) {
            let live = all.entry(slot).or_insert_with(|| at_rest(slot));
            (live.old_tile, live.fading) = (tile.pack()[0], share);
        }
        for &(slot, _) in &casters.lamps {
            all.entry(slot).or_insert_with(|| at_rest(slot));
        }
        let head = all.len() * size_of::<[Texel; 2]>() / size_of::<u32>();
        for &(slot, lists) in &casters.lamps {
            all.entry(slot).and_modify(|live| live.casters = head as u32 + lists);
        }
        let len = (head + casters.words.len()).div_ceil(4);
        if len > self.span.len as usize || len < self.span.len as usize / 4 {
            tiles.table.free(self.span);
            self.span = tiles.allocate(len * 3 / 2).unwrap_or_default();
        }
        if len > self.span.len as usize {
            all.clear();
        }

        let mut nth = 0;
        while let Some(&slot) = self.slots.get(nth) {
            if all.contains_key(&slot) {
                nth += 1;
            } else {
                tiles.set_live(self.slots.swap_remove(nth), None);
            }
        }
        let mut lives: Vec<_> = self.slots.iter().filter_map(|slot| all.remove(slot)).collect();
        self.slots.extend(all.keys());
        lives.extend(all.values());
        let mut words = Vec::with_capacity(4 * len);
        for (nth, (&slot, mut live)) in self.slots.iter().zip(lives).enumerate() {
            live.tile = tiles.tile(slot).pack()[0];
            words.extend(live.pack());
            tiles.set_live(slot, Some(nth));
        }
        if !words.is_empty() {
            words.extend(&casters.words);
            words.resize(4 * len, 0);
            tiles.table.write(self.span.start, words.as_chunks().0);
        }
    }
}
