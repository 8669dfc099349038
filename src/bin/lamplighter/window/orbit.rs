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
use crate::stage::MainCamera;

/// Straight down the up direction there is no view.
const STEEPEST: f32 = FRAC_PI_2 - 0.005;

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

fn state(orbit: &PanOrbitCamera) -> Option<(Vec3, Vec3)> {
    Some((vec3(orbit.yaw?, orbit.pitch?, orbit.radius?), orbit.focus))
}

fn lead(
    camera: Single<(&Viewpoint, &Lens, &Canvas), With<MainCamera>>,
    rig: Single<(Entity, &mut Rig, &mut PanOrbitCamera, &mut Transform, &mut Projection)>,
    mut active: ResMut<ActiveCameraData>,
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
            pitch_lower_limit: Some(-STEEPEST),
            pitch_upper_limit: Some(STEEPEST),
            zoom_upper_limit: Some(1e6),
            use_real_time: true,
            ..default()
        };
    }
    orbit.enabled = canvas.has_pointer;

    // The projection only sets how far a pan goes.
    let size = canvas.size.max(Vec2::ONE);
    let fov = match lens.optics {
        Optics::Perspective => 2.0 * (lens.fovy / 2.0).tan().min(2.0),
        _ => lens.height / viewpoint.eye.distance(viewpoint.at),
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
        (*viewpoint, rig.viewpoint) = (moved, Some(moved));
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
        input::{InputPlugin, mouse::MouseMotion},
        time::TimeUpdateStrategy,
    };

    use super::*;

    #[test]
    fn a_drag_orbits_while_the_games_time_is_paused() {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, InputPlugin, TransformPlugin, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
        let world = app.world_mut();
        world.resource_mut::<Time<Virtual>>().pause();
        let mut canvas = Canvas::default();
        (canvas.size, canvas.has_pointer) = (Vec2::splat(400.0), true);
        let start = Viewpoint::new(Vec3::Z * 10.0, Vec3::ZERO);
        let camera = world.spawn((MainCamera, start, Lens::default(), canvas)).id();
        (0..3).for_each(|_| app.update());

        // The width of the picture is a whole turn.
        app.world_mut().resource_mut::<ButtonInput<MouseButton>>().press(MouseButton::Left);
        app.world_mut().write_message(MouseMotion { delta: Vec2::X * 100.0 });
        (0..30).for_each(|_| app.update());
        let eye = app.world().get::<Viewpoint>(camera).unwrap().eye;
        assert!(eye.abs_diff_eq(Vec3::NEG_X * 10.0, 0.05), "{eye}");
    }
}
