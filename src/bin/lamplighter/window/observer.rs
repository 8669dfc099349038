//! A second view, of the camera itself: its frustum, and its near and far planes cutting the scene.

use bevy::{camera::visibility::RenderLayers, light::NotShadowCaster, prelude::*};
use bevy_lamplighter::prelude::*;

use crate::stage::{MainCamera, SceneCamera, ShowObserver, new_canvas};

/// What only the observer sees.
const LAYER: RenderLayers = RenderLayers::layer(1);
const PLANES: [Color; 2] = [Color::srgb(0.1, 0.85, 0.35), Color::srgb(0.95, 0.25, 0.2)];
const EDGES: Color = Color::srgb(1.0, 0.85, 0.3);

pub fn plugin(app: &mut App) {
    let world = app.world_mut();
    let canvas = new_canvas(world, UVec2::splat(64));
    let camera = Camera { order: -1, is_active: false, ..default() };
    world.spawn((Observer::default(), SceneCamera, camera, canvas, LAYER.with(0)));
    let mesh = Mesh3d(world.add_asset(Rectangle::from_length(2.0)));
    for (index, color) in PLANES.into_iter().enumerate() {
        let material =
            LampMaterial { unlit: true, cull: Cull::None, ..color.with_alpha(0.3).into() };
        let material = MeshMaterial3d::<LampMaterial>(world.add_asset(material));
        world.spawn((Plane(index), mesh.clone(), material, LAYER, NotShadowCaster));
    }
    let mut gizmos = world.resource_mut::<GizmoConfigStore>();
    gizmos.config_mut::<DefaultGizmoConfigGroup>().0.render_layers = LAYER;
    app.add_systems(Update, observe);
}

/// Where the observer stands, relative to the camera's line of sight.
#[derive(Component)]
#[require(super::canvas::Canvas)]
pub struct Observer {
    /// Yaw and pitch.
    pub angles: Vec2,
    /// Its distance, in lengths of what it frames.
    pub distance: f32,
}

impl Default for Observer {
    fn default() -> Self {
        Self { angles: vec2(1.15, -0.3), distance: 3.3 }
    }
}

/// 0 is near and 1 is far.
#[derive(Component)]
struct Plane(usize);

/// The corners of the near and far planes in view space, counter-clockwise.
fn corners(lens: &Lens, aspect: f32) -> [[Vec3; 4]; 2] {
    let to_view = lens.bevy_matrix(aspect).as_dmat4().inverse();
    let square = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
    [1.0, 0.0]
        .map(|depth| square.map(|at| to_view.project_point3(at.extend(depth).as_dvec3()).as_vec3()))
}

fn observe(
    shown: Res<ShowObserver>,
    main: Single<(&Camera, &Lens, &Viewpoint), With<MainCamera>>,
    observer: Single<
        (&Observer, &mut Camera, &mut Transform, &mut Projection),
        Without<MainCamera>,
    >,
    mut planes: Query<(&Plane, &mut Transform), Without<Observer>>,
    mut gizmos: Gizmos,
) {
    let ((main, lens, viewpoint), (observer, mut camera, mut transform, mut projection)) =
        (main.into_inner(), observer.into_inner());
    if camera.is_active != shown.0 {
        camera.is_active = shown.0;
    }
    let (true, Ok(eye), Some(size)) =
        (shown.0, viewpoint.transform(), main.logical_viewport_size())
    else {
        return;
    };
    let corners = corners(lens, size.x / size.y);
    for (&Plane(index), mut plane) in &mut planes {
        let [min, _, max, _] = corners[index];
        *plane = eye
            * Transform::from_translation(min.midpoint(max))
                .with_scale(((max - min) / 2.0).with_z(1.0));
        let outline = [0, 1, 2, 3, 0].map(|corner| eye * corners[index][corner]);
        gizmos.linestrip(outline, PLANES[index]);
    }
    for (near, far) in corners[0].into_iter().zip(corners[1]) {
        gizmos.line(eye * near, eye * far, EDGES);
        if lens.optics == Optics::Perspective {
            gizmos.line(eye.translation, eye * near, EDGES.with_alpha(0.4));
        }
    }

    // The frame is tied to the eye and its target alone, so that it stays still as the planes move.
    let span = viewpoint.eye.distance(viewpoint.at).max(1.5);
    let body = Transform::from_xyz(0.0, 0.0, 0.04 * span).with_scale(vec3(0.05, 0.04, 0.08) * span);
    gizmos.cube(eye * body, Color::WHITE);
    gizmos.arrow(eye.translation, eye * (Vec3::Y * 0.12 * span), Color::WHITE);
    let centre = viewpoint.eye.lerp(viewpoint.at, 0.8);
    let heading = eye.back().x.atan2(eye.back().z);
    let turn = Quat::from_euler(EulerRot::YXZ, heading + observer.angles.x, observer.angles.y, 0.0);
    *transform = Transform::from_translation(centre + turn * Vec3::Z * span * observer.distance)
        .with_rotation(turn);
    *projection = Projection::Perspective(PerspectiveProjection {
        fov: 1.1,
        near: span / 100.0,
        far: 1e6,
        ..default()
    });
}
