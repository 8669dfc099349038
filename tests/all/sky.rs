//! The sky and the natural light.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use image::RgbImage;

use crate::support::*;

fn sky_light(app: &App) -> SkyLight {
    app.world().resource::<SkyLight>().clone()
}

pub fn daylight(studio: &mut Studio) -> Daylight {
    studio.frame().unwrap();
    studio.world().resource::<Daylight>().clone()
}

#[test]
fn noon_is_blue_sunset_warm_and_the_blue_hour_blue() {
    let mut studio = Studio::outdoors();
    studio.insert_resource(Look { cloud_cover: 0.0, ..default() });
    let mut towards = |hour, at| {
        studio.set_hour(hour);
        studio
            .camera()
            .insert((Viewpoint::new(Vec3::ZERO, at), Lens::perspective(0.15, 0.1, 10.0)));
        mean(&studio.picture())
    };
    let (high, west) = (vec3(0.0, 1.0, -1.0), vec3(-1.0, 0.06, 0.9));
    let [noon, sunset, blue_hour, night] = [(12.0, high), (18.5, west), (18.9, high), (23.5, high)]
        .map(|(hour, at)| towards(hour, at));
    assert!(
        noon.z > 2.0 * noon.x && sunset.x > 1.5 * sunset.z && blue_hour.z > 2.0 * blue_hour.x,
        "{noon} {sunset} {blue_hour}"
    );
    assert!(noon.z > blue_hour.z && blue_hour.z > night.z, "{noon} {blue_hour} {night}");
}

#[test]
fn the_light_passes_from_sun_to_moon_without_a_jump_and_never_from_below() {
    let mut app = server();
    clock(&mut app).set_hour(12.0).unwrap();
    step(&mut app, 0.0);
    let mut before = sky_light(&app);
    // A day in steps of twenty seconds.
    for _ in 0..4320 {
        step(&mut app, 1.0 / 3.0);
        let (now, sun) = (sky_light(&app), app.world().resource::<Daylight>().sun());
        let [was, is] = [&before, &now].map(|light| light.direction() * light.direct().luminance());
        assert!(
            was.distance(is) < 0.04 * was.length() + 35.0,
            "from {was} to {is} with the sun at {}",
            sun.elevation
        );
        // Real twilight fades by a factor of about e for each degree, which is 6% in such a step.
        assert_near(now.ambient().luminance(), before.ambient().luminance(), 0.06);
        assert!(now.direction().y >= 0.0);
        before = now;
    }
}

#[test]
fn the_directional_light_is_the_sun_then_dark_while_it_turns_and_then_the_moon() {
    let mut studio = Studio::outdoors();
    studio.insert_resource(Site::staged(StagedSky { moon_phase: 0.4, ..default() }));
    let mut bodies = Vec::new();
    for minute in 0..180 {
        studio.set_hour(17.5 + minute as f32 / 60.0);
        studio.world_mut().run_schedule(PostUpdate);
        let world = studio.world_mut();
        let mut suns = world.query_filtered::<(&DirectionalLight, &GlobalTransform), With<Sun>>();
        let ((light, place), sky) = (suns.single(world).unwrap(), world.resource::<Daylight>());
        let is_from = |body: Vec3| place.back().angle_between(body) < 0.1f32.to_radians();
        bodies.push(match light.illuminance > 0.0 {
            true if is_from(sky.sun().direction) && sky.sun().elevation > 0.0 => "sun",
            true if is_from(sky.moon().direction) && sky.sun().elevation < 0.0 => "moon",
            true => "neither",
            false => "dark",
        });
    }
    bodies.dedup();
    assert_eq!(bodies, ["sun", "dark", "moon"]);
}

#[test]
fn with_the_sun_five_degrees_down_and_no_moon_there_is_no_direct_light() {
    let mut studio = Studio::outdoors();
    studio.insert_resource(Site::staged(StagedSky { moon_phase: 0.0, ..default() }));
    studio.insert_resource(UndimmedAmbient).insert_resource(GlobalAmbientLight::NONE);
    studio.insert_resource(ClearColor(Color::BLACK));
    studio.block(Way::Standard, Vec3::ZERO, Vec3::splat(4.0));
    studio.look(vec3(-6.0, -4.0, 3.0), Vec3::ZERO);
    studio.camera().insert((NoSky, METERED));
    studio.set_hour(19.5);
    assert!(brightness(&studio.picture()) > 0.02);
    studio.set_hour(20.27);
    assert!((daylight(&mut studio).sun().elevation.to_degrees() + 5.0).abs() < 0.5);
    assert_eq!(brightness(&studio.picture()), 0.0);
}

#[test]
fn noon_is_unclipped_and_night_readable_down_to_the_floor() {
    let mut studio = Studio::outdoors();
    let grey = MeshMaterial3d::<LampMaterial>(
        studio.world_mut().add_asset(Color::from(LinearRgba::gray(0.5))),
    );
    let floor = studio.floor(Way::Standard);
    studio.entity(floor).insert(grey);
    let level = |studio: &mut Studio| studio.picture().get_pixel(80, 80)[1];
    studio.set_hour(22.0);
    let moon = daylight(&mut studio);
    assert!(
        moon.moon().elevation > 0.5 && moon.moon_lit_fraction() > 0.9,
        "the first night has a moon"
    );
    let moonlit = level(&mut studio);
    studio.set_hour(12.0);
    let noon = level(&mut studio);
    clock(&mut studio).set_date_time("2026-04-17T00:00".parse().unwrap()).unwrap();
    let moonless = level(&mut studio);
    studio.insert_resource(Adaptation::Auto { night_floor: 0.3 });
    let raised = level(&mut studio);
    assert!(
        (170..250).contains(&noon)
            && (30..70).contains(&moonlit)
            && (15..moonlit).contains(&moonless),
        "{noon} {moonlit} {moonless}"
    );
    assert!(raised > moonless + 20);
}

#[test]
fn physical_mode_gives_real_lux() {
    let mut app = server();
    app.insert_resource(Adaptation::Physical).insert_resource(Site::staged(default()));
    for (hour, lux) in [(13.0, 80_000.0..115_000.0), (1.0, 0.15..0.35)] {
        clock(&mut app).set_hour(hour).unwrap();
        step(&mut app, 0.0);
        assert!(lux.contains(&sky_light(&app).direct().luminance()), "{:?}", sky_light(&app));
    }
}

/// The brightness-weighted centre, from the middle of the picture with Y up, and the bright area.
fn bright_part(picture: &RgbImage, above: u8) -> (Vec2, f32) {
    let bright = picture.enumerate_pixels().filter(|(.., pixel)| pixel[1] > above);
    let places: Vec<_> = bright.map(|(x, y, _)| vec2(x as f32 - 79.5, 79.5 - y as f32)).collect();
    (places.iter().sum::<Vec2>() / places.len() as f32, places.len() as f32)
}

#[test]
fn the_moon_has_its_phase_and_faces_the_sun() {
    let mut studio = Studio::outdoors();
    studio.insert_resource(Look { disc_scale: 20.0, stars: 0.0, ..Look::CLEAR });
    clock(&mut studio).set_date_time("2026-03-25T21:00".parse().unwrap()).unwrap();
    let sky = daylight(&mut studio);
    let view = Viewpoint::new(Vec3::ZERO, sky.moon().direction);
    studio.camera().insert((view, Lens::perspective(0.3, 0.1, 10.0)));
    let (centre, area) = bright_part(&studio.picture(), 110);
    // The first quarter fell on that evening.
    let radius = (20.0 * 0.267f32).to_radians() / 0.15f32.tan() * 80.0;
    assert_near(area, 0.5 * std::f32::consts::PI * radius * radius, 0.1);
    let to_sun = view.transform().unwrap().rotation.inverse() * sky.sun().direction;
    assert!(centre.angle_to(to_sun.xy()).abs() < 0.06, "{centre} {to_sun}");
}

#[test]
fn sirius_is_drawn_in_its_place() {
    let mut studio = Studio::outdoors();
    studio.insert_resource(Look::CLEAR).insert_resource(Site::new(-16.716, 0.0));
    // It passes overhead there when the sidereal time is its right ascension, 6 h 45 min.
    clock(&mut studio).set_date_time("2000-01-01T00:05:16".parse().unwrap()).unwrap();
    studio.camera().insert((
        Viewpoint::new(Vec3::ZERO, Vec3::Y).with_up(Vec3::Z),
        Lens::perspective(0.1, 0.1, 10.0),
    ));
    let (centre, area) = bright_part(&studio.picture(), 200);
    assert!(area >= 1.0 && centre.length() < 2.0, "{centre}");
}

#[test]
fn clouds_follow_the_cover_and_drift_while_the_day_is_held() {
    let mut studio = Studio::outdoors();
    studio.set_hour(12.0);
    studio.look(Vec3::ZERO, vec3(0.0, 1.0, -1.0));
    let cloudy = [0.0, 0.5, 1.0].map(|cloud_cover| {
        studio.insert_resource(Look { cloud_cover, ..default() });
        let picture = studio.picture();
        picture.pixels().map(linear).filter(|color| color.x > 0.62 * color.z).count() as f32
            / (SIDE * SIDE) as f32
    });
    assert!(cloudy[0] < 0.02 && (0.2..0.8).contains(&cloudy[1]) && cloudy[2] > 0.95, "{cloudy:?}");
    studio.insert_resource(Look { cloud_cover: 0.5, wind: Vec2::X * 500.0, ..default() });
    let before = studio.picture();
    (0..20).for_each(|_| studio.play().unwrap());
    assert!(psnr(&studio.picture(), &before) < 30.0 && clock(&mut studio).hour() == 12.0);
}

#[test]
fn twilight_has_no_bands() {
    let mut studio = Studio::outdoors();
    studio.insert_resource(Look { stars: 0.0, ..Look::CLEAR });
    studio.set_hour(18.9);
    studio.camera().insert((
        Viewpoint::new(Vec3::ZERO, vec3(0.0, 1.0, -1.0)),
        Lens::perspective(0.2, 0.1, 10.0),
    ));
    let picture = studio.picture();
    let rows: Vec<f32> = picture
        .rows()
        .map(|row| row.map(|pixel| f32::from(pixel[2])).sum::<f32>() / SIDE as f32)
        .collect();
    // A band's edge is a step of a whole level from one row to the next.
    assert!(
        rows[SIDE as usize - 1] > rows[0] + 2.0
            && rows.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.4),
        "{rows:?}"
    );
}

#[test]
fn the_shadow_of_a_fence_does_not_shimmer_under_a_slow_sun() {
    let origin = vec3(3000.0, 0.0, 2000.0);
    // The change from frame to frame, summed over the picture, with the day at its real length.
    let shimmer = |step: Option<f32>| {
        let mut studio = Studio::outdoors();
        studio.block(Way::Standard, origin - Vec3::Y * 0.5, vec3(60.0, 1.0, 60.0));
        (-8..8).for_each(|x| {
            _ = studio.block(
                Way::Standard,
                origin + vec3(0.5 * x as f32, 1.0, 0.0),
                vec3(0.2, 2.0, 0.1),
            )
        });
        studio.look(origin + vec3(0.0, 4.0, -6.0), origin);
        studio.set_hour(10.0);
        clock(&mut studio).set_day_length(86_400.0).unwrap();
        clock(&mut studio).set_paused(false);
        let light =
            DirectionalLight { shadow_maps_enabled: true, illuminance: 3000.0, ..default() };
        let sun = studio.spawn(light);
        match step {
            Some(step) => studio.entity(sun).insert(Sun { step }),
            // A light of Bevy's own, simply turned with the sun.
            None => studio.entity(sun).insert(Undimmed),
        };
        let dark = (Sun::default(), Visibility::Hidden);
        step.is_none().then(|| studio.spawn(dark));
        studio.picture();
        let frames = [0; 9].map(|_| {
            studio.play().unwrap();
            let to_sun = daylight(&mut studio).sun().direction;
            studio.entity(sun).insert(Transform::IDENTITY.looking_to(-to_sun, Vec3::Y));
            studio.next_picture()
        });
        let change = |pair: &[RgbImage]| {
            pair[0].iter().zip(pair[1].iter()).filter(|(a, b)| a.abs_diff(**b) > 2).count()
        };
        frames.windows(2).map(change).sum::<usize>()
    };
    let [plain, anchored, stepped] = [None, Some(0.0), Some(Sun::default().step)].map(shimmer);
    println!(
        "changed values: {plain} with a plain light, {anchored} anchored, {stepped} also stepped"
    );
    assert!(
        plain > 2000 && anchored < plain / 10 && stepped < plain / 100,
        "{plain} {anchored} {stepped}"
    );
}
