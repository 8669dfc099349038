//! What stops lamp light, and what does not.

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::RenderLayers,
    camera::visibility::VisibilityRange,
    ecs::entity_disabling::Disabled,
    light::{NotShadowCaster, NotShadowReceiver},
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_lamplighter::prelude::*;

use crate::support::*;

/// A lamp 6 m above a floor.
fn lit_floor() -> Studio {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.lamp(Lamp::street(), Vec3::Y * 6.0);
    studio
}

/// A level square, 4 m wide and half-way up to the lamp. Its shadow is from x = 2 to 10.
fn pane(studio: &mut Studio, mesh: Mesh) -> Entity {
    let mesh = Mesh3d(studio.world_mut().add_asset(mesh));
    let solid = studio.material(StandardMaterial::default());
    studio.spawn((mesh, solid, Transform::from_xyz(3.0, 3.0, 0.0)))
}

fn square() -> Mesh {
    Plane3d::new(Vec3::Y, Vec2::splat(2.0)).into()
}

/// A texture whose northern half is a hole.
fn fence(studio: &mut Studio) -> Handle<Image> {
    let (size, pixels) = (Extent3d { height: 2, ..default() }, vec![9, 9, 9, 0, 9, 9, 9, 255]);
    let format = TextureFormat::Rgba8UnormSrgb;
    studio.world_mut().add_asset(Image::new(size, TextureDimension::D2, pixels, format, default()))
}

/// Whether the floor is lit at x = 8, to the north and the south. The query must say the same.
fn is_lit(studio: &mut Studio) -> [bool; 2] {
    let picture = studio.picture();
    [-2.0, 2.0].map(|z| {
        let lux = ask(studio, move |lamps| lamps.light_at(vec3(8.0, 0.0, z)).red);
        assert_eq!(lux > 0.0, on_ground(&picture, 8.0, z).x > 0.0, "at {z}");
        lux > 0.0
    })
}

#[test]
fn light_passes_glass_and_the_holes_of_a_mask() {
    let mut studio = lit_floor();
    let pane = pane(&mut studio, square());
    assert_eq!(is_lit(&mut studio), [false; 2]);
    for alpha_mode in [AlphaMode::Blend, AlphaMode::Add] {
        studio.edit(pane, |it| it.alpha_mode = alpha_mode);
        assert_eq!(is_lit(&mut studio), [true; 2]);
    }
    studio.edit(pane, |it| (it.alpha_mode, it.specular_transmission) = (AlphaMode::Opaque, 0.9));
    assert_eq!(is_lit(&mut studio), [true; 2]);

    let (fence, alpha_mode) = (fence(&mut studio), AlphaMode::Mask(0.5));
    studio.edit(pane, |it| *it = StandardMaterial { alpha_mode, ..fence.clone().into() });
    assert_eq!(is_lit(&mut studio), [true, false]);
    let uv_transform = bevy::math::Affine2::from_translation(Vec2::Y * 0.5);
    let ours = studio.material(LampMaterial { alpha_mode, uv_transform, ..fence.clone().into() });
    studio.entity(pane).remove::<MeshMaterial3d<StandardMaterial>>().insert(ours);
    assert_eq!(is_lit(&mut studio), [false, true]);
    let mut images = studio.world_mut().resource_mut::<Assets<Image>>();
    images.get_mut(&fence).unwrap().set_color_at(0, 0, Color::BLACK).unwrap();
    assert_eq!(is_lit(&mut studio), [false; 2]);
}

#[test]
fn a_compressed_mesh_of_the_render_world_alone_blocks_and_so_does_one_level_of_detail() {
    let mut studio = lit_floor();
    let mut mesh = square();
    mesh.asset_usage = RenderAssetUsages::RENDER_WORLD;
    mesh.compress_positions().unwrap();
    // As from a file, its data is gone before any entity has it.
    let mesh = Mesh3d(studio.world_mut().add_asset(mesh));
    assert_eq!(is_lit(&mut studio), [true; 2]);
    let flat = Transform::from_xyz(3.0, 3.0, 0.0).with_scale(vec3(1.0, 0.0, 1.0));
    let solid = studio.material(StandardMaterial::default());
    let pane = studio.spawn((mesh, flat, solid, VisibilityRange::abrupt(0.0, 10.0)));
    assert_eq!(is_lit(&mut studio), [false; 2]);
    studio.entity(pane).insert(VisibilityRange::abrupt(10.0, 90.0));
    assert_eq!(is_lit(&mut studio), [true; 2]);
    studio.entity(pane).remove::<VisibilityRange>();
    assert_eq!(is_lit(&mut studio), [false; 2]);
    studio.entity(pane).insert(Disabled);
    assert_eq!(is_lit(&mut studio), [true; 2]);
}

#[test]
fn a_detailed_blocker_takes_its_shadow_along_and_2000_instances_share_its_triangles() {
    let mut studio = lit_floor();
    let detailed = Plane3d::new(Vec3::Y, Vec2::splat(2.0)).mesh().subdivisions(150).build();
    let pane = pane(&mut studio, detailed);
    assert_eq!(is_lit(&mut studio), [false; 2]);
    let one = ask(&mut studio, |lamps| lamps.blocker_bytes());
    studio
        .entity(pane)
        .insert(Transform::from_xyz(3.0, 3.0, 2.0).with_rotation(Quat::from_rotation_y(0.1)));
    assert_eq!(is_lit(&mut studio), [true, false]);

    let mesh = studio.entity(pane).get::<Mesh3d>().unwrap().clone();
    for x in 0..2000 {
        studio.spawn((mesh.clone(), Transform::from_xyz(100.0 + x as f32, 0.0, 0.0), LampBlocker));
    }
    studio.picture();
    let all = ask(&mut studio, |lamps| lamps.blocker_bytes());
    assert!(one > 150 * 150 * 2 * 36 && (one + 1..one * 5 / 4).contains(&all), "{one} and {all}");
}

#[test]
fn a_lamp_shines_out_of_its_housing_but_not_through_the_wall_that_it_hangs_on() {
    for is_thin in [false, true] {
        let mut studio = Studio::dark();
        studio.floor(Way::Standard);
        studio.lamp(Lamp::street(), vec3(0.16, 3.0, 0.0));
        let bare = studio.picture();
        // One mesh: a wall of 10 cm tiles, and a housing that may be longer than any fixture's clearance.
        let mut mesh = Plane3d::new(Vec3::X, Vec2::splat(20.0)).mesh().subdivisions(399).build();
        mesh.merge(
            &Mesh::from(Cuboid::new(0.2, 0.2, if is_thin { 1.2 } else { 0.2 }))
                .translated_by(vec3(0.16, 3.0, 0.0)),
        )
        .unwrap();
        let mesh = Mesh3d(studio.world_mut().add_asset(mesh));
        studio.spawn((mesh, LampBlocker));
        let picture = studio.picture();
        assert_near(on_ground(&picture, 4.0, 1.0).y, on_ground(&bare, 4.0, 1.0).y, 0.03);
        assert_eq!(brightness(&crop(&picture, 0, 0, 79, SIDE)), 0.0);
        assert_eq!(ask(&mut studio, |lamps| lamps.light_at(vec3(-3.0, 0.0, 1.0)).red), 0.0);
    }
}

#[test]
fn bevys_conventions_and_the_two_markers_decide_what_blocks() {
    let mut studio = lit_floor();
    let (pane, root) =
        (pane(&mut studio, square()), studio.spawn((Transform::default(), Visibility::default())));
    studio.entity(pane).insert(ChildOf(root));
    let mut check = |entity, edit: &dyn Fn(&mut EntityWorldMut), lit| {
        edit(&mut studio.entity(entity));
        assert_eq!(is_lit(&mut studio), [lit; 2]);
    };
    check(pane, &|it| _ = it.insert(NotShadowCaster), true);
    check(root, &|it| _ = it.insert(LampBlocker), true);
    check(pane, &|it| _ = it.remove::<NotShadowCaster>(), false);
    check(root, &|it| _ = it.insert(Visibility::Hidden), true);
    check(pane, &|it| _ = it.insert(LampBlocker), false);
    check(pane, &|it| _ = it.remove::<LampBlocker>(), true);
    check(root, &|it| _ = it.remove::<LampBlocker>().insert(Visibility::Visible), false);
    check(root, &|it| _ = it.insert(NotLampBlocker), true);
    check(root, &|it| _ = it.remove::<NotLampBlocker>(), false);
    check(pane, &|it| _ = it.insert(RenderLayers::layer(3)), true);
    check(pane, &|it| _ = it.remove::<RenderLayers>(), false);
    check(pane, &|it| _ = it.remove::<MeshMaterial3d<StandardMaterial>>(), true);
}

#[test]
fn a_mesh_that_receives_no_shadows_is_lit_under_a_blocker() {
    for way in WAYS {
        let mut studio = Studio::dark();
        let floor = studio.floor(way);
        studio.lamp(Lamp::street(), Vec3::Y * 6.0);
        let open = on_ground(&studio.picture(), 8.0, 0.0).x;
        pane(&mut studio, square());
        assert_eq!(on_ground(&studio.picture(), 8.0, 0.0).x, 0.0, "{way:?}");
        studio.entity(floor).insert(NotShadowReceiver);
        assert_near(on_ground(&studio.picture(), 8.0, 0.0).x, open, 0.03);
    }
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Plain {}

impl MaterialExtension for Plain {}

#[test]
fn a_games_own_material_blocks_unless_it_is_blended() {
    type Own = ExtendedMaterial<StandardMaterial, Plain>;
    let mut studio = Studio::dark_with(|app| _ = app.add_plugins(MaterialPlugin::<Own>::default()));
    studio.floor(Way::Standard);
    studio.lamp(Lamp::street(), Vec3::Y * 6.0);
    let pane = pane(&mut studio, square());
    for (alpha_mode, lit) in [(AlphaMode::Blend, true), (AlphaMode::Opaque, false)] {
        let own = studio.material(Own {
            base: StandardMaterial { alpha_mode, ..default() },
            extension: Plain {},
        });
        studio.entity(pane).remove::<MeshMaterial3d<StandardMaterial>>().insert(own);
        assert_eq!(is_lit(&mut studio), [lit; 2]);
    }
}

#[test]
fn a_joined_extension_of_the_standard_material_passes_light_through_its_holes() {
    type Own = ExtendedMaterial<StandardMaterial, Plain>;
    let plugins = (MaterialPlugin::<Own>::default(), WithLampsPlugin::<Own>::default());
    let mut studio = Studio::dark_with(|app| _ = app.add_plugins(plugins));
    studio.floor(Way::Standard);
    studio.lamp(Lamp::street(), Vec3::Y * 6.0);
    let (pane, fence) = (pane(&mut studio, square()), fence(&mut studio));
    for (shift, lit) in [(0.0, [true, false]), (0.5, [false, true])] {
        let uv_transform = bevy::math::Affine2::from_translation(Vec2::Y * shift);
        let alpha_mode = AlphaMode::Mask(0.5);
        let base = StandardMaterial { alpha_mode, uv_transform, ..fence.clone().into() };
        let own = studio.material(Own { base, extension: Plain {} });
        studio.entity(pane).remove::<MeshMaterial3d<StandardMaterial>>().insert(own);
        assert_eq!(is_lit(&mut studio), lit);
    }
}

#[test]
fn a_game_with_no_lamps_takes_no_blockers_and_one_with_too_many_triangles_keeps_its_walls() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    pane(&mut studio, square());
    let huge = pane(&mut studio, Plane3d::default().mesh().subdivisions(150).build());
    studio.entity(huge).insert(Transform::from_xyz(-3.0, 3.0, 0.0));
    studio.picture();
    assert_eq!(ask(&mut studio, |lamps| lamps.blocker_bytes() + lamps.shadow_bytes()), 0);

    studio.lamp(Lamp::street(), Vec3::Y * 6.0);
    for (max_bytes, fits) in [(900_000, false), (90_000_000, true), (900_000, false)] {
        studio.world_mut().resource_mut::<LampShadows>().max_bytes = max_bytes;
        assert_eq!(is_lit(&mut studio), [false; 2]);
        assert_eq!(on_ground(&studio.picture(), -6.0, 0.0).x == 0.0, fits);
        assert!(
            ask(&mut studio, |lamps| lamps.blocker_bytes() + lamps.shadow_bytes()) <= max_bytes
        );
    }
    assert!(problems(&studio).concat().contains("max_bytes"));
}

#[test]
fn on_a_server_only_what_is_marked_blocks() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default()))
        .init_asset::<Mesh>()
        .add_plugins(LamplighterPlugins);
    app.insert_resource(LampOverride::On).finish();
    let world = app.world_mut();
    world.spawn((Lamp::street(), Transform::from_xyz(0.0, 6.0, 0.0)));
    let roof = (Mesh3d(world.add_asset(square())), Transform::from_xyz(0.0, 3.0, 0.0));
    let level = world.spawn((Transform::default(), children![roof])).id();
    app.update();
    assert!(ask(&mut app, |lamps| lamps.light_at(Vec3::ZERO).red) > 1.0);
    app.world_mut().entity_mut(level).insert(LampBlocker);
    app.update();
    assert_eq!(ask(&mut app, |lamps| lamps.light_at(Vec3::ZERO).red), 0.0);
}

#[test]
fn the_holes_of_a_compressed_mask_in_the_render_world_alone_pass_light() {
    let mut studio = lit_floor();
    let pane = pane(&mut studio, square());
    // One block of BC2, which begins with four bits of alpha for each pixel. Its northern half is a hole.
    let (size, block) =
        (Extent3d { width: 4, height: 4, ..default() }, [0, 255, 255, 0].map(|it| [it; 4]));
    let (format, usage) = (TextureFormat::Bc2RgbaUnormSrgb, RenderAssetUsages::RENDER_WORLD);
    let fence = Image {
        data: Some(block.concat()),
        ..Image::new_uninit(size, TextureDimension::D2, format, usage)
    };
    let (fence, alpha_mode) = (studio.world_mut().add_asset(fence), AlphaMode::Mask(0.5));
    // As from a file, its data is gone before any entity has it.
    let material = studio.material(StandardMaterial { alpha_mode, ..fence.into() });
    assert_eq!(is_lit(&mut studio), [false; 2]);
    studio.entity(pane).insert(material);
    assert_eq!(is_lit(&mut studio), [true, false]);
}
