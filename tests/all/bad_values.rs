//! Any value in any field, and any sequence of edits: no panic, no GPU error, no NaN on screen.

use bevy::{camera::Hdr, post_process::bloom::Bloom, prelude::*, reflect::ReflectMut};
use bevy_lamplighter::prelude::*;
use fastrand::Rng;

use crate::support::*;

const NASTY: [f64; 9] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -1.0, 1e-30, 3e38, -3e38, 1e9];

/// Sets the nth number inside a value, and returns false if it has fewer.
fn set_number(value: &mut dyn PartialReflect, nth: &mut usize, number: f64) -> bool {
    let numbers: [&dyn PartialReflect; 4] =
        [&(number as f32), &number, &(number as u32), &(number as usize)];
    if let Some(number) =
        numbers.into_iter().find(|it| it.reflect_type_path() == value.reflect_type_path())
    {
        *nth = nth.wrapping_sub(1);
        return *nth == usize::MAX && value.try_apply(number).is_ok();
    }
    let mut inside = |field: Option<&mut dyn PartialReflect>| {
        field.is_some_and(|it| set_number(it, nth, number))
    };
    match value.reflect_mut() {
        ReflectMut::Struct(it) => (0..it.field_len()).any(|index| inside(it.field_at_mut(index))),
        ReflectMut::Enum(it) => (0..it.field_len()).any(|index| inside(it.field_at_mut(index))),
        ReflectMut::Tuple(it) => (0..it.field_len()).any(|index| inside(it.field_mut(index))),
        ReflectMut::List(it) => (0..it.len()).any(|index| inside(it.get_mut(index))),
        _ => false,
    }
}

/// Copies of a good value, each with one of its numbers replaced by a nasty one.
fn spoilt<T: PartialReflect + Clone>(good: T) -> Vec<T> {
    let copy = |nth: usize, number| {
        let mut value = good.clone();
        set_number(&mut value, &mut { nth }, number).then_some(value)
    };
    let copies: Vec<_> =
        (0..40).flat_map(|nth| NASTY.map(|number| copy(nth, number))).flatten().collect();
    assert!(!copies.is_empty());
    copies
}

/// A good lamp on a floor. Bloom would smear one NaN pixel over the whole picture.
fn witness() -> Studio {
    let mut studio = Studio::outdoors();
    // These tests pile up meshes and edit them in every frame, and each frame waits for the probes.
    studio.world_mut().resource_mut::<IndirectLight>().max_bytes = 10_000_000;
    studio.camera().insert((Hdr, Bloom::NATURAL));
    let floor = studio.floor(Way::Standard);
    studio.entity(floor).insert(LampBlocker);
    studio.block(Way::NotExtended, Vec3::X * 15.0, Vec3::ONE);
    studio.lamp(Lamp::street(), Vec3::Y * 6.0);
    studio
}

#[track_caller]
fn assert_still_lit(studio: &mut Studio) {
    assert!(on_ground(&studio.picture(), 3.0, 0.0).x > 0.25);
    let mut causes: Vec<_> = studio
        .world()
        .resource::<bevy_lamplighter::Problems>()
        .iter()
        .map(|it| (it.what(), it.to_string().rsplit("must be").next().unwrap().to_owned()))
        .collect();
    let reported = causes.len();
    causes.sort();
    causes.dedup();
    assert_eq!(causes.len(), reported);
}

#[test]
fn bad_lamps_never_darken_a_good_one() {
    let mut studio = witness();
    let aside = Transform::from_xyz(-12.0, 3.0, 9.0);
    let switch = Switch::default().with_hours(1.0, 0.5).with_seed(1);
    spoilt(Lamp::headlight()).into_iter().for_each(|lamp| _ = studio.spawn((lamp, aside)));
    spoilt(switch)
        .into_iter()
        .for_each(|switch| _ = studio.spawn((Lamp::tail_light(), switch, aside)));
    spoilt(LampSet::default().with(Lamp::tail_light(), switch, [aside]))
        .into_iter()
        .for_each(|set| _ = studio.spawn(set));
    spoilt(aside).into_iter().for_each(|place| _ = studio.spawn((Lamp::tail_light(), place)));
    spoilt(Alarm { hour: 1.0 }).into_iter().for_each(|alarm| _ = studio.spawn(alarm));
    assert_still_lit(&mut studio);
    assert!(problems(&studio).len() >= 10);
}

#[test]
fn bad_props_shapes_and_materials_are_harmless() {
    let mut studio = witness();
    let aside = Transform::from_xyz(-12.0, 0.0, 9.0);
    spoilt(LampPost::default()).into_iter().for_each(|post| _ = studio.spawn((post, aside)));
    spoilt(Car::default()).into_iter().for_each(|car| _ = studio.spawn((car, aside)));
    spoilt(Shape::icosphere(1)).into_iter().for_each(|shape| _ = studio.spawn((shape, aside)));
    for (index, material) in
        spoilt(LampMaterial { lit_panes: Some(0.5), ..default() }).into_iter().enumerate()
    {
        let material = MeshMaterial3d::<LampMaterial>(studio.world_mut().add_asset(material));
        studio.spawn((
            Shape::Cube,
            material,
            Transform::from_xyz((index % 30) as f32 - 15.0, 0.0, -5.0 - (index / 30) as f32),
        ));
    }
    assert_still_lit(&mut studio);
}

#[test]
fn bad_settings_keep_the_light_finite() {
    fn each<T: Resource + PartialReflect + Clone>(good: T) {
        let mut app = server();
        for value in spoilt(good) {
            app.insert_resource(value);
            step(&mut app, 7.0);
            let light = app.world().resource::<SkyLight>();
            let colors =
                [light.direct(), light.ambient(), light.horizon()].map(LinearRgba::to_vec3);
            assert!(
                colors.iter().chain([&light.direction()]).all(|it| it.is_finite()),
                "{light:?}"
            );
        }
    }
    each(Site::default());
    each(Site::staged(default()));
    each(Look::default());
    each(Adaptation::default());

    let mut app = server();
    for number in NASTY.into_iter().chain([1e6, 1e-3, -1e6]) {
        let mut clock = clock(&mut app);
        let _ = [
            clock.set_speed(number),
            clock.set_pace(Pace::DayAndNight { day: number, night: 1e-3 }),
        ];
        let _ = [
            clock.set_hour(number as f32),
            clock.glide_to_hour(number as f32, std::time::Duration::ZERO),
        ];
        step(&mut app, 0.25);
        assert!(app.world().resource::<Daylight>().sun().direction.is_finite());
    }
}

#[test]
fn bad_cameras_and_budgets_draw_without_an_error() {
    let mut studio = witness();
    let lens = Lens::orthographic(40.0, 0.1, 100.0);
    let view = Viewpoint::new(Vec3::Y * 30.0, Vec3::ZERO).with_up(Vec3::NEG_Z);
    let frame = |studio: &mut Studio| studio.frame().unwrap();
    for good in [lens, Lens::default().with_aspect(Aspect::Letterbox(1.0))] {
        for bad in spoilt(good) {
            studio.camera().remove::<Bloom>().insert(bad);
            frame(&mut studio);
        }
    }
    for bad in spoilt(view) {
        studio.camera().insert((lens, bad));
        frame(&mut studio);
    }
    studio.camera().insert(view);
    let sun = studio.spawn(Sun::default());
    for ((stand_ins, shadows), step) in spoilt(StandIns::default())
        .into_iter()
        .cycle()
        .zip(spoilt(LampShadows::default()))
        .zip(NASTY.into_iter().cycle())
    {
        studio.insert_resource(stand_ins).insert_resource(shadows);
        studio.entity(sun).insert(Sun { step: step as f32 });
        frame(&mut studio);
    }
    assert_still_lit(&mut studio);
}

/// Spawns, changes, reparents, hides, copies, saves and loads, or despawns something.
fn churn(studio: &mut Studio, live: &mut Vec<Entity>, rng: &mut Rng) {
    live.retain(|&entity| studio.world().get_entity(entity).is_ok());
    let place =
        Transform::from_xyz(rng.f32() * 60.0 - 30.0, rng.f32() * 6.0, rng.f32() * 60.0 - 30.0);
    let Some(&chosen) = rng.choice(live.iter()).filter(|_| rng.u8(..3) > 0) else {
        let switch = Switch::ON.with_flicker(rng.f32());
        return live.push(match rng.u8(..12) {
            0..4 => {
                studio.spawn((Lamp::new(500.0, 1.0 + rng.f32().powi(4) * 200.0), switch, place))
            }
            4..6 => studio.spawn((
                LampSet::default().with(
                    Lamp::headlight(),
                    switch,
                    vec![place; [9, 300][rng.usize(..2)]],
                ),
                place,
            )),
            6..8 => studio.spawn((Car::default(), place)),
            8 => studio.add_camera((
                Camera { order: -rng.isize(1..1 << 30), ..default() },
                place,
                Visibility::default(),
            )),
            _ => {
                let block = studio.block(WAYS[rng.usize(..3)], place.translation, Vec3::splat(3.0));
                studio.entity(block).insert(LampBlocker).id()
            }
        });
    };
    let older = *rng
        .choice(live.iter().take_while(|&&it| it != chosen).chain([&chosen]).collect::<Vec<_>>())
        .unwrap();
    // Bevy can neither copy nor save a camera.
    let is_copyable = !holds_camera(studio, chosen);
    let mut entity = studio.entity(chosen);
    match rng.u8(..13) {
        9 | 10 if is_copyable => live.push(entity.clone_and_spawn()),
        11 | 12 if is_copyable && entity.get::<ChildOf>().is_none() => {
            let text = save(studio.world(), &[chosen]);
            let mut loaded = load(studio.world_mut(), &text);
            loaded.retain(|&it| studio.world().get::<ChildOf>(it).is_none());
            live.extend(loaded);
        }
        0 | 1 => _ = entity.insert(place),
        2 => _ = entity.insert([Visibility::Hidden, Visibility::Inherited][rng.usize(..2)]),
        3 if older != chosen => _ = entity.insert(ChildOf(older)),
        4 => _ = entity.remove::<(Lamp, LampSet, Car, LampBlocker, NotExtended, ChildOf)>(),
        5 => _ = entity.insert((Lamp::tail_light(), Switch::between(23.0, rng.f32() * 24.0))),
        6 => _ = entity.remove::<Switch>(),
        _ => entity.despawn(),
    }
}

fn holds_camera(studio: &Studio, entity: Entity) -> bool {
    let entity = studio.world().entity(entity);
    let mut children = entity.get::<Children>().into_iter().flatten();
    entity.contains::<Camera>() || children.any(|&child| holds_camera(studio, child))
}

#[test]
fn after_any_sequence_of_edits_nothing_is_left_behind() {
    let (mut studio, mut rng, mut live) = (witness(), Rng::with_seed(11), Vec::new());
    let before = studio.picture();
    for _ in 0..60 {
        (0..rng.u8(..20)).for_each(|_| churn(&mut studio, &mut live, &mut rng));
        studio.play().unwrap();
    }
    assert!(live.len() > 10);
    live.into_iter().for_each(|entity| _ = studio.world_mut().try_despawn(entity));
    (0..20).for_each(|_| studio.frame().unwrap());
    assert_alike(&studio.picture(), &before, 50.0, "churn");
    assert_eq!((ask(&mut studio, |lamps| lamps.count()), problems(&studio)), (1, vec![]));
}

#[test]
fn too_many_lamps_get_one_message_and_the_rest_stay_lit() {
    let mut app = server();
    app.world_mut().spawn((Lamp::street(), Switch::ON));
    let crowd = LampSet::default().with(
        Lamp::street(),
        Switch::ON,
        std::iter::repeat_n(Transform::IDENTITY, 4_000_001),
    );
    app.world_mut().spawn_batch([crowd.clone(), crowd]).count();
    step(&mut app, 0.0);
    assert_eq!(problems(&app), ["the number of lamps is 4000002, but must be at most 4,000,000"]);
    assert!(ask(&mut app, |lamps| lamps.light_at(Vec3::X).red) > 100.0);
}

#[test]
#[ignore = "takes minutes; run it with `make soak`"]
fn soak_a_year_and_a_million_lamps_level_off() {
    let (mut studio, mut rng) = (witness(), Rng::with_seed(2));
    clock(&mut studio).set_paused(false);
    clock(&mut studio).set_day_length(1000.0 * 0.04 / 365.0).unwrap();
    let (mut batches, mut readings) = (std::collections::VecDeque::new(), Vec::new());
    for frame in 1..=1000 {
        let mut lamp = || {
            let place = Transform::from_xyz(
                rng.f32() * 900.0 + 20.0 * frame as f32,
                5.0,
                rng.f32() * 900.0,
            );
            (Lamp::street(), Switch::default().with_stagger(rng.f32() * 900.0), place)
        };
        batches.push_back(
            studio.world_mut().spawn_batch((0..1000).map(|_| lamp())).collect::<Vec<_>>(),
        );
        for lamp in batches.drain(..batches.len().saturating_sub(5)).flatten() {
            studio.entity(lamp).despawn();
        }
        studio.play().unwrap();
        if frame % 250 == 0 {
            let status = std::fs::read_to_string("/proc/self/statm").unwrap();
            let resident = status.split(' ').nth(1).unwrap().parse::<usize>().unwrap() * 4096;
            readings.push([
                count::<Transform>(&mut studio),
                ask(&mut studio, |lamps| lamps.bytes()),
                resident,
            ]);
        }
    }
    println!("entities, table bytes, resident bytes: {readings:?}");
    assert_eq!(clock(&mut studio).date_time().year(), 2027);
    assert!((0..3).all(|kind| readings[3][kind] as f64 <= 1.1 * readings[1][kind] as f64));
}
