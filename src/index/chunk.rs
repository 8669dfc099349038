//! The lamps that may reach into one column of space.

use std::sync::OnceLock;

use bevy::{math::Vec3A, platform::collections::HashMap, shape::Aabb3d};

use super::{
    key::Key,
    texels::{Records, Slot},
};
use crate::{blocker::Bvh, noise::random, packing::Span};

/// Among more lamps than this, a tree finds a point's sooner than trying them all.
const CROWD: usize = 64;

pub(super) type Chunks = HashMap<Key, Chunk>;

#[derive(Default)]
pub(crate) struct Chunk {
    slots: Vec<Slot>,
    revision: u32,
    pub(super) grid: Span,
    /// Built when a query first needs it.
    tree: OnceLock<Option<Box<Bvh<Slot>>>>,
}

impl Chunk {
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// Changes whenever its slots do.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub(super) fn edit(&mut self, revision: u32) -> &mut Vec<Slot> {
        (self.revision, self.tree) = (revision, OnceLock::new());
        &mut self.slots
    }

    /// Adds the lamps that stand in it to `found`. About half do, so this has no branch to guess at.
    pub(super) fn residents(&self, key: Key, records: &Records, found: &mut Vec<Slot>) {
        let (is_home_of, mut end) = (key.is_home_of(), found.len());
        found.resize(end + self.slots.len(), 0);
        for &slot in &self.slots {
            found[end] = slot;
            end += usize::from(is_home_of(&records.lamp(slot)));
        }
        found.truncate(end);
    }

    /// Visits the lamps that may reach a point. They must not move while they are in the chunk.
    pub(super) fn search(&self, point: Vec3A, records: &Records, mut visit: impl FnMut(Slot)) {
        // The builder takes quadratic time over equal boxes, so each is a little larger in its own way.
        let bounds = |&slot: &Slot| {
            let (lamp, slack) = (records.lamp(slot), |sides: [u32; 3]| {
                Vec3A::from(sides.map(|it| random(slot, it)))
            });
            let (Aabb3d { min, max }, most) = (lamp.bounds(), 0.05 * lamp.range());
            Aabb3d { min: min - slack([0, 1, 2]) * most, max: max + slack([3, 4, 5]) * most }
        };
        let build = || Bvh::new(&self.slots, bounds).map(Box::new);
        match (self.slots.len() > CROWD).then(|| self.tree.get_or_init(build)) {
            Some(Some(tree)) => tree.touching(Aabb3d { min: point, max: point }, |&slot| {
                visit(slot);
                true
            }),
            _ => self.slots.iter().copied().for_each(visit),
        }
    }

    pub(super) fn shrink(&mut self) {
        self.slots.shrink_to_fit();
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.slots.capacity() * size_of::<Slot>()
    }
}
