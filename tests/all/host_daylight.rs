//! A game's own sun, cameras and daylight.

use bevy::{
    camera::{Viewport, visibility::RenderLayers},
    light::{
        Atmosphere, FogVolume, IrradianceVolume, Skybox, VolumetricFog, VolumetricLight,
        atmosphere::ScatteringMedium,
    },
    pbr::{AtmosphereSettings, Lightmap},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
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
    assert_eq!(studio.entity(own).get::<DirectionalLight>().unwrap().illuminance, 123.0);
    [own, marked].into_iter().for_each(|light| studio.entity(light).despawn());
    assert_eq!(suns(&mut studio).len(), 1);
}

fn casts_shadows(studio: &mut Studio) -> bool {
    studio.set_hour(12.0);
    let picture = studio.picture();
    let north = (0..40).map(|step| on_ground(&picture, 0.0, -0.25 * step as f32).x);
    north.fold(1.0, f32::min) < 0.6 * on_ground(&picture, 10.0, 10.0).x
}

fn with_tower() -> Studio {
    let mut studio = Studio::outdoors();
    studio.floor(Way::Standard);
    studio.block(Way::Standard, Vec3::Y * 4.0, vec3(3.0, 8.0, 3.0));
    studio
}

#[test]
fn of_two_unmarked_lights_the_stronger_one_with_shadows_is_the_sun() {
    let light = |illuminance, shadow_maps_enabled| DirectionalLight {
        illuminance,
        shadow_maps_enabled,
        ..default()
    };
    for (fill, sun) in [
        (light(500.0, false), light(9e3, true)),
        (light(500.0, true), light(9e3, true)),
        (light(2e4, false), light(9e3, true)),
    ] {
        let mut studio = Studio::outdoors();
        let [_, sun, _] = [fill, sun, fill].map(|light| studio.spawn(light));
        (0..3).for_each(|_| assert_eq!(suns(&mut studio), [sun]));
        assert_eq!(count::<DirectionalLight>(&mut studio), 3);
    }
}

#[test]
fn a_hidden_light_or_a_previews_is_not_the_sun() {
    let mut studio = with_tower();
    let hidden = studio.spawn(Visibility::Hidden);
    studio.spawn((DirectionalLight::default(), ChildOf(hidden)));
    studio.spawn((DirectionalLight::default(), RenderLayers::layer(1)));
    let preview = Camera { order: -1, ..default() };
    studio.add_camera((preview, RenderLayers::layer(1)));
    assert!(casts_shadows(&mut studio) && suns(&mut studio).len() == 1);
}

#[test]
fn a_scene_that_brings_a_light_leaves_the_world_with_one_sun_and_its_shadows() {
    for has_sun in [false, true] {
        let mut studio = with_tower();
        has_sun.then(|| studio.spawn(DirectionalLight { shadow_maps_enabled: true, ..default() }));
        assert!(casts_shadows(&mut studio));
        let before = studio.picture();
        let mut scene = World::new();
        scene.spawn((
            DirectionalLight::default(),
            Transform::IDENTITY.looking_to(Vec3::NEG_Y, Vec3::Z),
        ));
        let scene = studio.world_mut().add_asset(WorldAsset::new(scene));
        // Two tiles of one level.
        (0..2).for_each(|_| _ = studio.spawn(WorldAssetRoot(scene.clone())));
        assert_alike(&studio.picture(), &before, 45.0, "scenes-sun");
        assert_eq!(count::<DirectionalLight>(&mut studio), 2 + usize::from(has_sun));
    }
}

#[test]
fn dimming_and_switching_change_nothing_that_a_game_watches() {
    #[derive(Resource, Default)]
    struct Changes(usize);
    type Watched = Or<(
        Changed<DirectionalLight>,
        Changed<PointLight>,
        Changed<DistanceFog>,
        Changed<GlobalAmbientLight>,
    )>;
    let watch = |changed: Query<(), (Watched, Without<Sun>)>, mut changes: ResMut<Changes>| {
        changes.0 += changed.count()
    };
    let mut studio = Studio::new(LamplighterPlugins.build(), |app| {
        app.init_resource::<Changes>().add_systems(First, watch).add_systems(Last, watch);
    });
    studio.floor(Way::Standard);
    studio.spawn(Sun::default());
    studio
        .spawn((DirectionalLight::default(), Transform::IDENTITY.looking_to(Vec3::NEG_Y, Vec3::Z)));
    studio.spawn((PointLight::default(), Switch::OFF));
    studio
        .camera()
        .insert(DistanceFog { falloff: FogFalloff::from_visibility(900.0), ..default() });
    studio.set_hour(12.0);
    let noon = studio.picture();
    assert!(std::mem::take(&mut studio.world_mut().resource_mut::<Changes>().0) > 0);
    studio.set_hour(0.0);
    assert!(brightness(&studio.picture()) < 0.5 * brightness(&noon));
    studio.set_hour(12.0);
    assert_alike(&studio.next_picture(), &noon, 50.0, "undimmed-again");
    assert_eq!(studio.world().resource::<Changes>().0, 0);
}

#[test]
fn night_is_no_brighter_than_noon_however_faint_the_games_ambient_light() {
    for brightness_by_day in [0.0, 5.0] {
        let mut studio = Studio::outdoors();
        studio.insert_resource(GlobalAmbientLight { brightness: brightness_by_day, ..default() });
        studio.floor(Way::Standard);
        studio.block(Way::Standard, Vec3::Y * 9.0, vec3(90.0, 1.0, 90.0));
        studio.look(vec3(0.0, 4.0, 1.0), Vec3::ZERO);
        let night = brightness(&studio.picture());
        studio.set_hour(12.0);
        assert!(night <= 1.02 * brightness(&studio.picture()), "{night} for {brightness_by_day}");
    }
}

#[test]
fn a_tower_beyond_the_fogs_end_is_lost_against_the_sky() {
    let falloffs = [
        FogFalloff::Linear { start: 5.0, end: 20.0 },
        FogFalloff::from_visibility(15.0),
        FogFalloff::from_visibility_squared(20.0),
    ];
    for (falloff, hour) in falloffs.into_iter().zip([12.0, 18.0, 0.0]) {
        let mut studio = Studio::outdoors();
        studio.set_hour(hour);
        studio.look(Vec3::Y * 2.0, vec3(0.0, 18.0, -40.0));
        let tower = studio.block(Way::Standard, vec3(0.0, 25.0, -40.0), vec3(9.0, 50.0, 9.0));
        let clear = studio.picture();
        studio.camera().insert(DistanceFog { falloff, ..default() });
        let foggy = studio.picture();
        studio.entity(tower).despawn();
        assert_alike(&foggy, &studio.picture(), 45.0, "tower-in-fog");
        assert!(psnr(&foggy, &clear) < 35.0);
    }
}

#[test]
fn a_distant_fog_leaves_the_sky_overhead_clear() {
    let mut studio = at_noon_facing_the_sky();
    let clear = studio.picture();
    studio
        .camera()
        .insert(DistanceFog { falloff: FogFalloff::from_visibility(500.0), ..default() });
    assert_alike(
        &crop(&studio.picture(), 0, 0, 160, 80),
        &crop(&clear, 0, 0, 160, 80),
        38.0,
        "thin-fog",
    );
}

#[test]
fn a_see_through_window_has_no_sky() {
    let mut studio = at_noon_facing_the_sky();
    assert!(is_blue(&studio.picture()));
    studio.insert_resource(ClearColor(Color::NONE));
    assert_eq!(brightness(&studio.picture()), 0.0);
}

fn white(studio: &mut Studio, dimension: TextureDimension, size: Extent3d) -> Handle<Image> {
    let image = Image::new_fill(size, dimension, &[255; 4], TextureFormat::Rgba8Unorm, default());
    studio.world_mut().add_asset(image)
}

#[test]
fn night_falls_on_each_kind_of_daylight_unless_it_opts_out() {
    let kinds: [(&str, fn(&mut Studio) -> Entity); 8] = [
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
        ("irradiance volume", |studio| {
            let voxels = white(
                studio,
                TextureDimension::D3,
                Extent3d { width: 1, height: 2, depth_or_array_layers: 3 },
            );
            let volume = IrradianceVolume { voxels, intensity: 900.0, ..default() };
            studio.spawn((volume, Transform::from_scale(Vec3::splat(90.0))))
        }),
        ("lightmap", |studio| {
            let plane = Plane3d::new(Vec3::Y, Vec2::splat(30.0)).mesh().build();
            let plane = plane.with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, vec![Vec2::ZERO; 4]);
            let plane = Mesh3d(studio.world_mut().add_asset(plane));
            let baked = studio.material(StandardMaterial { lightmap_exposure: 900.0, ..default() });
            let image = white(studio, TextureDimension::D2, default());
            studio.spawn((
                plane,
                baked,
                Lightmap { image, ..default() },
                Transform::from_xyz(0.0, 1.0, 0.0),
            ))
        }),
        ("volumetric fog", |studio| {
            studio.spawn((FogVolume::default(), Transform::from_scale(Vec3::splat(20.0))));
            studio.spawn((
                DirectionalLight { illuminance: 0.0, shadow_maps_enabled: true, ..default() },
                VolumetricLight,
            ));
            studio.look(vec3(0.0, 3.0, 1.0), Vec3::ZERO);
            studio
                .camera()
                .insert((VolumetricFog { ambient_intensity: 6.0, ..default() }, Msaa::Off))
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
        let mut studio = Studio::outdoors().metered();
        studio.spawn(Sun::default());
        studio.floor(Way::Standard);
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
        Studio::new(LamplighterPlugins.build(), |app| _ = app.add_systems(Update, fade)).metered();
    studio.floor(Way::NotExtended);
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
