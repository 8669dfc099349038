//! Lamp light against walls.

use std::time::Duration;

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use fastrand::Rng;
use image::RgbImage;

use crate::support::*;

fn without_shadows(studio: &mut Studio) -> RgbImage {
    studio.world_mut().resource_mut::<LampShadows>().enabled = false;
    let picture = studio.picture();
    studio.world_mut().resource_mut::<LampShadows>().enabled = true;
    picture
}

fn wall(studio: &mut Studio, way: Way, centre: Vec2, size: Vec2) -> Entity {
    studio.block(way, vec3(centre.x, 4.0, centre.y), vec3(size.x, 8.0, size.y))
}

/// A roofless room from -5 to 5, with a 2 m door in its east wall. Returns the door.
fn room(studio: &mut Studio, way: Way) -> Entity {
    studio.floor(way);
    for side in [-1.0, 1.0] {
        wall(studio, way, vec2(0.0, 5.0 * side), vec2(10.4, 0.4));
        wall(studio, way, vec2(5.0, 3.0 * side), vec2(0.4, 4.0));
    }
    wall(studio, way, vec2(-5.0, 0.0), vec2(0.4, 10.0));
    wall(studio, way, vec2(5.0, 0.0), vec2(0.4, 2.0))
}

#[test]
fn a_closed_room_stays_dark_beside_a_lamp_until_its_door_is_removed() {
    for way in [Way::Standard, Way::LampMaterial] {
        let mut studio = Studio::dark();
        let door = room(&mut studio, way);
        studio.lamp(Lamp::street(), vec3(9.0, 5.0, 0.5));
        let closed = studio.picture();
        assert!(on_ground(&closed, 7.0, 0.0).x > 0.4);
        // Right up to the foot of the walls.
        assert_eq!(brightness(&crop(&closed, 61, 61, 38, 38)), 0.0, "{way:?}");
        assert_eq!(ask(&mut studio, |lamps| lamps.light_at(vec3(2.0, 0.0, 0.0)).red), 0.0);

        studio.entity(door).despawn();
        assert!(on_ground(&studio.picture(), 2.0, 0.0).x > 0.1);
        assert!(ask(&mut studio, |lamps| lamps.light_at(vec3(2.0, 0.0, 0.0)).red) > 5.0);
    }
}

#[test]
fn a_lamp_inside_spills_only_through_the_door_and_shadows_can_be_turned_off() {
    let mut studio = Studio::dark();
    let door = room(&mut studio, Way::Standard);
    studio.entity(door).insert(Visibility::Hidden);
    studio.lamp(Lamp::street(), Vec3::Y * 4.0);
    let outside = |picture: &_| {
        [(9.0, 0.0), (9.0, 4.0), (-9.0, 0.0), (0.0, 9.0)]
            .map(|(x, z)| on_ground(picture, x, z).x > 0.0)
    };
    assert_eq!(outside(&studio.picture()), [true, false, false, false]);
    studio.world_mut().resource_mut::<LampShadows>().enabled = false;
    assert_eq!(outside(&studio.picture()), [true; 4]);
}

#[test]
fn a_moving_headlight_stops_at_a_facade() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    wall(&mut studio, Way::Standard, vec2(0.0, -2.0), vec2(30.0, 0.4));
    let car = studio.spawn((Car::default(), Transform::from_xyz(-10.0, 0.0, 8.0)));
    studio.picture();
    for x in [-4.0, 3.0, 9.0] {
        studio.entity(car).insert(Transform::from_xyz(x, 0.0, 8.0));
        let picture = studio.next_picture();
        assert!(
            on_ground(&picture, x, 0.0).y > 0.3
                && brightness(&crop(&picture, 0, 0, 160, 70)) == 0.0
        );
    }
}

#[test]
fn a_blocker_does_not_shadow_itself_and_a_lamp_is_not_blacked_out_by_its_post() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.block(Way::Standard, Vec3::Y * 2.4, vec3(0.2, 4.8, 0.2));
    studio.block(Way::Standard, Vec3::Y * 5.0, Vec3::splat(0.6));
    studio.block(Way::Standard, vec3(0.0, 5.0, -3.0), vec3(60.0, 10.0, 1.0));
    studio.lamp(Lamp::street(), Vec3::Y * 5.0);
    studio.look(vec3(3.0, 4.0, 18.0), Vec3::Y * 2.0);
    let unblocked = without_shadows(&mut studio);
    assert_alike(&studio.picture(), &unblocked, 45.0, "acne");
}

#[test]
fn the_foot_of_a_lit_wall_stays_lit_and_the_storey_below_stays_dark() {
    let mut studio = Studio::dark();
    studio.block(Way::Standard, vec3(0.0, -0.1, 7.0), vec3(60.0, 0.2, 14.0));
    studio.block(Way::Standard, Vec3::NEG_Z * 0.5, vec3(60.0, 12.0, 1.0));
    studio.lamp(Lamp::street(), vec3(0.0, 5.0, 5.0));
    // The wall face on, 8 m of it, with the floor's edge across the middle.
    let level = Viewpoint::new(vec3(5.0, 0.0, 15.0), Vec3::X * 5.0);
    studio.camera().insert((level, Lens::orthographic(8.0, 0.1, 100.0)));
    let unblocked = without_shadows(&mut studio);
    let blocked = studio.picture();
    let share = |x, y| linear(blocked.get_pixel(x, y)).x / linear(unblocked.get_pixel(x, y)).x;
    // Exact rays light all of the wall above the floor, and none below. The floor hides four rows.
    for x in 0..160 {
        assert!((20..80).all(|y| share(x, y) > 0.97), "above, at {x}");
        assert!((84..160).all(|y| blocked.get_pixel(x, y)[0] == 0), "below, at {x}");
    }
}

#[test]
fn a_railing_three_metres_from_a_lamp_casts_bars() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    for x in -12..=12 {
        studio.block(Way::Standard, vec3(0.15 * x as f32, 0.6, -3.0), vec3(0.04, 1.2, 0.04));
    }
    studio.lamp(Lamp::street().with_radius(0.02), Vec3::Y * 3.0);
    // A pixel is a centimetre. Four metres from the lamp, the bars' shadows are 20 cm apart.
    let above = Viewpoint::new(vec3(0.0, 3.0, -4.0), Vec3::NEG_Z * 4.0).with_up(Vec3::NEG_Z);
    studio.camera().insert((above, Lens::orthographic(1.6, 0.1, 100.0)));
    let picture = studio.picture();
    for x in (20..=140).step_by(20) {
        let [bar, gap] = [x, x + 10].map(|x| linear(picture.get_pixel(x, 80)).y);
        assert!(gap > 0.2 && bar < 0.15 * gap, "{bar} and {gap} at {x}");
    }
}

#[test]
fn a_shadow_is_sharp_at_its_contact_and_softens_with_the_lamps_size() {
    let widths = [0.0, 0.05, 0.25].map(|radius| {
        let mut studio = Studio::dark();
        studio.floor(Way::Standard);
        // Its side is in line with the lamp, so the edge of its shadow runs along x = 0.
        wall(&mut studio, Way::Standard, vec2(2.0, -7.0), vec2(4.0, 0.02));
        studio.lamp(Lamp::new(1e5, 40.0).with_radius(radius), Vec3::Y * 3.0);
        [-7.6, -14.0].map(|z| {
            let above = Viewpoint::new(vec3(0.0, 3.0, z), Vec3::Z * z).with_up(Vec3::NEG_Z);
            studio.camera().insert((above, Lens::orthographic(0.8, 0.1, 100.0)));
            let picture = studio.picture();
            let share = |x| linear(picture.get_pixel(x, 80)).y / linear(picture.get_pixel(0, 80)).y;
            (0..SIDE).filter(|&x| (0.05..0.95).contains(&share(x))).count() as f32 * 0.005
        })
    });
    // As far behind the wall as the lamp is before it, the penumbra is as wide as the lamp. The
    // middle nine tenths of a disc's light are in 0.8 of its width.
    let [[_, from_point], [at_contact, far], [_, from_large]] = widths;
    assert!((0.3..0.5).contains(&from_large), "{widths:?}");
    assert!((0.04..0.16).contains(&far) && at_contact.max(from_point) < far / 3.0, "{widths:?}");
}

#[test]
fn a_lamp_behind_a_wall_has_no_halo_on_this_side() {
    let mut studio = Studio::outdoors();
    wall(&mut studio, Way::Standard, Vec2::ZERO, vec2(20.0, 0.1));
    studio.look(vec3(0.0, 4.0, 8.0), Vec3::Y * 4.0);
    let unlit = studio.picture();
    let lamp = studio.lamp(Lamp::street(), vec3(0.0, 4.0, -0.35));
    assert_alike(&studio.picture(), &unlit, 55.0, "behind");
    studio.entity(lamp).insert(Transform::from_xyz(0.0, 4.0, 4.0));
    assert!(studio.picture().get_pixel(SIDE / 2, SIDE / 2)[0] > 200);
}

#[test]
fn a_new_lamp_has_a_shadow_in_its_first_frame() {
    let mut studio = Studio::dark();
    room(&mut studio, Way::Standard);
    studio.lamp(Lamp::street(), vec3(60.0, 5.0, 0.0));
    studio.picture();
    studio.world_mut().resource_mut::<LampShadows>().frame_budget = Duration::ZERO;
    studio.lamp(Lamp::street(), vec3(9.0, 5.0, 0.5));
    let flash = studio.next_picture();
    assert!(on_ground(&flash, 7.0, 0.0).x > 0.4);
    assert_eq!(brightness(&crop(&flash, 62, 62, 36, 36)), 0.0);
}

#[test]
fn a_blocker_that_never_rests_leaves_no_room_of_a_house_without_its_shadows() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    for line in (-6..=6).map(|line| 3.0 * line as f32) {
        wall(&mut studio, Way::Standard, vec2(line, 0.0), vec2(0.2, 36.0));
        wall(&mut studio, Way::Standard, vec2(0.0, line), vec2(36.0, 0.2));
    }
    let rooms = || (0..144).map(|room| (uvec2(room % 12, room / 12), room % 2 == room / 12 % 2));
    let centre = |room: UVec2| room.as_vec2() * 3.0 - 16.5;
    // It is too long to cast its shadow as a box, and turns within reach of every lamp.
    let fan = studio.block(Way::Standard, Vec3::NEG_Y * 2.0, vec3(60.0, 0.1, 60.0));
    studio.picture();
    studio.world_mut().resource_mut::<LampShadows>().frame_budget = Duration::from_millis(3);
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
fn with_default_settings_the_nearest_lamp_stays_out_of_a_room_on_every_material() {
    for way in WAYS {
        let mut studio = Studio::dark();
        room(&mut studio, way);
        studio.lamp(Lamp::street(), vec3(9.0, 5.0, 0.5));
        let picture = studio.picture();
        assert!(on_ground(&picture, 7.0, 0.0).x > 0.4, "{way:?}");
        assert_eq!(brightness(&crop(&picture, 62, 62, 36, 36)), 0.0, "{way:?}");
    }
}

#[test]
fn a_large_blocker_that_never_rests_does_not_hold_up_a_wall() {
    let mut studio = Studio::dark();
    studio.world_mut().resource_mut::<LampShadows>().frame_budget = Duration::ZERO;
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
    studio.world_mut().resource_mut::<LampShadows>().frame_budget = Duration::ZERO;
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
    studio.world_mut().resource_mut::<LampShadows>().frame_budget = Duration::from_secs(2);
    let picture = studio.picture();
    assert!(on_ground(&picture, 6.0, 0.0).x == 0.0 && on_ground(&picture, -8.0, 0.0).x > 0.5);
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
fn shadows_agree_with_ray_casting() {
    let (mut studio, mut rng) = (Studio::dark(), Rng::with_seed(3));
    // Each pixel is compared with one ray.
    studio.camera().insert(Msaa::Off);
    let mut boxes = vec![Aabb3d::new(Vec3::NEG_Y * 0.5, vec3(100.0, 0.5, 100.0))];
    studio.floor(Way::Standard);
    for (x, z) in (-1..=1).flat_map(|x| (-1..=1).map(move |z| (x as f32, z as f32))) {
        let size = vec3(4.0 + 3.0 * rng.f32(), 3.0 + 9.0 * rng.f32(), 4.0 + 3.0 * rng.f32());
        let centre = vec3(13.0 * x + rng.f32(), size.y / 2.0, 13.0 * z + rng.f32());
        studio.block(Way::Standard, centre, size);
        boxes.push(Aabb3d::new(centre, size / 2.0));
    }
    let cast = |from: Vec3, to: Vec3| {
        let ray = RayCast3d::new(from, Dir3::new(to - from).unwrap(), from.distance(to) - 1e-3);
        boxes
            .iter()
            .filter_map(|it| ray.aabb_intersection_at(it))
            .min_by(f32::total_cmp)
            .map(|t| from.move_towards(to, t))
    };

    // One lamp in each channel, so that a pixel tells of each by itself.
    let lamps = [vec3(6.5, 6.0, 1.0), vec3(-6.0, 5.0, 7.0), vec3(1.0, 7.0, -6.0)];
    for (at, color) in lamps.into_iter().zip(Vec3::AXES) {
        studio.lamp(Lamp::street().with_color(LinearRgba::from_vec3(color)), at);
    }
    let (mut points, mut agreed, mut blocked, mut leaked) = (0.0, 0.0, 0.0, 0.0);
    let mut by_cell = [0.0; 2];
    for eye in [vec3(12.0, 34.0, 14.0), vec3(-16.0, 30.0, -9.0)] {
        studio.look(eye, Vec3::ZERO);
        let [shadowed, plain] = [true, false].map(|enabled| {
            studio.world_mut().resource_mut::<LampShadows>().enabled = enabled;
            studio.picture()
        });
        let (camera, goal) = (studio.camera(), points + 5000.0);
        while points < goal {
            let (x, y, lamp) = (rng.u32(..SIDE), rng.u32(..SIDE), rng.usize(..3));
            let ray = camera
                .get::<Camera>()
                .unwrap()
                .viewport_to_world(camera.get().unwrap(), uvec2(x, y).as_vec2() + 0.5)
                .unwrap();
            let [with, without] =
                [&shadowed, &plain].map(|picture| linear(picture.get_pixel(x, y))[lamp]);
            let Some(point) = cast(eye, ray.get_point(200.0)).filter(|_| without > 0.004) else {
                continue;
            };
            let is_hidden = |point| cast(lamps[lamp], point).is_some();
            points += 1.0;
            for (side, right) in [8.0, 1.0].into_iter().zip(&mut by_cell) {
                // The other method: a cell keeps the lamp if any of its corners sees it.
                let corner = |index: u32| {
                    ((point / side).floor() + (uvec3(index, index >> 1, index >> 2) & 1).as_vec3())
                        * side
                };
                *right += f32::from(
                    (0..8).all(|index| is_hidden(corner(index) + 0.01)) == is_hidden(point),
                );
            }
            agreed += f32::from(is_hidden(point) == (with < 0.5 * without));
            let around = Vec3::AXES
                .into_iter()
                .flat_map(|axis| [axis, -axis])
                .map(|step| point + step * 0.1);
            if around.chain([point]).all(is_hidden) {
                (blocked, leaked) = (blocked + without, leaked + with);
            }
        }
    }
    println!("{:.2}% agree, {:.3}% leaks", 100.0 * agreed / points, 100.0 * leaked / blocked);
    println!(
        "by visibility of 8 m and 1 m cells: {:.1?}%",
        by_cell.map(|right| 100.0 * right / points)
    );
    assert!(
        blocked > 20.0 && agreed / points >= 0.995 && leaked / blocked < 0.001,
        "{agreed} of {points}; {leaked} of {blocked}"
    );
}

#[test]
fn a_district_that_streams_in_never_lights_what_its_walls_hide() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.lamp(Lamp::street(), vec3(60.0, 5.0, 0.0));
    studio.picture();
    studio.world_mut().resource_mut::<LampShadows>().frame_budget = Duration::from_micros(200);
    let wall = Plane3d::new(Vec3::X, Vec2::splat(40.0)).mesh().subdivisions(99).build();
    let wall =
        (Mesh3d(studio.world_mut().add_asset(wall)), studio.material(StandardMaterial::default()));
    studio.spawn(wall);
    for z in -12..12 {
        studio.lamp(Lamp::new(2000.0, 12.0), vec3(3.0, 3.0, 1.5 * z as f32));
    }
    let film = studio.film(40, |_, _| {});
    assert!(film.iter().all(|it| brightness(&crop(it, 0, 0, 79, SIDE)) == 0.0));
    studio.world_mut().resource_mut::<LampShadows>().frame_budget = Duration::from_secs(2);
    let [last, settled] =
        [studio.picture(), without_shadows(&mut studio)].map(|it| crop(&it, 82, 0, 70, SIDE));
    assert_alike(&last, &settled, 50.0, "every lamp is lit");
}

#[test]
fn a_moving_lamp_whose_map_lags_neither_passes_a_wall_nor_leaves_it_dark() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    wall(&mut studio, Way::Standard, Vec2::ZERO, vec2(0.2, 60.0));
    let lamps = [-15.0, -5.0, 5.0, 15.0].map(|z| studio.lamp(Lamp::street(), vec3(8.0, 3.0, z)));
    studio.picture();
    studio.world_mut().resource_mut::<LampShadows>().frame_budget = Duration::ZERO;
    let film = studio.film(24, |studio, frame| {
        for lamp in lamps {
            studio.entity(lamp).get_mut::<Transform>().unwrap().translation.x =
                1.0 + 0.6 * (frame as f32 - 12.0).abs();
        }
    });
    for picture in film {
        assert!(
            brightness(&crop(&picture, 0, 0, 79, SIDE)) == 0.0
                && on_ground(&picture, 0.25, 5.0).x > 0.1
        );
    }
}

#[test]
fn a_beam_in_haze_ends_at_a_wall() {
    let mut studio = Studio::outdoors();
    studio.insert_resource(Look::MISTY);
    studio.look(vec3(0.0, 4.0, 20.0), Vec3::Y * 4.0);
    wall(&mut studio, Way::Standard, Vec2::ZERO, vec2(0.2, 8.0));
    let unlit = studio.picture();
    studio.spawn((
        Lamp::headlight(),
        Transform::from_xyz(-6.0, 4.0, 0.0).looking_to(Vec3::X, Vec3::Y),
    ));
    let beyond = |picture: &RgbImage| brightness(&crop(picture, 86, 70, 20, 20));
    assert!(beyond(&without_shadows(&mut studio)) > 1.2 * beyond(&unlit));
    assert_near(beyond(&studio.picture()), beyond(&unlit), 0.01);
}

#[test]
fn a_small_change_keeps_a_fine_maps_detail_and_ends_as_a_fresh_map_would() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    for x in -12..=12 {
        studio.block(Way::Standard, vec3(0.15 * x as f32, 0.6, -3.0), vec3(0.04, 1.2, 0.04));
    }
    studio.lamp(Lamp::street().with_radius(0.02), Vec3::Y * 3.0);
    let above = Viewpoint::new(vec3(0.0, 6.0, -1.0), Vec3::NEG_Z).with_up(Vec3::NEG_Z);
    studio.camera().insert((above, Lens::orthographic(8.0, 0.1, 100.0)));
    let bars = |picture: &RgbImage| crop(picture, 0, 0, SIDE, 40);
    let before = studio.picture();
    studio.world_mut().resource_mut::<LampShadows>().frame_budget = Duration::from_millis(1);
    studio.block(Way::Standard, vec3(1.0, 1.0, 1.0), Vec3::splat(0.5));
    for picture in studio.film(20, |_, _| {}) {
        assert_alike(&bars(&picture), &bars(&before), 55.0, "the bars stay");
    }
    let mended = studio.picture();
    assert!(brightness(&mended) < 0.998 * brightness(&before));
    without_shadows(&mut studio);
    studio.world_mut().resource_mut::<LampShadows>().frame_budget = Duration::from_secs(2);
    assert_alike(&mended, &studio.picture(), 50.0, "as a fresh map");
}

/// A wall along x = 0 with a row of lamps to its east, all traced. Nothing more can be, in time.
fn lit_wall(spawn: impl FnOnce(&mut Studio, Vec<Transform>)) -> (Studio, RgbImage) {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    wall(&mut studio, Way::Standard, Vec2::ZERO, vec2(0.2, 60.0));
    spawn(&mut studio, (-6..6).map(|z| Transform::from_xyz(3.0, 3.0, 3.0 * z as f32)).collect());
    let picture = studio.picture();
    studio.world_mut().resource_mut::<LampShadows>().frame_budget = Duration::ZERO;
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
