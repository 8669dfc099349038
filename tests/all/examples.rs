//! Each example is a picture test.
#![expect(dead_code, reason = "the examples' `main` functions open a window")]

#[path = "../../examples/custom_shader.rs"]
mod custom_shader;
#[path = "../../examples/drive.rs"]
mod drive;
#[path = "../../examples/events.rs"]
mod events;
#[path = "../../examples/existing_game.rs"]
mod existing_game;
#[path = "../../examples/minimal.rs"]
mod minimal;
#[path = "../../examples/split_screen.rs"]
mod split_screen;

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

use crate::support::*;

fn check(game: fn(&mut App), name: &str) {
    let mut studio = Studio::new(LamplighterPlugins.build(), |app| {
        app.add_plugins(game);
    });
    studio.insert_resource(WorldClock::default());
    studio.camera().despawn();
    studio.frame().unwrap();
    let cameras: Vec<_> =
        studio.world_mut().query_filtered::<Entity, With<Camera>>().iter(studio.world()).collect();
    for camera in cameras {
        let target = studio.target.clone();
        studio.entity(camera).insert(target).get_mut::<Projection>().unwrap().set_changed();
    }
    studio.set_hour(22.0);
    // Time for the lamps with shadow maps to fade in.
    (0..25).for_each(|_| studio.frame().unwrap());
    let lit = studio.picture();
    assert_matches_reference(&lit, &format!("example-{name}"));
    studio.insert_resource(LampOverride::Off);
    assert!(brightness(&lit) > 1.5 * brightness(&studio.picture()), "its lamps light it");
}

macro_rules! examples {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check($name::game, stringify!($name));
        }
    )*};
}

examples!(custom_shader drive events existing_game minimal split_screen);
