//! A finished game, with its own sun, fill light, fog and porch light, gains day and night.
//! Each line that was added for that is marked `// new`.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, LamplighterPlugins, game)).run();
}

/// A hut in a yard.
pub fn game(app: &mut App) {
    app.add_systems(Startup, setup);
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn(sun);
    let fill = DirectionalLight { illuminance: 600.0, ..default() };
    commands.spawn((fill, Transform::IDENTITY.looking_to(vec3(-1.0, -1.0, -1.0), Vec3::Y)));
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(11.0, 5.0, 17.0).looking_at(Vec3::Y * 2.5, Vec3::Y),
        DistanceFog {
            color: Color::srgb(0.7, 0.75, 0.8),
            falloff: FogFalloff::from_visibility(300.0),
            ..default()
        },
    ));

    let mut block = |size: Vec3, at: Vec3, material: StandardMaterial| {
        let mesh = Mesh3d(meshes.add(Cuboid::from_size(size)));
        (mesh, MeshMaterial3d(materials.add(material)), Transform::from_translation(at))
    };
    let glass =
        StandardMaterial { emissive: LinearRgba::rgb(3.0, 1.6, 0.5), ..Color::BLACK.into() };
    commands.spawn((
        Transform::default(),
        Visibility::default(),
        children![
            block(vec3(80.0, 1.0, 80.0), Vec3::NEG_Y * 0.5, Color::srgb(0.4, 0.55, 0.3).into()),
            block(vec3(6.0, 4.0, 5.0), Vec3::Y * 2.0, Color::srgb(0.8, 0.6, 0.45).into()),
            (block(vec3(1.4, 1.2, 0.1), vec3(1.3, 2.2, 2.5), glass), Switch::default()), // new: `Switch`
        ],
    ));
    let porch = PointLight { intensity: 60_000.0, color: Color::srgb(1.0, 0.8, 0.5), ..default() };
    commands.spawn((porch, Transform::from_xyz(-1.5, 3.0, 3.3), Switch::default())); // new: `Switch`
    commands.spawn((LampPost::default(), Transform::from_xyz(7.0, 0.0, -1.0))); // new
}
