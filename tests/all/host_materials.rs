//! A game's `StandardMaterial`s, with the one line and no marker.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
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

pub fn picture_of(ways: [Way; 3], hour: f32, more: fn(&mut Studio)) -> RgbImage {
    let mut studio = Studio::outdoors();
    // Bevy's shader has no other.
    studio.insert_resource(FlatAmbient);
    yard(&mut studio, ways, Vec3::ZERO);
    more(&mut studio);
    studio.set_hour(hour);
    studio.picture()
}

#[test]
fn all_three_ways_agree_and_no_lamp_counts_twice() {
    // Under WebGL2's limits the stand-ins have no shadows to compare with.
    let like_for_like = |studio: &mut Studio| {
        let limits = studio.world().resource::<bevy::light::cluster::GlobalClusterSettings>();
        let enabled = limits.supports_storage_buffers;
        studio.insert_resource(LampShadows { enabled, ..default() });
    };
    for hour in [0.0, 12.0] {
        let bevys = picture_of([Way::NotExtended; 3], hour, like_for_like);
        assert!(brightness(&bevys) > 0.05);
        for ways in [[Way::LampMaterial; 3], [Way::Standard; 3], WAYS] {
            let picture = picture_of(ways, hour, like_for_like);
            println!("{ways:?} at {hour}: {:.1} dB", psnr(&picture, &bevys));
            assert_alike(&picture, &bevys, 44.0, "three-ways");
        }
    }
}

#[test]
fn a_switch_works_on_a_bevy_light_and_an_emissive_mesh_and_leaves_their_values_alone() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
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
    assert_eq!(studio.entity(light).get::<PointLight>().unwrap().color, Color::WHITE);
}

#[test]
fn a_switch_on_a_level_works_whatever_glows_in_it_and_leaves_the_rest_alone() {
    let mut studio = Studio::dark();
    let level = studio.spawn((Switch::default(), Visibility::default()));
    let floor = studio.floor(Way::Standard);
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
fn an_ordinary_game_is_lit_by_the_lean_shader() {
    use bevy::render::{
        RenderApp,
        render_resource::{PipelineCache, PipelineDescriptor},
    };
    let mut studio = Studio::outdoors();
    yard(&mut studio, [Way::Standard; 3], Vec3::ZERO);
    // Its bulb has defs of `LampMaterial`'s own.
    studio.spawn(LampPost::default());
    studio.picture();
    let cache = studio.sub_app(RenderApp).world().resource::<PipelineCache>();
    let opaque = cache.pipelines().filter_map(|pipeline| match &pipeline.descriptor {
        PipelineDescriptor::RenderPipelineDescriptor(it)
            if it.label.as_deref().is_some_and(|it| it.ends_with("opaque_mesh_pipeline")) =>
        {
            it.fragment.as_ref()
        }
        _ => None,
    });
    let defs = opaque.map(|fragment| format!("{:?}", fragment.shader_defs));
    let lit: Vec<_> = defs.filter(|defs| defs.contains("LAMP_GROUP")).collect();
    assert!(
        lit.iter().any(|defs| defs.contains("EMISSIVE"))
            && lit.iter().any(|defs| !defs.contains("EMISSIVE"))
    );
    assert!(lit.iter().all(|defs| defs.contains("LAMPS_LEAN")), "{lit:#?}");
}

#[test]
fn all_400_lamps_are_lit_in_the_frame_in_which_the_camera_turns_to_them() {
    let mut studio = Studio::outdoors();
    studio.floor(Way::Standard);
    for index in 0..400 {
        let at = vec3((index % 20) as f32, 0.0, (index / 20) as f32) * 9.0 - vec3(85.5, -4.0, 85.5);
        studio.lamp(Lamp::new(3000.0, 9.0), at);
    }
    studio.look(Vec3::Y * 20.0, Vec3::Z * 40.0);
    studio.picture();
    studio.look(Vec3::Y * 20.0, Vec3::NEG_Z * 40.0);
    let turned = studio.next_picture();
    (0..20).for_each(|_| studio.frame().unwrap());
    assert_alike(&turned, &studio.picture(), 60.0, "turning");

    studio.entity(studio.camera).insert(from_above(vec3(72.0, 0.0, 72.0)));
    let far_corner = studio.next_picture();
    for (x, z) in [-13.5, -4.5, 4.5, 13.5].into_iter().flat_map(|x| [(x, -13.5), (x, 13.5)]) {
        assert!(on_ground(&far_corner, x + 1.0, z).x > 0.15, "{x} {z}");
    }
}

/// Each frame's picture, asset events and changed components, as a game goes through some edits.
fn play_edits(mut studio: Studio, is_ours: bool) -> (Vec<RgbImage>, Vec<String>) {
    type Standard = MeshMaterial3d<StandardMaterial>;
    #[derive(Resource, Default)]
    struct Log(Vec<String>);
    let log = |mut log: ResMut<Log>,
               mut events: MessageReader<AssetEvent<StandardMaterial>>,
               assets: Res<Assets<StandardMaterial>>,
               meshes: Query<(Ref<Standard>, Ref<Mesh3d>)>| {
        let changed: std::collections::BTreeSet<_> =
            meshes.iter().map(|(a, b)| (a.id(), a.is_changed(), b.is_changed())).collect();
        let events: Vec<_> = events.read().collect();
        log.0.push(format!("{events:?} {} {changed:?}", assets.len()));
    };
    studio.init_resource::<Log>().add_systems(Last, log);
    let mut set = crate::bevy_features::Set::new(studio);
    let (ball, floor, place) = (set.ball, set.floor, Transform::from_xyz(2.0, 4.0, 3.0));
    match is_ours {
        true => set.spawn((Lamp::new(4000.0, 16.0), place)),
        false => set.spawn((
            PointLight { intensity: 4000.0 * NIGHT_GAIN, range: 16.0, ..default() },
            place,
        )),
    };
    if is_ours {
        set.on_ball().insert(Switch::ON);
    }
    let texture = set.chequers([[255; 4], [60; 4]]);
    let (texture_id, mut texture) = (texture.id(), Some(texture));
    set.picture();
    set.insert_resource(Log::default());
    let film = set.film(14, |studio, frame| match frame {
        1 => studio.edit(ball, |it| it.emissive = LinearRgba::GREEN),
        2 => studio.edit(ball, |it| it.base_color_texture = texture.take()),
        3 => _ = studio.entity(ball).insert(Visibility::Hidden),
        4 => _ = studio.entity(ball).insert(Visibility::Visible),
        5 => {
            let glass = studio.material(StandardMaterial::from(Color::srgba(0.2, 0.2, 1.0, 0.5)));
            studio.entity(ball).insert(glass);
        }
        8 => studio.edit(ball, |it| (it.alpha_mode, it.unlit) = (AlphaMode::Opaque, true)),
        9 => _ = studio.entity(ball).remove::<Standard>(),
        // The floor has no switch, and so no twin.
        11 => studio.edit(floor, |it| it.base_color = Color::srgb(1.0, 0.5, 0.5)),
        _ => {}
    });
    assert!(!set.world().resource::<Assets<Image>>().contains(texture_id));
    (film, set.world().resource::<Log>().0[..14].to_vec())
}

#[test]
fn swaps_edits_events_and_unloading_are_as_without_us_frame_by_frame() {
    // Stand-ins would make up for a material that had lost its lamps.
    let as_stock = |app: &mut App| {
        app.insert_resource(StandIns { budget: 0 });
        app.insert_resource(LampShadows { enabled: false, ..default() });
    };
    let (ours, our_log) = play_edits(Studio::new(Studio::only_lamps(), as_stock), true);
    let (bevys, bevys_log) = play_edits(Studio::stock(|_| {}), false);
    assert_eq!(our_log, bevys_log);
    assert!(our_log[2].contains("] 3 {") && our_log[13].contains("] 2 {"), "{our_log:#?}");
    for (frame, (ours, bevys)) in ours.iter().zip(&bevys).enumerate() {
        assert_alike(ours, bevys, 44.0, &format!("edits-{frame}"));
    }
    assert!(
        [1, 2, 3, 4, 5, 8, 9, 11]
            .iter()
            .all(|&frame| psnr(&bevys[frame - 1], &bevys[frame]) < 40.0)
    );
}

#[test]
fn no_mesh_blinks_while_pipelines_are_compiled_in_the_background() {
    let mut app = App::new();
    app.add_plugins((
        crate::headless::plugins().set(bevy::render::RenderPlugin::default()),
        LamplighterPlugins,
    ));
    let mut studio = Studio::of(app).metered();
    studio.set_hour(12.0);
    let floor = studio.floor(Way::Standard);
    studio.edit(floor, |it| it.emissive = LinearRgba::WHITE);
    studio.picture();
    let film = studio.film(12, |studio, frame| match frame {
        1 => studio.set_hour(0.0),
        2 => _ = studio.lamp(Lamp::street(), Vec3::Y * 6.0),
        3 => _ = studio.entity(floor).insert(Switch::ON.with_flicker(0.1)),
        4 => _ = studio.entity(floor).insert(NotExtended),
        6 => _ = studio.entity(floor).insert(LampBlocker).remove::<NotExtended>(),
        8 => _ = studio.spawn(PointLight::default()),
        _ => {}
    });
    for (frame, picture) in film.iter().enumerate() {
        assert!(on_ground(picture, 15.0, 15.0).x > 0.8, "frame {frame}");
    }
}

#[test]
fn not_extended_reaches_down_to_the_next_marker_and_can_be_undone() {
    let mut studio = Studio::dark();
    studio.insert_resource(StandIns { budget: 0 });
    studio.lamp(Lamp::new(12_000.0, 18.0), Vec3::Y * 6.0);
    let root = studio.spawn((NotExtended, Transform::default(), Visibility::default()));
    let node = studio.spawn((ChildOf(root), Transform::default(), Visibility::default()));
    studio.picture();
    // Both halves have the same material.
    let white = studio.material(StandardMaterial::default());
    let [west, _] = [-10.0, 10.0].map(|x| {
        studio.cuboid(vec3(x, -0.5, 0.0), vec3(20.0, 1.0, 40.0)).insert(white.clone()).id()
    });
    let mut lit_after = |entity, edit: &dyn Fn(EntityWorldMut)| {
        edit(studio.entity(entity));
        let picture = studio.next_picture();
        assert!(on_ground(&picture, 2.0, 0.0).x > 0.3);
        on_ground(&picture, -2.0, 0.0).x > 0.3
    };
    assert!(!lit_after(west, &|mut it| _ = it.insert(ChildOf(node))));
    assert!(lit_after(node, &|mut it| _ = it.insert(ExtendMaterials)));
    assert!(!lit_after(west, &|mut it| _ = it.insert(NotExtended)));
    assert!(lit_after(west, &|mut it| _ = it.remove::<NotExtended>()));
    assert!(!lit_after(node, &|mut it| _ = it.remove::<ExtendMaterials>()));
    assert!(lit_after(root, &|mut it| _ = it.remove::<NotExtended>()));
    assert_eq!(studio.entity(west).get(), Some(&white));
}

#[test]
fn a_hit_flash_shows_at_noon_below_a_switch_whatever_the_mesh_glowed_with_before() {
    for (glow, by_swapping) in [(0.0, false), (0.3, false), (0.3, true)] {
        let mut studio = Studio::dark();
        studio.set_hour(12.0);
        let level = studio.spawn((Switch::default(), Visibility::default(), ExtendMaterials));
        let enemy = studio.floor(Way::Standard);
        studio.entity(enemy).insert(ChildOf(level));
        let mut shown_after = |emissive| {
            let swapped = studio.material(StandardMaterial { emissive, ..default() });
            match by_swapping {
                true => _ = studio.entity(enemy).insert(swapped),
                false => studio.edit(enemy, |it| it.emissive = emissive),
            }
            mean(&studio.next_picture())
        };
        let usual = LinearRgba::GREEN * glow;
        assert_eq!(
            [usual, usual, LinearRgba::RED, usual].map(&mut shown_after)[1..],
            [Vec3::ZERO, Vec3::X, Vec3::ZERO]
        );
        studio.set_hour(23.0);
        assert!((mean(&studio.next_picture()).y - glow).abs() < 0.01);
    }
}

#[test]
#[ignore = "needs LAMPLIGHTER_MODELS, a folder of glTF files made by others"]
fn models_render_by_day_and_night_and_our_shader_changes_nothing_by_day() {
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
        studio.entity(model).insert(NotExtended);
        assert_alike(&studio.picture(), &plain, 60.0, name);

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
