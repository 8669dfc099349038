//! The plugin beside Bevy's other features, and without each of its own parts.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    app::PluginGroupBuilder,
    camera::Hdr,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass},
    pbr::{DefaultOpaqueRendererMethod, ScreenSpaceAmbientOcclusion},
    post_process::bloom::Bloom,
    prelude::*,
};
use bevy_lamplighter::{camera, clock, lamp, material, prelude::*, prop, shape, sky};

use crate::{host_materials::yard, support::*};

/// The yard on our two materials and on Bevy's, side by side, must look as it does on Bevy's alone.
fn check(name: &str, studio: impl Fn() -> Studio, origin: Vec3, feature: fn(&mut Studio)) {
    let [ours, bevys] = [WAYS, [Way::NotExtended; 3]].map(|ways| {
        let mut studio = studio();
        studio.insert_resource(FlatAmbient);
        feature(&mut studio);
        yard(&mut studio, ways, origin);
        studio.picture();
        // Time for temporal effects to converge.
        (0..8).for_each(|_| studio.frame().unwrap());
        studio.picture()
    });
    assert!(brightness(&bevys) > 0.05, "{name}");
    assert_alike(&ours, &bevys, 38.0, name);
}

macro_rules! with_camera {
    ($($name:ident: $bundle:expr,)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), Studio::outdoors, Vec3::ZERO, |studio| _ = studio.camera().insert($bundle));
        }
    )*};
}

with_camera! {
    hdr_bloom_and_msaa: (Hdr, Bloom::NATURAL),
    taa: (TemporalAntiAliasing::default(), Msaa::Off),
    ssao: (Msaa::Off, ScreenSpaceAmbientOcclusion::default(), AmbientLight { brightness: 4000.0, ..default() }),
    prepasses: (DepthPrepass, NormalPrepass, MotionVectorPrepass),
    fog: (DistanceFog { falloff: FogFalloff::from_visibility(60.0), ..default() }, Undimmed),
}

#[test]
fn the_deferred_renderer() {
    check("deferred", Studio::outdoors, Vec3::ZERO, |studio| {
        studio.insert_resource(DefaultOpaqueRendererMethod::deferred());
        studio.camera().insert((DepthPrepass, DeferredPrepass, Msaa::Off));
    });
}

#[test]
fn a_world_50_km_from_the_origin() {
    check("far-out", Studio::outdoors, vec3(50_000.0, 900.0, -50_000.0), |_| {});
}

#[test]
fn each_plugin_can_be_disabled() {
    let without: [fn(PluginGroupBuilder) -> PluginGroupBuilder; 12] = [
        PluginGroupBuilder::disable::<lamp::LampPlugin>,
        PluginGroupBuilder::disable::<lamp::StandInPlugin>,
        PluginGroupBuilder::disable::<clock::ClockPlugin>,
        PluginGroupBuilder::disable::<sky::SunPlugin>,
        PluginGroupBuilder::disable::<sky::SkyPlugin>,
        PluginGroupBuilder::disable::<lamp::LampShadowPlugin>,
        PluginGroupBuilder::disable::<material::LampMaterialPlugin>,
        PluginGroupBuilder::disable::<material::HaloPlugin>,
        PluginGroupBuilder::disable::<shape::ShapePlugin>,
        PluginGroupBuilder::disable::<prop::PropPlugin>,
        PluginGroupBuilder::disable::<camera::LensPlugin>,
        |all| all.disable::<material::LampMaterialPlugin>().disable::<material::HaloPlugin>(),
    ];
    for (index, disable) in without.into_iter().enumerate() {
        let mut studio = Studio::new(disable(LamplighterPlugins.build()), |_| {}).metered();
        let world = studio.world_mut();
        let floor = Mesh3d(world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(30.0))));
        let white = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE));
        studio.spawn((floor, white, LampBlocker));
        studio.spawn((Car::default(), Transform::from_xyz(15.0, 0.0, 0.0)));
        studio.lamp(Lamp::street().with_halo(false), Vec3::Y * 6.0);
        assert_eq!(on_ground(&studio.picture(), 0.0, 0.0).x > 0.4, index > 0, "plugin {index}");
    }
}

#[test]
fn our_systems_are_in_no_ambiguous_order() {
    let mut studio = Studio::outdoors();
    let mut ambiguous = Vec::new();
    studio.world_mut().resource_scope(|world, mut schedules: Mut<Schedules>| {
        let mut names = std::collections::HashMap::new();
        for (_, schedule) in schedules.iter_mut() {
            schedule.initialize(world).unwrap();
            names.extend(
                schedule.systems().unwrap().map(|(key, system)| (key, system.name().to_string())),
            );
            for (a, b, data) in schedule.graph().conflicting_systems().iter() {
                let is_ours = |key| names[key].contains("bevy_lamplighter");
                if is_ours(a) && is_ours(b) && !data.is_empty() {
                    ambiguous.push(format!("{} and {}", names[a], names[b]));
                }
            }
        }
    });
    assert!(ambiguous.is_empty(), "{ambiguous:#?}");
}

#[test]
fn the_panel_works_with_the_games_egui_before_it_after_it_or_none_and_outlives_a_camera() {
    use bevy_egui::{EguiContext, EguiPlugin, PrimaryEguiContext};
    let orders: [fn(&mut App); 3] = [
        |app| _ = app.add_plugins((EguiPlugin::default(), PanelPlugin)),
        |app| _ = app.add_plugins((PanelPlugin, EguiPlugin::default())),
        |app| _ = app.add_plugins(PanelPlugin),
    ];
    for (order, add) in orders.into_iter().enumerate() {
        let mut studio = Studio::dark_with(add);
        for _ in 0..2 {
            // Our own egui goes only to a window by itself.
            if order == 2 {
                studio.camera().insert(PrimaryEguiContext);
            }
            assert!(brightness(&studio.picture()) > 0.003, "the panel is drawn in order {order}");
            assert_eq!(count::<EguiContext>(&mut studio), 1);
            studio.camera().despawn();
            studio.camera = studio.add_camera(());
        }
    }
}

#[test]
fn added_before_the_default_plugins_it_says_so_once_and_the_game_goes_on() {
    let mut app = App::new();
    app.add_plugins((LamplighterPlugins, crate::headless::plugins()));
    let mut studio = Studio::of(app);
    studio.floor(Way::Standard);
    studio.spawn(LampPost::default());
    assert!(brightness(&studio.picture()) > 0.01);
    assert_eq!(
        problems(&studio),
        ["LamplighterPlugins is before DefaultPlugins, but must be after it"]
    );
}

#[test]
fn public_types_are_reflected() {
    let studio = Studio::outdoors();
    let registry = studio.world().resource::<AppTypeRegistry>().read();
    for name in [
        "WorldClock",
        "Site",
        "Daylight",
        "Look",
        "Sun",
        "Lamp",
        "Switch",
        "LampSet",
        "LampBlocker",
        "Lens",
        "Shape",
        "Car",
    ] {
        let entry = registry.iter().find(|it| {
            it.type_info().type_path().starts_with("bevy_lamplighter")
                && it.type_info().type_path().ends_with(&format!("::{name}"))
        });
        assert!(entry.is_some_and(|it| it.data::<ReflectComponent>().is_some()), "{name}");
    }
}
