//! An ordinary game's level. Every figure of the benchmark's main case is measured on it, so it
//! must not change; a test holds its picture still.

use bevy::{math::Affine2, prelude::*};
use bevy_lamplighter::prelude::*;
use fastrand::Rng;

use super::{layouts::lattice, view::View};
use crate::scene::{Circuit, InScene, paint};

/// From one street's middle to the next.
const PITCH: f32 = 54.0;
/// Each block has three along two of its sides, which is one every 18 m of street.
const LAMPS_A_BLOCK: u64 = 6;
const LAMPS_A_CAR: u64 = 50;

/// The number of blocks along a side.
fn side(lamps: u64) -> u32 {
    (lamps.div_ceil(LAMPS_A_BLOCK) as f32).sqrt().ceil() as u32
}

pub fn cars(lamps: u64) -> u64 {
    lamps / LAMPS_A_CAR
}

pub fn radius(lamps: u64) -> f32 {
    side(lamps) as f32 * PITCH / 2.0
}

/// The eye and its target: of someone who walks down a street, or of a bird that sees them all.
pub fn view(lamps: u64, view: View) -> (Vec3, Vec3) {
    let radius = radius(lamps);
    let street = PITCH * (side(lamps) / 2) as f32 - radius;
    match view {
        View::Street => {
            let eye = vec3(street + 1.0, 1.7, (0.4 * radius).min(150.0));
            (eye, eye + vec3(-12.0, 3.0, -100.0))
        }
        View::Aerial => (vec3(0.5, 1.25, 1.0) * radius, vec3(0.06, 0.0, 0.11) * radius),
    }
}

/// Box buildings in seven `StandardMaterial`s, street lamps, cars and a sun with shadows.
pub fn spawn(world: &mut World, lamps: u64) {
    let mut rng = Rng::with_seed(1);
    let cube = Mesh3d(world.add_asset(Cuboid::default()));
    let [facade, _] = paint::window_textures(vec2(0.2, 0.26));
    let facade = world.add_asset(facade);
    let asphalt = world
        .add_asset(paint::texture(128, |at| Vec3::splat(0.42 + 0.08 * paint::speckle(at * 128.0))));
    let mut material =
        |base_color, texture: &Handle<Image>, repeats: Vec2, perceptual_roughness| {
            MeshMaterial3d::<StandardMaterial>(world.add_asset(StandardMaterial {
                base_color,
                base_color_texture: Some(texture.clone()),
                uv_transform: Affine2::from_scale(repeats),
                perceptual_roughness,
                ..default()
            }))
        };
    let width = 2.0 * radius(lamps) + 4.0 * PITCH;
    let ground = material(Color::WHITE, &asphalt, Vec2::splat(width / 6.0), 0.7);
    let car_paint = material(Color::srgb(0.9, 0.3, 0.25), &asphalt, Vec2::ONE, 0.3);
    let walls = [20.0, 40.0, 100.0, 200.0, 350.0]
        .map(|hue| material(Color::hsl(hue, 0.25, 0.72), &facade, vec2(6.0, 5.0), 0.85));

    let slab = Transform::from_xyz(0.0, -0.5, 0.0).with_scale(vec3(width, 1.0, width));
    world.spawn((InScene, cube.clone(), ground, slab));
    world.spawn((InScene, DirectionalLight { shadow_maps_enabled: true, ..default() }));

    let blocks: Vec<_> = lattice(side(lamps), PITCH).collect();
    for plot in blocks.iter().flat_map(|&block| lattice(2, 20.0).map(move |plot| block + plot)) {
        let size = vec3(16.0 + 3.0 * rng.f32(), 8.0 + 16.0 * rng.f32(), 16.0 + 3.0 * rng.f32());
        let place = Transform::from_translation(plot.with_y(size.y / 2.0)).with_scale(size);
        world.spawn((InScene, cube.clone(), walls[rng.usize(..walls.len())].clone(), place));
    }
    let posts = [-18.0, 0.0, 18.0].map(|along| [vec3(-23.0, 6.0, along), vec3(along, 6.0, -23.0)]);
    let posts =
        blocks.iter().flat_map(|&block| posts.as_flattened().iter().map(move |&at| block + at));
    for post in posts.take(lamps as usize) {
        world.spawn((InScene, Lamp::street(), Transform::from_translation(post)));
    }
    for _ in 0..cars(lamps) {
        let centre = blocks[rng.usize(..blocks.len())];
        let circuit =
            Circuit { centre, straight: 20.0, radius: 5.0, speed: 10.0, start: rng.f32() };
        let body = Transform::from_xyz(0.0, 0.8, 0.0).with_scale(vec3(1.8, 1.2, 4.0));
        let headlight = |x| (Lamp::headlight(), Transform::from_xyz(x, 0.8, -2.1));
        let parts =
            children![(cube.clone(), car_paint.clone(), body), headlight(-0.6), headlight(0.6)];
        world.spawn((InScene, circuit, Transform::default(), Visibility::default(), parts));
    }
}
