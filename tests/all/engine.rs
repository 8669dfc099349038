//! The forms that shaders and bindings take: each is tested on whatever adapter there is.

use bevy::{
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        render_resource::{
            BindingType, PipelineCache, PipelineDescriptor, RenderPipelineDescriptor,
        },
        renderer::RenderDevice,
        settings::{WgpuLimits, WgpuSettings},
    },
};
use bevy_lamplighter::prelude::*;

use crate::{headless, host_materials::yard, support::*};

fn pipelines(studio: &Studio) -> Vec<RenderPipelineDescriptor> {
    let cache = studio.sub_app(RenderApp).world().resource::<PipelineCache>();
    let all = cache.pipelines().filter_map(|pipeline| match &pipeline.descriptor {
        PipelineDescriptor::RenderPipelineDescriptor(it) => Some((**it).clone()),
        _ => None,
    });
    all.collect()
}

#[test]
fn a_light_that_the_short_shader_lacks_shows_at_once_and_compiles_nothing() {
    for way in [Way::Standard, Way::LampMaterial] {
        let mut studio = Studio::dark();
        studio.floor(way);
        studio.lamp(Lamp::street(), vec3(-10.0, 4.0, 0.0));
        let (short, before) = (studio.picture(), pipelines(&studio));
        let mut fragments = before.iter().filter_map(|it| it.fragment.as_ref());
        assert!(fragments.any(|it| it.shader_defs.contains(&"NO_HOST_LIGHTS".into())));

        studio.spawn((PointLight { range: 5.0, ..default() }, Transform::from_xyz(12.0, 2.0, 0.0)));
        let full = studio.next_picture();
        assert!(on_ground(&short, 12.0, 0.0).y == 0.0 && on_ground(&full, 12.0, 0.0).y > 0.5);
        assert_alike(&crop(&full, 0, 0, 100, 160), &crop(&short, 0, 0, 100, 160), 60.0, "full");
        assert_eq!(pipelines(&studio).len(), before.len());
    }
}

/// Which of the systems with this in their name run in one frame, and how many there are.
fn running(studio: &mut Studio, name: &str) -> (Vec<String>, usize) {
    let last_runs = |app: &App| -> Vec<_> {
        let worlds = [app.world(), app.sub_app(RenderApp).world()];
        let schedules = worlds.into_iter().flat_map(|it| it.resource::<Schedules>().iter());
        let systems = schedules.flat_map(|(_, it)| it.systems().into_iter().flatten());
        let named = systems.filter(|(_, system)| system.name().contains(name));
        named.map(|(_, system)| (system.name().to_string(), system.get_last_run())).collect()
    };
    let before = last_runs(studio);
    studio.frame().unwrap();
    // Bevy adds the two that prepare the assets too late for us.
    let ran = last_runs(studio)
        .into_iter()
        .filter(|it| !before.contains(it) && !it.0.contains("erased_"));
    (ran.map(|it| it.0).collect(), before.len())
}

#[test]
fn a_material_that_nobody_uses_costs_two_systems_and_its_first_use_is_not_late() {
    let [first_use, later_use] = [false, true].map(|was_used| {
        let mut studio = Studio::dark();
        studio.lamp(Lamp::street(), Vec3::Y * 4.0);
        studio.block(Way::Standard, Vec3::X * 15.0, Vec3::ONE);
        let _other = was_used.then(|| studio.material(LampMaterial::default()));
        studio.picture();
        let (ours, all) = running(&mut studio, "LampMaterial>");
        assert!(all >= 10 && ours.is_empty() != was_used, "{ours:?} of {all}");
        let (merged, all) = running(&mut studio, "LampBindings");
        assert!(all >= 20 && merged.is_empty(), "{merged:?} of {all}");
        studio.film(4, |studio, frame| _ = (frame == 0).then(|| studio.floor(Way::LampMaterial)))
    });
    assert!(on_ground(&first_use[3], 0.0, 0.0).y > 0.1);
    assert!(first_use == later_use);
}

/// Mesa's software renderer has the tables as storage textures, unless it has too few of those.
#[test]
fn the_binding_that_a_gpu_gets_draws_the_same_picture() {
    let limits = Studio::dark().world().resource::<RenderDevice>().limits();
    let [usual, sampled] = [u32::MAX, 7].map(|most| {
        let limits = WgpuLimits { max_storage_textures_per_shader_stage: most, ..limits.clone() };
        let settings = WgpuSettings { constrained_limits: Some(limits), ..default() };
        let renderer = RenderPlugin {
            render_creation: settings.into(),
            synchronous_pipeline_compilation: true,
            ..default()
        };
        let mut app = App::new();
        app.add_plugins((headless::plugins().set(renderer), LamplighterPlugins));
        let mut studio = Studio::of(app);
        yard(&mut studio, WAYS, Vec3::ZERO);
        let wall = studio.block(Way::Standard, vec3(2.0, 2.0, 0.0), vec3(0.3, 4.0, 6.0));
        studio.entity(wall).insert(LampBlocker);
        (studio.picture(), pipelines(&studio))
    });
    let entries = sampled.1.iter().flat_map(|it| &it.layout).flat_map(|it| &it.entries);
    let records: Vec<_> = entries.filter(|it| it.binding == 996).collect();
    assert!(
        !records.is_empty()
            && records.iter().all(|it| matches!(it.ty, BindingType::Texture { .. }))
    );
    assert!(brightness(&usual.0) > 0.05);
    assert_alike(&sampled.0, &usual.0, 60.0, "sampled");
}

#[test]
fn the_quality_sets_the_budgets_that_the_game_has_left_alone() {
    let mut studio = Studio::dark();
    assert_eq!(*studio.world().resource::<Quality>(), Quality::High);
    studio.floor(Way::NotExtended);
    (0..100).for_each(|x| _ = studio.lamp(Lamp::new(50.0, 3.0), vec3(0.3 * x as f32, 1.0, 0.0)));
    // The documented stand-ins and shadow maps.
    for (quality, own, lights) in [
        (Quality::High, 64, (64, 2)),
        (Quality::Medium, 64, (64, 1)),
        (Quality::Low, 64, (32, 0)),
        (Quality::Low, 50, (50, 0)),
    ] {
        studio.insert_resource(quality).insert_resource(StandIns { budget: own });
        (0..15).for_each(|_| studio.frame().unwrap());
        let all = studio.world().iter_entities().filter_map(|it| it.get::<PointLight>());
        let mapped = all.filter(|it| it.shadow_maps_enabled).count();
        assert_eq!((studio.stand_ins(), mapped), lights, "{quality:?}");
    }
}
