//! Under WebGL2's limits: four bind groups, 16 textures and 204 lights.

use bevy::{
    core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass},
    prelude::*,
};
use bevy_lamplighter::prelude::*;

use crate::{
    bevy_features::{Set, both, compare},
    support::*,
};

/// Bevy remembers a device's limits for the whole process, so these run in one of their own.
#[test]
fn under_its_limits() {
    let tests = [
        "webgl2::limited::",
        "bevy_features::textures",
        "bevy_features::forward_decals",
        "bevy_features::screen_space_reflections",
        "bodies::a_skinned_arm",
        "shadows::a_railing",
        "host_materials::all_three_ways_agree",
        "host_materials::swaps_edits",
        "lamp_light::no_lamp_is_lost",
        "layers::a_lamp_lights_only",
        "own_materials::a_shader_of_its_own",
    ];
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.arg("--include-ignored").args(tests).env("WGPU_SETTINGS_PRIO", "webgl2");
    assert!(succeed(&mut again).contains("13 passed"));
}

mod limited {
    use super::*;

    fn with_environment_map() -> [Set; 2] {
        both(|_| {}).map(|mut set| {
            let (map, texture) = (set.environment_map(), set.chequers([[255; 4], [90; 4]]));
            set.studio.edit(set.ball, |it| it.base_color_texture = Some(texture));
            let fog = DistanceFog { falloff: FogFalloff::from_visibility(200.0), ..default() };
            set.camera().insert((map, fog));
            set
        })
    }

    #[test]
    #[ignore = "`under_its_limits` runs it"]
    fn an_environment_map_and_fog_leave_room_for_every_lamp() {
        compare("webgl2", &mut with_environment_map(), false);
    }

    #[test]
    #[ignore = "`under_its_limits` runs it"]
    fn with_prepasses_too_there_is_no_room_and_stand_ins_take_over() {
        let [mut ours, _] = with_environment_map();
        ours.camera().insert(Msaa::Off);
        // Here the stand-ins have no shadows to compare with.
        ours.insert_resource(LampShadows { enabled: false, ..default() });
        ours.lamp(Lamp::street(), vec3(2.0, 4.0, 3.0));
        let roomy = ours.picture();
        assert_eq!(ours.stand_ins(), 0);
        ours.camera().insert((DepthPrepass, NormalPrepass, MotionVectorPrepass));
        assert_alike(&ours.picture(), &roomy, 44.0, "no-room");
        assert_eq!(ours.stand_ins(), 1);
    }

    #[test]
    #[ignore = "`under_its_limits` runs it"]
    fn stand_ins_leave_room_for_the_games_own_lights() {
        let mut studio = Studio::outdoors().metered();
        studio.floor(Way::NotExtended);
        (0..180).for_each(|_| _ = studio.spawn(PointLight { range: 0.1, ..default() }));
        (0..100).for_each(|x| _ = studio.lamp(Lamp::street(), vec3(20.0 * x as f32, 5.0, 0.0)));
        assert!(on_ground(&studio.picture(), 0.0, 0.0).x > 0.5);
        assert_eq!(studio.stand_ins(), 204 - 180);
    }
}
