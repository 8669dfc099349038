//! Every lamp in the world, in the form that the GPU reads.

use bevy::{camera::primitives::Frustum, math::Vec3A, prelude::*};

use super::{
    audience::Audiences,
    board::{Channel, Switchboard},
    index::{Cover, Layer, View, layout::LEVELS},
    record::{CHANNEL_BITS, FRAME_TEXELS, Record, Slot},
    table::{Mirrored, Span, Table},
};
use crate::problem::{InvalidValue, Problems, require};

/// The most lamps there can be, if the device's textures are large enough.
const MOST_LAMPS: usize = 4_000_000;

/// The table of lamp records and chunk directories.
pub(crate) type Records = Mirrored<[u32; 4]>;

/// Which layer of the index a lamp is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Motion {
    Fixed,
    Moving,
}

#[derive(Resource)]
pub(crate) struct LampStore {
    pub records: Records,
    /// The table of cells, lamp lists and gains.
    pub words: Table<u32>,
    pub board: Switchboard,
    pub audiences: Audiences,
    pub fixed: Layer,
    pub moving: Layer,
    /// Slots that have come, gone or begun to move since the shadows last looked.
    pub displaced: Option<Vec<Slot>>,
}

impl Default for LampStore {
    fn default() -> Self {
        let (mut words, mut records) = (Table::new(1 << CHANNEL_BITS), Records::new(1 << 24));
        records.allocate(FRAME_TEXELS as usize).ok();
        Self {
            records,
            board: Switchboard::new(&mut words),
            audiences: default(),
            words,
            fixed: Layer::new(Motion::Fixed),
            moving: Layer::new(Motion::Moving),
            displaced: None,
        }
    }
}

pub(super) fn read(records: &Records, slot: Slot) -> Record {
    bytemuck::cast([records.get(slot), records.get(slot + 1)])
}

impl LampStore {
    pub fn len(&self) -> usize {
        self.fixed.lamps + self.moving.lamps
    }

    pub fn record(&self, slot: Slot) -> Record {
        read(&self.records, slot)
    }

    /// The record in a slot that was noted in an earlier frame, unless it has been put to other use.
    pub fn lamp(&self, slot: Slot) -> Option<Record> {
        let directories = [self.fixed.directory.span, self.moving.directory.span];
        let taken = directories.iter().any(|span| (span.start..span.end()).contains(&slot));
        Some(self.record(slot)).filter(|record| !taken && record.exists())
    }

    /// The candela that a lamp gives at this moment.
    pub fn candela(&self, record: &Record) -> Vec3 {
        record.candela() * self.board.gain(record.channel_address())
    }

    /// Every lamp that may reach `point`.
    pub fn near(&self, point: Vec3A) -> impl Iterator<Item = Record> {
        self.fixed.near(point).chain(self.moving.near(point)).map(|slot| self.record(slot))
    }

    /// The levels of the index that have a lamp that is on, four bits each.
    pub fn lit_levels(&self) -> u32 {
        let in_use = |&level: &u32| self.fixed.uses(level) || self.moving.uses(level);
        let levels = (1..=LEVELS).filter(in_use).fold(0, |levels, level| levels << 4 | level);
        if self.board.any_on() { levels } else { 0 }
    }

    pub(super) fn allocate(&mut self, lamps: usize) -> Result<Span, InvalidValue> {
        let total = self.len().saturating_add(lamps);
        require(total <= MOST_LAMPS, "the number of lamps", total, "at most 4,000,000")?;
        self.records.allocate(2 * lamps)
    }

    /// Fills an allocated slot with a fixed lamp.
    pub(super) fn insert(&mut self, slot: Slot, record: Record) -> Cover {
        let cover = Cover::of(&record);
        self.write(slot, record);
        self.fixed.insert(slot, cover, &record);
        self.displace(slot);
        cover
    }

    /// Changes a lamp's light, but not what it reaches.
    pub(super) fn restyle(&mut self, slot: Slot, record: Record, cover: Cover, motion: Motion) {
        self.write(slot, record.with_lent(self.record(slot).lent()));
        self.layer(motion).note_brightness(cover, &record);
    }

    /// Changes the switch and the audience of the lamp in a slot, if there is one.
    pub(super) fn rewire(&mut self, slot: Slot, channel: Channel, audience: u32) {
        let record = self.record(slot);
        if record.exists() {
            self.write(slot, record.wired(channel).with_audience(audience));
        }
    }

    /// Changes what a lamp reaches, which makes it a moving one.
    pub(super) fn shift(
        &mut self,
        slot: Slot,
        record: Record,
        was: Cover,
        motion: Motion,
    ) -> Cover {
        let (old, cover) = (self.record(slot), Cover::of(&record));
        self.write(slot, record.with_lent(old.lent()));
        if (motion, was) != (Motion::Moving, cover) || old.candela() != record.candela() {
            self.layer(motion).remove(slot, was);
            self.moving.insert(slot, cover, &record);
        }
        self.moving.touch();
        if motion == Motion::Fixed {
            self.displace(slot);
        }
        cover
    }

    /// Makes a moving lamp a fixed one.
    pub(super) fn settle(&mut self, slot: Slot, cover: Cover) {
        self.moving.remove(slot, cover);
        self.fixed.insert(slot, cover, &read(&self.records, slot));
    }

    pub(super) fn remove(&mut self, slot: Slot, cover: Cover, motion: Motion) {
        self.layer(motion).remove(slot, cover);
        self.records.free(Span { start: slot, len: 2 });
        self.displace(slot);
    }

    /// Removes the fixed lamps of a set.
    pub(super) fn remove_all(&mut self, slots: Span) {
        let records = (slots.start..slots.end()).step_by(2).map(|slot| read(&self.records, slot));
        self.fixed.remove_all(slots, records.filter(Record::exists).map(|lamp| Cover::of(&lamp)));
        self.records.free(slots);
        (slots.start..slots.end()).step_by(2).for_each(|slot| self.displace(slot));
    }

    /// Hands some steps of a lamp's light to a Bevy light, or takes them back.
    pub(super) fn lend(&mut self, slot: Slot, steps: u32) {
        if let Some(record) = self.lamp(slot).filter(|record| record.lent() != steps) {
            self.write(slot, record.with_lent(steps));
        }
    }

    /// Starts keeping what a renderer needs, for textures of `capacity` texels.
    pub fn upload_up_to(&mut self, capacity: u32, is_software: bool) {
        self.records.table.upload_up_to(capacity);
        self.words.upload_up_to(capacity);
        // Pixels are so dear there that nearly every moving chunk is worth a grid.
        if is_software {
            self.moving.plain_below = 3.0;
        }
    }

    /// Queues everything for upload again, for a GPU that has lost it.
    pub fn rewrite(&mut self) {
        self.records.touch_all();
        self.board.rewrite(&mut self.words);
        self.fixed.touch_all();
        self.moving.touch_all();
    }

    /// Brings the index up to date. Moving lamps are only indexed where some frustum can see them.
    pub(super) fn flush(&mut self, views: &[View]) -> Result<(), InvalidValue> {
        let fixed = self.fixed.flush(&mut self.records, &mut self.words, views);
        if !self.board.any_on() {
            return fixed;
        }
        fixed.and(self.moving.flush(&mut self.records, &mut self.words, views))
    }

    /// The bytes that the lamps take on the CPU and the GPU together.
    pub fn bytes(&self) -> usize {
        let on_gpu = self.records.table.len() as usize * 16 + self.words.len() as usize * 4;
        on_gpu + self.records.heap_bytes() + self.fixed.heap_bytes() + self.moving.heap_bytes()
    }

    fn layer(&mut self, motion: Motion) -> &mut Layer {
        match motion {
            Motion::Fixed => &mut self.fixed,
            Motion::Moving => &mut self.moving,
        }
    }

    fn write(&mut self, slot: Slot, record: Record) {
        let [first, second]: [[u32; 4]; 2] = bytemuck::cast(record);
        self.records.set(slot, first);
        self.records.set(slot + 1, second);
    }

    fn displace(&mut self, slot: Slot) {
        if let Some(displaced) = &mut self.displaced {
            displaced.push(slot);
        }
    }
}

pub(super) fn update_index(
    mut store: ResMut<LampStore>,
    cameras: Query<(Ref<Camera>, Ref<Frustum>, &GlobalTransform), With<Camera3d>>,
    mut problems: ResMut<Problems>,
) {
    // Only a renderer reads the grids. Queries use the chunks, which are always up to date.
    if !store.words.uploaded {
        store.fixed.skip_flush();
        return;
    }
    if cameras.iter().any(|(camera, frustum, _)| camera.is_changed() || frustum.is_changed()) {
        store.moving.touch();
    }
    let active = cameras.iter().filter(|(camera, ..)| camera.is_active);
    let views = active.map(|(camera, frustum, transform)| {
        let (projection, size) = (camera.clip_from_view(), camera.physical_viewport_size());
        let scale = projection.y_axis.y * size.unwrap_or_default().y as f32 / 2.0;
        let clip_from_world = projection * transform.affine().inverse();
        View { frustum: frustum.into_inner(), clip_from_world, scale }
    });
    let views: Vec<_> = views.collect();
    problems.check(store.flush(&views));
}
