//! Drag to orbit, right-drag to pan, scroll or pinch to zoom.
//!
//! The orbit crate knows only Y as up, and overwrites an orthographic lens. So it moves a rig of
//! its own, in a frame turned to the viewpoint's up, and the viewpoint takes the movement from that.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use bevy_panorbit_camera::{
    ActiveCameraData, PanOrbitCamera, PanOrbitCameraPlugin, PanOrbitCameraSystemSet,
};

use super::canvas::Canvas;
use crate::{
    scene::{Choice, Scene},
    stage::MainCamera,
};

/// Straight down the up direction there is no view.
const STEEPEST: f32 = FRAC_PI_2 - 0.005;
/// The most that one frame's wheel or pinch zooms by.
const MOST_ZOOM: f32 = 3.0;
/// Where there is ground, the orbit keeps the eye at least this high.
const LOWEST_EYE: f32 = 0.5;

pub fn plugin(app: &mut App) {
    app.add_plugins(PanOrbitCameraPlugin).add_systems(
        PostUpdate,
        (lead.before(PanOrbitCameraSystemSet), follow.after(PanOrbitCameraSystemSet))
            .before(LamplighterSystems::Build),
    );
    app.world_mut().spawn((
        Rig::default(),
        PanOrbitCamera::default(),
        Camera { is_active: false, order: -9, ..default() },
    ));
}

#[derive(Component, Default)]
struct Rig {
    /// The viewpoint that the rig stands for. Any other was set from elsewhere.
    viewpoint: Option<Viewpoint>,
    /// Yaw, pitch, radius and focus, as last followed.
    state: Option<(Vec3, Vec3)>,
}

fn upright(viewpoint: &Viewpoint) -> Quat {
    Quat::from_rotation_arc(Vec3::Y, viewpoint.up.normalize())
}

fn lowest_eye(scene: &Scene, viewpoint: &Viewpoint) -> f32 {
    let has_ground = scene.choice != Choice::Workbench && viewpoint.up.normalize().y > 0.99;
    if has_ground { LOWEST_EYE.min(viewpoint.eye.y) } else { f32::MIN }
}

fn state(orbit: &PanOrbitCamera) -> Option<(Vec3, Vec3)> {
    Some((vec3(orbit.yaw?, orbit.pitch?, orbit.radius?), orbit.focus))
}

fn lead(
    camera: Single<(&Viewpoint, &Lens, &Canvas), With<MainCamera>>,
    rig: Single<(Entity, &mut Rig, &mut PanOrbitCamera, &mut Transform, &mut Projection)>,
    mut active: ResMut<ActiveCameraData>,
    scene: Res<Scene>,
) {
    let (viewpoint, lens, canvas) = camera.into_inner();
    let (entity, mut rig, mut orbit, mut transform, mut projection) = rig.into_inner();
    if rig.viewpoint != Some(*viewpoint) {
        let [eye, focus] =
            [viewpoint.eye, viewpoint.at].map(|point| upright(viewpoint).inverse() * point);
        *rig = Rig { viewpoint: Some(*viewpoint), state: None };
        transform.translation = eye;
        *orbit = PanOrbitCamera {
            focus,
            pitch_upper_limit: Some(STEEPEST),
            use_real_time: true,
            ..default()
        };
    }
    orbit.enabled = canvas.has_pointer;

    // No limit moves an eye that was put beyond it by hand.
    let distance = viewpoint.eye.distance(viewpoint.at);
    orbit.zoom_lower_limit = (distance / MOST_ZOOM).max(2.0 * lens.near).min(distance);
    orbit.zoom_upper_limit = Some((distance * MOST_ZOOM).min(0.8 * lens.far).max(distance));
    let sine = (lowest_eye(&scene, viewpoint) - viewpoint.at.y) / distance;
    orbit.pitch_lower_limit = Some(sine.clamp(-1.0, 1.0).asin().clamp(-STEEPEST, STEEPEST));

    // The projection only sets how far a pan goes.
    let size = canvas.size.max(Vec2::ONE);
    let fov = match lens.optics {
        Optics::Perspective => 2.0 * (lens.fovy / 2.0).tan().min(2.0),
        _ => lens.height / distance,
    };
    *projection = Projection::Perspective(PerspectiveProjection {
        fov,
        aspect_ratio: size.x / size.y,
        ..default()
    });
    *active = ActiveCameraData {
        entity: Some(entity),
        viewport_size: Some(size),
        window_size: Some(size),
        manual: true,
    };
}

fn follow(
    camera: Single<(&mut Viewpoint, &mut Lens), With<MainCamera>>,
    rig: Single<(&mut Rig, &PanOrbitCamera, &Transform)>,
    scene: Res<Scene>,
) {
    let ((mut viewpoint, mut lens), (mut rig, orbit, transform)) =
        (camera.into_inner(), rig.into_inner());
    let before = std::mem::replace(&mut rig.state, state(orbit));
    let Some((before, now)) = before.zip(rig.state).filter(|(before, now)| before != now) else {
        return;
    };
    let [eye, at] = [transform.translation, orbit.focus].map(|point| upright(&viewpoint) * point);
    let moved = Viewpoint { eye, at, ..*viewpoint };
    if moved.transform().is_ok() && rig.viewpoint == Some(*viewpoint) {
        // A pan or a zoom can go under the ground too. The rig then starts again from above it.
        let lift = Vec3::Y * (lowest_eye(&scene, &viewpoint) - eye.y).max(0.0);
        *viewpoint = Viewpoint { eye: eye + lift, at: at + lift, ..moved };
        rig.viewpoint = Some(if lift.y < 1e-3 { *viewpoint } else { moved });
        // Coming closer changes nothing in an orthographic view, so there it narrows the view too.
        if lens.optics == Optics::Orthographic {
            lens.height = (lens.height * now.0.z / before.0.z).clamp(1e-3, 1e6);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use bevy::{
        input::{
            InputPlugin,
            mouse::{MouseMotion, MouseScrollUnit, MouseWheel},
            touch::TouchPhase,
        },
        time::TimeUpdateStrategy,
    };

    use super::*;

    /// Where the eye comes to rest after some input, from 10 m away in the town, while time is paused.
    fn eye_after(frame: Duration, input: impl Fn(&mut World)) -> Vec3 {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, InputPlugin, TransformPlugin, plugin))
            .init_resource::<Scene>()
            .insert_resource(TimeUpdateStrategy::ManualDuration(frame));
        let world = app.world_mut();
        world.resource_mut::<Time<Virtual>>().pause();
        let mut canvas = Canvas::default();
        (canvas.size, canvas.has_pointer) = (Vec2::splat(400.0), true);
        let start = Viewpoint::new(vec3(0.0, 2.0, 10.0), Vec3::Y * 2.0);
        let camera = world.spawn((MainCamera, start, Lens::default(), canvas)).id();
        (0..3).for_each(|_| app.update());
        input(app.world_mut());
        (0..(3.0 / frame.as_secs_f32()) as u32).for_each(|_| app.update());
        app.world().get::<Viewpoint>(camera).unwrap().eye
    }

    fn drag(button: MouseButton, delta: Vec2) -> impl Fn(&mut World) {
        move |world| {
            world.resource_mut::<ButtonInput<MouseButton>>().press(button);
            world.write_message(MouseMotion { delta });
        }
    }

    #[test]
    fn a_drag_orbits_while_the_games_time_is_paused() {
        // The width of the picture is a whole turn.
        let eye = eye_after(Duration::from_millis(100), drag(MouseButton::Left, Vec2::X * 100.0));
        assert!(eye.abs_diff_eq(vec3(-10.0, 2.0, 0.0), 0.05), "{eye}");
    }

    #[test]
    fn no_wheel_or_drag_loses_the_scene_at_5_frames_a_second_or_240() {
        for frame in [200, 4].map(Duration::from_millis) {
            for (y, least, most) in [(1000.0, 2.0, 9.0), (-1e5, 11.0, 50.0)] {
                let (unit, window, phase) =
                    (MouseScrollUnit::Pixel, Entity::PLACEHOLDER, TouchPhase::Moved);
                let wheel = MouseWheel { unit, x: 0.0, y, window, phase };
                let eye = eye_after(frame, |world| _ = world.write_message(wheel));
                assert!((least..most).contains(&eye.z), "{eye} after {y} px");
            }
            for button in [MouseButton::Left, MouseButton::Right] {
                let eye = eye_after(frame, drag(button, Vec2::NEG_Y * 300.0));
                assert!((0.1..1.5).contains(&eye.y), "{eye} after {button:?}");
            }
        }
    }
}
