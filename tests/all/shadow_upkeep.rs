//! Shadows keep up with change, within their budgets of time and memory.

use std::time::Duration;

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use image::RgbImage;

use crate::{
    shadows::{railing, room, wall, without_shadows},
    support::*,
};

/// The studio's first view, from a height.
fn seen_from(height: f32) -> Studio {
    let mut studio = Studio::dark();
    studio.camera().insert(from_above(Vec3::Y * (height - 30.0)));
    if let Projection::Orthographic(lens) = &mut *studio.camera().get_mut().unwrap() {
        lens.far = 2.0 * height;
    }
    studio
}

#[test]
fn a_new_lamp_has_a_shadow_in_its_first_frame() {
    let mut studio = Studio::dark();
    room(&mut studio, Way::Standard);
    studio.lamp(Lamp::street(), vec3(60.0, 5.0, 0.0));
    studio.picture();
    studio.set_budget(Duration::ZERO);
    studio.lamp(Lamp::street(), vec3(9.0, 5.0, 0.5));
    let flash = studio.next_picture();
    assert!(on_ground(&flash, 7.0, 0.0).x > 0.4);
    assert_eq!(brightness(&crop(&flash, 62, 62, 36, 36)), 0.0);
}

#[test]
fn a_flash_waits_neither_for_its_bullet_nor_for_a_sail_that_is_made_anew_in_each_frame() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.lamp(Lamp::street(), vec3(60.0, 5.0, 0.0));
    studio.picture();
    let sail = studio.spawn((LampBlocker, Transform::from_xyz(-5.0, 2.0, 0.0)));
    let film = studio.film(12, |studio, frame| {
        let cloth = Plane3d::default().mesh().size(2.0, 2.0).subdivisions(60).build();
        let cloth = Mesh3d(studio.world_mut().add_asset(cloth));
        studio.entity(sail).insert(cloth);
        let bullet =
            Mesh3d(studio.world_mut().add_asset(Sphere::new(0.02).mesh().ico(20).unwrap()));
        studio.spawn((bullet, LampBlocker, Transform::from_xyz(frame as f32, 1.0, 5.0)));
        if frame == 11 {
            studio.lamp(Lamp::street(), Vec3::Y * 5.0);
        }
    });
    assert!(on_ground(&film[11], 2.0, 0.0).x > 0.4);
}

#[test]
fn bullets_do_not_have_the_lamps_around_them_traced_again() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.lamp(Lamp::street(), Vec3::Y * 5.0);
    let mesh = Mesh3d(studio.world_mut().add_asset(Cuboid::from_length(0.1)));
    studio.picture();
    // With no time, a lamp that was to be traced again would take over a hundred frames.
    studio.set_budget(Duration::ZERO);
    let bullet = studio.spawn((mesh, LampBlocker));
    for frame in 0..10 {
        studio.entity(bullet).insert(Transform::from_xyz(frame as f32, 1.0, 0.0));
        studio.frame().unwrap();
    }
    assert!(ask(&mut studio, |lamps| lamps.shadows_settled()));
}

#[test]
fn walls_hold_when_they_come_after_their_lamps_and_as_layers_and_quality_change() {
    let mut studio = Studio::dark();
    let floor = studio.floor(Way::Standard);
    studio.entity(floor).insert(NotLampBlocker);
    for z in -6..6 {
        studio.lamp(Lamp::new(2000.0, 12.0), vec3(3.0, 3.0, 3.0 * z as f32));
    }
    studio.picture();
    let holds = |studio: &mut Studio, change: &dyn Fn(&mut Studio)| {
        studio.set_budget(Duration::ZERO);
        change(studio);
        let film = studio.film(3, |studio, frame| {
            if frame == 2 {
                studio.set_budget(Duration::from_secs(2));
            }
        });
        assert!(film.iter().all(|it| brightness(&crop(it, 0, 0, 79, SIDE)) == 0.0));
        film[0].clone()
    };
    holds(&mut studio, &|it| _ = wall(it, Way::Standard, Vec2::ZERO, vec2(0.2, 80.0)));
    let settled = studio.picture();
    let layers = bevy::camera::visibility::RenderLayers::from_layers(&[0, 1]);
    let relayered = holds(&mut studio, &|it| _ = it.camera().insert(layers.clone()));
    assert_alike(&relayered, &settled, 50.0, "more layers");
    let lowered = holds(&mut studio, &|it| _ = it.insert_resource(Quality::Medium));
    assert_alike(&lowered, &settled, 50.0, "less quality");
}

#[test]
fn a_blocker_that_never_rests_leaves_no_room_of_a_house_without_its_shadows() {
    // Only the sweep through all lamps gets to the far ones.
    [30.0, 150.0].into_iter().for_each(light_a_house_below);
}

fn light_a_house_below(height: f32) {
    let mut studio = seen_from(height);
    studio.floor(Way::Standard);
    for line in (-6..=6).map(|line| 3.0 * line as f32) {
        wall(&mut studio, Way::Standard, vec2(line, 0.0), vec2(0.2, 36.0));
        wall(&mut studio, Way::Standard, vec2(0.0, line), vec2(36.0, 0.2));
    }
    let rooms = || (0..144).map(|room| (uvec2(room % 12, room / 12), room % 2 == room / 12 % 2));
    let centre = |room: UVec2| room.as_vec2() * 3.0 - 16.5;
    // It is too large to cast its shadow as a box, and turns within reach of every lamp.
    let fan = studio.block(Way::Standard, Vec3::NEG_Y * 3.0, vec3(60.0, 2.0, 60.0));
    studio.picture();
    studio.set_budget(Duration::from_millis(3));
    // Every other room has a lamp.
    for (room, _) in rooms().filter(|it| it.1) {
        studio.lamp(Lamp::new(3000.0, 8.0), (centre(room) + 0.8).extend(2.0).xzy());
    }
    let is_right = |picture: &RgbImage| {
        rooms().all(|(room, is_lit)| {
            (on_ground(picture, centre(room).x, centre(room).y).x > 0.0) == is_lit
        })
    };
    // Not a film, whose end lets the shadows settle with the fan at rest.
    let turn = |studio: &mut Studio| {
        studio.entity(fan).get_mut::<Transform>().unwrap().rotate_y(0.1);
        studio.frame().unwrap();
    };
    let target = studio.target.as_image().unwrap().clone();
    assert!((0..100).any(|_| {
        let shot = studio.shoot(&target);
        (0..10).for_each(|_| turn(&mut studio));
        shot.try_recv().is_ok_and(|it| is_right(&it.try_into_dynamic().unwrap().into_rgb8()))
    }));
}

#[test]
fn a_large_blocker_that_never_rests_does_not_hold_up_a_wall() {
    let mut studio = Studio::dark();
    studio.set_budget(Duration::ZERO);
    studio.lamp(Lamp::street(), vec3(-4.0, 3.0, 0.0));
    let mill = studio.spawn((Shape::icosphere(5), LampBlocker));
    for frame in 0..12 {
        studio.entity(mill).insert(
            Transform::from_xyz(0.0, 90.0, 0.0)
                .with_scale(Vec3::splat(20.0))
                .with_rotation(Quat::from_rotation_z(frame as f32)),
        );
        if frame == 2 {
            wall(&mut studio, Way::Standard, Vec2::ZERO, vec2(0.4, 9.0));
        }
        studio.frame().unwrap();
    }
    let [near, far] = [-2.0, 2.0].map(|x| ask(&mut studio, move |it| it.light_at(Vec3::X * x).red));
    assert!(near > 1.0 && far == 0.0, "{near} and {far}");
}

#[test]
fn empty_degenerate_and_huge_blockers_are_taken_a_little_at_a_time() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.lamp(Lamp::street(), vec3(-8.0, 3.0, 0.0));
    studio.picture();
    studio.set_budget(Duration::ZERO);
    let triangles = |points: Vec<Vec3>| {
        Mesh::new(
            bevy::mesh::PrimitiveTopology::TriangleList,
            bevy::asset::RenderAssetUsages::MAIN_WORLD,
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, points)
    };
    let mut ball = Shape::icosphere(8).mesh().unwrap().scaled_by(Vec3::splat(4.0));
    ball.asset_usage = bevy::asset::RenderAssetUsages::MAIN_WORLD;
    for mesh in
        [triangles(vec![]), triangles(vec![Vec3::ONE; 7]), triangles(vec![Vec3::NAN; 3]), ball]
    {
        let mesh = Mesh3d(studio.world_mut().add_asset(mesh));
        studio.spawn((mesh, LampBlocker));
    }
    (0..20).for_each(|_| studio.frame().unwrap());
    assert!(!ask(&mut studio, |lamps| lamps.shadows_settled()));
    studio.set_budget(Duration::from_secs(2));
    let picture = studio.picture();
    assert!(on_ground(&picture, 6.0, 0.0).x == 0.0 && on_ground(&picture, -8.0, 0.0).x > 0.5);
}

#[test]
fn thousands_of_new_walls_are_taken_over_many_frames_and_their_lamps_wait_for_the_last() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.lamp(Lamp::street(), vec3(60.0, 5.0, 0.0));
    studio.picture();
    studio.set_budget(Duration::ZERO);
    // The crates are nearer to the camera than the wall is, and so are taken first.
    let crate_ = Mesh3d(studio.world_mut().add_asset(Cuboid::default()));
    for nth in 0..2000 {
        studio.spawn((
            crate_.clone(),
            LampBlocker,
            Transform::from_xyz(0.0, 31.0 + nth as f32 / 999.0, 0.0),
        ));
    }
    wall(&mut studio, Way::Standard, Vec2::ZERO, vec2(0.2, 80.0));
    studio.lamp(Lamp::street(), vec3(3.0, 3.0, 0.0));
    studio.frame().unwrap();
    let behind_wall = |studio: &mut Studio| ask(studio, |it| it.light_at(vec3(-3.0, 1.0, 0.0)).red);
    assert!(behind_wall(&mut studio) > 0.0, "the wall has been taken");
    let film = studio.film(8, |studio, frame| {
        studio.set_budget(Duration::from_secs(if frame < 7 { 0 } else { 2 }));
    });
    assert!(film.iter().all(|it| brightness(&crop(it, 0, 0, 79, SIDE)) == 0.0));
    assert!(on_ground(&studio.picture(), 4.0, 0.0).x > 0.4 && behind_wall(&mut studio) == 0.0);
}

#[test]
fn a_wall_past_many_chunks_reaches_every_lamp_though_the_news_takes_frames() {
    let mut studio = Studio::dark();
    let places = (-30..30)
        .flat_map(|z| [0.0, 32.0].map(|it| Transform::from_xyz(3.0, 3.0, 64.0 * z as f32 + it)));
    studio.block(Way::Standard, Vec3::NEG_Y * 0.5, vec3(200.0, 1.0, 5000.0));
    studio.spawn(LampSet::default().with(Lamp::street(), Switch::ON, places));
    studio.picture();
    studio.set_budget(Duration::ZERO);
    wall(&mut studio, Way::Standard, Vec2::ZERO, vec2(0.2, 5000.0));
    (0..2).for_each(|_| studio.frame().unwrap());
    studio.set_budget(Duration::from_secs(2));
    studio.picture();
    studio.set_budget(Duration::ZERO);
    for z in (-1900..1900).step_by(200) {
        studio.camera().insert(from_above(Vec3::Z * z as f32));
        let picture = studio.next_picture();
        assert_eq!(brightness(&crop(&picture, 0, 0, 79, SIDE)), 0.0, "at {z}");
        assert!(brightness(&picture) > 0.0, "at {z}");
    }
}

#[test]
fn shadow_memory_keeps_to_its_cap_and_the_nearest_lamps_keep_their_shadows() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    wall(&mut studio, Way::Standard, Vec2::ZERO, vec2(40_000.0, 0.4));
    let places = (-1000..1000).map(|x| Transform::from_xyz(15.0 * x as f32, 5.0, 4.0));
    studio.spawn(LampSet::default().with(Lamp::street(), Switch::ON, places));
    for max_bytes in [24_000_000, 1_200_000] {
        studio.world_mut().resource_mut::<LampShadows>().max_bytes = max_bytes;
        let picture = studio.picture();
        assert!(on_ground(&picture, 0.0, -5.0).x == 0.0 && on_ground(&picture, 0.0, 5.0).x > 0.5);
        assert!(
            (max_bytes / 12..=max_bytes)
                .contains(&ask(&mut studio, |it| it.shadow_bytes() + it.blocker_bytes()))
        );
    }
}

#[test]
fn a_district_that_streams_in_near_or_far_never_lights_what_its_walls_hide() {
    [30.0, 3000.0].into_iter().for_each(stream_in_below);
}

fn stream_in_below(height: f32) {
    let mut studio = seen_from(height);
    studio.floor(Way::Standard);
    studio.lamp(Lamp::street(), vec3(60.0, 5.0, 0.0));
    studio.picture();
    studio.set_budget(Duration::from_micros(200));
    let wall = Plane3d::new(Vec3::X, Vec2::splat(40.0)).mesh().subdivisions(99).build();
    let wall =
        (Mesh3d(studio.world_mut().add_asset(wall)), studio.material(StandardMaterial::default()));
    studio.spawn(wall);
    for z in -12..12 {
        studio.lamp(Lamp::new(2000.0, 12.0), vec3(3.0, 3.0, 1.5 * z as f32));
    }
    let film = studio.film(40, |_, _| {});
    assert!(film.iter().all(|it| brightness(&crop(it, 0, 0, 79, SIDE)) == 0.0));
    studio.set_budget(Duration::from_secs(2));
    let [last, settled] =
        [studio.picture(), without_shadows(&mut studio)].map(|it| crop(&it, 82, 0, 70, SIDE));
    assert_alike(&last, &settled, 50.0, "every lamp is lit");
}

#[test]
fn coarse_maps_pass_no_light_under_a_wall_whose_foot_runs_through_their_corners() {
    // From so far, lamps keep their coarse maps. Each is as far from the wall as from the floor.
    let mut studio = seen_from(70.0);
    studio.floor(Way::Standard);
    let wall = Plane3d::new(Vec3::X, Vec2::splat(40.0)).mesh().subdivisions(99).build();
    let wall = Mesh3d(studio.world_mut().add_asset(wall));
    studio.spawn((wall, LampBlocker));
    for z in -12..12 {
        studio.lamp(Lamp::new(2000.0, 12.0), vec3(3.0, 3.0, 1.5 * z as f32));
    }
    let picture = studio.picture();
    assert!(on_ground(&picture, 1.0, 0.0).x > 0.2);
    assert_eq!(brightness(&crop(&picture, 0, 0, 79, SIDE)), 0.0);
}

#[test]
fn a_small_change_keeps_a_fine_maps_detail_and_ends_as_a_fresh_map_would() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    railing(&mut studio);
    studio.lamp(Lamp::street().with_radius(0.02), Vec3::Y * 3.0);
    let above = Viewpoint::new(vec3(0.0, 6.0, -1.0), Vec3::NEG_Z).with_up(Vec3::NEG_Z);
    studio.camera().insert((above, Lens::orthographic(8.0, 0.1, 100.0)));
    let bars = |picture: &RgbImage| crop(picture, 0, 0, SIDE, 40);
    let before = studio.picture();
    studio.set_budget(Duration::from_millis(1));
    studio.block(Way::Standard, vec3(1.0, 1.0, 1.0), Vec3::splat(0.5));
    for picture in studio.film(20, |_, _| {}) {
        assert_alike(&bars(&picture), &bars(&before), 55.0, "the bars stay");
    }
    let mended = studio.picture();
    assert!(brightness(&mended) < 0.998 * brightness(&before));
    without_shadows(&mut studio);
    studio.set_budget(Duration::from_secs(2));
    assert_alike(&mended, &studio.picture(), 50.0, "as a fresh map");
}

/// A wall along x = 0 with a row of lamps to its east, all traced. Nothing more can be, in time.
fn lit_wall(spawn: impl FnOnce(&mut Studio, Vec<Transform>)) -> (Studio, RgbImage) {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    wall(&mut studio, Way::Standard, Vec2::ZERO, vec2(0.2, 60.0));
    spawn(&mut studio, (-6..6).map(|z| Transform::from_xyz(3.0, 3.0, 3.0 * z as f32)).collect());
    let picture = studio.picture();
    studio.set_budget(Duration::ZERO);
    (studio, picture)
}

#[test]
fn lamps_keep_their_light_and_shadows_as_their_set_is_edited_and_as_they_set_off() {
    let (lamp, mut set) = (Lamp::new(2000.0, 8.0), Entity::PLACEHOLDER);
    let (mut studio, before) = lit_wall(|studio, places| {
        set = studio.spawn(LampSet::default().with(lamp, Switch::ON, places))
    });
    studio.entity(set).get_mut::<LampSet>().unwrap().add(
        lamp,
        Switch::ON,
        [Transform::from_xyz(90.0, 3.0, 0.0)],
    );
    assert_alike(&studio.next_picture(), &before, 50.0, "edited");
    studio.entity(set).insert(Transform::from_xyz(0.0, 0.0, 0.001));
    assert_alike(&studio.next_picture(), &before, 50.0, "setting off");
}

#[test]
fn a_lamp_that_changes_layers_is_stopped_by_what_is_on_those() {
    use bevy::camera::visibility::RenderLayers;
    let mut studio = Studio::dark();
    let (both, floor) = (RenderLayers::from_layers(&[0, 1]), studio.floor(Way::Standard));
    studio.camera().insert(both.clone());
    studio.entity(floor).insert(both);
    wall(&mut studio, Way::Standard, Vec2::ZERO, vec2(0.2, 60.0));
    let lamp = studio.lamp(Lamp::street(), vec3(3.0, 3.0, 0.0));
    for (layer, passes) in [(0, false), (1, true), (0, false)] {
        studio.entity(lamp).insert(RenderLayers::layer(layer));
        assert_eq!(on_ground(&studio.picture(), -3.0, 0.0).x > 0.0, passes);
    }
}

#[test]
fn a_wall_that_goes_while_a_new_mesh_is_awaited_takes_its_shadow_along() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    let wall = wall(&mut studio, Way::Standard, vec2(-2.0, 0.0), vec2(0.2, 60.0));
    studio.lamp(Lamp::street(), Vec3::Y * 4.0);
    assert_eq!(on_ground(&studio.picture(), -5.0, 0.0).x, 0.0);
    studio.entity(wall).despawn();
    let ball = Mesh3d(studio.world_mut().add_asset(Mesh::from(Sphere::new(0.2))));
    studio.spawn((ball, LampBlocker, Transform::from_xyz(4.0, 0.2, 0.0)));
    assert!(on_ground(&studio.picture(), -5.0, 0.0).x > 0.1);
}

#[test]
fn a_mesh_that_is_edited_in_every_frame_blocks_and_leaves_its_lamp_lit() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.picture();
    studio.lamp(Lamp::street(), Vec3::Y * 6.0);
    let awning = studio
        .world_mut()
        .add_asset(Plane3d::default().mesh().size(4.0, 4.0).subdivisions(20).build());
    studio.spawn((Mesh3d(awning.clone()), LampBlocker, Transform::from_xyz(3.0, 3.0, 0.0)));
    let film = studio.film(12, |studio, _| {
        studio
            .world_mut()
            .resource_mut::<Assets<Mesh>>()
            .get_mut(&awning)
            .unwrap()
            .translate_by(Vec3::Y * 1e-3);
    });
    assert!(on_ground(&film[11], -6.0, 0.0).x > 0.1 && on_ground(&film[11], 8.0, 0.0).x == 0.0);
}
