//! Keeps the store in step with `Lamp` entities.

use bevy::{camera::visibility::RenderLayers, ecs::entity_disabling::Disabled, prelude::*};

use super::{
    BakedLamp, Lamp, LampStore, Wiring,
    index::Cover,
    record::{Record, Slot},
    set::PlacedSet,
    store::Motion,
};
use crate::problem::Problems;

/// A lamp that has moved counts as fixed again after one to two periods of this many frames.
const REST_FRAMES: u32 = 64;

#[derive(Resource)]
pub(super) struct ObeysVisibility(pub bool);

/// What the store holds for a `Lamp` entity.
#[derive(Component, Default)]
pub(super) struct Placed {
    /// The last good record, kept while the lamp is hidden.
    record: Record,
    /// Whether `record` has had a good position.
    located: bool,
    entry: Option<Entry>,
    last_moved: u32,
}

#[derive(Clone, Copy)]
struct Entry {
    slot: Slot,
    cover: Cover,
    motion: Motion,
}

impl Placed {
    pub fn remove(&mut self, store: &mut LampStore) {
        if let Some(Entry { slot, cover, motion }) = self.entry.take() {
            store.remove(slot, cover, motion);
        }
    }
}

pub(super) type AudienceParts = (Option<&'static RenderLayers>, Has<BakedLamp>);

pub(super) fn change_audience<E: EntityEvent>(
    event: On<E, (RenderLayers, BakedLamp)>,
    mut placed: Query<AnyOf<(&mut Placed, &mut PlacedSet)>>,
) {
    let Ok((lamp, set)) = placed.get_mut(event.event_target()) else { return };
    lamp.into_iter().for_each(|mut lamp| lamp.set_changed());
    set.into_iter().for_each(|mut set| set.set_changed());
}

pub(super) fn place_lamps(
    mut lamps: ParamSet<(
        Query<
            (
                Ref<Lamp>,
                &GlobalTransform,
                &InheritedVisibility,
                &Wiring,
                AudienceParts,
                &mut Placed,
            ),
            Or<(
                Changed<Lamp>,
                Changed<GlobalTransform>,
                Changed<InheritedVisibility>,
                Changed<Wiring>,
                Changed<RenderLayers>,
                Changed<Placed>,
            )>,
        >,
        Query<&mut Placed>,
    )>,
    obeys_visibility: Res<ObeysVisibility>,
    mut store: ResMut<LampStore>,
    mut problems: ResMut<Problems>,
    mut frame: Local<u32>,
) {
    *frame = frame.wrapping_add(1);
    let store = &mut *store;
    for (lamp, transform, visibility, wiring, (layers, is_baked), mut placed) in &mut lamps.p0() {
        let placed = placed.bypass_change_detection();
        let changed = lamp.is_changed().then(|| problems.check(Record::new(&lamp))).flatten();
        let record = changed.unwrap_or(placed.record);
        let forward = -transform.affine().matrix3.z_axis;
        let located = problems.check(record.placed(transform.translation_vec3a(), forward));
        match located {
            Some(record) => (placed.record, placed.located) = (record, true),
            None if !placed.located => placed.record = record,
            None => {}
        }
        if !placed.record.exists() || !placed.located || (obeys_visibility.0 && !visibility.get()) {
            placed.remove(store);
            continue;
        }
        let channel = wiring.channel.unwrap_or_else(|| store.board.channel(0, 0));
        let audience = problems.check(store.audiences.index_of(layers, is_baked));
        let record = placed.record.wired(channel).with_audience(audience.unwrap_or_default());
        match &mut placed.entry {
            Some(entry) if store.record(entry.slot).same_reach(&record) => {
                store.restyle(entry.slot, record, entry.cover, entry.motion);
            }
            Some(entry) => {
                entry.cover = store.shift(entry.slot, record, entry.cover, entry.motion);
                (entry.motion, placed.last_moved) = (Motion::Moving, *frame);
            }
            None => {
                placed.entry = problems.check(store.allocate(1)).map(|span| {
                    let cover = store.insert(span.start, record);
                    Entry { slot: span.start, cover, motion: Motion::Fixed }
                });
            }
        }
    }

    if frame.is_multiple_of(REST_FRAMES) && store.moving.lamps > 0 {
        for mut placed in &mut lamps.p1() {
            let placed = placed.bypass_change_detection();
            if let Some(entry) = &mut placed.entry
                && entry.motion == Motion::Moving
                && frame.wrapping_sub(placed.last_moved) >= REST_FRAMES
            {
                store.settle(entry.slot, entry.cover);
                entry.motion = Motion::Fixed;
            }
        }
    }
}

pub(super) fn remove_lamp(
    removed: On<Remove, (Lamp, Placed)>,
    mut lamps: Query<&mut Placed, Allow<Disabled>>,
    mut store: ResMut<LampStore>,
) {
    if let Ok(mut placed) = lamps.get_mut(removed.entity) {
        std::mem::take(&mut *placed).remove(&mut store);
    }
}
