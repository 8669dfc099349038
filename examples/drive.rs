//! A car to drive down a lit avenue. The arrow keys steer, and H works the headlights.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, LamplighterPlugins, game)).run();
}

/// The avenue, the car and its controls.
pub fn game(app: &mut App) {
    app.add_systems(Startup, setup).add_systems(Update, (steer, headlights));
}

fn setup(
    mut commands: Commands,
    mut clock: ResMut<WorldClock>,
    mut materials: ResMut<Assets<LampMaterial>>,
) -> Result {
    clock.set_hour(21.0)?;
    let stone = MeshMaterial3d(materials.add(Color::srgb(0.5, 0.5, 0.52)));
    let ground = Transform::from_xyz(0.0, -0.5, 0.0).with_scale(vec3(2000.0, 1.0, 2000.0));
    commands.spawn((Shape::Cube, stone.clone(), ground));
    for step in 0..30 {
        let (side, z) = (if step % 2 == 0 { 1.0 } else { -1.0 }, -40.0 - 25.0 * step as f32);
        commands.spawn((LampPost::default(), Transform::from_xyz(6.0 * side, 0.0, z)));
        let house =
            Transform::from_xyz(-14.0 * side, 4.0, z + 15.0).with_scale(vec3(10.0, 8.0, 14.0));
        commands.spawn((Shape::Cube, stone.clone(), house));
    }
    let behind = Transform::from_xyz(0.0, 5.0, 11.0).looking_at(vec3(0.0, 1.0, -8.0), Vec3::Y);
    commands.spawn((Car::default(), children![(Camera3d::default(), behind)]));
    Ok(())
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    mut car: Single<&mut Transform, With<Car>>,
) {
    let axis = |more, less| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let metres = 18.0 * time.delta_secs() * axis(KeyCode::ArrowUp, KeyCode::ArrowDown);
    car.rotate_y(0.07 * metres * axis(KeyCode::ArrowLeft, KeyCode::ArrowRight));
    let forward = car.forward();
    car.translation += forward * metres;
}

fn headlights(
    keys: Res<ButtonInput<KeyCode>>,
    clock: Res<WorldClock>,
    daylight: Res<Daylight>,
    mut switch: Single<&mut Switch, With<Car>>,
) {
    if keys.just_pressed(KeyCode::KeyH) {
        match switch.is_on_at(&clock, &daylight) {
            true => switch.turn_off(),
            false => switch.turn_on(&clock),
        }
    }
}
