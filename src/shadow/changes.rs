//! Finding the fixed lamps that changes in the blockers reach, a chunk at a time.

use bevy::prelude::*;

use crate::index::{Key, LampIndex, Slot};

/// They are gone through in rounds, so that what keeps changing does not start one anew each frame.
#[derive(Default)]
pub(super) struct Changes {
    /// Those of this round.
    pub boxes: Vec<Aabb3d>,
    /// The chunks that it has yet to visit.
    chunks: Vec<Key>,
    next_round: Vec<Aabb3d>,
}

impl Changes {
    pub fn is_done(&self) -> bool {
        self.chunks.is_empty() && self.next_round.is_empty()
    }

    /// Begins a frame, and a round if the last is over.
    pub fn add(&mut self, changes: &[Aabb3d], index: &LampIndex) {
        self.next_round = few(&[&self.next_round, changes].concat());
        if self.chunks.is_empty() {
            self.boxes = std::mem::take(&mut self.next_round);
            self.chunks = index.fixed().chunks_touching(&self.boxes);
        }
    }

    /// The lamps of one more chunk. A lamp comes once for each chunk that it reaches into.
    pub fn next(&mut self, index: &LampIndex) -> Option<Vec<Slot>> {
        let listed =
            index.fixed().chunks().get(&self.chunks.pop()?).map_or(&[][..], |it| it.slots());
        let is_reached = |&slot: &Slot| {
            let reach = index.fixed_lamp(slot).bounds();
            self.boxes.iter().any(|it| it.intersects(&reach))
        };
        Some(listed.iter().copied().filter(is_reached).collect())
    }
}

/// Among very many changes, it is quicker to trace a few lamps needlessly than to sort it out.
pub(crate) fn few(changes: &[Aabb3d]) -> Vec<Aabb3d> {
    let merged = |run: &[Aabb3d]| run.iter().fold(run[0], |all, change| all.merge(change));
    let mut changes = changes.to_vec();
    // Neighbours are merged, in strips of a chunk's width.
    changes.sort_unstable_by_key(|it| ((it.min.x / 64.0) as i32, it.min.z as i32));
    changes.chunks(changes.len().div_ceil(64).max(1)).map(merged).collect()
}
