//! The index against brute force, read from the uploaded words as a shader reads them.

use bevy::{camera::primitives::Frustum, ecs::system::RunSystemOnce, math::Vec3A, prelude::*};
use proptest::{prelude::*, test_runner::RngSeed};

use super::{
    Key, LampIndex, LampPlugin, Record, Slot, Wanted, districts::District, lamps::Owner,
    layer::Layer,
};
use crate::{
    lamp::{Lamp, LampSet},
    noise::random,
    problem::Problems,
    switch::{Gains, Switch},
    viewers::Viewers,
};

#[derive(Clone, Copy, Debug)]
struct Spec {
    position: Vec3A,
    axis: Vec3A,
    range: f32,
    angle: Option<f32>,
}

impl Spec {
    fn bundle(self) -> impl Bundle {
        let lamp = Lamp::new(100.0, self.range);
        let lamp = self.angle.map_or(lamp, |angle| lamp.with_beam(0.0, angle));
        (lamp, Switch::ON, self.place())
    }

    fn place(self) -> Transform {
        Transform::from_translation(self.position.into()).looking_to(Vec3::from(self.axis), Vec3::Y)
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
    /// Forwards and round a bend for some frames, by its `Transform` alone, at a pace from 0 to 1.
    Drive(usize, u32, f32),
    Rest,
    Remove(usize),
    Check,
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
        3 => (any::<usize>(), 1..24u32, 0f32..1.0).prop_map(|it| Step::Drive(it.0, it.1, it.2)),
        1 => Just(Step::Rest),
        2 => any::<usize>().prop_map(Step::Remove),
        1 => Just(Step::Check),
    ]
}

/// The index with no renderer, and a copy of the words that it would upload.
struct Rig {
    app: App,
    camera: Entity,
    words: Vec<u32>,
}

impl Rig {
    /// Its camera sees everything.
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TransformPlugin, LampPlugin));
        app.world_mut().resource_mut::<LampIndex>().upload_up_to(u32::MAX);
        let lens = OrthographicProjection {
            near: -1e6,
            far: 1e6,
            area: Rect::new(-1e6, -1e6, 1e6, 1e6),
            ..OrthographicProjection::default_3d()
        };
        let camera = app.world_mut().spawn((Camera3d::default(), Projection::from(lens))).id();
        Self { app, camera, words: Vec::new() }
    }

    fn index(&self) -> &LampIndex {
        self.app.world().resource()
    }

    fn update(&mut self) {
        self.app.update();
        let mut index = self.app.world_mut().resource_mut::<LampIndex>();
        for patch in index.take_patches().1 {
            let end = patch.start as usize + patch.elements.len();
            self.words.resize(self.words.len().max(end), 0);
            self.words[patch.start as usize..end].copy_from_slice(&patch.elements);
        }
    }

    fn listed(&self, layer: &Layer, point: Vec3A) -> Vec<Slot> {
        let (index, mut slots) = (self.index(), Vec::new());
        let levels = index.levels();
        let levels = (0..8).map(|nibble| levels >> (4 * nibble) & 15);
        for level in levels.filter(|&level| level != 0 && layer.grids.directory.span.len > 0) {
            let key = Key::at(level, point);
            let (_, grid) = layer.grids.directory.find(key, &index.records);
            let y = (point.y - grid.bottom) * grid.layers_per_metre;
            if y < 0.0 || y >= grid.layers {
                continue;
            }
            let cell = ((point.xz() - key.corner()) / key.width() * grid.side).floor();
            let cell = grid.address as usize
                + ((y.floor() * grid.side + cell.y) * grid.side + cell.x) as usize;
            let list =
                (self.words[cell] != 0).then(|| &self.words[cell + self.words[cell] as usize..]);
            for entry in list.unwrap_or_default() {
                slots.push(entry & !crate::packing::LAST_BIT);
                if entry & crate::packing::LAST_BIT != 0 {
                    break;
                }
            }
        }
        slots
    }

    /// The lamps in the lists of halos.
    fn halos(&self) -> Vec<Record> {
        let lists =
            self.index().halo_lists(self.app.world().resource(), self.app.world().resource());
        self.in_halo_lists(lists)
    }

    /// The lamps of the districts that are said to have some at a point.
    fn districts_at(&self, point: Vec3A) -> Vec<Record> {
        let mut lists = Vec::new();
        for layer in &self.index().layers {
            let visit = &mut |it: &District| lists.extend(it.halo_lists());
            layer.districts.search(Key::WORLD, &|it| it.distance(point) == 0.0, visit);
        }
        self.in_halo_lists(lists)
    }

    fn in_halo_lists(&self, lists: Vec<u32>) -> Vec<Record> {
        let slots = lists.into_iter().flat_map(|at| {
            &self.words[at as usize + 1..][..self.words[at as usize] as usize & 0xffff]
        });
        slots.map(|&slot| self.index().lamp(slot).unwrap()).collect()
    }

    fn check(&mut self, lamps: &[(Spec, Entity)]) {
        self.update();
        for (seed, (around, _)) in (0..).zip(lamps) {
            for sample in 0..12 {
                let jitter =
                    Vec3A::from([0, 1, 2].map(|axis| random(seed, 3 * sample + axis) - 0.5));
                let aim = around.axis.normalize() * random(!seed, sample);
                let point = around.position + (aim + jitter * sample as f32 / 6.0) * around.range;
                let found = self.index().layers.iter().flat_map(|it| self.listed(it, point));
                let found: Vec<_> =
                    found.map(|it| self.index().lamp(it).unwrap().position()).collect();
                for (spec, _) in lamps {
                    let times = found.iter().filter(|&&found| found == spec.position).count();
                    assert!(
                        times == 1 || (times == 0 && !spec.lights(point)),
                        "{spec:?} at {point}"
                    );
                }
                assert!(found.iter().all(|&found| lamps.iter().any(|it| it.0.position == found)));
            }
        }
    }
}

#[test]
fn a_lamp_that_found_the_table_full_is_listed_once_there_is_room() {
    let mut rig = Rig::new();
    let add = |rig: &mut Rig, x| {
        let spec =
            Spec { position: Vec3A::new(x, 5.0, 32.0), axis: Vec3A::X, range: 9.0, angle: None };
        (spec, rig.app.world_mut().spawn(spec.bundle()).id())
    };
    let first = add(&mut rig, 32.0);
    rig.check(&[first]);
    let mut index = rig.app.world_mut().resource_mut::<LampIndex>();
    index.words.capacity = index.words.len() + 1;

    let second = add(&mut rig, 96.0);
    rig.check(&[first]);
    assert_eq!(rig.app.world().resource::<Problems>().iter().count(), 1);
    rig.app.world_mut().despawn(first.1);
    rig.check(&[second]);
}

#[test]
fn the_extra_texels_of_a_lamp_are_not_taken_for_lamps() {
    let lamp = Record::new(&Lamp::street()).unwrap();
    let mut larger = lamp;
    larger.extra = 1;
    let (mut index, owner) = (LampIndex::default(), Owner::Set(Entity::PLACEHOLDER));
    for (texels, count) in [([larger, lamp, lamp], 2), ([lamp; 3], 3), ([lamp, larger, lamp], 2)] {
        index.place(owner, &texels.map(|it| it.pack()), false).unwrap();
        assert_eq!(index.len(), count);
    }
}

/// 40,000 lamps over 4 km, and a camera at one corner that looks along an edge.
fn town(switch: Switch) -> Rig {
    let mut rig = Rig::new();
    let places = (0..40_000)
        .map(|it| Transform::from_xyz((it % 200 * 20) as f32, 5.0, (it / 200 * -20) as f32));
    rig.app.world_mut().spawn(LampSet::default().with(Lamp::street(), switch, places));
    let narrow = Projection::from(PerspectiveProjection { fov: 0.1, ..default() });
    rig.app.world_mut().entity_mut(rig.camera).insert((narrow, Transform::from_xyz(0.0, 5.0, 0.0)));
    rig
}

#[test]
fn one_lit_torch_is_found_without_a_look_at_the_dark_districts() {
    let mut rig = town(Switch::OFF);
    rig.app.world_mut().spawn((
        Lamp::new(50.0, 5.0),
        Switch::ON,
        Transform::from_xyz(2000.0, 1.0, -2000.0),
    ));
    rig.update();
    let rank = |index: Res<LampIndex>, gains: Res<Gains>, viewers: Res<Viewers>| {
        let (wanted, mut looks) = (Wanted { count: 64, only_moving: false, audiences: 1 }, 0);
        let found = index.most_important(wanted, (&gains, &viewers), |_| {
            looks += 1;
            false
        });
        (found.len(), looks)
    };
    let (found, looks) = rig.app.world_mut().run_system_once(rank).unwrap();
    // A district is 512 m wide, and so has at most 26 by 26 of the town's lamps.
    assert!(found == 1 && looks <= 26 * 26 + 1, "{found} after {looks}");
}

#[test]
fn the_halos_are_those_in_view_and_not_many_more() {
    let mut rig = town(Switch::ON);
    rig.update();
    let halos = rig.halos();
    let frustum: Frustum = rig.app.world().resource::<Viewers>()[0].frustum;
    let is_in_view = |at: Vec3A| {
        frustum.half_spaces[..5].iter().all(|it| it.normal_d().dot(at.extend(1.0)) >= 0.0)
    };
    let all = (0..40_000).map(|it| vec3a((it % 200 * 20) as f32, 5.0, (it / 200 * -20) as f32));
    let in_view = all.filter(|&at| is_in_view(at)).count();
    assert_eq!(halos.iter().filter(|it| is_in_view(it.position())).count(), in_view);
    // The view is at most 200 m wide, and so touches two of the eight columns of districts at most.
    assert!(in_view > 500 && halos.len() <= 52 * 200, "{in_view} and {}", halos.len());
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
        let (mut rig, mut lamps) = (Rig::new(), Vec::new());
        rig.update();
        let empty = (rig.index().records.table.len(), rig.index().words.len());

        for (nth, step) in steps.into_iter().chain([Step::Check]).enumerate() {
            let (count, world) = (lamps.len(), rig.app.world_mut());
            match step {
                Step::Add(spec) => lamps.push((spec, world.spawn(spec.bundle()).id())),
                Step::Check => {
                    // With no size, every moving chunk is too small for a grid.
                    let physical_size = UVec2::splat(nth as u32 % 2 * 1_000_000);
                    let viewport = Some(bevy::camera::Viewport { physical_size, ..default() });
                    world.get_mut::<Camera>(rig.camera).unwrap().viewport = viewport;
                    rig.check(&lamps);
                    prop_assert_eq!(rig.halos().len(), lamps.len());
                    for (Spec { position, .. }, _) in &lamps {
                        prop_assert!(rig.districts_at(*position).iter().any(|it| it.position() == *position));
                    }
                }
                Step::Rest => (0..50).for_each(|_| rig.update()),
                _ if count == 0 => {}
                Step::Move(which, to) => {
                    world.entity_mut(lamps[which % count].1).insert(to.bundle());
                    lamps[which % count].0 = to;
                }
                Step::Drive(which, frames, pace) => for _ in 0..frames {
                    let (spec, lamp) = &mut lamps[which % count];
                    spec.axis = Quat::from_rotation_y(0.2 * pace) * spec.axis;
                    spec.position += 6.0 * pace * spec.axis;
                    rig.app.world_mut().entity_mut(*lamp).insert(spec.place());
                    rig.update();
                },
                Step::Remove(which) => _ = world.despawn(lamps.swap_remove(which % count).1),
            }
        }

        // A switch that stays on keeps the moving layer in step.
        rig.app.world_mut().spawn(Switch::ON);
        lamps.into_iter().for_each(|(_, lamp)| _ = rig.app.world_mut().despawn(lamp));
        rig.update();
        prop_assert_eq!((rig.index().records.table.len(), rig.index().words.len()), empty);
    }
}
