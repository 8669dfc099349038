//! The plugin beside Bevy's other features, and without each of its own parts.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    app::PluginGroupBuilder,
    camera::{Hdr, visibility::RenderLayers},
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass},
    pbr::{DefaultOpaqueRendererMethod, ScreenSpaceAmbientOcclusion},
    post_process::bloom::Bloom,
    prelude::*,
};
use bevy_lamplighter::{camera, clock, lamp, material, prelude::*, prop, shape, sky};

use crate::{host_materials::yard, support::*};

/// The yard on our two materials and on Bevy's, side by side, must look as it does on Bevy's alone.
fn check(name: &str, studio: impl Fn() -> Studio, origin: Vec3, feature: fn(&mut Studio)) {
    let [ours, bevys] = [WAYS, [Way::Untouched; 3]].map(|ways| {
        let mut studio = studio();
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
    hdr_bloom_and_msaa: (Hdr, Bloom::NATURAL, Msaa::Sample4),
    taa: TemporalAntiAliasing::default(),
    ssao: (ScreenSpaceAmbientOcclusion::default(), AmbientLight { brightness: 4000.0, ..default() }),
    prepasses: (DepthPrepass, NormalPrepass, MotionVectorPrepass),
    fog: (DistanceFog { falloff: FogFalloff::from_visibility(60.0), ..default() }, Undimmed),
}

#[test]
fn the_deferred_renderer() {
    check("deferred", Studio::outdoors, Vec3::ZERO, |studio| {
        studio.insert_resource(DefaultOpaqueRendererMethod::deferred());
        studio.camera().insert((DepthPrepass, DeferredPrepass));
    });
}

#[test]
fn a_world_50_km_from_the_origin() {
    check("far-out", Studio::outdoors, vec3(50_000.0, 900.0, -50_000.0), |_| {});
}

#[test]
fn an_environment_map_fog_and_many_lights_under_the_limits_of_webgl2() {
    // Bevy remembers a device's limits for the whole process, so this test runs in one of its own.
    if std::env::var_os("WGPU_SETTINGS_PRIO").is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again
            .args(["--nocapture", "many_lights_under_the_limits"])
            .env("WGPU_SETTINGS_PRIO", "webgl2");
        return assert!(succeed(&mut again).contains("1 passed"));
    }
    check("webgl2", Studio::outdoors, Vec3::ZERO, |studio| {
        let map =
            EnvironmentMapLight::solid_color(&mut studio.world_mut().resource_mut(), Color::WHITE);
        let fog = DistanceFog { falloff: FogFalloff::from_visibility(200.0), ..default() };
        studio.camera().insert((EnvironmentMapLight { intensity: 2000.0, ..map }, fog));
    });

    let mut studio = Studio::outdoors();
    studio.floor(Way::Untouched);
    (0..180).for_each(|_| _ = studio.spawn(PointLight { range: 0.1, ..default() }));
    (0..100).for_each(|x| _ = studio.lamp(Lamp::street(), vec3(20.0 * x as f32, 5.0, 0.0)));
    assert!(on_ground(&studio.picture(), 0.0, 0.0).x > 0.5);
    assert_eq!(count::<PointLight>(&mut studio), 204);
}

#[test]
fn lamps_and_the_sun_light_other_render_layers() {
    for way in WAYS {
        let mut studio = Studio::outdoors();
        let floor = studio.floor(way);
        studio.entity(floor).insert(RenderLayers::layer(3));
        studio.camera().insert(RenderLayers::layer(3));
        studio.lamp(Lamp::street(), Vec3::Y * 6.0);
        assert!(on_ground(&studio.picture(), 0.0, 0.0).x > 0.5, "{way:?}");
        studio.set_hour(12.0);
        assert!(brightness(&studio.picture()) > 0.6, "{way:?}");
    }
}

#[test]
fn each_plugin_can_be_disabled() {
    let without: [fn(PluginGroupBuilder) -> PluginGroupBuilder; 11] = [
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
    ];
    for (index, disable) in without.into_iter().enumerate() {
        let mut studio = Studio::new(disable(LamplighterPlugins.build()), |_| {});
        let world = studio.world_mut();
        let floor = Mesh3d(world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(30.0))));
        let white = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE));
        studio.spawn((floor, white, LampBlocker));
        studio.spawn((Car::default(), Transform::from_xyz(15.0, 0.0, 0.0)));
        studio.lamp(Lamp::street().with_halo(false), Vec3::Y * 6.0);
        studio
            .camera()
            .insert(Transform::from_xyz(0.0, 30.0, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z));
        // Untouched materials need the first two.
        assert_eq!(on_ground(&studio.picture(), 0.0, 0.0).x > 0.4, index >= 2, "plugin {index}");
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
fn the_panel_works_in_a_game_with_or_without_its_own_egui() {
    use bevy_egui::{EguiContext, EguiPlugin, PrimaryEguiContext};
    for has_egui in [true, false] {
        let mut studio = Studio::new(LamplighterPlugins.build(), |app| {
            if has_egui {
                app.add_plugins(EguiPlugin::default());
            }
            app.add_plugins(PanelPlugin);
        });
        if !has_egui {
            studio.camera().insert(PrimaryEguiContext);
        }
        studio.camera().insert(NoSky);
        assert!(brightness(&studio.picture()) > 0.003, "the panel is drawn");
        assert_eq!(count::<EguiContext>(&mut studio), 1);
    }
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
