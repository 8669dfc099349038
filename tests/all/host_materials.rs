//! A game's own materials and lights, beside the lamps.

use bevy::prelude::*;
use bevy_lamplighter::{material::ExtendedStandardMaterial, prelude::*};
use image::RgbImage;

use crate::support::*;

/// Three strips of floor with a box on each, under lamps of several kinds.
pub fn yard(studio: &mut Studio, ways: [Way; 3], origin: Vec3) {
    for (way, x) in ways.into_iter().zip([-10.0, 0.0, 10.0]) {
        studio.block(way, origin + vec3(x, -0.5, 0.0), vec3(10.0, 1.0, 40.0));
        studio.block(way, origin + vec3(x, 1.0, -2.0), Vec3::splat(2.0));
    }
    studio.lamp(Lamp::street(), origin + vec3(-5.0, 6.0, 2.0));
    studio.lamp(
        Lamp::new(3000.0, 12.0).with_color(LinearRgba::rgb(0.2, 0.5, 1.0)),
        origin + vec3(6.0, 3.0, 3.0),
    );
    let beam =
        Transform::from_translation(origin + vec3(-14.0, 2.0, 6.0)).looking_at(origin, Vec3::Y);
    studio.spawn((Lamp::headlight(), beam));
    studio.look(origin + vec3(2.0, 12.0, 20.0), origin);
}

fn picture_of(ways: [Way; 3], hour: f32, more: fn(&mut Studio)) -> RgbImage {
    let mut studio = Studio::outdoors();
    yard(&mut studio, ways, Vec3::ZERO);
    more(&mut studio);
    studio.set_hour(hour);
    studio.picture()
}

#[test]
fn all_three_ways_agree_and_no_lamp_counts_twice() {
    for hour in [0.0, 12.0] {
        let bevys = picture_of([Way::Untouched; 3], hour, |_| {});
        assert!(brightness(&bevys) > 0.05);
        for ways in [[Way::Lean; 3], [Way::Extended; 3], WAYS] {
            let picture = picture_of(ways, hour, |_| {});
            println!("{ways:?} at {hour}: {:.1} dB", psnr(&picture, &bevys));
            assert_alike(&picture, &bevys, 44.0, "three-ways");
        }
    }
}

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
    let bevys = picture_of([Way::Untouched; 3], 0.0, lights);
    assert!(psnr(&bevys, &picture_of([Way::Untouched; 3], 0.0, |_| {})) < 25.0);
    // Beside an untouched mesh there are stand-ins too, which must be told apart from these.
    for ways in [[Way::Lean, Way::Lean, Way::Extended], WAYS] {
        assert_alike(&picture_of(ways, 0.0, lights), &bevys, 44.0, "host-lights");
    }
}

#[test]
fn the_extension_keeps_clearcoat_metal_transmission_and_alpha() {
    let materials = [
        StandardMaterial { clearcoat: 1.0, clearcoat_perceptual_roughness: 0.3, ..default() },
        StandardMaterial { metallic: 1.0, emissive: LinearRgba::rgb(0.0, 0.1, 0.0), ..default() },
        StandardMaterial { diffuse_transmission: 0.7, ..default() },
        Color::srgba(1.0, 0.5, 0.5, 0.5).into(),
    ];
    let mut studio = Studio::dark();
    yard(&mut studio, [Way::Untouched; 3], Vec3::ZERO);
    let mesh = Mesh3d(
        studio
            .world_mut()
            .add_asset(Sphere::new(2.5).mesh().uv(24, 12).with_generated_tangents().unwrap()),
    );
    let root = studio.spawn((Transform::default(), Visibility::default()));
    for (material, x) in materials.into_iter().zip([-7.5, -2.5, 2.5, 7.5]) {
        let material = MeshMaterial3d::<StandardMaterial>(studio.world_mut().add_asset(material));
        studio.spawn((mesh.clone(), material, Transform::from_xyz(x, 2.5, 8.0), ChildOf(root)));
    }
    let bevys = studio.picture();
    studio.entity(root).insert(ExtendMaterials);
    assert_alike(&studio.picture(), &bevys, 44.0, "extension-features");
    assert_eq!(count::<MeshMaterial3d<ExtendedStandardMaterial>>(&mut studio), 4);
}

#[test]
fn extending_follows_late_children_and_edits_and_can_be_undone() {
    let mut studio = Studio::dark();
    studio.insert_resource(StandIns { budget: 0 });
    studio.lamp(Lamp::new(12_000.0, 18.0), Vec3::Y * 6.0);
    let root = studio.spawn((ExtendMaterials, Transform::default(), Visibility::default()));
    studio.picture();
    let floor = studio.floor(Way::Untouched);
    let own = studio
        .entity(floor)
        .insert(ChildOf(root))
        .get::<MeshMaterial3d<StandardMaterial>>()
        .unwrap()
        .clone();
    assert!(on_ground(&studio.picture(), 0.0, 0.0).min_element() > 0.4);

    studio
        .world_mut()
        .resource_mut::<Assets<StandardMaterial>>()
        .get_mut(&own)
        .unwrap()
        .base_color = LinearRgba::RED.into();
    let red = on_ground(&studio.picture(), 0.0, 0.0);
    assert!(red.x > 0.4 && red.y < 0.03, "{red}");
    let blue = studio.world_mut().add_asset(Color::from(LinearRgba::BLUE));
    let own = MeshMaterial3d::<StandardMaterial>(blue);
    studio.entity(floor).insert(own.clone());
    assert!(on_ground(&studio.picture(), 0.0, 0.0).z > 0.4);

    studio.entity(root).remove::<ExtendMaterials>();
    assert_eq!(brightness(&studio.picture()), 0.0);
    assert_eq!(studio.entity(floor).get(), Some(&own));
    assert_eq!(studio.world().resource::<Assets<ExtendedStandardMaterial>>().len(), 0);
}

#[test]
fn there_are_no_stand_ins_unless_a_material_needs_them_and_a_lamp_is_on() {
    let mut studio = Studio::outdoors();
    yard(&mut studio, [Way::Lean, Way::Extended, Way::Lean], Vec3::ZERO);
    let stand_ins = |studio: &mut Studio| {
        studio.picture();
        count::<PointLight>(studio) + count::<SpotLight>(studio)
    };
    assert_eq!(stand_ins(&mut studio), 0);
    studio.floor(Way::Untouched);
    assert_eq!(stand_ins(&mut studio), 3);
    studio.set_hour(12.0);
    assert_eq!(stand_ins(&mut studio), 0);
}

#[test]
fn over_budget_the_lamps_in_view_are_lit_and_none_pops() {
    let mut studio = Studio::dark();
    studio.insert_resource(StandIns { budget: 6 });
    studio.block(Way::Untouched, Vec3::NEG_Y * 0.5, vec3(2000.0, 1.0, 50.0));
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
        let mut lights = studio.world_mut().query::<(&PointLight, &Transform)>();
        let shares = lights
            .iter(studio.world())
            .map(|(light, at)| (at.translation.x as i32, light.intensity / (4000.0 * NIGHT_GAIN)));
        let now: std::collections::HashMap<_, _> = shares.collect();
        assert!(now.len() <= 6);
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
    studio.block(Way::Untouched, Vec3::NEG_Y * 0.5, vec3(2000.0, 1.0, 50.0));
    for index in 0..40 {
        studio.lamp(Lamp::new(4000.0, 7.0), vec3(25.0 * index as f32, 4.0, 0.0));
    }
    let far = Viewpoint::new(vec3(800.0, 30.0, 0.0), Vec3::X * 800.0).with_up(Vec3::NEG_Z);
    let (physical_position, physical_size) = (UVec2::ZERO, UVec2::splat(40));
    let corner = bevy::camera::Viewport { physical_position, physical_size, ..default() };
    let camera = Camera { order: 1, viewport: Some(corner), ..default() };
    studio.add_camera((camera, far, Lens::orthographic(40.0, 0.1, 100.0)));
    (0..25).for_each(|_| studio.frame().unwrap());
    let picture = studio.picture();
    assert!([80, 20].iter().all(|&middle| linear(picture.get_pixel(middle, middle)).y > 0.25));
}

#[test]
fn a_switch_works_on_a_bevy_light_and_an_emissive_mesh_and_leaves_their_values_alone() {
    let mut studio = Studio::dark();
    studio.floor(Way::Untouched);
    let light = studio.spawn((
        PointLight::default(),
        Switch::default(),
        Transform::from_xyz(-10.0, 6.0, -10.0),
    ));
    let glow = StandardMaterial { emissive: LinearRgba::GREEN, ..Color::BLACK.into() };
    let glow = MeshMaterial3d::<StandardMaterial>(studio.world_mut().add_asset(glow));
    studio.spawn((
        Shape::Cube,
        glow.clone(),
        Switch::default(),
        Transform::from_xyz(15.0, 1.0, 15.0),
    ));
    studio.spawn((Shape::Cube, glow, Transform::from_xyz(10.0, 1.0, 15.0)));
    for (hour, is_on) in [(12.0, false), (23.0, true), (12.0, false)] {
        studio.set_hour(hour);
        let picture = studio.picture();
        let lit = [(-10.0, -10.0), (15.0, 15.0), (10.0, 15.0)]
            .map(|(x, z)| on_ground(&picture, x, z).y > 0.1);
        assert_eq!(lit, [is_on, is_on, true]);
    }
    studio.world_mut().run_schedule(First);
    assert_eq!(studio.entity(light).get::<PointLight>().unwrap().color, Color::WHITE);
}

#[test]
fn a_switch_on_a_level_works_whatever_glows_in_it_and_leaves_the_rest_alone() {
    let mut studio = Studio::dark();
    let level = studio.spawn((Switch::default(), Visibility::default()));
    let floor = studio.floor(Way::Untouched);
    let material = |studio: &mut Studio| {
        studio.entity(floor).get::<MeshMaterial3d<StandardMaterial>>().unwrap().clone()
    };
    let own = material(&mut studio);
    studio.entity(floor).insert(ChildOf(level));
    studio.picture();
    assert_eq!(material(&mut studio), own);

    let mut materials = studio.world_mut().resource_mut::<Assets<StandardMaterial>>();
    materials.get_mut(&own).unwrap().emissive = LinearRgba::WHITE;
    assert!(brightness(&studio.picture()) > 0.9);
    studio.set_hour(12.0);
    assert_eq!(brightness(&studio.picture()), 0.0);
}

#[test]
fn lights_turned_into_lamps_look_the_same_at_night() {
    let mut studio = Studio::dark();
    studio.floor(Way::Lean);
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
#[ignore = "needs LAMPLIGHTER_MODELS, a folder of glTF files made by others"]
fn models_render_by_day_and_night_and_extending_them_changes_nothing_by_day() {
    let folder = std::path::PathBuf::from(
        std::env::var_os("LAMPLIGHTER_MODELS").expect("LAMPLIGHTER_MODELS is set"),
    );
    for (name, size) in
        [("Fox.glb", 120.0), ("alien.glb", 1.0), ("CornellBox.glb", 3.0), ("Cubes.glb", 7.0)]
    {
        let mut studio = Studio::outdoors();
        studio.set_hour(12.0);
        studio.camera().insert((
            Viewpoint::new(vec3(0.6, 0.7, 1.2) * size, Vec3::Y * 0.3 * size),
            Lens::default(),
            NoSky,
        ));
        let scene =
            studio.world().load_asset(GltfAssetLabel::Scene(0).from_asset(folder.join(name)));
        let model = studio.spawn(WorldAssetRoot(scene));
        studio.settle(|world| Ok(world.get::<Children>(model).is_some())).unwrap();
        let plain = studio.picture();
        assert!(brightness(&plain) > 0.002, "{name}");
        studio.entity(model).insert(ExtendMaterials);
        assert_alike(&studio.picture(), &plain, 60.0, name);
        assert_eq!(count::<MeshMaterial3d<StandardMaterial>>(&mut studio), 0);

        let shown =
            |options| render(&format!("{} --size 160x90 {options}", folder.join(name).display()));
        let [noon, night, unlit] =
            ["--time 12:00", "--time 0:00", "--time 0:00 --switch off"].map(shown);
        assert!(
            brightness(&noon) > brightness(&night) && brightness(&night) > 2.0 * brightness(&unlit),
            "{name}"
        );
    }
}
