//! The sky's visibility and the bounce, against exact rays.

use std::f32::consts::PI;

use bevy::{camera::Exposure, prelude::*};
use bevy_lamplighter::prelude::*;
use fastrand::Rng;
use image::RgbImage;

use crate::{
    levels::{LEVELS, load},
    support::*,
};

/// Real light, and one ray for each pixel.
fn metered() -> Studio {
    let mut studio = Studio::outdoors().with_all_probes().metered();
    studio
        .insert_resource(Adaptation::Physical)
        .insert_resource(Look::CLEAR)
        .insert_resource(NoHalos);
    studio.camera().insert(Msaa::Off);
    studio
}

fn make_matte(studio: &mut Studio, color: Option<Color>) {
    for (_, it) in studio.world_mut().resource_mut::<Assets<StandardMaterial>>().iter_mut() {
        *it = StandardMaterial { base_color: color.unwrap_or(it.base_color), ..chalk() };
    }
}

fn expose(studio: &mut Studio, ev100: f32) -> f32 {
    studio.camera().insert(Exposure { ev100 });
    1.0 / (ev100.exp2() * 1.2)
}

/// Seeded pixels, with what each shows.
fn spots(
    studio: &mut Studio,
    exact: &Exact,
    rng: &mut Rng,
    wanted: usize,
    takes: impl Fn(&Spot) -> bool,
) -> Vec<(UVec2, Spot)> {
    let camera = studio.camera();
    let pixels =
        std::iter::repeat_with(|| uvec2(rng.u32(..SIDE), rng.u32(..SIDE))).take(100 * wanted);
    let all = pixels.filter_map(|it| Some((it, exact.at_pixel(&camera, it)?)));
    let found = Vec::from_iter(all.filter(|it| takes(&it.1)).take(wanted));
    assert_eq!(found.len(), wanted);
    found
}

#[test]
#[ignore = "needs LAMPLIGHTER_LEVELS, a folder of glTF files made by others"]
fn sky_visibility_in_levels_agrees_with_1024_rays() {
    let figures = LEVELS.map(|(name, eye, at, _)| {
        let (mut studio, mut rng) = (metered(), Rng::with_seed(6));
        studio.insert_resource(Look::OVERCAST);
        studio.world_mut().resource_mut::<IndirectLight>().bounce = false;
        studio.shade_sun();
        studio.set_hour(12.0);
        expose(&mut studio, 13.0);
        load(&mut studio, name);
        make_matte(&mut studio, Some(Color::WHITE));
        let (mut exact, mut errors) = (None, Vec::new());
        let looks = (0..4).map(|quarter| {
            eye + Quat::from_rotation_y(quarter as f32 * 1.57) * (at - eye).with_y(-1.0)
        });
        let [hidden, open] = [true, false].map(|sky_visibility| {
            studio.world_mut().resource_mut::<IndirectLight>().sky_visibility = sky_visibility;
            Vec::from_iter(looks.clone().map(|at| {
                studio.look(eye, at);
                studio.picture()
            }))
        });
        for ((at, hidden), open) in looks.zip(hidden).zip(open) {
            studio.look(eye, at);
            studio.frame().unwrap();
            let exact = exact.get_or_insert_with(|| Exact::of(studio.world_mut()));
            for (UVec2 { x, y }, spot) in spots(&mut studio, exact, &mut rng, 500, |_| true) {
                let [hidden, open] = [&hidden, &open].map(|it| linear(it.get_pixel(x, y)).y);
                assert!(open < 1.0, "the picture is clipped");
                let shown = hidden / open.max(1e-3) * (1.0 + spot.normal.y) / 2.0;
                let is_roofed = exact.beyond(&spot, Vec3::Y).is_some();
                let around =
                    (0..8).map(|nth| Quat::from_rotation_y(nth as f32 * PI / 4.0) * Vec3::X);
                let is_walled =
                    around.filter(|&way| exact.beyond(&spot, way).is_some()).count() >= 7;
                errors.push((
                    (shown - exact.sky_on(&spot, 1024)).abs(),
                    [is_roofed && is_walled, is_roofed],
                ));
            }
        }
        let [indoors, roofed] = [0, 1].map(|kind| {
            let points = errors.iter().filter(|it| it.1[kind]);
            (points.clone().filter(|it| it.0 >= 0.15).count(), points.count())
        });
        (name, errors.iter().map(|it| it.0).sum::<f32>() / errors.len() as f32, indoors, roofed)
    });
    println!(
        "mean error, and how many of how many are off by 0.15, indoors and under any roof or tree: {figures:.3?}"
    );
    assert!(figures.iter().all(|it| it.1 < 0.05));
    // The levels are taken together, since the town has no room to be in.
    let (off, indoors) = figures.iter().fold((0, 0), |sum, it| (sum.0 + it.2.0, sum.1 + it.2.1));
    assert!(100 * off <= indoors && indoors > 2000);
}

/// The mean of each pixel's error, as a share of what one bounce gives it. `lux` is the direct light on a surface.
fn bounce_error(
    studio: &mut Studio,
    picture: &RgbImage,
    exposure: f32,
    is_unlit: impl Fn(&Exact, &Spot) -> bool,
    lux: impl Fn(&Exact, &Spot) -> Vec3,
) -> f32 {
    const RAYS: u32 = 2048;
    let exact = Exact::of(studio.world_mut());
    let spots = spots(studio, &exact, &mut Rng::with_seed(7), 200, |it| is_unlit(&exact, it));
    let errors = spots.iter().map(|(pixel, spot)| {
        let seen = spot.directions(RAYS).filter_map(|way| exact.beyond(spot, way));
        let luminance = seen.map(|it| it.color * lux(&exact, &it) / PI).sum::<Vec3>() / RAYS as f32;
        let (expected, shown) =
            (spot.color * luminance * exposure, linear(picture.get_pixel(pixel.x, pixel.y)));
        assert!(shown.max_element() < 1.0, "the picture is clipped");
        vec2((shown - expected).abs().element_sum(), expected.element_sum())
    });
    let sum: Vec2 = errors.sum();
    assert!(sum.y / 200.0 > 0.03, "the picture is too dark to measure: {sum}");
    sum.x / sum.y
}

/// For a lamp whose range is no limit.
fn lamp_lux(lamp: Vec3, lumens: f32) -> impl Fn(&Exact, &Spot) -> Vec3 + Copy {
    move |exact, spot| {
        let (way, distance) = (lamp - spot.point).normalize_and_length();
        let lux = lumens / (4.0 * PI) * way.dot(spot.normal).max(0.0) / (distance * distance);
        Vec3::splat(lux * f32::from(exact.cast(spot.just_above(), lamp).is_none()))
    }
}

/// Clear of the penumbra, which a point lamp lacks.
fn is_in_shadow(lux: impl Fn(&Exact, &Spot) -> Vec3) -> impl Fn(&Exact, &Spot) -> bool {
    move |exact, spot| {
        let (u, v) = spot.normal.any_orthonormal_pair();
        let around =
            [Vec3::ZERO, u, -u, v, -v].map(|way| Spot { point: spot.point + way * 0.04, ..*spot });
        around.iter().all(|it| lux(exact, it) == Vec3::ZERO)
    }
}

fn save(picture: &RgbImage, name: &str) {
    picture.save(format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR"))).unwrap();
}

#[test]
#[ignore = "fails, as docs/indoors.md says, and needs LAMPLIGHTER_MODELS"]
fn a_lamps_bounce_in_the_cornell_box_is_a_path_tracers() {
    let mut studio = metered();
    let model = studio.load("LAMPLIGHTER_MODELS", "CornellBox");
    // The file is in millimetres, and this makes a room of it.
    studio.entity(model).insert(Transform::from_scale(Vec3::splat(0.01)));
    make_matte(&mut studio, None);
    let place = vec3(-2.78, 4.8, -2.8);
    studio.lamp(Lamp::new(1500.0, 30.0).with_color(Color::WHITE).with_radius(0.01), place);
    studio.look(vec3(-2.78, 2.7, 4.0), vec3(-2.78, 2.7, 0.0));
    let (exposure, lux) = (expose(&mut studio, -1.0), lamp_lux(place, 1500.0));
    let picture = studio.picture();
    save(&picture, "cornell");
    let error = bounce_error(&mut studio, &picture, exposure, is_in_shadow(lux), lux);
    println!("the mean error in the Cornell box is {:.1}%", 100.0 * error);
    assert!(error < 0.25);
}

#[test]
fn a_lamps_bounce_behind_a_cupboard_is_a_path_tracers() {
    let mut studio = metered();
    Room::new(&mut studio, Room::WINDOW, 0.3);
    let blue = studio
        .material(StandardMaterial { base_color: Color::linear_rgb(0.2, 0.4, 0.8), ..chalk() });
    studio.cuboid(vec3(0.0, 1.0, 0.0), vec3(1.6, 2.0, 0.6)).insert(blue);
    let place = vec3(0.3, 1.8, -1.6);
    studio.lamp(Lamp::new(1500.0, 30.0).with_color(Color::WHITE).with_radius(0.01), place);
    studio.look(vec3(1.8, 1.6, 2.0), vec3(-0.5, 0.8, 1.0));
    let (exposure, lux) = (expose(&mut studio, 0.5), lamp_lux(place, 1500.0));
    let picture = studio.picture();
    save(&picture, "cupboard");
    let error = bounce_error(&mut studio, &picture, exposure, is_in_shadow(lux), lux);
    println!("the mean error behind the cupboard is {:.1}%", 100.0 * error);
    assert!(error < 0.25);
}

#[test]
fn the_daylights_bounce_in_a_room_with_a_window_is_a_path_tracers() {
    let mut studio = metered();
    let room = Room::new(&mut studio, Room::WINDOW, 0.3);
    studio.entity(room.shutter).despawn();
    studio.set_hour(11.0);
    // Level ground far from the room, in the sun and then without it, gives the sky's luminance.
    let sun = studio.shade_sun();
    studio.look(vec3(40.0, 2.0, 0.0), vec3(41.0, 0.0, 0.0));
    let exposure = expose(&mut studio, 12.0);
    let sky = mean(&studio.picture()) / 0.5 / exposure;
    studio.entity(sun).remove::<bevy::camera::visibility::RenderLayers>();

    studio.look(vec3(-1.5, 1.5, -2.0), vec3(0.5, 2.0, 3.0));
    let exposure = expose(&mut studio, 10.5);
    let picture = studio.picture();
    save(&picture, "window");
    let light = studio.world().resource::<SkyLight>().clone();
    let sunlight = move |exact: &Exact, spot: &Spot| {
        let share = spot.normal.dot(light.direction()).max(0.0);
        light.direct().to_vec3()
            * share
            * f32::from(exact.beyond(spot, light.direction()).is_none())
    };
    let is_unlit = |exact: &Exact, spot: &Spot| {
        spot.point.length() < 5.0
            && is_in_shadow(&sunlight)(exact, spot)
            && exact.sky_on(spot, 512) == 0.0
    };
    let lux =
        |exact: &Exact, spot: &Spot| sunlight(exact, spot) + PI * sky * exact.sky_on(spot, 16);
    let error = bounce_error(&mut studio, &picture, exposure, is_unlit, lux);
    println!("the mean error in the room is {:.1}%", 100.0 * error);
    assert!(error < 0.25);
}
