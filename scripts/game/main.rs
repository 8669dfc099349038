//! Runs the README's snippet at midnight over a floor, and checks that its lamp lights that.
//! `scripts/test-install` builds it outside the checkout.

mod snippet;

use bevy::{
    app::{PluginGroupBuilder, ScheduleRunnerPlugin},
    camera::RenderTarget,
    core_pipeline::tonemapping::Tonemapping,
    prelude::*,
    render::{
        render_resource::TextureFormat,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    window::ExitCondition,
};
use bevy_lamplighter::prelude::*;

fn main() {
    snippet::main();
}

fn bevy_without_a_window() -> PluginGroupBuilder {
    let windows =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    // Without a window nothing else keeps the app running.
    DefaultPlugins.set(windows).add(ScheduleRunnerPlugin::default()).add(|app: &mut App| {
        app.add_systems(Startup, setup).add_systems(Update, photograph);
    })
}

fn setup(world: &mut World) -> Result {
    world.resource_mut::<WorldClock>().set_hour(0.0)?;
    let floor = Mesh3d(world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(50.0))));
    let white = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE));
    world.spawn((floor, white));
    let image = Image::new_target_texture(64, 64, TextureFormat::Rgba8UnormSrgb, None);
    let target = RenderTarget::from(world.add_asset(image));
    let above = Transform::from_xyz(0.0, 60.0, 0.0).looking_at(Vec3::ZERO, Vec3::Z);
    world.spawn((Camera3d::default(), Tonemapping::None, target, above));
    Ok(())
}

fn photograph(mut commands: Commands, target: Single<&RenderTarget>, time: Res<Time<Real>>) {
    assert!(time.elapsed_secs() < 120.0, "the lamp did not light the floor");
    commands.spawn(Screenshot(target.clone())).observe(
        |shot: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| {
            let red = |x| shot.image.get_color_at(x, 32).map_or(0.0, |it| it.to_linear().red);
            // Beside the halo, and beyond the lamp's range.
            if red(37) > 0.3 && red(63) < 0.1 {
                println!("The lamp lights the floor.");
                exit.write(AppExit::Success);
            }
        },
    );
}
