//! Game logic on the clock: a ghost that comes at dusk, a shop with opening hours, and an alarm.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, LamplighterPlugins, game)).run();
}

/// The observers and systems.
pub fn game(app: &mut App) {
    app.add_systems(Startup, setup)
        .add_systems(Update, (haunt, float))
        .add_systems(Update, (|| info_once!("The shop is open.")).run_if(between_hours(9.0, 17.5)))
        .add_observer(|crossed: On<SunCrossed>| info!("{:?} has come.", crossed.crossing))
        .add_observer(|struck: On<HourStruck>| info!("The clock strikes {}.", struck.hour));
}

#[derive(Component)]
struct Ghost;

fn setup(
    mut commands: Commands,
    mut clock: ResMut<WorldClock>,
    mut materials: ResMut<Assets<LampMaterial>>,
) -> Result {
    clock.set_day_length(40.0)?;
    let grass = MeshMaterial3d(materials.add(Color::srgb(0.45, 0.55, 0.4)));
    commands.spawn((Shape::Cube, grass, Transform::from_scale(vec3(60.0, 0.1, 60.0))));
    commands.spawn((Camera3d::default(), Viewpoint::new(vec3(0.0, 4.0, 14.0), Vec3::Y * 2.0)));
    commands
        .spawn(Alarm { hour: 6.5 })
        .observe(|rang: On<AlarmRang>| info!("Wake up! It is {}.", rang.at));
    Ok(())
}

/// What lasts goes by `Daylight` and not by an event, so that a game loaded at night has it too.
fn haunt(
    mut commands: Commands,
    daylight: Res<Daylight>,
    ghost: Option<Single<Entity, With<Ghost>>>,
    mut materials: ResMut<Assets<LampMaterial>>,
) {
    match (daylight.phase() == Phase::Night, ghost) {
        (true, None) => {
            let green = LinearRgba::rgb(0.3, 1.0, 0.6);
            let glow = materials.add(LampMaterial { emissive: green * 3.0, ..default() });
            let lamp = (Lamp::new(3000.0, 12.0).with_color(green), Switch::ON.with_flicker(0.5));
            let place = Transform::from_xyz(0.0, 2.0, 0.0).with_scale(Vec3::splat(0.4));
            commands.spawn((Ghost, Shape::icosphere(3), MeshMaterial3d(glow), lamp, place));
        }
        (false, Some(ghost)) => commands.entity(*ghost).despawn(),
        _ => {}
    }
}

fn float(mut ghost: Single<&mut Transform, With<Ghost>>, time: Res<Time>) {
    ghost.translation.x = 4.0 * time.elapsed_secs().sin();
}
