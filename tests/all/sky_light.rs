//! The light of the sky and the ground, from their directions.

use std::f32::consts::FRAC_PI_2;

use bevy::{
    camera::{Exposure, ScalingMode},
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass},
    light::IrradianceVolume,
    pbr::DefaultOpaqueRendererMethod,
    prelude::*,
};
use bevy_lamplighter::prelude::*;
use image::RgbImage;

use crate::{bevy_features::Set, sky::daylight, support::*};

/// The one line, with a sun that shines on nothing, and pixels in proportion to the light.
fn under_the_sky() -> Studio {
    let mut studio = Studio::outdoors().metered();
    let aside = bevy::camera::visibility::RenderLayers::layer(7);
    studio.spawn((Sun::default(), aside));
    studio
}

fn ball(studio: &mut Studio, material: StandardMaterial) -> Entity {
    let mesh = Mesh3d(studio.world_mut().add_asset(Sphere::new(1.0).mesh().uv(96, 48)));
    let paint = studio.material(material);
    studio.spawn((mesh, paint))
}

fn metal(perceptual_roughness: f32) -> StandardMaterial {
    StandardMaterial { metallic: 1.0, perceptual_roughness, ..default() }
}

/// With the ball just filling the picture.
fn view_from(studio: &mut Studio, side: Vec3) -> RgbImage {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 2.0 };
    let lens = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() };
    let place = Transform::from_translation(side * 5.0).looking_at(Vec3::ZERO, Vec3::Y);
    studio.camera().insert((place, Projection::from(lens)));
    studio.picture()
}

fn middle(picture: &RgbImage) -> Vec3 {
    mean(&crop(picture, SIDE / 2 - 2, SIDE / 2 - 2, 4, 4))
}

/// Each pixel of the sky above the horizon: its direction, and its light times its solid angle.
fn drawn_sky(studio: &mut Studio) -> Vec<(Vec3, Vec3)> {
    let mut all = Vec::new();
    for way in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::Y] {
        let place =
            Transform::from_xyz(0.0, 1e3, 0.0).looking_to(way, way.any_orthonormal_vector());
        let lens = PerspectiveProjection { fov: FRAC_PI_2, far: 10.0, ..default() };
        studio.camera().insert((place.with_translation(Vec3::X * 1e4), Projection::from(lens)));
        for (x, y, pixel) in studio.picture().enumerate_pixels() {
            let on_face =
                ((uvec2(x, y).as_vec2() + 0.5) * 2.0 / SIDE as f32 - 1.0) * vec2(1.0, -1.0);
            let (ray, distance) = (place.rotation * on_face.extend(-1.0)).normalize_and_length();
            let solid_angle = (2.0 / SIDE as f32).powi(2) / distance.powi(3);
            assert!(ray.y < 0.0 || pixel.0.iter().all(|&it| it < 255), "the sky is clipped");
            all.extend((ray.y > 0.0).then(|| (ray, linear(pixel) * solid_angle)));
        }
    }
    all
}

#[test]
fn a_matte_ball_has_the_light_of_the_sky_that_is_drawn_at_noon_sunset_and_night() {
    let mut studio = under_the_sky();
    // The discs are the directional light's, and the night's floor is not in the sky.
    studio.insert_resource(Look { disc_scale: 0.0, stars: 0.0, ..Look::FAIR });
    studio.insert_resource(Adaptation::Auto { night_floor: 0.0 });
    ball(&mut studio, chalk());
    studio.picture();
    for (hour, ev100) in [(12.0, 10.5), (18.42, 11.0), (23.0, 4.0)] {
        studio.set_hour(hour);
        // The glow of the sunset is far brighter than anything that it lights.
        studio.camera().insert(Exposure { ev100: ev100 + 2.0 });
        let sky = drawn_sky(&mut studio);
        studio.camera().insert(Exposure { ev100 });
        let ground = middle(&view_from(&mut studio, Vec3::NEG_Y));
        for normal in [Vec3::Y, Vec3::X, Vec3::NEG_X, vec3(0.0, 0.6, 0.8), vec3(-0.6, 0.64, -0.48)]
        {
            let lux: Vec3 = sky.iter().map(|(ray, light)| light * ray.dot(normal).max(0.0)).sum();
            // An even ground fills this share of a tilted surface's view.
            let expected = 4.0 * lux / std::f32::consts::PI + ground * (1.0 - normal.y) / 2.0;
            let shown = middle(&view_from(&mut studio, normal));
            let error = (shown / expected - 1.0).abs().max_element();
            println!("{:.1}% at {hour}, facing {normal}: {expected}", 100.0 * error);
            assert!(error < 0.05 && expected.max_element() > 0.02, "{shown}, not {expected}");
        }
    }
}

/// The top and the bottom of a ball, from the side.
fn top_and_bottom(picture: &RgbImage) -> [Vec3; 2] {
    [25, 125].map(|y| mean(&crop(picture, 70, y, 20, 10)))
}

#[test]
fn a_chrome_ball_mirrors_the_sky_above_and_the_ground_below_and_a_rough_one_blurs_them() {
    let mut studio = under_the_sky();
    studio.insert_resource(Look::CLEAR);
    studio.set_hour(11.0);
    let ball = ball(&mut studio, metal(0.0));
    studio.picture();
    studio.camera().insert(Exposure { ev100: 11.5 });
    let chrome = view_from(&mut studio, Vec3::Z);
    let [top, bottom] = top_and_bottom(&chrome);
    assert!(top.z > 1.5 * top.x && bottom.x > bottom.z, "{top} and {bottom}");
    // Where the normal is 20° up, the sky is mirrored from 40° up.
    studio
        .look(Vec3::Z * 5.0, Vec3::Z * 5.0 + Quat::from_rotation_x(-40f32.to_radians()) * Vec3::Z);
    let (sky, row) = (middle(&studio.picture()), 80.0 - 80.0 * 20f32.to_radians().sin());
    let mirrored = mean(&crop(&chrome, 78, row as u32 - 1, 4, 3));
    assert!((mirrored / sky - 1.0).abs().max_element() < 0.1, "{mirrored}, not {sky}");

    let horizons = [0.0, 0.4, 0.8].map(|roughness| {
        studio.edit(ball, |it| it.perceptual_roughness = roughness);
        let picture = view_from(&mut studio, Vec3::Z);
        linear(picture.get_pixel(80, 76)).z - linear(picture.get_pixel(80, 85)).z
    });
    assert!(horizons[0] > 1.5 * horizons[1] && horizons[1] > 1.5 * horizons[2], "{horizons:?}");
}

#[test]
fn a_wall_is_warm_toward_the_sunset_and_blue_away_from_it() {
    let mut studio = Studio::outdoors().metered();
    // Clouds that the sun still reaches would warm both sides.
    studio.insert_resource(Look { cloud_cover: 0.0, ..Look::FAIR });
    ball(&mut studio, chalk());
    let mut sides = |hour: f32, degrees: std::ops::Range<f32>| {
        studio.set_hour(hour);
        let sun = daylight(&mut studio).sun();
        assert!(degrees.contains(&sun.elevation.to_degrees()), "{}", sun.elevation.to_degrees());
        let west = sun.direction.with_y(0.0).normalize();
        [west, -west].map(|side| middle(&view_from(&mut studio, side)))
    };
    let [toward, away] = sides(18.5, -2.0..-1.5);
    assert!(toward.x > toward.z && away.z > away.x, "{toward} and {away}");
    // By the blue hour the glow is mauve. What faces away from it must be no darker than at night.
    let ([toward, away], night) = (sides(18.8, -6.0..-3.0), sides(23.0, -90.0..-18.0));
    assert!(away.z > 2.0 * away.x, "{away}");
    assert!(toward.x > 2.0 * away.x, "{toward} and {away}");
    assert!(away.y > night[0].y.min(night[1].y), "{away} and {night:?}");
}

#[test]
fn the_sky_lights_alike_through_every_shader_that_has_joined() {
    let picture = |change: fn(&mut Studio, Entity)| {
        let mut studio = under_the_sky();
        studio.set_hour(11.0);
        studio.camera().insert(Msaa::Off);
        let ball = ball(&mut studio, StandardMaterial { perceptual_roughness: 0.4, ..default() });
        change(&mut studio, ball);
        crop(&view_from(&mut studio, Vec3::Z), 30, 30, 100, 100)
    };
    let lean = picture(|_, _| {});
    assert!(psnr(&lean, &picture(|studio, _| _ = studio.insert_resource(FlatAmbient))) < 30.0);
    let ours = picture(|studio, ball| {
        let paint = studio.material(LampMaterial { perceptual_roughness: 0.4, ..default() });
        studio.entity(ball).remove::<MeshMaterial3d<StandardMaterial>>().insert(paint);
    });
    assert_alike(&ours, &lean, 45.0, "sky on LampMaterial");
    let coated = picture(|studio, ball| studio.edit(ball, |it| it.clearcoat = 1e-3));
    assert_alike(&coated, &lean, 45.0, "sky on Bevy's lighting");
    let deferred = picture(|studio, _| {
        studio.insert_resource(DefaultOpaqueRendererMethod::deferred());
        studio.camera().insert((DepthPrepass, DeferredPrepass));
    });
    assert_alike(&deferred, &lean, 45.0, "sky, deferred");
}

#[test]
fn a_games_own_ambient_light_environment_map_lightmap_and_probe_win_where_it_has_them() {
    let cases: [(&str, fn(&mut Set)); 6] = [
        ("global", |set| {
            _ = set.insert_resource(GlobalAmbientLight { brightness: 300.0, ..default() })
        }),
        ("camera's", |set| _ = set.camera().insert(AmbientLight::default())),
        ("map", |set| {
            let map = set.environment_map();
            set.camera().insert(map);
        }),
        ("no sky", |set| _ = set.camera().insert(NoSky)),
        ("lightmap", Set::lightmap),
        ("volume", |set| {
            let volume = set.irradiance_volume();
            set.entity(volume).get_mut::<IrradianceVolume>().unwrap().intensity = 100.0;
            set.entity(volume)
                .insert(Transform::from_xyz(0.0, 1.5, 0.0).with_scale(Vec3::splat(4.0)));
        }),
    ];
    for (name, own) in cases {
        let mut set = Set::new(Studio::outdoors());
        set.set_hour(11.0);
        own(&mut set);
        let with_sky = set.picture();
        set.insert_resource(FlatAmbient);
        let flat = set.picture();
        let [ball, far_floor] = [(68, 60, 24, 24), (0, 60, 30, 10)].map(|(x, y, width, height)| {
            psnr(&crop(&with_sky, x, y, width, height), &crop(&flat, x, y, width, height))
        });
        assert!(ball > 55.0, "{name}: {ball}");
        assert_eq!(far_floor < 40.0, ["lightmap", "volume"].contains(&name), "{name}: {far_floor}");
    }
}

/// Leaves its pictures in `target/tmp`, for the docs.
#[test]
fn a_row_of_balls_changes_smoothly_as_the_sun_sets() {
    let mut studio = Studio::outdoors();
    studio.resize(uvec2(900, 240));
    let floor = studio.block(Way::Standard, Vec3::NEG_Y * 1.5, vec3(400.0, 1.0, 400.0));
    studio.edit(floor, |it| it.base_color = Color::srgb(0.5, 0.48, 0.43));
    let lacquer =
        StandardMaterial { perceptual_roughness: 0.15, ..Color::srgb(0.7, 0.1, 0.1).into() };
    let row = [0.0, 0.2, 0.45, 0.8].map(metal).into_iter().chain([lacquer, chalk()]);
    for (nth, material) in row.enumerate() {
        let ball = ball(&mut studio, material);
        studio.entity(ball).insert(Transform::from_xyz(2.2 * (nth as f32 - 2.5), 0.0, 0.0));
    }
    let place = Transform::from_xyz(0.0, 0.7, 14.0).looking_at(Vec3::Y * 0.2, Vec3::Y);
    let lens = PerspectiveProjection { fov: 0.27, ..default() };
    studio.camera().insert((place, Projection::from(lens)));
    for (nth, hour) in [11.0, 18.3, 18.85].into_iter().enumerate() {
        studio.set_hour(hour);
        studio.picture().save(format!("{}/balls-{nth}.png", env!("CARGO_TARGET_TMPDIR"))).unwrap();
    }
    // Half a minute from frame to frame, as the twilight's fill sets in.
    studio.resize(uvec2(180, 48));
    studio.picture();
    let film = studio.film(60, |studio, frame| studio.set_hour(18.3 + frame as f32 / 120.0));
    let chalk: Vec<_> = film.iter().map(|it| brightness(&crop(it, 155, 20, 12, 12))).collect();
    for [before, after] in chalk.array_windows() {
        assert_near(*after, *before, 0.08);
    }
    assert!(chalk[59] < 0.7 * chalk[0], "{chalk:?}");
}

#[test]
fn a_camera_with_fixed_daylight_shows_the_same_at_noon_and_midnight() {
    for way in WAYS {
        let mut studio = Studio::outdoors().metered();
        studio.floor(way);
        studio.block(way, Vec3::Y * 3.0, Vec3::splat(6.0));
        if way != Way::NotExtended {
            studio.lamp(Lamp::street(), vec3(9.0, 5.0, 0.0));
        }
        // The second camera draws over the lower half of the first.
        let (physical_position, physical_size) = (uvec2(0, SIDE / 2), uvec2(SIDE, SIDE / 2));
        let viewport =
            Some(bevy::camera::Viewport { physical_position, physical_size, ..default() });
        let inset = Camera { order: 1, viewport, clear_color: ClearColorConfig::None, ..default() };
        let map =
            studio.add_camera((inset, from_above(Vec3::ZERO), METERED, Exposure { ev100: 12.0 }));
        let halves = |studio: &mut Studio, hour| {
            studio.set_hour(hour);
            let picture = studio.picture();
            [0, SIDE / 2].map(|y| crop(&picture, 0, y, SIDE, SIDE / 2))
        };
        let plain = halves(&mut studio, 0.0);
        studio.entity(map).insert(FixedDaylight::default());
        let [noon, midnight] = [12.0, 0.0].map(|hour| halves(&mut studio, hour));
        assert_alike(&midnight[1], &noon[1], 60.0, "fixed daylight");
        assert_near(brightness(&midnight[1]), brightness(&noon[0]), 0.3);
        assert_alike(&midnight[0], &plain[0], 50.0, "beside fixed daylight");
        studio.entity(map).remove::<FixedDaylight>();
        assert_alike(&halves(&mut studio, 0.0)[1], &plain[1], 50.0, "after fixed daylight");
    }
}
