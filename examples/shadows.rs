//! Shadows need no marker: a lit doorway, a fence, and someone who walks from lamp to lamp.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, LamplighterPlugins, game)).run();
}

/// A yard at night. Space turns the lamps' shadows off and on.
pub fn game(app: &mut App) {
    let space = |keys: Option<Res<ButtonInput<KeyCode>>>| {
        keys.is_some_and(|it| it.just_pressed(KeyCode::Space))
    };
    let toggle = |mut shadows: ResMut<LampShadows>| shadows.enabled ^= true;
    app.add_systems(Startup, (yard, walker)).add_systems(Update, (walk, toggle.run_if(space)));
}

fn yard(world: &mut World) -> Result {
    let mut clock = world.resource_mut::<WorldClock>();
    clock.set_hour(23.0)?;
    clock.set_paused(true);
    let cube = Mesh3d(world.add_asset(Cuboid::default()));
    let [paving, plaster] =
        [Color::srgb(0.5, 0.5, 0.5), Color::srgb(0.7, 0.62, 0.54)].map(|color| {
            MeshMaterial3d::<StandardMaterial>(
                world.add_asset(StandardMaterial { perceptual_roughness: 0.9, ..color.into() }),
            )
        });
    let mut block = |paint: &MeshMaterial3d<_>, from: Vec3, to: Vec3| {
        let place = Transform::from_translation(from.midpoint(to)).with_scale(to - from);
        world.spawn((cube.clone(), paint.clone(), place));
    };
    block(&paving, vec3(-60.0, -1.0, -60.0), vec3(60.0, 0.0, 60.0));
    // A hut: its front on either side of the door and above it, three more walls, and a roof.
    block(&plaster, vec3(-7.0, 0.0, -4.2), vec3(-4.2, 3.0, -4.0));
    block(&plaster, vec3(-3.0, 0.0, -4.2), vec3(-1.0, 3.0, -4.0));
    block(&plaster, vec3(-4.2, 2.2, -4.2), vec3(-3.0, 3.0, -4.0));
    block(&plaster, vec3(-7.0, 0.0, -9.0), vec3(-6.8, 3.0, -4.2));
    block(&plaster, vec3(-1.2, 0.0, -9.0), vec3(-1.0, 3.0, -4.2));
    block(&plaster, vec3(-6.8, 0.0, -9.0), vec3(-1.2, 3.0, -8.8));
    block(&plaster, vec3(-7.3, 3.0, -9.3), vec3(-0.7, 3.2, -3.7));
    for x in (0..36).map(|picket| 0.25 * picket as f32 - 0.8) {
        block(&plaster, vec3(x, 0.0, -4.1), vec3(x + 0.1, 1.3, -4.07));
    }
    block(&plaster, vec3(-1.0, 0.9, -4.14), vec3(8.1, 1.0, -4.1));

    let bulb = Lamp::new(9000.0, 14.0).with_kelvin(2400.0).with_radius(0.05);
    world.spawn((bulb, Transform::from_xyz(-4.2, 2.3, -6.6)));
    let lamp = Lamp::new(9000.0, 16.0).with_kelvin(5500.0).with_radius(0.05);
    world.spawn((LampPost { height: 3.2, lamp }, Transform::from_xyz(3.4, 0.0, -7.0)));
    let view = Transform::from_xyz(1.0, 2.6, 6.0).looking_at(vec3(-0.2, 0.7, -3.0), Vec3::Y);
    world.spawn((Camera3d::default(), view));
    Ok(())
}

#[derive(Component)]
enum Gait {
    Path,
    /// The radians that a limb swings.
    Limb(f32),
}

fn walker(world: &mut World) {
    let coat = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.7, 0.2, 0.15)));
    let walker = world.spawn((Gait::Path, Transform::default(), Visibility::default())).id();
    let limbs = [-1.0, 1.0].map(|side| {
        [(0.1 * side, 0.95, 0.95, 0.075, 0.4 * side), (0.23 * side, 1.48, 0.66, 0.05, -0.4 * side)]
    });
    let trunk = [(0.0, 1.52, 0.66, 0.16, 0.0), (0.0, 1.8, 0.27, 0.11, 0.0)];
    for (x, y, length, radius, swing) in limbs.into_iter().flatten().chain(trunk) {
        let limb = Mesh::from(Capsule3d::new(radius, length - 2.0 * radius));
        let limb = Mesh3d(world.add_asset(limb.translated_by(Vec3::NEG_Y * length / 2.0)));
        let joint = Transform::from_xyz(x, y, 0.0);
        world.spawn((Gait::Limb(swing), limb, coat.clone(), joint, ChildOf(walker)));
    }
}

fn walk(mut parts: Query<(&Gait, &mut Transform)>, time: Res<Time>) {
    let (lap, step) = (0.25 * time.elapsed_secs(), (5.0 * time.elapsed_secs()).cos());
    for (gait, mut place) in &mut parts {
        match gait {
            Gait::Path => {
                place.translation = vec3(5.0 * lap.sin() + 1.4, 0.0, -0.6 - 0.9 * lap.cos());
                place.look_to(vec3(5.0 * lap.cos(), 0.0, 0.9 * lap.sin()), Vec3::Y);
            }
            Gait::Limb(swing) => place.rotation = Quat::from_rotation_x(swing * step),
        }
    }
}
