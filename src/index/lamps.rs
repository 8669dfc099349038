//! Every lamp in the world: adding, moving, removing and finding them.

use std::hash::{Hash, Hasher};

use bevy::{
    ecs::entity::EntityHash,
    math::Vec3A,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{
    districts::block_of,
    key::{ChunkRange, Key, LEVELS},
    layer::{Layer, Motion},
    record::{Packed, Record},
    texels::{RECORD_TEXELS, Records, Slot, slots},
};
use crate::{
    packing::{Span, Table},
    problem::{InvalidValue, require},
    sky::SKY_MAP_SIZE,
};

/// The most lamps there can be, if the device's textures are large enough.
const MOST_LAMPS: usize = 4_000_000;
/// What has moved counts as fixed again after one to two periods of this many frames.
const REST_FRAMES: u32 = 64;
/// Each pixel looks for lamps on each carrier, so there are only so many, for sets of so many lamps.
pub(super) const MOST_CARRIERS: usize = 8;
const WORTH_CARRYING: u32 = 256;
/// The table of records begins with so many texels for the frame's values, and then the carriers'.
pub(crate) const FRAME_TEXELS: u32 = 6;
/// After those comes the sky map, from this texel.
pub(crate) const SKY_MAP: u32 = SKY_MAP_SIZE.x;

/// The first two layers. The carriers' follow.
pub(super) const FIXED: usize = 0;
pub(super) const MOVING: usize = 1;

/// What some lamps belong to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Lamp(Entity),
    Set(Entity),
}

impl Owner {
    pub fn entity(self) -> Entity {
        let (Self::Lamp(entity) | Self::Set(entity)) = self;
        entity
    }
}

/// An entity's own hash keeps a query's order, and so spares a cache miss for each moving lamp.
impl Hash for Owner {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entity().hash(state);
    }
}

/// What has happened to a fixed lamp.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Displacement {
    Came,
    Went,
    SetOff,
    /// With a shift of the origin, or with a carried set that has come to rest.
    Shifted,
    /// It is where it was, with other layers or another radius.
    Altered,
}

/// An owner's lamps.
#[derive(Clone, Copy)]
struct Run {
    slots: Span,
    layer: usize,
    last_moved: u32,
    /// Those that list its first lamp, once it has been placed anew.
    chunks: Option<ChunkRange>,
    /// How far that lamp may yet [sweep](Record::sweep_to) and be sure to keep them.
    leeway: f32,
}

#[derive(Resource)]
pub(crate) struct LampIndex {
    pub(super) records: Records,
    /// The table of cells, lists and gains.
    pub(super) words: Table<u32>,
    /// Where the gains are among the words.
    pub(super) gains: Span,
    pub(super) layers: [Layer; 2 + MOST_CARRIERS],
    runs: HashMap<Owner, Run, EntityHash>,
    frame: u32,
    /// The carried sets that have come to rest in this frame.
    rested: Vec<Owner>,
    /// What has been displaced in the last frame, and since.
    displaced: [Vec<(Span, Displacement)>; 2],
}

impl Default for LampIndex {
    fn default() -> Self {
        let (mut records, mut words) = (Records::new(), Table::new(1 << 27));
        records.allocate((SKY_MAP + SKY_MAP_SIZE.element_product()) as usize).ok();
        // Zero is never the address of a list.
        words.allocate(1).ok();
        let (gains, runs, displaced, mut layers): (_, _, _, [Layer; _]) = default();
        layers[MOVING].motion = Motion::Moving;
        Self { records, words, gains, layers, runs, frame: 0, rested: Vec::new(), displaced }
    }
}

impl LampIndex {
    pub fn len(&self) -> usize {
        self.layers.iter().map(Layer::len).sum()
    }

    pub fn fixed(&self) -> &Layer {
        &self.layers[FIXED]
    }

    /// The lamp in a slot, where it is in the world. One that was noted in an earlier frame may be gone.
    pub fn lamp(&self, slot: Slot) -> Option<Record> {
        let lamp = self.records.lamp(slot);
        let is_reused =
            self.layers.iter().any(|it| it.grids.directory.span.range().contains(&slot));
        let carrier = self.layers.iter().find(|it| it.carried().range().contains(&slot));
        (lamp.exists() && !is_reused).then(|| carrier.unwrap_or(self.fixed()).to_world(lamp))
    }

    /// The same, for a slot that the fixed layer lists.
    #[inline]
    pub fn fixed_lamp(&self, slot: Slot) -> Record {
        self.records.lamp(slot)
    }

    /// The lamps that stand in one chunk of a layer.
    pub fn residents(&self, layer: &Layer, key: Key) -> Vec<Slot> {
        let mut found = Vec::new();
        layer.chunks().get(&key).inspect(|it| it.residents(key, &self.records, &mut found));
        found
    }

    pub fn all_fixed(&self) -> impl Iterator<Item = Slot> {
        self.fixed().chunks().keys().flat_map(|&key| self.residents(self.fixed(), key))
    }

    /// The fixed lamps that stand within two chunks of any of the points.
    pub fn fixed_around(&self, points: &[Vec3A]) -> impl Iterator<Item = Slot> {
        let levels = || (1..=LEVELS).filter(|&level| self.fixed().uses(level));
        let keys =
            points.iter().flat_map(|&it| levels().flat_map(move |level| Key::around(level, it, 2)));
        keys.collect::<HashSet<_>>().into_iter().flat_map(|key| self.residents(self.fixed(), key))
    }

    pub fn is_fixed(&self, slot: Slot) -> bool {
        let lamp = self.records.lamp(slot);
        self.fixed()
            .chunks()
            .get(&Key::at(ChunkRange::of(&lamp).level, lamp.position()))
            .is_some_and(|chunk| chunk.slots().contains(&slot))
    }

    /// Visits every lamp that may reach a point.
    pub fn search(&self, point: Vec3A, mut visit: impl FnMut(Record)) {
        for layer in self.layers.iter().filter(|layer| !layer.chunks().is_empty()) {
            layer.search(point, &self.records, |slot| {
                visit(layer.to_world(self.records.lamp(slot)))
            });
        }
    }

    /// The slots of this frame's displacements, in their order.
    pub fn displaced(&self) -> impl Iterator<Item = (Slot, Displacement)> {
        self.displaced[0].iter().flat_map(|&(span, how)| slots(span).map(move |slot| (slot, how)))
    }

    /// The bytes that the lamps take on the CPU and the GPU together.
    pub fn bytes(&self) -> usize {
        let on_gpu = self.records.table.len() as usize * 16 + self.words.len() as usize * 4;
        let layers: usize = self.layers.iter().map(Layer::heap_bytes).sum();
        on_gpu
            + self.records.texels.heap_bytes()
            + layers
            + self.runs.capacity() * size_of::<(Owner, Run)>()
    }

    /// An owner's first lamp.
    #[inline]
    pub(super) fn first(&self, owner: Owner) -> Option<Record> {
        self.runs.get(&owner).map(|run| self.records.lamp(run.slots.start))
    }

    /// Moves a lamp that has moved before, as most do in most frames. Returns false if it has to be
    /// placed instead.
    #[inline]
    pub(super) fn nudge(&mut self, lamp: Entity, position: Vec3A, forward: Vec3A) -> bool {
        let run = self.runs.get_mut(&Owner::Lamp(lamp));
        let Some(run) = run.filter(|run| run.layer == MOVING) else { return false };
        let (slot, layer) = (run.slots.start, &mut self.layers[MOVING]);
        let stored = self.records.packed(slot);
        let Ok(new) = Record::unpack(stored).placed(position, forward) else { return false };
        let packed = new.repack(stored);
        if packed == stored {
            return true;
        }
        let (old, new) = (Record::unpack(stored), Record::unpack(packed));
        let Some(listed) = run.chunks else { return false };
        run.leeway -= old.sweep_to(&new);
        if run.leeway < 0.0 {
            let (chunks, leeway) = ChunkRange::with_leeway(packed);
            if chunks.level != listed.level {
                return false;
            }
            if chunks != listed {
                layer.relist(slot, listed, chunks);
            }
            (run.chunks, run.leeway) = (Some(chunks), leeway);
        }
        if block_of(position) != block_of(old.position()) {
            layer.districts.update(
                listed.level,
                slot,
                &Record::unpack(stored),
                &Record::unpack(packed),
            );
        }
        self.records.write(slot, packed);
        layer.touch();
        run.last_moved = self.frame;
        true
    }

    /// Gives an owner these lamps. Those that reach other points than before become moving ones,
    /// unless `all_has_shifted`: then they keep their layer.
    pub(super) fn place(
        &mut self,
        owner: Owner,
        lamps: &[Packed],
        all_has_shifted: bool,
    ) -> Result<(), InvalidValue> {
        let len = lamps.len() * RECORD_TEXELS as usize;
        let Some(run) = self.runs.get_mut(&owner).filter(|run| run.slots.len as usize == len)
        else {
            return self.add(owner, lamps);
        };
        let new = |slot| Record::unpack(lamps[((slot - run.slots.start) / RECORD_TEXELS) as usize]);
        let pairs = || self.records.records(run.slots).map(|(slot, old)| (old, new(slot)));
        if pairs().any(|(old, new)| old.extra != new.extra) {
            return self.add(owner, lamps);
        }
        let layer = &mut self.layers[run.layer];
        let has_moved = pairs().any(|(old, new)| old.reach() != new.reach());
        let is_altered =
            run.layer == FIXED && pairs().any(|(old, new)| old.shadow_key() != new.shadow_key());
        let is_relisted = has_moved
            && (run.layer != MOVING || pairs().any(|it| chunks_of(&it.0) != chunks_of(&it.1)));
        if is_relisted {
            layer.remove(run.slots, &self.records);
        } else {
            for (slot, old) in self.records.lamps(run.slots) {
                layer.districts.update(ChunkRange::of(&old).level, slot, &old, &new(slot));
            }
        }
        if has_moved {
            layer.touch();
        }
        slots(run.slots).zip(lamps).for_each(|(slot, new)| self.records.write(slot, *new));
        (run.chunks, run.leeway) = (chunks_of(&self.records.lamp(run.slots.start)), 0.0);
        if has_moved && run.layer != MOVING {
            let how = if all_has_shifted { Displacement::Shifted } else { Displacement::SetOff };
            self.displaced[1].push((run.slots, how));
        } else if is_altered {
            self.displaced[1].push((run.slots, Displacement::Altered));
        }
        if has_moved && !all_has_shifted {
            (run.layer, run.last_moved) = (MOVING, self.frame);
        }
        if is_relisted {
            self.layers[run.layer].insert(run.slots, &self.records);
        }
        Ok(())
    }

    pub(super) fn has_room_for(&self, more: usize) -> Result<(), InvalidValue> {
        let total = self.len().saturating_add(more);
        require(total <= MOST_LAMPS, "the number of lamps", total, "at most 4,000,000")
    }

    fn add(&mut self, owner: Owner, lamps: &[Packed]) -> Result<(), InvalidValue> {
        self.remove(owner);
        self.has_room_for(lamps.len())?;
        let span = self.records.allocate(lamps.len() * RECORD_TEXELS as usize)?;
        slots(span).zip(lamps).for_each(|(slot, lamp)| self.records.write(slot, *lamp));
        self.layers[FIXED].insert(span, &self.records);
        self.runs.insert(
            owner,
            Run { slots: span, layer: FIXED, last_moved: 0, chunks: None, leeway: 0.0 },
        );
        let how =
            if self.rested.contains(&owner) { Displacement::Shifted } else { Displacement::Came };
        self.displaced[1].push((span, how));
        Ok(())
    }

    pub(super) fn remove(&mut self, owner: Owner) {
        if let Some(run) = self.runs.remove(&owner) {
            self.layers[run.layer].remove(run.slots, &self.records);
            self.records.free(run.slots);
            self.displaced[1].push((run.slots, Displacement::Went));
            if run.layer > MOVING {
                self.layers[run.layer].motion = Motion::Fixed;
            }
        }
    }

    pub(super) fn is_carried(&self, owner: Owner) -> bool {
        self.runs.get(&owner).is_some_and(|run| run.layer > MOVING)
    }

    /// Moves an owner's lamps as one, from where they were placed. Returns false if they are too
    /// few for that, or no carrier is free.
    pub(super) fn carry(&mut self, owner: Owner, pose: Isometry3d) -> bool {
        let is_large = |run: &&mut Run| run.slots.len >= WORTH_CARRYING * RECORD_TEXELS;
        let Some(run) = self.runs.get_mut(&owner).filter(is_large) else { return false };
        let carrier_of =
            |span| (MOVING + 1..).zip(&self.layers[MOVING + 1..]).find(|it| it.1.carried() == span);
        let Some((layer, _)) = carrier_of(run.slots).or(carrier_of(default())) else {
            return false;
        };
        let motion = Motion::Carried(run.slots, pose);
        if std::mem::replace(&mut self.layers[layer].motion, motion) != motion {
            run.last_moved = self.frame;
        }
        if run.layer != layer {
            self.layers[std::mem::replace(&mut run.layer, layer)].remove(run.slots, &self.records);
            self.layers[layer].insert(run.slots, &self.records);
            self.displaced[1].push((run.slots, Displacement::SetOff));
        }
        true
    }

    /// Begins a frame, and makes fixed what has come to rest. Returns the carried sets among that,
    /// which it has removed to be placed again.
    pub(super) fn settle(&mut self) -> Vec<Owner> {
        self.frame = self.frame.wrapping_add(1);
        self.rested.clear();
        if !self.frame.is_multiple_of(REST_FRAMES) || self.len() == self.fixed().len() {
            return Vec::new();
        }
        let mut carried = Vec::new();
        let moved = self.runs.iter_mut().filter(|(_, run)| run.layer != FIXED);
        for (&owner, run) in
            moved.filter(|(_, run)| self.frame.wrapping_sub(run.last_moved) >= REST_FRAMES)
        {
            if run.layer == MOVING {
                self.layers[MOVING].remove(run.slots, &self.records);
                self.layers[FIXED].insert(run.slots, &self.records);
                run.layer = FIXED;
            } else {
                carried.push(owner);
            }
        }
        carried.iter().for_each(|&owner| self.remove(owner));
        self.rested.clone_from(&carried);
        carried
    }

    /// Ends the frame's changes.
    pub(super) fn close(&mut self) {
        self.displaced[0] = std::mem::take(&mut self.displaced[1]);
    }
}

fn chunks_of(lamp: &Record) -> Option<ChunkRange> {
    lamp.exists().then(|| ChunkRange::of(lamp))
}
