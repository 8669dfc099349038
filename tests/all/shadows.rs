//! Lamp light against walls.

use std::time::Duration;

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use fastrand::Rng;

use crate::support::*;

/// The nearest lamps' shadow maps would hide the traced shadows that a test is about.
fn traced_only() -> Studio {
    let mut studio = Studio::dark();
    studio.world_mut().resource_mut::<LampShadows>().shadow_maps = 0;
    studio
}

fn wall(studio: &mut Studio, way: Way, centre: Vec2, size: Vec2) -> Entity {
    let wall = studio.block(way, vec3(centre.x, 4.0, centre.y), vec3(size.x, 8.0, size.y));
    studio.entity(wall).insert(LampBlocker).id()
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
        let mut studio = traced_only();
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
    let mut studio = traced_only();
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
    let mut studio = traced_only();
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
    let mut studio = traced_only();
    let floor = studio.floor(Way::Standard);
    let post = studio.block(Way::Standard, Vec3::Y * 2.4, vec3(0.2, 4.8, 0.2));
    let housing = studio.block(Way::Standard, Vec3::Y * 5.0, Vec3::splat(0.6));
    let facade = studio.block(Way::Standard, vec3(0.0, 5.0, -3.0), vec3(60.0, 10.0, 1.0));
    studio.lamp(Lamp::street(), Vec3::Y * 5.0);
    studio.look(vec3(3.0, 4.0, 18.0), Vec3::Y * 2.0);
    // With MSAA a pixel on an edge is shaded at a point beyond it, and so inside another blocker.
    studio.camera().insert(Msaa::Off);
    let unblocked = studio.picture();
    for entity in [floor, post, housing, facade] {
        studio.entity(entity).insert(LampBlocker);
    }
    assert_alike(&studio.picture(), &unblocked, 45.0, "acne");
}

#[test]
fn the_foot_of_a_lit_wall_stays_lit_and_the_storey_below_stays_dark() {
    let mut studio = traced_only();
    let floor = studio.block(Way::Standard, vec3(0.0, -0.1, 7.0), vec3(60.0, 0.2, 14.0));
    let wall = studio.block(Way::Standard, Vec3::NEG_Z * 0.5, vec3(60.0, 12.0, 1.0));
    studio.lamp(Lamp::street(), vec3(0.0, 5.0, 5.0));
    // The wall face on, 8 m of it, with the floor's edge across the middle.
    let level = Viewpoint::new(vec3(5.0, 0.0, 15.0), Vec3::X * 5.0);
    studio.camera().insert((level, Lens::orthographic(8.0, 0.1, 100.0)));
    let unblocked = studio.picture();
    for entity in [floor, wall] {
        studio.entity(entity).insert(LampBlocker);
    }
    let blocked = studio.picture();
    let share = |x, y| linear(blocked.get_pixel(x, y)).x / linear(unblocked.get_pixel(x, y)).x;
    for x in 0..160 {
        // Exact rays light all of the wall above the floor, and none below. A map of 128 texels a
        // side can be out by a texel's diagonal, which the slant of the light stretches.
        let to_foot = vec3(1.0 + x as f32 / 20.0, -5.0, -5.0);
        let texel = (4.0 * std::f32::consts::PI).sqrt() / 128.0 * 2f32.sqrt();
        let metres = texel * to_foot.length_squared() / to_foot.xz().length();
        let doubtful = (metres * 20.0).ceil() as u32;
        assert!((20..80 - doubtful).all(|y| share(x, y) > 0.97), "above, at {x}");
        assert!((80 + doubtful..160).all(|y| blocked.get_pixel(x, y)[0] == 0), "below, at {x}");
        // Between, it is more right than wrong on either side. The floor hides four rows.
        let band = doubtful as f32;
        let mean =
            |rows: std::ops::Range<u32>, count: f32| rows.map(|y| share(x, y)).sum::<f32>() / count;
        assert!(
            mean(80 - doubtful..80, band) > 0.5 && mean(84..80 + doubtful, band - 4.0) < 0.5,
            "at {x}"
        );
    }
}

#[test]
fn the_nearest_lamps_shadow_moving_things_on_every_material() {
    for way in WAYS {
        let mut studio = Studio::dark();
        studio.floor(way);
        studio.block(way, vec3(4.0, 2.0, 0.0), Vec3::splat(2.0));
        studio.lamp(Lamp::new(12_000.0, 18.0), Vec3::Y * 6.0);
        let before = studio.picture();
        wall(&mut studio, way, vec2(0.0, 19.0), Vec2::ONE);
        let after = studio.picture();
        assert!(
            on_ground(&before, 7.0, 0.0).y > 0.1 && on_ground(&after, 7.0, 0.0).y == 0.0,
            "{way:?}"
        );
        assert_near(on_ground(&after, -7.0, 0.0).y, on_ground(&before, -7.0, 0.0).y, 0.03);
    }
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
fn a_lamp_with_a_shadow_map_still_lights_a_shader_that_ignores_bevys_lights() {
    let mut studio = Studio::dark();
    studio.insert_resource(Shading::Classic);
    room(&mut studio, Way::LampMaterial);
    studio.lamp(Lamp::street(), vec3(9.0, 5.0, 0.5));
    let picture = studio.picture();
    assert_eq!(studio.stand_ins(), 1);
    assert_eq!(on_ground(&picture, 7.0, 0.0), Vec3::ONE);
}

#[test]
fn a_large_blocker_that_never_rests_does_not_hold_up_a_wall() {
    let mut studio = Studio::dark();
    studio.world_mut().resource_mut::<LampShadows>().frame_budget = Duration::ZERO;
    studio.lamp(Lamp::street(), vec3(-4.0, 3.0, 0.0));
    let mill = studio.spawn((Shape::icosphere(5), LampBlocker));
    for frame in 0..12 {
        studio.entity(mill).insert(
            Transform::from_xyz(0.0, 90.0, 0.0).with_rotation(Quat::from_rotation_z(frame as f32)),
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
    let mut studio = traced_only();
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
    let mut studio = traced_only();
    studio.floor(Way::Standard);
    wall(&mut studio, Way::Standard, Vec2::ZERO, vec2(40_000.0, 0.4));
    let places = (-1000..1000).map(|x| Transform::from_xyz(15.0 * x as f32, 5.0, 4.0));
    studio.spawn(LampSet::default().with(Lamp::street(), Switch::ON, places));
    for max_bytes in [8_000_000, 400_000] {
        studio.world_mut().resource_mut::<LampShadows>().max_bytes = max_bytes;
        let picture = studio.picture();
        assert!(on_ground(&picture, 0.0, -5.0).x == 0.0 && on_ground(&picture, 0.0, 5.0).x > 0.5);
        assert!(
            (max_bytes / 4..=max_bytes).contains(&ask(&mut studio, |lamps| lamps.shadow_bytes()))
        );
    }
}

#[test]
fn shadows_agree_with_ray_casting() {
    let (mut studio, mut rng) = (traced_only(), Rng::with_seed(3));
    // Each pixel is compared with one ray.
    studio.camera().insert(Msaa::Off);
    let mut boxes = vec![Aabb3d::new(Vec3::NEG_Y * 0.5, vec3(100.0, 0.5, 100.0))];
    studio.floor(Way::Standard);
    for (x, z) in (-1..=1).flat_map(|x| (-1..=1).map(move |z| (x as f32, z as f32))) {
        let size = vec3(4.0 + 3.0 * rng.f32(), 3.0 + 9.0 * rng.f32(), 4.0 + 3.0 * rng.f32());
        let centre = vec3(13.0 * x + rng.f32(), size.y / 2.0, 13.0 * z + rng.f32());
        let house = studio.block(Way::Standard, centre, size);
        studio.entity(house).insert(LampBlocker);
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
                .map(|step| point + step * 0.5);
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
        blocked > 20.0 && agreed / points >= 0.98 && leaked / blocked < 0.01,
        "{agreed} of {points}; {leaked} of {blocked}"
    );
}
