//! Roofs and walls hide the sky, and throw light back.

use std::time::Duration;

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use image::RgbImage;

use crate::support::*;

const TURN: f32 = 0.4;

fn in_room(point: Vec3) -> Vec3 {
    Quat::from_rotation_y(TURN) * point
}

/// The one line at noon, with no floor under the night, looking from a corner of a shut room.
fn noon_in(opening: Rect) -> (Studio, Room) {
    let mut studio = Studio::outdoors().with_all_probes().metered();
    studio.insert_resource(Adaptation::Auto { night_floor: 0.0 });
    studio.set_hour(12.0);
    let room = Room::new(&mut studio, opening, TURN);
    studio.look(in_room(vec3(2.5, 1.6, -2.5)), in_room(vec3(-1.0, 1.0, 2.0)));
    (studio, room)
}

/// The light of the pixel at a point of the room.
fn at(studio: &mut Studio, picture: &RgbImage, point: Vec3) -> Vec3 {
    let camera = studio.camera();
    let pixel =
        camera.get::<Camera>().unwrap().world_to_viewport(camera.get().unwrap(), in_room(point));
    linear(picture.get_pixel(pixel.unwrap().x as u32, pixel.unwrap().y as u32))
}

fn settings(studio: &mut Studio) -> Mut<'_, IndirectLight> {
    studio.world_mut().resource_mut()
}

fn bulb(studio: &mut Studio, at: Vec3) -> Entity {
    studio.spawn((Lamp::new(1500.0, 10.0), Switch::ON, Transform::from_translation(in_room(at))))
}

/// The share of a picture's values that are above black.
fn lit_share(picture: &RgbImage) -> f32 {
    picture.iter().filter(|&&it| it > 2).count() as f32 / picture.len() as f32
}

#[track_caller]
fn assert_dark(picture: &RgbImage, name: &str) {
    if lit_share(picture) > 0.0 {
        assert_alike(picture, &RgbImage::new(SIDE, SIDE), f32::INFINITY, name);
    }
}

#[test]
fn a_sealed_room_is_dark_at_noon_until_its_door_opens_and_again_when_it_shuts() {
    let (mut studio, room) = noon_in(Room::DOOR);
    // A floor that would mirror the sky.
    let steel =
        studio.material(StandardMaterial { metallic: 1.0, perceptual_roughness: 0.1, ..default() });
    studio.cuboid(Vec3::ZERO, vec3(3.0, 0.05, 3.0)).insert(steel);
    let sun = studio.shade_sun();
    assert_dark(&studio.picture(), "sealed");
    studio.entity(sun).remove::<bevy::camera::visibility::RenderLayers>();
    let shut = studio.picture();
    // Bevy's own shadow of the sun lets a few pixels through at the seams.
    assert!(lit_share(&shut) < 0.01, "{}", lit_share(&shut));
    studio.entity(room.shutter).get_mut::<Transform>().unwrap().translation.x += 1.3;
    assert!(lit_share(&studio.picture()) > 0.7);
    studio.entity(room.shutter).get_mut::<Transform>().unwrap().translation.x -= 1.3;
    (0..300).for_each(|_| studio.main_mut().update());
    assert_alike(&studio.picture(), &shut, 50.0, "door shut again");
}

#[test]
fn a_window_lights_what_is_near_it_and_a_moving_thing_takes_the_light_of_where_it_is() {
    let (mut studio, room) = noon_in(Room::WINDOW);
    studio.entity(room.shutter).despawn();
    studio.shade_sun();
    studio.look(in_room(vec3(2.9, 2.6, 0.0)), in_room(vec3(-1.0, 0.0, 0.0)));
    studio.camera().insert(Projection::from(PerspectiveProjection { fov: 1.8, ..default() }));
    let picture = studio.picture();
    let [near, back] = [1.5, -2.5].map(|z| at(&mut studio, &picture, vec3(0.0, 0.0, z)).y);
    assert!(near > 2.0 * back && back > 0.001, "{near} and {back}");

    let chalk = studio.material(chalk());
    let tray = studio.cuboid(Vec3::Y, vec3(0.5, 0.05, 0.5)).insert(chalk).id();
    let place = |frame: usize| vec3(0.0, 1.0, 2.2 - 0.4 * frame as f32);
    let film = studio.film(12, |studio, frame| {
        studio.entity(tray).get_mut::<Transform>().unwrap().translation = in_room(place(frame));
    });
    let [near, back] = [1, 11].map(|frame| at(&mut studio, &film[frame], place(frame)).y);
    assert!(near > 2.0 * back, "{near} and {back}");
}

#[test]
fn an_alley_is_dimmer_than_a_square_by_the_share_of_sky_between_its_walls() {
    let mut studio = Studio::outdoors().metered();
    studio.insert_resource(Look::OVERCAST);
    studio.set_hour(12.0);
    settings(&mut studio).bounce = false;
    studio.shade_sun();
    studio.floor(Way::Standard);
    let square = on_ground(&studio.picture(), 0.0, 0.0).y;
    for x in [-4.0, 4.0] {
        studio.block(Way::Standard, vec3(x, 2.0, 0.0), vec3(4.0, 4.0, 100.0));
    }
    // The middle of a canyon that is as wide as it is deep sees the sine of atan(1/2).
    assert_near(on_ground(&studio.picture(), 0.0, 0.0).y / square, 0.447, 0.15);
}

#[test]
fn a_bulb_has_one_brightness_indoors_and_is_weak_in_the_sun() {
    let (mut studio, room) = noon_in(Room::WINDOW);
    studio.shade_sun();
    bulb(&mut studio, vec3(0.0, 2.2, 0.0));
    let noon = studio.picture();
    studio.set_hour(0.0);
    let midnight = studio.picture();
    assert!(brightness(&midnight) > 0.05);
    assert_alike(&noon, &midnight, 45.0, "a bulb at noon");

    studio.entity(room.roof).despawn();
    let mut on_floor = |hour| {
        studio.set_hour(hour);
        let [on, off] = [LampOverride::Auto, LampOverride::Off].map(|it| {
            studio.insert_resource(it);
            let picture = studio.picture();
            at(&mut studio, &picture, Vec3::ZERO).y
        });
        on - off
    };
    // The documented gains are 8 by day and 64 at night.
    assert_near(on_floor(12.0) / on_floor(0.0), 0.125, 0.25);
}

#[test]
fn a_red_wall_tints_the_floor_and_the_bounce_follows_its_switch_in_the_same_frame() {
    let (mut studio, room) = noon_in(Room::WINDOW);
    studio.set_hour(0.0);
    studio.edit(room.west_wall, |it| it.base_color = Color::linear_rgb(0.8, 0.02, 0.02));
    let grey = studio.material(chalk());
    studio.cuboid(in_room(vec3(-1.8, 1.0, 0.0)), vec3(1.6, 0.05, 1.6)).insert(grey);
    let lamp = bulb(&mut studio, vec3(-1.8, 2.2, 0.0));
    studio.entity(lamp).insert(Lamp::new(1500.0, 10.0).with_color(Color::WHITE).with_halo(false));
    studio.look(in_room(vec3(2.0, 1.4, 0.0)), in_room(vec3(-2.0, 0.5, 0.0)));
    let (lit, under_table) = (studio.picture(), vec3(-2.3, 0.0, 0.0));
    let shade = at(&mut studio, &lit, under_table);
    assert!(shade.y > 0.002 && shade.x > 1.3 * shade.y, "{shade}");

    // However little time there is.
    settings(&mut studio).frame_budget = Duration::ZERO;
    let film = studio
        .film(2, |studio, frame| _ = studio.entity(lamp).insert([Switch::OFF, Switch::ON][frame]));
    assert_dark(&film[0], "bounce switched off");
    assert_alike(&film[1], &lit, 45.0, "bounce switched on");
    *settings(&mut studio) =
        IndirectLight { bounce: false, frame_budget: crate::headless::BUDGET, ..default() };
    let picture = studio.picture();
    assert_eq!(at(&mut studio, &picture, under_table), Vec3::ZERO);
}

#[test]
fn no_bounce_crosses_a_wall_wherever_that_stands_among_the_probes() {
    let (mut studio, _) = noon_in(Room::WINDOW);
    studio.set_hour(0.0);
    studio.shade_sun();
    let grey = studio.material(chalk());
    let wall = studio.cuboid(Vec3::ZERO, vec3(0.2, 3.2, 6.2)).insert(grey).id();
    bulb(&mut studio, vec3(-1.5, 1.0, 0.0));
    studio.look(in_room(vec3(2.8, 1.5, -2.8)), in_room(vec3(0.0, 1.4, 0.0)));
    for x in [0.0, 0.13, 0.29, 0.41] {
        let place = Transform::from_xyz(x, 1.5, 0.0).with_scale(vec3(0.2, 3.2, 6.2));
        studio.entity(wall).insert(Transform::from_rotation(Quat::from_rotation_y(TURN)) * place);
        (0..20).for_each(|_| studio.main_mut().update());
        assert_dark(&studio.picture(), &format!("wall at {x}"));
    }
    studio.entity(wall).get_mut::<Transform>().unwrap().translation += in_room(Vec3::Z * 1.5);
    (0..20).for_each(|_| studio.main_mut().update());
    assert!(lit_share(&studio.picture()) > 0.5);
}

#[test]
fn no_game_goes_dark_by_surprise() {
    let cases: [(&str, fn(&mut Studio)); 6] = [
        ("switched off", |it| settings(it).sky_visibility = false),
        ("flat", |it| _ = it.insert_resource(FlatAmbient)),
        ("no memory", |it| settings(it).max_bytes = 1000),
        ("own ambient", |it| {
            _ = it.camera().insert(AmbientLight { brightness: 600.0, ..default() })
        }),
        ("no shadows", |it| {
            let mut suns = it.world_mut().query::<&mut DirectionalLight>();
            suns.single_mut(it.world_mut()).unwrap().shadow_maps_enabled = false;
        }),
        ("not worked out", |it| {
            settings(it).frame_budget = Duration::ZERO;
            it.insert_resource(Quality::Medium);
        }),
    ];
    for (name, change) in cases {
        let (mut studio, _) = noon_in(Room::WINDOW);
        studio.insert_resource(Quality::Low);
        studio.shade_sun();
        assert_dark(&studio.picture(), name);
        change(&mut studio);
        assert!(lit_share(&studio.next_picture()) > 0.9, "{name}");
    }
}

#[test]
fn a_games_own_unlit_sky_sphere_leaves_the_world_outdoors() {
    let mut studio = Studio::outdoors().metered();
    studio.set_hour(12.0);
    studio.shade_sun();
    studio.floor(Way::Standard);
    let open = studio.picture();
    let mesh = Mesh3d(studio.world_mut().add_asset(Sphere::new(90.0)));
    let paint = studio.material(StandardMaterial { unlit: true, cull_mode: None, ..default() });
    let dome = studio.spawn((mesh, paint));
    assert_alike(&studio.picture(), &open, 60.0, "under a dome");
    studio.edit(dome, |it| it.unlit = false);
    assert!(brightness(&studio.picture()) < 0.2 * brightness(&open));
}

#[test]
fn headlights_with_a_sensor_come_on_in_a_tunnel_at_noon_and_a_server_knows_the_daylight_there() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), TransformPlugin)).init_asset::<Mesh>();
    app.add_plugins(LamplighterPlugins);
    clock(&mut app).set_hour(12.0).unwrap();
    let cube = Mesh3d(app.world_mut().add_asset(Cuboid::default()));
    let mut block = |centre: Vec3, size: Vec3| {
        app.world_mut().spawn((
            cube.clone(),
            LampBlocker,
            Transform::from_translation(centre).with_scale(size),
        ));
    };
    block(Vec3::Y * 5.0, vec3(9.0, 1.0, 60.0));
    block(vec3(4.0, 2.5, 0.0), vec3(1.0, 5.0, 60.0));
    block(vec3(-4.0, 2.5, 0.0), vec3(1.0, 5.0, 60.0));
    // A parked car's own roof.
    block(vec3(0.0, 1.4, 90.0), vec3(1.6, 0.1, 2.0));
    let outside = Transform::from_xyz(0.0, 0.0, 90.0);
    let [car, plain] = [Switch::default().with_sensor(), Switch::default()]
        .map(|switch| app.world_mut().spawn((Lamp::headlight(), switch, outside)).id());
    let mut are_on_at = |z: f32| {
        for car in [car, plain] {
            app.world_mut().entity_mut(car).insert(Transform::from_xyz(0.0, 0.0, z));
        }
        while !ask(&mut app, |it| it.shadows_settled()) {
            step(&mut app, 0.01);
        }
        (0..20).for_each(|_| step(&mut app, 0.01));
        ask(&mut app, move |lamps| [car, plain].map(|it| lamps.is_on(it)))
    };
    assert_eq!([90.0, 10.0, 90.0].map(&mut are_on_at), [[false; 2], [true, false], [false; 2]]);

    let [open, mouth, inside] = [90.0, 30.0, 0.0].map(|z| {
        ask(&mut app, move |it| {
            (it.sky_visibility(Vec3::Z * z), it.daylight_at(Vec3::Z * z).luminance())
        })
    });
    assert_near(open.0, 1.0, 0.01);
    assert_near(mouth.0, 0.5, 0.1);
    // A clear noon in the middle latitudes.
    assert!((50_000.0..120_000.0).contains(&open.1) && inside.1 < 100.0, "{open:?} and {inside:?}");
}

#[test]
fn memory_keeps_to_its_cap_across_a_world_of_20_km() {
    let mut studio = Studio::outdoors();
    studio.set_hour(12.0);
    studio.block(Way::Standard, Vec3::NEG_Y * 0.5, vec3(2e4, 1.0, 2e4));
    settings(&mut studio).max_bytes = 20_000_000;
    let rooms = [-9e3, -3e3, 3e3, 9e3].map(|metres| vec3(metres, 0.0, -metres));
    for room in rooms {
        studio.block(Way::Standard, room + Vec3::Y * 2.5, vec3(30.0, 0.2, 30.0));
    }
    let pictures = rooms.map(|room| {
        studio.look(room + Vec3::Y * 1.6, room + vec3(0.0, 0.0, -1.0));
        let picture = studio.picture();
        let bytes = ask(&mut studio, |it| it.indirect_bytes());
        assert!((1_000_000..20_000_000).contains(&bytes), "{bytes}");
        brightness(&picture)
    });
    settings(&mut studio).sky_visibility = false;
    let open = brightness(&studio.picture());
    assert_eq!(ask(&mut studio, |it| it.indirect_bytes()), 0);
    assert!(pictures.iter().all(|&it| it < 0.6 * open), "{pictures:?} and {open}");
}

#[test]
fn on_the_default_budget_a_ground_that_keeps_changing_starves_no_room() {
    let (mut studio, _) = noon_in(Room::WINDOW);
    studio.shade_sun();
    studio.insert_resource(Quality::Low);
    settings(&mut studio).sky_visibility = false;
    assert!(lit_share(&studio.picture()) > 0.9);
    studio.insert_resource(IndirectLight::default());
    let ground = studio.block(Way::Standard, Vec3::NEG_Y * 2.0, vec3(200.0, 1.0, 200.0));
    let is_dark = (0..300).any(|_| {
        for frame in 0..50 {
            studio.edit(ground, |it| it.base_color = [Color::WHITE, Color::BLACK][frame % 2]);
            studio.main_mut().update();
            std::thread::sleep(Duration::from_millis(4));
        }
        lit_share(&studio.next_picture()) == 0.0
    });
    assert!(is_dark);
}
