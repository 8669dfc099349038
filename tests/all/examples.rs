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
#[path = "../../examples/shadows.rs"]
mod shadows;
#[path = "../../examples/split_screen.rs"]
mod split_screen;

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

use crate::support::*;

fn open(game: fn(&mut App), size: UVec2) -> Studio {
    let mut studio = Studio::new(LamplighterPlugins.build(), |app| {
        app.add_plugins(game);
    });
    studio.insert_resource(WorldClock::default());
    studio.resize(size);
    studio.camera().despawn();
    studio.frame().unwrap();
    let cameras: Vec<_> =
        studio.world_mut().query_filtered::<Entity, With<Camera>>().iter(studio.world()).collect();
    for camera in cameras {
        let target = studio.target.clone();
        studio.entity(camera).insert(target).get_mut::<Projection>().unwrap().set_changed();
    }
    studio.set_hour(22.0);
    studio
}

fn check(game: fn(&mut App), name: &str) {
    let mut studio = open(game, UVec2::splat(SIDE));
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

examples!(custom_shader drive events existing_game minimal shadows split_screen);

/// Leaves the manual's two pictures in `target/tmp`.
#[test]
fn the_yard_shows_its_shadows_at_a_glance() {
    let mut studio = open(shadows::game, uvec2(800, 450));
    (0..3).for_each(|_| studio.play().unwrap());
    let [with, without] = [("on", true), ("off", false)].map(|(name, enabled)| {
        studio.world_mut().resource_mut::<LampShadows>().enabled = enabled;
        let picture = studio.picture();
        picture.save(format!("{}/shadows-{name}.png", env!("CARGO_TARGET_TMPDIR"))).unwrap();
        picture
    });
    let pairs = with.pixels().zip(without.pixels());
    let shaded = pairs.filter(|(with, without)| linear(without).x > 2.0 * linear(with).x).count();
    assert!(shaded > 800 * 450 / 20, "{shaded} pixels");
}
