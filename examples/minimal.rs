//! The least that a game has to do: add the plugins, and spawn a lamp.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, LamplighterPlugins, game)).run();
}

/// A floor, a box and a lamp, under a day that takes half a minute.
pub fn game(app: &mut App) {
    app.add_systems(Startup, setup);
}

fn setup(
    mut commands: Commands,
    mut clock: ResMut<WorldClock>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    clock.set_day_length(30.0)?;
    commands.spawn((Lamp::street(), Transform::from_xyz(0.0, 6.0, 0.0)));

    let stone = MeshMaterial3d(materials.add(Color::srgb(0.6, 0.58, 0.55)));
    commands.spawn((Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(40.0)))), stone.clone()));
    commands.spawn((
        Mesh3d(meshes.add(Cuboid::from_length(2.0))),
        stone,
        Transform::from_xyz(3.0, 1.0, -2.0),
    ));
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(6.0, 5.0, 20.0).looking_at(Vec3::Y * 3.0, Vec3::Y),
    ));
    Ok(())
}
