//! Lamps on real pixels.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use fastrand::Rng;

use crate::support::*;

/// What the studio's white floor shows, from above, of a white point lamp, by the documented
/// formula. At this roughness and these angles, Lambert plus its sheen is within 3% of the full model.
fn expected(lumens: f32, range: f32, to_lamp: Vec3) -> f32 {
    let distance = to_lamp.length();
    let lux = lumens / (4.0 * PI) * (1.0 - (distance / range).powi(4)).max(0.0).powi(2)
        / distance.powi(2);
    lux * (to_lamp.y / distance) * NIGHT_GAIN * EXPOSURE * 1.02 / PI
}

#[test]
fn a_pool_of_light_is_as_bright_as_the_formula_says_and_absent_by_day() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.lamp(Lamp::new(12_000.0, 18.0), vec3(0.125, 6.0, 0.125));
    let night = studio.picture();
    for x in [0.0, 3.0, 6.0, 10.0] {
        assert_near(on_ground(&night, x, 0.0).y, expected(12_000.0, 18.0, vec3(x, 6.0, 0.0)), 0.04);
        let lux = ask(&mut studio, move |lamps| {
            lamps.light_on(vec3(x + 0.125, 0.0, 0.125), Dir3::Y).green
        });
        assert_near(on_ground(&night, x, 0.0).y, lux * NIGHT_GAIN * EXPOSURE * 1.02 / PI, 0.04);
    }
    assert_eq!(on_ground(&night, 17.5, 0.0), Vec3::ZERO);
    studio.set_hour(12.0);
    assert_eq!(brightness(&studio.picture()), 0.0);
}

#[test]
fn a_headlight_lights_ahead_and_not_behind_and_follows_its_car() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    let car = studio.spawn(Car::default());
    let parked = studio.picture();
    assert!(on_ground(&parked, 0.0, -8.0).y > 0.3 && on_ground(&parked, 0.0, 8.0) == Vec3::ZERO);
    let behind = on_ground(&parked, 0.0, 3.0);
    assert!(behind.x > 0.1 && behind.y < 0.1 * behind.x, "{behind}");

    studio.entity(car).insert(Transform::from_xyz(-5.0, 0.0, 10.0).looking_to(Vec3::X, Vec3::Y));
    let moved = studio.next_picture();
    assert_near(on_ground(&moved, 3.0, 10.0).y, on_ground(&parked, 0.0, -8.0).y, 0.1);
    assert_eq!(on_ground(&moved, 0.0, -8.0), Vec3::ZERO);
}

#[test]
fn lamps_come_change_hide_and_go_in_the_same_frame() {
    for way in WAYS {
        let mut studio = Studio::dark();
        studio.floor(way);
        studio.picture();
        let level = |studio: &mut Studio| on_ground(&studio.next_picture(), 0.0, 0.0).y;
        let parent = studio.spawn((Transform::from_xyz(0.0, 6.0, 0.0), Visibility::default()));
        let lamp = studio.spawn((Lamp::new(6000.0, 18.0), ChildOf(parent)));
        let full = expected(6000.0, 18.0, Vec3::Y * 6.0);
        assert_near(level(&mut studio), full, 0.04);
        studio.entity(lamp).insert(Lamp::new(12_000.0, 18.0));
        assert_near(level(&mut studio), 2.0 * full, 0.04);
        studio.entity(parent).insert(Visibility::Hidden);
        assert_eq!(level(&mut studio), 0.0, "{way:?}");
        studio.entity(parent).insert(Visibility::Visible);
        assert_near(level(&mut studio), 2.0 * full, 0.04);
        studio.entity(parent).despawn();
        assert_eq!(level(&mut studio), 0.0, "{way:?}");
    }
}

#[test]
fn no_lamp_is_lost_among_thousands_of_all_sizes_as_the_tables_grow() {
    let (mut studio, mut rng) = (Studio::dark(), Rng::with_seed(5));
    studio.floor(Way::Standard);
    studio.picture();
    let mut lamps = Vec::new();
    for (count, lumens, range, height) in
        [(1500, 3.0, 3.0, 2.0), (300, 10.0, 25.0, 15.0), (4, 3e4, 500.0, 200.0)]
    {
        for index in 0..count {
            let mut place = || vec3(rng.f32() * 50.0 - 25.0, height, rng.f32() * 50.0 - 25.0);
            let (first, last) = (place(), place());
            let lamp = studio.lamp(Lamp::new(lumens, range), first);
            lamps.push((lamp, lumens, range, if index % 3 == 0 { last } else { first }));
        }
        studio.frame().unwrap();
    }
    let far_away = (0..40_000)
        .map(|index| Transform::from_xyz(1000.0 + index as f32, 5.0, 9.0 * (index % 70) as f32));
    studio.spawn(LampSet::default().with(Lamp::street(), Switch::ON, far_away));
    for &(lamp, .., at) in &lamps {
        studio.entity(lamp).insert(Transform::from_translation(at));
    }

    let picture = studio.next_picture();
    for _ in 0..200 {
        let [x, z] = [0; 2].map(|_| rng.i32(-79..79) as f32 / 4.0);
        let point = vec3(x + 0.125, 0.0, z + 0.125);
        let sum =
            lamps.iter().map(|&(_, lumens, range, at)| expected(lumens, range, at - point)).sum();
        assert_near(on_ground(&picture, x, z).y, sum, 0.04);
    }
}

#[test]
fn a_bulb_glows_exactly_when_its_lamp_is_on() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    let switch = Switch::default().with_stagger(3600.0);
    let xs = [-16.0, -12.0, -8.0, -4.0, 0.0, 4.0, 8.0, 12.0, 16.0];
    for x in xs {
        let post = LampPost { height: 8.0, lamp: Lamp::new(9000.0, 9.0).with_beam(0.1, 0.2) };
        let post = studio.spawn((post, switch, Transform::from_xyz(x, 0.0, 0.0)));
        studio.frame().unwrap();
        let bulb = *studio.entity(post).get::<Children>().unwrap().last().unwrap();
        studio.entity(bulb).get_mut::<Transform>().unwrap().look_to(Vec3::NEG_Y, Vec3::Z);
    }
    // Dusk is just before 19:00, so the second hour is about halfway through the stagger.
    let lit = [12.0, 19.4, 23.0].map(|hour| {
        studio.set_hour(hour);
        let picture = studio.picture();
        let glows = xs.map(|x| on_ground(&picture, x, 0.0).y > 0.9);
        assert_eq!(glows, xs.map(|x| on_ground(&picture, x, 0.75).y > 0.0));
        glows.iter().filter(|&&glows| glows).count()
    });
    assert!(lit[0] == 0 && (1..9).contains(&lit[1]) && lit[2] == 9, "{lit:?}");
}

#[test]
fn the_panes_of_one_wall_light_up_one_by_one() {
    let mut studio = Studio::dark();
    let uv_transform = bevy::math::Affine2::from_scale(Vec2::splat(20.0));
    let wall = LampMaterial {
        emissive: LinearRgba::WHITE,
        lit_panes: Some(0.6),
        uv_transform,
        ..default()
    };
    let wall = MeshMaterial3d::<LampMaterial>(studio.world_mut().add_asset(wall));
    let switch = Switch::between(20.0, 4.0).with_stagger(7200.0);
    studio.spawn((Shape::Cube, wall, switch, Transform::from_scale(vec3(40.0, 1.0, 40.0))));
    for (hour, share) in [(19.0, 0.0), (21.0, 0.3), (23.0, 0.6)] {
        studio.set_hour(hour);
        let lit = studio.picture().pixels().filter(|pixel| pixel[0] > 0).count();
        assert_near(lit as f32 / (SIDE * SIDE) as f32, share, 0.2);
    }
}

#[test]
fn classic_shading_is_texel_times_weight() {
    let mut studio = Studio::dark();
    studio
        .insert_resource(Shading::Classic)
        .insert_resource(Site::staged(StagedSky { noon_elevation: 0.5, ..default() }));
    studio.floor(Way::LampMaterial);
    let post = LampPost { height: 3.0, lamp: Lamp::new(1000.0, 5.0) };
    studio.spawn((post, Transform::from_xyz(0.125, 0.0, 0.125)));
    // The lamp reaches 4 m along the ground. The bulb is (0.95, 0.93, 0.85).
    let night = studio.picture();
    assert_eq!([80, 95, 97].map(|x| night.get_pixel(x, 80)[0]), [242, 255, 77]);
    studio.set_hour(13.0);
    let day = studio.picture();
    let weight = (255.0 * (0.3 + 0.5f32.sin())).round() as u8;
    assert_eq!([95, 97].map(|x| day.get_pixel(x, 80).0), [[weight; 3]; 2]);
    // The underside gets no sun.
    studio.look(vec3(0.0, -9.0, 1.0), Vec3::ZERO);
    assert_eq!(studio.picture().get_pixel(80, 80).0, [77; 3]);
}

#[test]
fn the_heat_map_counts_lamps() {
    let mut studio = Studio::dark();
    studio.insert_resource(Shading::HeatMap);
    studio.floor(Way::Standard);
    (0..16).for_each(|_| _ = studio.lamp(Lamp::new(100.0, 5.0), vec3(6.0, 2.0, 6.0)));
    let picture = studio.picture();
    assert_eq!([104, 0].map(|x| picture.get_pixel(x, 104).0), [[255, 0, 0], [0, 0, 0]]);
}

#[test]
fn halos_show_distant_lamps_steadily_and_beams_show_in_haze() {
    let mut studio = Studio::new(
        LamplighterPlugins.build().disable::<bevy_lamplighter::sky::SkyPlugin>(),
        |app| _ = app.insert_resource(ClearColor(Color::BLACK)),
    )
    .metered();
    studio.look(Vec3::ZERO, Vec3::NEG_Z);
    let lamp = studio.lamp(Lamp::street(), Vec3::NEG_Z * 400.0);
    let levels = [0.0, 0.7, 1.4, 2.1].map(|x| {
        studio.entity(lamp).insert(Transform::from_xyz(x, x / 2.0, -400.0));
        brightness(&studio.picture())
    });
    assert!(levels[0] > 1e-6);
    levels.iter().for_each(|&level| assert_near(level, levels[0], 0.12));

    studio.entity(lamp).insert((
        Lamp::headlight(),
        Transform::from_xyz(-8.0, 0.0, -20.0).looking_to(Vec3::X, Vec3::Y),
    ));
    let shaft = |studio: &mut Studio, haze| {
        studio.insert_resource(Look { haze, ..default() });
        linear(studio.picture().get_pixel(70, 80)).y
    };
    assert!(shaft(&mut studio, 0.0) == 0.0 && shaft(&mut studio, 0.8) > 0.02);
    studio.insert_resource(NoHalos);
    assert_eq!(brightness(&studio.picture()), 0.0);
}

#[test]
fn a_moving_lamp_lights_what_bevy_draws_beyond_the_far_plane() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    let lamp = studio.lamp(Lamp::street(), Vec3::Y * 6.0);
    studio.look(vec3(0.0, 1300.0, 1.0), Vec3::ZERO);
    studio.camera().insert(Projection::from(PerspectiveProjection { fov: 0.03, ..default() }));
    let parked = brightness(&studio.picture());
    studio.entity(lamp).insert(Transform::from_xyz(0.5, 6.0, 0.0));
    assert!(parked > 0.01);
    assert_near(brightness(&studio.next_picture()), parked, 0.02);
}
