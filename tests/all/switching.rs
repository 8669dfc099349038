//! Switches and the light at a point, without a renderer.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

use crate::support::{ask, assert_near, clock, server, step};

fn glow(app: &mut App, lamp: Entity) -> Vec3 {
    ask(app, move |lamps| lamps.glow(lamp).to_vec3())
}

fn is_on_at(app: &mut App, lamp: Entity, hour: f32) -> bool {
    clock(app).set_hour(hour).unwrap();
    step(app, 0.0);
    ask(app, move |lamps| lamps.is_on(lamp))
}

#[test]
fn rules_follow_the_sun_and_the_hours() {
    let mut app = server();
    // The sun sets at about 18:25, and is 10° high at about 17:25.
    for (switch, expected) in [
        (Switch::default(), [true, false, false, false, true]),
        (Switch::below(10f32.to_radians()), [true, false, false, true, true]),
        (Switch::between(17.0, 4.0), [true, false, true, true, true]),
        (Switch::default().with_hours(12.0, 1.0), [false, false, false, false, true]),
        (Switch::ON, [true; 5]),
        (Switch::OFF, [false; 5]),
    ] {
        let lamp = app.world_mut().spawn((Lamp::street(), switch)).id();
        assert_eq!(
            [3.0, 12.0, 17.1, 17.7, 23.0].map(|hour| is_on_at(&mut app, lamp, hour)),
            expected,
            "{switch:?}"
        );
    }
}

#[test]
fn stagger_spreads_lamps_evenly_after_the_event() {
    let mut app = server();
    let switch = Switch::default().with_stagger(1200.0);
    let places = (0..400).map(|x| (switch, Transform::from_xyz(x as f32, 0.0, 0.0)));
    let all: Vec<_> = app.world_mut().spawn_batch(places).collect();
    let dusk = Site::default().next(Crossing::Dusk, clock(&mut app).date_time()).unwrap();
    for (seconds, expected) in [(-5, 0..=0), (300, 70..=130), (900, 270..=330), (1205, 400..=400)] {
        clock(&mut app)
            .set_date_time(dusk + bevy_lamplighter::jiff::SignedDuration::from_secs(seconds))
            .unwrap();
        step(&mut app, 0.0);
        let all = all.clone();
        let lit = ask(&mut app, move |lamps| all.iter().filter(|&&lamp| lamps.is_on(lamp)).count());
        assert!(expected.contains(&lit), "{lit} after {seconds} s");
    }
}

#[test]
fn warming_up_takes_the_same_play_time_at_any_day_length() {
    for day_length in [600.0, 7200.0] {
        let mut app = server();
        let dusk = Site::default().next(Crossing::Dusk, clock(&mut app).date_time()).unwrap();
        clock(&mut app).set_day_length(day_length).unwrap();
        clock(&mut app).set_date_time(dusk - std::time::Duration::from_millis(10)).unwrap();
        let lamp = app.world_mut().spawn(Switch::default().with_warm_up(4.0)).id();
        step(&mut app, 2.0);
        let half = glow(&mut app, lamp);
        assert!((half.x - 0.5).abs() < 0.02 && half.z < 0.6 * half.x, "dim and red: {half}");
        step(&mut app, 2.1);
        assert_eq!(glow(&mut app, lamp), Vec3::ONE);
    }
}

#[test]
fn with_the_day_held_a_flame_flickers_and_a_manual_switch_warms_up() {
    let mut app = server();
    clock(&mut app).set_paused(true);
    step(&mut app, 100.0);
    let mut manual = Switch::OFF.with_warm_up(2.0);
    manual.turn_on(&clock(&mut app));
    let [flame, manual] =
        [Switch::ON.with_flicker(0.5), manual].map(|switch| app.world_mut().spawn(switch).id());
    let levels = [0; 10].map(|_| {
        step(&mut app, 0.1);
        glow(&mut app, flame).x
    });
    let (least, most) =
        levels.iter().fold((1.0f32, 0.0f32), |(least, most), &it| (least.min(it), most.max(it)));
    assert!(least >= 0.5 && most - least > 0.08, "{levels:?}");
    assert_near(glow(&mut app, manual).x, 0.5, 0.01);
}

#[test]
fn the_override_beats_every_switch() {
    let mut app = server();
    let [on, off] = [Switch::ON, Switch::OFF].map(|switch| app.world_mut().spawn(switch).id());
    for (overrule, expected) in [
        (LampOverride::Off, [false; 2]),
        (LampOverride::On, [true; 2]),
        (LampOverride::Auto, [true, false]),
    ] {
        app.insert_resource(overrule);
        assert_eq!([on, off].map(|lamp| is_on_at(&mut app, lamp, 0.0)), expected);
    }
}

#[test]
fn one_car_can_have_its_lights_on_at_noon() {
    let mut app = server();
    clock(&mut app).set_hour(12.0).unwrap();
    let [first, second] = [0.0, 100.0]
        .map(|x| app.world_mut().spawn((Car::default(), Transform::from_xyz(x, 0.0, 0.0))).id());
    step(&mut app, 0.0);
    app.world_mut().entity_mut(first).insert(Switch::ON);
    step(&mut app, 0.0);
    let ahead =
        ask(&mut app, |lamps| [0.0, 100.0].map(|x| lamps.light_at(vec3(x, 0.5, -10.0)).red));
    assert!(ahead[0] > 100.0 && ahead[1] == 0.0, "{ahead:?}");
    assert_eq!(
        ask(&mut app, move |lamps| [first, second].map(|it| lamps.is_on(it))),
        [true, false]
    );
}

#[test]
fn the_light_at_a_point_follows_the_documented_formula() {
    let mut app = server();
    let places = [Transform::from_xyz(0.0, 4.0, 0.0)];
    let set = LampSet::default().with(Lamp::new(5000.0, 10.0), Switch::ON, places);
    let set = app.world_mut().spawn((set, Transform::from_xyz(1000.0, 0.0, 0.0))).id();
    step(&mut app, 0.0);
    let point = vec3(1003.0, 0.0, 0.0);
    let expected = 5000.0 / (4.0 * PI) * (1.0 - 0.5f32.powi(4)).powi(2) / 25.0;
    assert_near(ask(&mut app, move |lamps| lamps.light_at(point).green), expected, 0.005);
    assert_near(
        ask(&mut app, move |lamps| lamps.light_on(point, Dir3::Y).green),
        expected * 0.8,
        0.005,
    );
    assert_eq!(ask(&mut app, move |lamps| lamps.light_on(point, Dir3::NEG_Y).green), 0.0);

    app.world_mut().despawn(set);
    assert_eq!(ask(&mut app, move |lamps| (lamps.count(), lamps.light_at(point).green)), (0, 0.0));
}

#[test]
fn a_disabled_lamp_or_set_is_dark_until_it_is_enabled_and_leaves_nothing_behind() {
    use bevy::ecs::entity_disabling::Disabled;
    let mut app = server();
    let set = LampSet::default().with(Lamp::street(), Switch::ON, [Transform::IDENTITY]);
    let world = app.world_mut();
    let both = [world.spawn((Lamp::street(), Switch::ON)).id(), world.spawn(set).id()];
    let mut lux_after = |edit: fn(EntityWorldMut)| {
        both.iter().for_each(|&entity| edit(app.world_mut().entity_mut(entity)));
        (0..2).for_each(|_| step(&mut app, 0.0));
        ask(&mut app, |lamps| (lamps.count(), lamps.light_at(Vec3::X).red))
    };
    let lit = lux_after(|_| {});
    assert!(lit.0 == 2 && lit.1 > 100.0);
    assert_eq!(lux_after(|mut it| _ = it.insert(Disabled)), (0, 0.0));
    assert_eq!(lux_after(|mut it| _ = it.remove::<Disabled>()), lit);
    lux_after(|mut it| _ = it.insert(Disabled));
    assert_eq!(lux_after(|it| it.despawn()), (0, 0.0));
}

#[test]
fn a_switch_reaches_down_to_the_next_one_and_follows_the_hierarchy() {
    let mut app = server();
    let world = app.world_mut();
    let root = world.spawn(Switch::ON).id();
    let node = world.spawn(ChildOf(root)).id();
    let leaf = world.spawn(ChildOf(node)).id();
    let mut leaf_after = |entity, edit: &dyn Fn(EntityWorldMut)| {
        edit(app.world_mut().entity_mut(entity));
        step(&mut app, 0.0);
        ask(&mut app, move |lamps| lamps.is_on(leaf))
    };
    assert!(leaf_after(root, &|_| {}));
    assert!(!leaf_after(node, &|mut it| _ = it.insert(Switch::OFF)));
    assert!(leaf_after(node, &|mut it| _ = it.remove::<Switch>()));
    assert!(!leaf_after(node, &|mut it| _ = it.remove::<ChildOf>()));
    assert!(leaf_after(node, &|mut it| _ = it.insert(ChildOf(root))));
    assert!(leaf_after(root, &|mut it| _ = it.insert(Switch::between(0.0, 24.0))));
    assert!(!leaf_after(root, &|mut it| _ = it.insert(Switch::default())));
}

fn is_lit(app: &mut App, hour: f32) -> bool {
    clock(app).set_hour(hour).unwrap();
    step(app, 0.0);
    ask(app, |lamps| lamps.light_at(vec3(0.0, 1.0, -4.0)).red > 0.0)
}

#[test]
fn a_switch_above_works_each_kind_of_lamp_that_has_none_of_its_own() {
    let kinds: [fn(&mut World) -> Entity; 4] = [
        |world| world.spawn(Lamp::street()).id(),
        |world| world.spawn(LampPost::default()).id(),
        |world| world.spawn(Car::default()).id(),
        |world| world.spawn(LampSet::default().with(Lamp::street(), default(), [default()])).id(),
    ];
    for (kind, spawn) in kinds.into_iter().enumerate() {
        let mut app = server();
        let outer = app.world_mut().spawn(Transform::default()).id();
        let inner = app.world_mut().spawn((Transform::default(), ChildOf(outer))).id();
        let lamp = spawn(app.world_mut());
        let mut by_day_and_night = |entity, edit: &dyn Fn(EntityWorldMut)| {
            edit(app.world_mut().entity_mut(entity));
            [12.0, 0.0].map(|hour| is_lit(&mut app, hour))
        };
        for (entity, edit, expected) in [
            (
                lamp,
                &(|mut it: EntityWorldMut| _ = it.insert(ChildOf(inner)))
                    as &dyn Fn(EntityWorldMut),
                [false, true],
            ),
            (outer, &|mut it| _ = it.insert(Switch::OFF), [false, false]),
            (inner, &|mut it| _ = it.insert(Switch::ON), [true, true]),
            (outer, &|mut it| _ = it.insert(Switch::between(1.0, 2.0)), [true, true]),
            (inner, &|mut it| _ = it.remove::<Switch>(), [false, false]),
            (inner, &|mut it| _ = it.remove::<ChildOf>(), [false, true]),
            (inner, &|mut it| _ = it.insert(Switch::ON), [true, true]),
            (lamp, &|mut it| _ = it.insert(Switch::default()), [false, true]),
            (lamp, &|mut it| _ = it.insert(Switch::OFF), [false, false]),
        ] {
            assert_eq!(by_day_and_night(entity, edit), expected, "kind {kind}");
        }
    }
}

#[test]
fn a_sets_own_switch_works_even_a_group_that_is_always_on() {
    let mut app = server();
    let set = LampSet::default().with(Lamp::street(), Switch::ON, [default()]);
    let set = app.world_mut().spawn((set, Switch::OFF)).id();
    assert!(!is_lit(&mut app, 0.0));
    app.world_mut().entity_mut(set).remove::<Switch>();
    assert!(is_lit(&mut app, 12.0));
}

#[test]
fn what_was_disabled_while_the_switch_above_changed_follows_it_again() {
    use bevy::ecs::entity_disabling::Disabled;
    let mut app = server();
    let root = app.world_mut().spawn(Switch::ON).id();
    let set = LampSet::default().with(Lamp::street(), default(), [default()]);
    let set = app.world_mut().spawn((set, ChildOf(root))).id();
    assert!(is_lit(&mut app, 12.0));
    app.world_mut().entity_mut(set).insert(Disabled);
    app.world_mut().entity_mut(root).insert(Switch::OFF);
    step(&mut app, 0.0);
    app.world_mut().entity_mut(set).remove::<Disabled>();
    assert!(!is_lit(&mut app, 0.0));
}

#[test]
fn of_nested_roots_the_nearest_works_a_light_that_became_a_lamp() {
    for (outer, inner, expected) in
        [(Switch::OFF, Switch::ON, true), (Switch::ON, Switch::OFF, false)]
    {
        let mut app = server();
        let inner = (LightsAsLamps, inner, children![PointLight::default()]);
        let root = app.world_mut().spawn((LightsAsLamps, outer, children![inner])).id();
        assert_eq!(is_lit(&mut app, 0.0), expected);
        app.world_mut().entity_mut(root).insert(outer.with_flicker(0.1));
        assert_eq!(is_lit(&mut app, 12.0), expected);
    }
}

#[test]
fn a_switch_goes_back_to_automatic_as_it_was_even_after_a_save() {
    let mut app = server();
    let porch = Switch::between(20.0, 2.0).with_stagger(60.0).with_flicker(0.2).with_seed(5);
    let mut switch = porch;
    switch.turn_on(&clock(&mut app));
    switch.turn_off();
    let mut switch: Switch =
        serde_json::from_str(&serde_json::to_string(&switch).unwrap()).unwrap();
    assert_eq!(switch.rule, Rule::Off);
    switch.turn_auto();
    assert_eq!(switch, porch);

    // One that was never given goes back to following the switch above.
    let root = app.world_mut().spawn(Switch::OFF).id();
    let lamp = app.world_mut().spawn((Lamp::street(), ChildOf(root))).id();
    let now = clock(&mut app).clone();
    app.world_mut().get_mut::<Switch>(lamp).unwrap().turn_on(&now);
    assert!(is_lit(&mut app, 12.0));
    app.world_mut().get_mut::<Switch>(lamp).unwrap().turn_auto();
    assert!(!is_lit(&mut app, 0.0));
}

#[test]
fn a_server_needs_only_the_minimal_plugins() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, LamplighterPlugins)).finish();
    app.world_mut().spawn((Lamp::street(), Switch::ON, Transform::from_xyz(100.0, 0.0, 0.0)));
    app.update();
    let lux = ask(&mut app, |lamps| [3.0, 103.0].map(|x| lamps.light_at(Vec3::X * x).red));
    assert!(lux[0] == 0.0 && lux[1] > 50.0, "{lux:?}");
}

#[test]
fn a_post_warms_up_from_when_the_switch_above_it_was_turned_on() {
    let mut app = server();
    app.world_mut().spawn(Switch::ON);
    let root = app.world_mut().spawn(Switch::OFF).id();
    let post = app.world_mut().spawn((LampPost::default(), ChildOf(root))).id();
    step(&mut app, 10.0);
    let now = clock(&mut app).clone();
    app.world_mut().get_mut::<Switch>(root).unwrap().turn_on(&now);
    // Half of a post's warm-up.
    step(&mut app, 0.75);
    assert_near(glow(&mut app, post).x, 0.5, 0.01);
}
