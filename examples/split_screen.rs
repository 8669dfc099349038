//! Two players, far apart. Each has a sky, and the lamps near each are lit.

use bevy::{camera::Viewport, prelude::*};
use bevy_lamplighter::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, LamplighterPlugins, game)).run();
}

/// A road of 400 lamps, with a camera at each end.
pub fn game(app: &mut App) {
    app.add_systems(Startup, setup).add_systems(Update, split);
}

fn setup(
    mut commands: Commands,
    mut clock: ResMut<WorldClock>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    clock.set_hour(19.0)?;
    let ground = Mesh3d(meshes.add(Plane3d::new(Vec3::Y, vec2(500.0, 6000.0))));
    commands.spawn((ground, MeshMaterial3d(materials.add(Color::srgb(0.5, 0.5, 0.5)))));
    let mut lamps = LampSet::default();
    for (order, end, kelvin) in [(0, 1.0, 2200.0), (1, -1.0, 6000.0)] {
        let places = (0..200).map(|step| Transform::from_xyz(5.0, 6.0, end * 25.0 * step as f32));
        lamps.add(Lamp::street().with_kelvin(kelvin), Switch::default(), places);
        let view = Viewpoint::new(vec3(0.0, 5.0, end * 5000.0), Vec3::ZERO);
        commands.spawn((Camera3d::default(), Camera { order, ..default() }, view));
    }
    commands.spawn(lamps);
    Ok(())
}

fn split(mut cameras: Query<&mut Camera>) {
    for mut camera in &mut cameras {
        let Some(whole) = camera.physical_target_size() else { continue };
        let physical_size = uvec2(whole.x / 2, whole.y).max(UVec2::ONE);
        let physical_position = uvec2(whole.x / 2 * camera.order as u32, 0);
        camera.viewport = Some(Viewport { physical_position, physical_size, ..default() });
    }
}
