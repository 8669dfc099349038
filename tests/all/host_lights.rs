//! A game's own point and spot lights, and the stand-ins among them.

use bevy::{
    camera::visibility::RenderLayers,
    light::{FogVolume, VolumetricFog, VolumetricLight},
    prelude::*,
};
use bevy_lamplighter::{lamp::BakedLamp, prelude::*};

use crate::{
    host_materials::{picture_of, yard},
    support::*,
};

#[test]
fn the_games_own_lights_and_their_shadows_reach_every_material() {
    let lights = |studio: &mut Studio| {
        studio.spawn((
            PointLight { shadow_maps_enabled: true, ..default() },
            Transform::from_xyz(-6.0, 4.0, -8.0),
        ));
        let place = Transform::from_xyz(4.0, 5.0, -9.0).looking_at(Vec3::ZERO, Vec3::Y);
        studio.spawn((SpotLight { shadow_maps_enabled: true, ..default() }, place));
    };
    let bevys = picture_of([Way::NotExtended; 3], 0.0, lights);
    assert!(psnr(&bevys, &picture_of([Way::NotExtended; 3], 0.0, |_| {})) < 25.0);
    // Beside an untouched mesh there are stand-ins too, which must be told apart from these.
    for ways in [[Way::LampMaterial, Way::LampMaterial, Way::Standard], WAYS] {
        assert_alike(&picture_of(ways, 0.0, lights), &bevys, 44.0, "host-lights");
    }
}

#[test]
fn there_are_no_stand_ins_unless_a_material_needs_them_and_a_lamp_is_on() {
    let mut studio = Studio::outdoors();
    yard(&mut studio, [Way::LampMaterial, Way::Standard, Way::LampMaterial], Vec3::ZERO);
    let stand_ins = |studio: &mut Studio| {
        studio.picture();
        studio.stand_ins()
    };
    assert_eq!(stand_ins(&mut studio), 0);
    studio.floor(Way::NotExtended);
    assert_eq!(stand_ins(&mut studio), 3);
    studio.set_hour(12.0);
    assert_eq!(stand_ins(&mut studio), 0);
}

#[test]
fn over_budget_the_lamps_in_view_are_lit_and_none_pops() {
    let mut studio = Studio::dark();
    studio.insert_resource(StandIns { budget: 6 });
    studio.block(Way::NotExtended, Vec3::NEG_Y * 0.5, vec3(2000.0, 1.0, 50.0));
    (0..60).for_each(|index| {
        _ = studio.lamp(Lamp::new(4000.0, 7.0), vec3(15.0 * index as f32, 4.0, 0.0))
    });
    let mut before = std::collections::HashMap::new();
    for frame in 0..150 {
        let x = 1.2 * frame as f32;
        studio
            .camera()
            .insert(Viewpoint::new(vec3(x, 30.0, 0.0), vec3(x, 0.0, 0.0)).with_up(Vec3::NEG_Z));
        studio.frame().unwrap();
        // No query finds them.
        let lights = studio.world().iter_entities();
        let shares = lights
            .filter_map(|light| light.get::<PointLight>().zip(light.get::<Transform>()))
            .map(|(light, at)| (at.translation.x as i32, light.intensity / (4000.0 * NIGHT_GAIN)));
        // A lamp has two while its shadow map fades in or out.
        let mut now = std::collections::HashMap::new();
        shares.for_each(|(lamp, share)| *now.entry(lamp).or_insert(0.0) += share);
        assert!((1..=6).contains(&now.len()));
        for lamp in now.keys().chain(before.keys()).filter(|_| frame > 0) {
            let [now, before] =
                [&now, &before].map(|shares| shares.get(lamp).copied().unwrap_or(0.0));
            assert!((now - before).abs() < 0.11, "lamp {lamp} pops from {before} to {now}");
        }
        before = now;
    }
    let picture = studio.picture();
    assert!([-14.0, 1.0, 16.0].iter().all(|&x| on_ground(&picture, x, 0.0).y > 0.25));
}

#[test]
fn over_budget_each_of_two_distant_cameras_has_its_lamps() {
    let mut studio = Studio::dark();
    studio.insert_resource(StandIns { budget: 4 });
    studio.block(Way::NotExtended, Vec3::NEG_Y * 0.5, vec3(2000.0, 1.0, 50.0));
    for index in 0..40 {
        studio.lamp(Lamp::new(4000.0, 7.0), vec3(25.0 * index as f32, 4.0, 0.0));
    }
    let far = Viewpoint::new(vec3(800.0, 30.0, 0.0), Vec3::X * 800.0).with_up(Vec3::NEG_Z);
    let (physical_position, physical_size) = (UVec2::ZERO, UVec2::splat(40));
    let corner = bevy::camera::Viewport { physical_position, physical_size, ..default() };
    let camera = Camera { order: 1, viewport: Some(corner), ..default() };
    studio.add_camera((camera, far, Lens::orthographic(40.0, 0.1, 100.0), METERED));
    (0..25).for_each(|_| studio.frame().unwrap());
    let picture = studio.picture();
    assert!([80, 20].iter().all(|&middle| linear(picture.get_pixel(middle, middle)).y > 0.25));
}

#[test]
fn lights_turned_into_lamps_look_the_same_at_night() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    let down = Transform::from_xyz(9.0, 6.0, 0.0).looking_to(Vec3::NEG_Y, Vec3::Z);
    let lights = children![
        (PointLight::default(), Transform::from_xyz(-9.0, 6.0, 0.0)),
        (SpotLight::default(), down)
    ];
    let root = studio.spawn((Transform::default(), Visibility::default(), lights));
    let as_lights = studio.picture();
    studio.entity(root).insert(LightsAsLamps);
    assert_alike(&studio.picture(), &as_lights, 48.0, "lights-as-lamps");
    assert_eq!((count::<Lamp>(&mut studio), count::<PointLight>(&mut studio)), (2, 0));
    studio.entity(root).insert(Switch::OFF);
    assert_eq!(brightness(&studio.picture()), 0.0);
}

#[test]
fn under_lights_as_lamps_a_light_keeps_its_shaft_layers_and_flag_and_is_on_by_day() {
    let mut studio = Studio::outdoors();
    studio.floor(Way::Standard);
    studio.look(vec3(0.0, 3.0, 14.0), Vec3::Y * 3.0);
    studio.camera().insert((VolumetricFog { ambient_intensity: 0.0, ..default() }, Msaa::Off));
    studio.spawn((FogVolume::default(), Transform::from_scale(Vec3::splat(20.0))));
    let down = Transform::from_xyz(-3.0, 6.0, 0.0).looking_to(Vec3::NEG_Y, Vec3::Z);
    let shaft = SpotLight { intensity: 3e6, shadow_maps_enabled: true, ..default() };
    let baked = PointLight { affects_lightmapped_mesh_diffuse: false, ..default() };
    let root = studio.spawn((
        Transform::default(),
        Visibility::default(),
        children![(shaft, VolumetricLight, down)],
    ));
    let point = studio.spawn((baked, Transform::from_xyz(4.0, 4.0, 0.0), ChildOf(root)));
    let apart = studio.spawn((
        PointLight::default(),
        RenderLayers::layer(1),
        Visibility::Hidden,
        ChildOf(root),
    ));
    let as_lights = studio.picture();
    studio.entity(root).insert(LightsAsLamps);
    studio.entity(apart).insert((Visibility::Inherited, Transform::from_xyz(0.0, 2.0, 8.0)));
    assert_alike(&studio.picture(), &as_lights, 44.0, "shaft");
    assert!(studio.entity(point).contains::<BakedLamp>() && count::<Lamp>(&mut studio) == 2);

    studio.set_hour(12.0);
    studio.frame().unwrap();
    assert!(ask(&mut studio, move |lamps| lamps.is_on(point)));
    studio.entity(root).insert(Switch::default());
    studio.frame().unwrap();
    assert!(!ask(&mut studio, move |lamps| lamps.is_on(point)));
}

#[test]
fn no_schedule_of_the_game_finds_a_stand_in_the_sky_or_a_halo() {
    #[derive(Resource, Default)]
    struct Found(std::collections::BTreeSet<[usize; 2]>);
    let look = |lights: Query<&PointLight>, meshes: Query<&Mesh3d>, mut found: ResMut<Found>| {
        found.0.insert([lights.count(), meshes.count()]);
    };
    let mut studio = Studio::new(LamplighterPlugins.build(), |app| {
        app.init_resource::<Found>().add_systems(First, look).add_systems(Update, look);
        // Many a game's observer counts on finding what it is told of.
        app.add_observer(|new: On<Add<(Mesh3d, PointLight)>>, all: Query<Entity>| {
            assert!(all.contains(new.entity))
        });
        app.add_systems(PostUpdate, look.after(LamplighterSystems::Index)).add_systems(Last, look);
    });
    studio.floor(Way::NotExtended);
    studio.spawn(PointLight { intensity: 1.0, ..default() });
    (0..3).for_each(|x| _ = studio.lamp(Lamp::street(), vec3(x as f32, 6.0, 0.0)));
    assert!(on_ground(&studio.picture(), 5.0, 0.0).x > 0.3);
    assert_eq!(studio.stand_ins(), 3);
    assert_eq!(studio.world().resource::<Found>().0, [[1, 1]].into());
}
