//! A game's own sun, cameras and daylight.

use bevy::{
    camera::{Viewport, visibility::RenderLayers},
    light::{Atmosphere, Skybox, atmosphere::ScatteringMedium},
    pbr::AtmosphereSettings,
    prelude::*,
};
use bevy_lamplighter::prelude::*;

use crate::support::*;

fn suns(studio: &mut Studio) -> Vec<Entity> {
    studio.frame().unwrap();
    studio.world_mut().query_filtered::<Entity, With<Sun>>().iter(studio.world()).collect()
}

#[test]
fn the_sun_is_the_marked_light_or_the_only_one_or_a_new_one_through_level_changes() {
    let mut studio = Studio::outdoors();
    assert_eq!(suns(&mut studio).len(), 1);
    let own =
        studio.spawn(DirectionalLight { shadow_depth_bias: 0.5, illuminance: 123.0, ..default() });
    assert_eq!((suns(&mut studio), count::<DirectionalLight>(&mut studio)), (vec![own], 1));
    let light = *studio.entity(own).get::<DirectionalLight>().unwrap();
    assert_eq!((light.shadow_depth_bias, light.shadow_maps_enabled), (0.5, false));

    let marked = studio.spawn(Sun::default());
    assert_eq!(suns(&mut studio), [marked]);
    studio.world_mut().run_schedule(First);
    assert_eq!(studio.entity(own).get::<DirectionalLight>().unwrap().illuminance, 123.0);
    [own, marked].into_iter().for_each(|light| studio.entity(light).despawn());
    assert_eq!(suns(&mut studio).len(), 1);
}

#[test]
fn night_falls_on_each_kind_of_daylight_unless_it_opts_out() {
    let kinds: [(&str, fn(&mut Studio) -> Entity); 5] = [
        ("fill light", |studio| {
            let place = Transform::IDENTITY.looking_to(Vec3::NEG_Y, Vec3::Z);
            studio.spawn((DirectionalLight { illuminance: 2500.0, ..default() }, place))
        }),
        ("ambient light", |studio| {
            studio.camera().insert(AmbientLight { brightness: 2000.0, ..default() }).id()
        }),
        ("environment map", |studio| {
            let map = EnvironmentMapLight::solid_color(
                &mut studio.world_mut().resource_mut(),
                Color::WHITE,
            );
            studio.camera().insert(EnvironmentMapLight { intensity: 900.0, ..map }).id()
        }),
        ("fog", |studio| {
            let falloff = FogFalloff::Linear { start: 0.0, end: 1.0 };
            studio
                .camera()
                .insert(DistanceFog { color: Color::srgb(0.9, 0.9, 0.9), falloff, ..default() })
                .id()
        }),
        ("skybox", |studio| {
            let map = EnvironmentMapLight::solid_color(
                &mut studio.world_mut().resource_mut(),
                Color::WHITE,
            );
            studio.look(Vec3::Y, vec3(0.0, 9.0, 1.0));
            studio
                .camera()
                .insert(Skybox { image: Some(map.specular_map), brightness: 900.0, ..default() })
                .id()
        }),
    ];
    for (name, add) in kinds {
        let mut studio = Studio::outdoors();
        studio.spawn(Sun::default());
        studio.floor(Way::Lean);
        let entity = add(&mut studio);
        let night = brightness(&studio.picture());
        studio.entity(entity).insert(Undimmed);
        let undimmed = brightness(&studio.picture());
        assert!(undimmed > 0.7 && night < 0.1 && night > 0.005, "{name}: {night} of {undimmed}");
    }
}

#[test]
fn the_game_reads_and_writes_its_own_ambient_light_at_night() {
    let fade = |mut light: ResMut<GlobalAmbientLight>| {
        light.brightness = (light.brightness + 500.0).min(2080.0)
    };
    let mut studio =
        Studio::new(LamplighterPlugins.build(), |app| _ = app.add_systems(Update, fade));
    studio.floor(Way::Untouched);
    let night = brightness(&studio.picture());
    studio.insert_resource(UndimmedAmbient);
    assert!(night < 0.1 && brightness(&studio.picture()) > 0.8, "{night}");
    assert_eq!(studio.world().resource::<GlobalAmbientLight>().brightness, 2080.0);
}

fn at_noon_facing_the_sky() -> Studio {
    let mut studio = Studio::outdoors();
    studio.set_hour(12.0);
    studio.insert_resource(Look::CLEAR);
    studio.look(Vec3::ZERO, vec3(0.0, 1.0, -1.0));
    studio
}

fn is_blue(picture: &image::RgbImage) -> bool {
    mean(picture).z > 0.15 && mean(picture).z > 2.0 * mean(picture).x
}

#[test]
fn the_sky_is_behind_each_camera_but_for_overlays_and_those_that_opt_out() {
    let mut studio = at_noon_facing_the_sky();
    studio.camera().despawn();
    (0..3).for_each(|_| studio.frame().unwrap());

    let up = Viewpoint::new(Vec3::ZERO, vec3(0.0, 1.0, -1.0));
    let strip = |order: isize, x| {
        let viewport =
            Viewport { physical_position: uvec2(x, 0), physical_size: uvec2(40, 160), ..default() };
        Camera { order, viewport: Some(viewport), ..default() }
    };
    studio.add_camera((strip(0, 0), up, NoSky));
    studio.add_camera((strip(1, 40), up, RenderLayers::layer(5)));
    studio.add_camera((strip(2, 80), up, Lens::orthographic(5.0, 0.0, 5.0)));
    studio.add_camera((strip(3, 120), up, NoSky));
    studio.add_camera((strip(4, 120), up));
    let picture = studio.picture();
    assert_eq!(
        [0, 40, 80, 120].map(|x| is_blue(&crop(&picture, x, 0, 40, 160))),
        [false, true, true, false]
    );
}

#[test]
fn it_comes_back_after_a_game_despawns_every_mesh_and_light() {
    let mut studio = at_noon_facing_the_sky();
    let before = studio.picture();
    let mut query =
        studio.world_mut().query_filtered::<Entity, Or<(With<Mesh3d>, With<DirectionalLight>)>>();
    for entity in query.iter(studio.world()).collect::<Vec<_>>() {
        studio.entity(entity).despawn();
    }
    assert!(is_blue(&before) && studio.picture() == before);
}

#[test]
fn bevys_atmosphere_gets_an_untinted_sun_even_below_the_horizon() {
    let mut studio = Studio::outdoors();
    let air = studio.world_mut().add_asset(ScatteringMedium::earth(64, 64));
    studio.spawn(Atmosphere::earth(air));
    studio
        .camera()
        .insert((AtmosphereSettings::default(), Camera { is_active: false, ..default() }));
    studio.set_hour(18.7);
    let sun = suns(&mut studio)[0];
    let (light, place) =
        studio.world().entity(sun).components::<(&DirectionalLight, &GlobalTransform)>();
    assert!(
        light.color.to_linear() == LinearRgba::WHITE
            && light.illuminance > 0.0
            && place.back().y < 0.0
    );
}

#[test]
#[ignore = "Bevy's atmosphere crashes the software Vulkan of Mesa 22"]
fn bevys_atmosphere_gets_our_stars_and_nothing_twice() {
    let mut studio = at_noon_facing_the_sky();
    let air = studio.world_mut().add_asset(ScatteringMedium::earth(64, 64));
    studio.spawn(Atmosphere::earth(air));
    studio.camera().insert(AtmosphereSettings::default());
    studio.set_hour(18.0);
    let evening = studio.picture();

    studio.camera().insert(NoSky);
    assert!(brightness(&evening) > 0.01);
    assert_alike(&evening, &studio.picture(), 50.0, "atmosphere");

    studio.set_hour(23.0);
    let peak = |picture: image::RgbImage| picture.pixels().map(|pixel| pixel[1]).max().unwrap();
    let bare = peak(studio.picture());
    studio.camera().remove::<NoSky>();
    assert!(peak(studio.picture()) > bare + 30);
}

#[test]
fn a_camera_with_an_exposure_of_its_own_sees_the_same_day_and_night() {
    for hour in [12.0, 0.0] {
        let [usual, own] = [9.7, 7.0].map(|ev100| {
            let mut studio = Studio::outdoors();
            studio.camera().insert(bevy::camera::Exposure { ev100 });
            crate::host_materials::yard(&mut studio, WAYS, Vec3::ZERO);
            studio.set_hour(hour);
            studio.picture()
        });
        assert_alike(&own, &usual, 50.0, "exposure");
    }
}
