//! The index against brute force, read from the uploaded words as a shader reads them.

use bevy::{camera::primitives::Frustum, math::Vec3A, prelude::*};
use proptest::{prelude::*, test_runner::RngSeed};

use super::{Cover, Key, Layer, View, layout::LAST_BIT};
use crate::{
    clock::{Daylight, WorldClock},
    lamp::{
        Lamp, LampOverride, LampStore,
        record::{FRAME_TEXELS, Record, Slot},
        store::Motion,
    },
    noise::random,
};

#[derive(Clone, Copy, Debug)]
struct Spec {
    position: Vec3A,
    axis: Vec3A,
    range: f32,
    angle: Option<f32>,
}

impl Spec {
    fn record(self) -> Record {
        let lamp = Lamp::new(100.0, self.range);
        let lamp = self.angle.map_or(lamp, |angle| lamp.with_beam(0.0, angle));
        Record::new(&lamp).unwrap().placed(self.position, self.axis).unwrap()
    }

    /// Leaves out the last half per cent, where the light is nil and the packing rounds.
    fn lights(self, point: Vec3A) -> bool {
        let offset = point - self.position;
        offset.length() < self.range * 0.995
            && self.angle.is_none_or(|angle| offset.angle_between(self.axis) < angle * 0.99)
    }
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Add(Spec),
    Move(usize, Spec),
    Settle(usize),
    Remove(usize),
    Flush,
}

fn spec() -> impl Strategy<Value = Spec> {
    let vector = |size: f32| prop::array::uniform3(-size..size).prop_map(Vec3A::from);
    let place = prop_oneof![
        4 => vector(80.0).prop_map(|at| at.with_y(5.0)),
        2 => vector(150.0).prop_map(|at| at * Vec3A::new(0.1, 1.0, 0.1)),
        1 => vector(40.0).prop_map(|at| at + 50_000.0),
    ];
    let range = prop_oneof![6 => 2f32..30.0, 1 => 0.5f32..2.0, 1 => 30f32..700.0];
    let axis = vector(1.0).prop_filter("an axis", |axis| axis.length() > 0.1);
    (place, axis, range, prop::option::of(0.05f32..1.55))
        .prop_map(|(position, axis, range, angle)| Spec { position, axis, range, angle })
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => spec().prop_map(Step::Add),
        4 => (any::<usize>(), spec()).prop_map(|(which, to)| Step::Move(which, to)),
        1 => any::<usize>().prop_map(Step::Settle),
        2 => any::<usize>().prop_map(Step::Remove),
        1 => Just(Step::Flush),
    ]
}

fn listed(store: &LampStore, layer: &Layer, words: &[u32], point: Vec3A) -> Vec<Slot> {
    let mut slots = Vec::new();
    let levels = (0..8).map(|nibble| store.lit_levels() >> (4 * nibble) & 15);
    for level in levels.filter(|&level| level != 0 && layer.directory.span.len > 0) {
        let key = Key::at(level, point);
        let [_, grid, bottom, shape] = store.records.get(layer.directory.find(key, &store.records));
        let (side, layers) = (shape & 255, shape >> 8 & 255);
        let y = (point.y - f32::from_bits(bottom)) * f32::from_bits(shape & 0xffff_0000);
        if y < 0.0 || y >= layers as f32 {
            continue;
        }
        let cell = ((point.xz() - key.corner()) / key.width() * side as f32).as_uvec2();
        let cell = (grid + (y as u32 * side + cell.y) * side + cell.x) as usize;
        let list = (words[cell] != 0).then(|| &words[cell + words[cell] as usize..]);
        for entry in list.unwrap_or_default() {
            slots.push(entry & !LAST_BIT);
            if entry & LAST_BIT != 0 {
                break;
            }
        }
    }
    slots
}

fn check(store: &mut LampStore, words: &mut Vec<u32>, lamps: &[(Spec, Slot, Cover, Motion)]) {
    let everything = Mat4::orthographic_rh(-1e6, 1e6, -1e6, 1e6, 1e6, -1e6);
    let view = Frustum(bevy::math::primitives::ViewFrustum::from_clip_from_world(&everything));
    // Chunks of the first level are too small on screen for a grid in every other check.
    let scale = if lamps.len().is_multiple_of(2) { 1.0 } else { 100.0 };
    store.flush(&[View { frustum: &view, clip_from_world: everything, scale }]).unwrap();
    words.resize(words.len().max(store.words.len() as usize), 0);
    for patch in store.words.take_patches() {
        words[patch.start as usize..][..patch.texels.len()].copy_from_slice(&patch.texels);
    }
    for (seed, (around, ..)) in (0..).zip(lamps) {
        for sample in 0..12 {
            let jitter = Vec3A::from([0, 1, 2].map(|axis| random(seed, 3 * sample + axis) - 0.5));
            let aim = around.axis.normalize() * random(!seed, sample);
            let point = around.position + (aim + jitter * sample as f32 / 6.0) * around.range;
            let found =
                [&store.fixed, &store.moving].map(|l| listed(store, l, words, point)).concat();
            for (spec, slot, ..) in lamps {
                let times = found.iter().filter(|found| *found == slot).count();
                assert!(times == 1 || (times == 0 && !spec.lights(point)), "{spec:?} at {point}");
            }
            assert!(found.iter().all(|found| lamps.iter().any(|lamp| lamp.1 == *found)));
        }
    }
}

fn lit_store() -> LampStore {
    let mut store = LampStore::default();
    store.words.upload_up_to(u32::MAX);
    store.board.channel(0, 0);
    let LampStore { board, words, .. } = &mut store;
    board.evaluate(&WorldClock::default(), &Daylight::default(), LampOverride::On, words);
    store
}

#[test]
fn a_lamp_that_found_the_table_full_is_listed_once_there_is_room() {
    let add = |store: &mut LampStore, x| {
        let position = Vec3A::new(x, 5.0, 32.0);
        let spec = Spec { position, axis: Vec3A::X, range: 9.0, angle: None };
        let slot = store.allocate(1).unwrap().start;
        (spec, slot, store.insert(slot, spec.record()), Motion::Fixed)
    };
    let (mut store, mut words) = (lit_store(), Vec::new());
    let first = add(&mut store, 32.0);
    check(&mut store, &mut words, &[first]);
    store.words.upload_up_to(store.words.len());

    let second = add(&mut store, -32.0);
    assert!(store.flush(&[]).is_err());
    check(&mut store, &mut words, &[first]);
    store.remove(first.1, first.2, first.3);
    check(&mut store, &mut words, &[second]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_lamp_that_lights_a_point_is_listed_once(steps in prop::collection::vec(step(), 1..200)) {
        let (mut store, mut words, mut lamps) = (lit_store(), Vec::new(), Vec::new());

        for step in steps.into_iter().chain([Step::Flush]) {
            let count = lamps.len();
            match step {
                Step::Add(spec) => {
                    let slot = store.allocate(1).unwrap().start;
                    lamps.push((spec, slot, store.insert(slot, spec.record()), Motion::Fixed));
                }
                Step::Flush => check(&mut store, &mut words, &lamps),
                _ if count == 0 => {}
                Step::Move(which, to) => {
                    let (_, slot, cover, motion) = lamps[which % count];
                    let cover = store.shift(slot, to.record(), cover, motion);
                    lamps[which % count] = (to, slot, cover, Motion::Moving);
                }
                Step::Settle(which) => {
                    let (_, slot, cover, motion) = &mut lamps[which % count];
                    if std::mem::replace(motion, Motion::Fixed) == Motion::Moving {
                        store.settle(*slot, *cover);
                    }
                }
                Step::Remove(which) => {
                    let (_, slot, cover, motion) = lamps.swap_remove(which % count);
                    store.remove(slot, cover, motion);
                }
            }
        }

        for (_, slot, cover, motion) in lamps {
            store.remove(slot, cover, motion);
        }
        store.flush(&[]).unwrap();
        prop_assert_eq!((store.records.table.len(), store.words.len()), (FRAME_TEXELS, 1));
    }
}
