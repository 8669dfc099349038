//! Lamp light against walls.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use fastrand::Rng;
use image::RgbImage;

use crate::support::*;

pub fn without_shadows(studio: &mut Studio) -> RgbImage {
    studio.world_mut().resource_mut::<LampShadows>().enabled = false;
    let picture = studio.picture();
    studio.world_mut().resource_mut::<LampShadows>().enabled = true;
    picture
}

pub fn wall(studio: &mut Studio, way: Way, centre: Vec2, size: Vec2) -> Entity {
    studio.block(way, vec3(centre.x, 4.0, centre.y), vec3(size.x, 8.0, size.y))
}

/// Along z = -3, with a bar of 4 cm every 15 cm.
pub fn railing(studio: &mut Studio) {
    for x in -12..=12 {
        studio.block(Way::Standard, vec3(0.15 * x as f32, 0.6, -3.0), vec3(0.04, 1.2, 0.04));
    }
}

/// A roofless room from -5 to 5, with a 2 m door in its east wall. Returns the door.
pub fn room(studio: &mut Studio, way: Way) -> Entity {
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
fn the_corner_of_a_house_at_round_coordinates_has_no_dark_dashes() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.block(Way::Standard, Vec3::Y * 2.0, vec3(6.0, 4.0, 5.0));
    // From here, that corner passes exactly through every eighth corner of the map's cells.
    studio.lamp(Lamp::street().with_radius(0.1), vec3(7.0, 5.0, -1.0));
    studio.look(vec3(11.0, 5.0, 17.0), Vec3::Y * 2.5);
    studio.camera().insert(Projection::default());
    let [shadowed, plain] = [studio.picture(), without_shadows(&mut studio)];
    for (x, y) in (90..100).flat_map(|x| (72..106).map(move |y| (x, y))) {
        let [with, without] = [&shadowed, &plain].map(|it| linear(it.get_pixel(x, y)).x);
        assert!(with >= 0.9 * without, "{with} of {without} at {x}, {y}");
    }
}

#[test]
fn a_railing_three_metres_from_a_lamp_casts_bars() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    railing(&mut studio);
    studio.lamp(Lamp::street().with_radius(0.02), Vec3::Y * 3.0);
    look_at_bars(&mut studio);
    assert_bars(&studio.picture());
}

/// A pixel is a centimetre, in the middle of the shadows of the railing.
pub fn look_at_bars(studio: &mut Studio) {
    let above = Viewpoint::new(vec3(0.0, 3.0, -4.0), Vec3::NEG_Z * 4.0).with_up(Vec3::NEG_Z);
    studio.camera().insert((above, Lens::orthographic(1.6, 0.1, 100.0)));
}

/// For a lamp 3 m above the origin. Four metres from that, the bars' shadows are 20 cm apart.
pub fn assert_bars(picture: &RgbImage) {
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

/// A lamp 70 cm above the floor, and a bench 40 cm deep whose far side is at z = -2. The camera looks
/// down on the 4 m north of that, in pixels of 2.5 cm.
fn grazed_bench(radius: f32, height: f32) -> Studio {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.block(Way::Standard, vec3(0.0, height / 2.0, -1.8), vec3(8.0, height, 0.4));
    studio.lamp(Lamp::street().with_radius(radius), Vec3::Y * 0.7);
    let above = Viewpoint::new(vec3(0.0, 3.0, -4.0), Vec3::NEG_Z * 4.0).with_up(Vec3::NEG_Z);
    studio.camera().insert((above, Lens::orthographic(4.0, 0.1, 100.0)));
    studio
}

#[test]
fn the_front_edge_of_a_bench_leaves_no_bright_seam_in_its_shadow() {
    // The shadow ends at 2 × 0.7 / 0.3 = 4.67 m, which is row 53, and the front edge's is at row 91.
    let picture = grazed_bench(0.02, 0.4).picture();
    assert!(brightness(&crop(&picture, 0, 0, SIDE, 40)) > 0.01);
    assert_eq!(brightness(&crop(&picture, 0, 70, SIDE, 85)), 0.0);
}

#[test]
fn under_grazing_light_the_penumbra_of_a_straight_edge_has_no_teeth() {
    // The edge's shadow is at 3.5 m and at 2.55 m, which are rows 100 and 138.
    // At its sides the second is under a cell wide, and is left out: an outline ripples by a tenth.
    for (height, columns) in [(0.3, 3..SIDE), (0.15, 20..SIDE - 20)] {
        let mut studio = grazed_bench(0.1, height);
        let [shadowed, plain] = [studio.picture(), without_shadows(&mut studio)];
        let share = |x, y| linear(shadowed.get_pixel(x, y)).z / linear(plain.get_pixel(x, y)).z;
        assert!(share(80, 60) > 0.95 && share(80, 150) == 0.0);
        // Along a row, as much of the lamp's ball shows.
        let steps = (60..150)
            .flat_map(|y| columns.clone().map(move |x| (share(x, y) - share(x - 3, y)).abs()));
        let steepest = steps.fold(0.0, f32::max);
        assert!(steepest < 0.05, "{steepest} behind {height} m");
    }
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
