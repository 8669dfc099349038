//! What taking over a game's materials costs the CPU, where there is no lamp.

use anyhow::Result;
use bevy::{prelude::*, render::view::NoIndirectDrawing};
use bevy_lamplighter::{material::LampMaterialPlugin, prelude::*};
use fastrand::Rng;

use super::{
    layouts::lattice,
    rig::{median, new_app},
    table::{ms, table},
};
use crate::{headless::Headless, render, stage::new_canvas};

const MESHES: usize = 50_000;
const MATERIALS: usize = 1000;
const PAIRS: usize = 3;
const ROUNDS: u32 = 210;

/// Without bindless materials, indirect drawing costs Bevy so much that it would hide our share.
pub fn run() -> Result<String> {
    let title = format!("CPU time with {MESHES} meshes and {MATERIALS} materials");
    let rows = [row("indirect drawing", true)?, row("direct drawing", false)?];
    Ok(table(&[&title, "with our materials", "without"], rows))
}

/// The camera turns, so that in each frame hundreds of meshes come into view. Two games that are
/// alike differ by where their memory happens to lie, so there are several of each.
fn row(name: &str, is_indirect: bool) -> Result<Vec<String>> {
    let games = (0..2 * PAIRS).map(|index| game(index % 2 == 0, is_indirect));
    let mut games = games.collect::<Result<Vec<_>>>()?;
    let (mut times, mut order) = ([Vec::new(), Vec::new()], Vec::from_iter(0..games.len()));
    let mut rng = Rng::with_seed(1);
    for frame in 0..if is_indirect { ROUNDS / 5 } else { ROUNDS } {
        rng.shuffle(&mut order);
        for &index in &order {
            let (app, camera) = &mut games[index];
            app.world_mut().entity_mut(*camera).insert(view(frame));
            times[index % 2].push(app.split_play()?.0);
        }
    }
    let [ours, bevys] = times.map(median);
    let more = format!("{} ({:+.1}%)", ms(ours), 100.0 * (ours / bevys - 1.0));
    Ok(vec![name.into(), more, ms(bevys)])
}

fn view(frame: u32) -> Transform {
    Transform::from_xyz(0.0, 30.0, 0.0).with_rotation(Quat::from_rotation_y(0.03 * frame as f32))
}

fn game(with_materials: bool, is_indirect: bool) -> Result<(Headless, Entity)> {
    let plugins = LamplighterPlugins.build();
    let mut app =
        new_app(if with_materials { plugins } else { plugins.disable::<LampMaterialPlugin>() });
    let world = app.world_mut();
    let triangle = Mesh3d(world.add_asset(Triangle3d::default()));
    let paint = |index| Color::hsl(360.0 * index as f32 / MATERIALS as f32, 0.5, 0.6);
    let materials: Vec<Handle<StandardMaterial>> =
        (0..MATERIALS).map(|index| world.add_asset(paint(index))).collect();
    for (at, material) in lattice(224, 4.0).take(MESHES).zip(materials.iter().cycle()) {
        world.spawn((
            triangle.clone(),
            MeshMaterial3d(material.clone()),
            Transform::from_translation(at),
        ));
    }
    let canvas = new_canvas(world, uvec2(160, 90));
    let camera = world.spawn((Camera3d::default(), canvas, view(0))).id();
    if !is_indirect {
        world.entity_mut(camera).insert(NoIndirectDrawing);
    }
    let mut app = Headless::new(app);
    app.settle(render::is_ready)?;
    Ok((app, camera))
}
