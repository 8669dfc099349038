//! Lamps as ordinary components: in prefabs, clones and saves, and in a world that moves.

use std::f32::consts::PI;

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use bevy_lamplighter::{
    lamp::{BakedLamp, SeesLamps},
    prelude::*,
};

use crate::support::*;

#[test]
fn a_prefab_holds_any_of_our_components_and_each_copy_lights() {
    let mut prefab = World::new();
    let up = Transform::from_xyz(0.0, 5.0, 0.0);
    prefab.spawn((Lamp::new(9000.0, 8.0), BakedLamp, up));
    prefab.spawn((LampSet::default().with(Lamp::tail_light(), Switch::OFF, [up]), Switch::OFF));
    prefab.spawn((
        LampPost::default(),
        Switch::OFF,
        NotExtended,
        LightsAsLamps,
        SeesLamps,
        Transform::from_xyz(0.0, 0.0, -3.0),
    ));
    prefab.spawn((Car::default(), Switch::OFF, LampBlocker, Transform::from_xyz(0.0, 0.0, 9.0)));
    prefab.spawn((Lens::default(), Viewpoint::default(), Sun::default(), Visibility::Hidden));

    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    let prefab = studio.world_mut().add_asset(WorldAsset::new(prefab));
    for x in [-10.0, 10.0] {
        studio.spawn((WorldAssetRoot(prefab.clone()), Transform::from_xyz(x, 0.0, 0.0)));
    }
    let picture = studio.picture();
    assert_eq!([-9.0, 0.0, 11.0].map(|x| on_ground(&picture, x, 0.0).y > 0.1), [true, false, true]);
}

/// A root that is on by day too, over a post, a car, a lamp and a set. Returns the root.
fn level(studio: &mut Studio) -> Entity {
    let at = |x, y, z| Transform::from_xyz(x, y, z);
    let row = (0..4).map(|x| at(6.0 * x as f32, 2.0, 0.0));
    let set = LampSet::default().with(Lamp::new(900.0, 4.0), Switch::default(), row);
    let parts = children![
        (LampPost::default(), at(-10.0, 0.0, -10.0)),
        (Car::default(), at(8.0, 0.0, 5.0)),
        (Car::default(), Switch::OFF, at(-8.0, 0.0, 5.0)),
        (Lamp::new(2000.0, 6.0), at(0.0, 3.0, 0.0)),
        (set, at(-9.0, 0.0, 15.0)),
    ];
    studio.spawn((Switch::ON.with_flicker(0.8), Visibility::default(), parts))
}

/// At noon, with a mesh that needs stand-ins. Returns the level's root too.
fn level_by_day() -> (Studio, Entity) {
    let mut studio = Studio::new(LamplighterPlugins.build(), |app| {
        app.insert_resource(Adaptation::Auto { night_floor: 0.0 });
    });
    studio.set_hour(18.4);
    studio.floor(Way::NotExtended);
    let root = level(&mut studio);
    (studio, root)
}

#[test]
fn a_level_that_is_saved_and_loaded_has_the_same_entities_and_picture() {
    let (mut studio, root) = level_by_day();
    let (before, entities) = (studio.picture(), count::<Transform>(&mut studio));
    let text = save(studio.world(), &[root]);

    let (mut other, root) = level_by_day();
    other.entity(root).despawn();
    assert!(psnr(&other.picture(), &before) < 35.0);
    load(other.world_mut(), &text);
    assert_alike(&other.picture(), &before, 60.0, "loaded");
    assert_eq!(count::<Transform>(&mut other), entities);
}

#[test]
fn a_save_of_every_entity_brings_back_none_of_the_plugins_own() {
    let placed = |world: &mut World| -> Vec<Entity> {
        let is_scenery = |it: &EntityRef| it.contains::<Transform>() && !it.contains::<Camera>();
        world.iter_entities().filter(is_scenery).map(|it| it.id()).collect()
    };
    let (mut studio, _) = level_by_day();
    let before = studio.picture();
    assert!(studio.stand_ins() > 0);
    let world = studio.world_mut();
    let entities = placed(world);
    let registry = world.resource::<AppTypeRegistry>().clone();
    let scene = DynamicWorldBuilder::from_world(world, &registry.read())
        .extract_entities(entities.iter().copied())
        .build();
    entities.iter().for_each(|&entity| _ = world.try_despawn(entity));
    scene.write_to_world(world, &mut EntityHashMap::new()).unwrap();

    assert_alike(&studio.picture(), &before, 60.0, "everything-loaded");
    // A lamp has a second stand-in until its shadow map has faded in.
    (0..12).for_each(|_| studio.frame().unwrap());
    assert_eq!(placed(studio.world_mut()).len(), entities.len());
}

#[test]
fn a_clone_shines_by_itself_after_its_original_is_gone() {
    let (mut studio, root) = level_by_day();
    let before = studio.picture();
    studio.entity(root).clone_and_spawn_with_opt_out(|clone| _ = clone.linked_cloning(true));
    assert!(brightness(&studio.picture()) > brightness(&before));
    studio.entity(root).despawn();
    assert_alike(&studio.picture(), &before, 60.0, "cloned");
}

#[test]
fn the_plugin_keeps_nothing_of_its_own_on_a_games_entities() {
    let (mut studio, root) = level_by_day();
    studio.entity(root).insert((NotExtended, LightsAsLamps, LampBlocker));
    studio.camera().insert(Lens::default());
    studio.spawn(DirectionalLight::default());
    studio.picture();
    let mut found = studio.world_mut().query_filtered::<EntityRef, With<Transform>>();
    let (world, registry) = (studio.world(), studio.world().resource::<AppTypeRegistry>().read());
    let components =
        found.iter(world).flat_map(|it| world.inspect_entity(it.id()).unwrap()).map(|it| it.1);
    let ours: Vec<_> = components.filter(|it| it.name().contains("bevy_lamplighter")).collect();
    assert!(ours.len() > 20);
    for component in ours {
        assert!(registry.contains(component.type_id().unwrap()), "{}", component.name());
    }
}

#[test]
fn a_saved_lamp_may_name_only_some_fields() {
    let expected = Lamp::street().with_lumens(700.0);
    assert_eq!(serde_json::from_str::<Lamp>(r#"{"lumens": 700}"#).unwrap(), expected);
    let misspelt = serde_json::from_str::<Lamp>(r#"{"lumen": 700}"#).unwrap_err();
    assert!(misspelt.to_string().contains("lumen"));
    let switch = serde_json::from_str::<Switch>(r#"{"flicker": 0.5}"#).unwrap();
    assert_eq!(switch, Switch::default().with_flicker(0.5));

    let mut studio = Studio::dark();
    let lamp = r#""bevy_lamplighter::lamp::emitter::Lamp": (lumens: 700.0)"#;
    let text = format!("(resources: {{}}, entities: {{4294967290: (components: {{{lamp}}})}})");
    let loaded = load(studio.world_mut(), &text);
    assert_eq!(studio.entity(loaded[0]).get(), Some(&expected));
}

#[test]
fn a_scene_that_version_0_1_saved_opens_whole() {
    let mut studio = Studio::dark();
    studio.set_hour(12.0);
    load(studio.world_mut(), include_str!("../fixtures/level-v1.scn.ron"));
    studio.frame().unwrap();
    let expected = 5000.0 / (4.0 * PI) * (1.0 - 0.5f32.powi(4)).powi(2) / 25.0;
    for x in [5.0, 105.0] {
        assert_near(ask(&mut studio, move |it| it.light_at(Vec3::X * x).red), expected, 0.005);
    }
    assert_eq!(studio.world().resource::<LampShadows>().moving_lamps, 5);
    assert_eq!(count::<ExtendMaterials>(&mut studio), 1);
}

#[test]
fn a_shift_of_the_origin_does_not_change_the_picture() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    level(&mut studio);
    // More lamps behind the wall than could be traced as moving ones.
    let wall = studio.block(Way::Standard, vec3(0.0, 4.0, -4.0), vec3(60.0, 8.0, 0.4));
    studio.entity(wall).insert(LampBlocker);
    let places = |count| (0..count).map(|x| vec3(x as f32 % 40.0 - 20.0, 3.0, -7.0));
    places(90).for_each(|at| _ = studio.lamp(Lamp::new(100.0, 12.0), at));
    let flame = Switch::ON.with_flicker(1.0);
    let crowd = places(300).map(Transform::from_translation);
    studio.spawn(LampSet::default().with(Lamp::new(30.0, 12.0), flame, crowd));
    let before = studio.picture();

    let shift = |studio: &mut Studio, frame| {
        let world = studio.world_mut();
        // There is no time to trace anything again, until the film is over.
        let budget = std::time::Duration::from_secs(if frame < 4 { 0 } else { 2 });
        world.resource_mut::<LampShadows>().frame_budget = budget;
        for mut root in world.query_filtered::<&mut Transform, Without<ChildOf>>().iter_mut(world) {
            root.translation += if frame == 0 { vec3(5000.0, 0.0, -37.0) } else { Vec3::ZERO };
        }
    };
    for frame in &studio.film(5, shift)[..4] {
        assert_alike(frame, &before, 50.0, "shifted");
    }
    assert_eq!(ask(&mut studio, |lamps| lamps.moving()), 0);
}

#[test]
fn a_large_set_on_a_ship_is_steady_and_lights_what_it_passes() {
    // The flames and the beams, 2,000 in all, are far more than the 40 m in view.
    let grid = |x: i32| vec3((x % 40 - 20) as f32 * 7.0, 2.0, (x / 40 - 12) as f32 * 7.0);
    let beams = (0..1000).map(|x| {
        Transform::from_translation(grid(x) + Vec3::X * 3.0)
            .looking_to(vec3(1.0, -1.0, 0.0), Vec3::Y)
    });
    let flames = (0..1000).map(|x| Transform::from_translation(grid(x)));
    let set = LampSet::default()
        .with(Lamp::new(600.0, 4.0), Switch::ON.with_flicker(0.9), flames)
        .with(Lamp::new(3000.0, 6.0).with_beam(0.1, 0.4), Switch::ON, beams);

    let mut studio = Studio::new(LamplighterPlugins.build(), |_| {});
    studio.insert_resource(Site::staged(StagedSky { moon_phase: 0.0, ..default() }));
    let ship = studio.spawn(set);
    for passenger in [studio.floor(Way::Standard), studio.camera] {
        studio.entity(passenger).insert(ChildOf(ship));
    }
    let moored = studio.picture();
    let (bytes, lux) = ask(&mut studio, |it| (it.bytes(), it.light_at(vec3(4.0, 1.0, 0.0)).red));
    let place = |frame: usize| {
        let roll = Quat::from_euler(EulerRot::YXZ, 0.4 * frame as f32, 0.05, 0.1);
        Transform::from_translation(vec3(3.3, 0.2, 9.1) * frame as f32).with_rotation(roll)
    };
    for frame in studio.film(5, |studio, frame| _ = studio.entity(ship).insert(place(frame))) {
        assert_alike(&frame, &moored, 42.0, "sailing");
    }
    let there = place(4) * vec3(4.0, 1.0, 0.0);
    assert_near(ask(&mut studio, move |lamps| lamps.light_at(there).red), lux, 0.01);
    assert_eq!(ask(&mut studio, |lamps| lamps.moving()), 2000);
    assert!(ask(&mut studio, |lamps| lamps.bytes()) < 2 * bytes);

    studio.entity(ship).insert(Switch::OFF);
    assert!(brightness(&studio.next_picture()) < 0.5 * brightness(&moored));
    studio.entity(ship).remove::<Switch>();
    (0..130).for_each(|_| studio.world_mut().run_schedule(PostUpdate));
    assert_eq!(ask(&mut studio, |lamps| lamps.moving()), 0);
    assert_alike(&studio.picture(), &moored, 42.0, "at-rest");
}

#[test]
fn the_light_at_a_point_is_right_far_out_with_z_up_and_at_a_small_scale() {
    let worlds = [
        Transform::from_xyz(2e6, 0.0, -1e6),
        Transform::from_rotation(Quat::from_rotation_x(PI / 2.0)),
        Transform::from_scale(Vec3::splat(1e-3)),
    ];
    for world in worlds {
        let (mut app, range) = (server(), 18.0 * world.scale.x);
        let grid =
            (0..3600).map(|it| world * vec3((it % 60 * 12) as f32, 6.0, (it / 60 * 12) as f32));
        let mut grid: Vec<_> = grid.collect();
        let lamp = Lamp::new(1000.0, range);
        let places = grid.iter().map(|&at| Transform::from_translation(at));
        app.world_mut().spawn(LampSet::default().with(lamp, Switch::ON, places));
        let point = world * vec3(303.0, -5.0, 407.0);
        // The second time, a lamp has come since the first.
        for new in [world * vec3(900.0, 6.0, 0.0), world * vec3(303.0, 7.0, 407.0)] {
            grid.push(new);
            app.world_mut().spawn((lamp, Switch::ON, Transform::from_translation(new)));
            step(&mut app, 0.0);
            let lux = |d: f32| {
                1000.0 / (4.0 * PI) * (1.0 - (d / range).powi(4)).max(0.0).powi(2) / (d * d)
            };
            let expected = grid.iter().map(|at| lux(at.distance(point))).sum();
            assert_near(ask(&mut app, move |lamps| lamps.light_at(point).red), expected, 0.02);
        }
    }
}

#[test]
fn a_heap_of_lamps_at_one_point_all_count() {
    let mut app = server();
    let heap = std::iter::repeat_n(Transform::IDENTITY, 100_000);
    app.world_mut().spawn(LampSet::default().with(Lamp::new(4.0 * PI, 100.0), Switch::ON, heap));
    step(&mut app, 0.0);
    assert_near(ask(&mut app, |lamps| lamps.light_at(Vec3::X).red), 100_000.0, 0.01);
}

#[test]
fn a_problem_names_the_entity_that_has_it() {
    let mut app = server();
    let world = app.world_mut();
    let lamps: Vec<_> = world.spawn_batch((0..10_000).map(|_| Lamp::street())).collect();
    world.entity_mut(lamps[7000]).insert(Lamp::street().with_range(f32::NAN));
    let switch = world.spawn(Switch::ON.with_flicker(2.0)).id();
    let post = world.spawn(LampPost { height: -1.0, ..default() }).id();
    step(&mut app, 0.0);
    let problems: Vec<_> = app.world().resource::<Problems>().iter().collect();
    for (what, entity) in [("range", lamps[7000]), ("flicker", switch), ("height", post)] {
        let problem = problems.iter().find(|it| it.what().contains(what)).unwrap();
        assert!(
            problem.entity() == Some(entity) && problem.to_string().contains(&entity.to_string())
        );
    }
}

#[test]
fn a_lantern_that_teleports_with_the_camera_leaves_its_old_shadows_behind() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.block(Way::Standard, vec3(3.0, 4.0, 0.0), vec3(0.4, 8.0, 30.0));
    let player = studio.spawn((Transform::default(), Visibility::default()));
    for part in [studio.lamp(Lamp::street(), Vec3::Y * 4.0), studio.camera] {
        studio.entity(part).insert(ChildOf(player));
    }
    assert_eq!(on_ground(&studio.picture(), 6.0, 0.0).x, 0.0);
    studio.entity(player).insert(Transform::from_xyz(-64.0, 0.0, 0.0));
    assert!(on_ground(&studio.next_picture(), 6.0, 0.0).x > 0.1);
}

#[test]
fn a_mesh_obeys_a_switch_that_it_got_while_it_was_disabled() {
    use bevy::ecs::entity_disabling::Disabled;
    let mut studio = Studio::dark();
    let glowing = studio.material(LampMaterial { emissive: LinearRgba::WHITE, ..default() });
    let mesh = studio.cuboid(Vec3::ZERO, Vec3::splat(4.0)).insert(glowing).id();
    assert!(brightness(&studio.picture()) > 0.005);
    studio.entity(mesh).insert((Switch::OFF, Disabled));
    studio.picture();
    studio.entity(mesh).remove::<Disabled>();
    assert_eq!(brightness(&studio.picture()), 0.0);
    studio.entity(mesh).insert(Switch::ON);
    assert!(brightness(&studio.picture()) > 0.005);
}

#[test]
fn a_beam_that_is_edited_while_it_has_no_size_keeps_the_edit() {
    let mut app = server();
    let beam = Lamp::headlight().with_color(Color::WHITE);
    let lamp = app.world_mut().spawn((beam, Switch::ON)).id();
    for (lumens, scale) in [(Some(beam.lumens), 1.0), (Some(0.0), 0.0), (None, 1.0)] {
        let mut lamp = app.world_mut().entity_mut(lamp);
        lamp.insert(Transform::from_scale(Vec3::splat(scale)));
        if let Some(lumens) = lumens {
            lamp.insert(beam.with_lumens(lumens));
        }
        step(&mut app, 0.0);
    }
    assert_eq!(ask(&mut app, |lamps| (lamps.count(), lamps.light_at(Vec3::NEG_Z).red)), (1, 0.0));
}
