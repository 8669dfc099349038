//! Makes Bevy's camera follow a `Lens`.
//!
//! `Projection::custom` would be the plain way, but orbit cameras and depth of field only know the
//! built-in projections. So the built-in one stays, and its matrix is replaced after Bevy's update.

use bevy::{
    camera::{ScalingMode, SubCameraView, Viewport, primitives::Frustum},
    ecs::entity::EntityHashMap,
    math::proj,
    prelude::*,
};

use super::{
    Aspect, Lens, Optics,
    far_plane::{FarPlane, MarchesRays},
};
use crate::{
    engine::{self, DrawnWith},
    problem::Problems,
};

/// What has been done to each camera with a lens.
#[derive(Resource, Default)]
pub(super) struct Lenses(EntityHashMap<Applied>);

#[derive(Default)]
struct Applied {
    /// The last good lens.
    lens: Lens,
    letterbox: Option<Letterbox>,
    /// Its matrix, with the far plane.
    finite: Mat4,
    far_plane: FarPlane,
}

struct Letterbox {
    /// The viewport that the game gave the camera.
    own: Option<Viewport>,
    narrowed: URect,
}

fn rect(viewport: &Viewport) -> URect {
    let min = viewport.physical_position;
    URect { min, max: min + viewport.physical_size }
}

impl Applied {
    /// Gives the camera its own viewport back, unless the game has set a new one.
    fn widen(&mut self, camera: &mut Camera) {
        if let Some(Letterbox { own, narrowed }) = self.letterbox.take()
            && camera.viewport.as_ref().map(rect) == Some(narrowed)
        {
            camera.viewport = own;
        }
    }
}

pub(super) fn accept(
    changed: Query<(Entity, &Lens), Changed<Lens>>,
    mut lenses: ResMut<Lenses>,
    mut problems: ResMut<Problems>,
) {
    for (entity, lens) in &changed {
        let applied = lenses.0.entry(entity).or_default();
        if problems.check_on(entity, lens.validate()).is_some() {
            applied.lens = *lens;
        }
    }
}

pub(super) fn letterbox(
    mut lenses: ResMut<Lenses>,
    mut cameras: Query<(&mut Camera, &mut Projection)>,
) {
    for (&entity, applied) in &mut lenses.0 {
        let Ok((mut camera, mut projection)) = cameras.get_mut(entity) else { continue };
        if applied.letterbox.is_some() {
            applied.widen(&mut camera);
        }
        let Aspect::Letterbox(ratio) = applied.lens.aspect else { continue };
        let Some(area) = camera.physical_viewport_rect().filter(|area| !area.is_empty()) else {
            continue;
        };
        // Bevy hears of a resized image a frame late, and a viewport that is too large is an error.
        // This has it measure the target now.
        projection.set_changed();
        let room = area.size().as_vec2();
        let size = room.min(vec2(room.y * ratio, room.x / ratio)).round().max(Vec2::ONE).as_uvec2();
        let narrowed = Viewport {
            physical_position: area.min + (area.size() - size) / 2,
            physical_size: size,
            ..camera.viewport.clone().unwrap_or_default()
        };
        let narrowed_rect = rect(&narrowed);
        let own = camera.viewport.replace(narrowed);
        applied.letterbox = Some(Letterbox { own, narrowed: narrowed_rect });
    }
}

type Cameras<'w, 's> =
    Query<'w, 's, (&'static mut Camera, &'static mut Projection, Option<&'static mut Camera3d>)>;

pub(super) fn project(
    (mut lenses, mut drawn_with): (ResMut<Lenses>, ResMut<DrawnWith>),
    mut cameras: Cameras,
    ray_marchers: Query<(), MarchesRays>,
) {
    drawn_with.0.clear();
    for (&entity, applied) in &mut lenses.0 {
        let Ok((mut camera, mut projection, camera_3d)) = cameras.get_mut(entity) else { continue };
        // Bevy clamps and rescales viewports as the window changes. That is not the game's doing.
        if let (Some(letterbox), Some(viewport)) = (&mut applied.letterbox, &camera.viewport) {
            letterbox.narrowed = rect(viewport);
        }
        let size =
            camera.sub_camera_view.map(|sub| sub.full_size).or(camera.physical_viewport_size());
        let Some(size) = size.filter(|size| size.min_element() > 0) else { continue };
        let (lens, aspect) = (applied.lens, size.x as f32 / size.y as f32);
        let (half, (near, far)) = (lens.half_size(aspect), lens.depths());

        *projection.bypass_change_detection() = match lens.optics {
            Optics::Perspective => Projection::Perspective(PerspectiveProjection {
                fov: lens.fovy,
                aspect_ratio: lens.ratio(aspect),
                near,
                far,
                near_clip_plane: vec4(0.0, 0.0, -1.0, -near),
            }),
            _ => Projection::Orthographic(OrthographicProjection {
                near,
                far,
                scaling_mode: ScalingMode::Fixed { width: 2.0 * half.x, height: 2.0 * half.y },
                area: Rect::from_center_half_size(Vec2::ZERO, half),
                ..OrthographicProjection::default_3d()
            }),
        };
        let crop = camera.sub_camera_view.map_or(Mat4::IDENTITY, crop);
        applied.finite = crop * lens.bevy_matrix(aspect);
        let infinite =
            crop * proj::perspective_infinite_reverse(lens.fovy, lens.ratio(aspect), near);
        let (matrix, clipping) = match lens.optics {
            Optics::Perspective if ray_marchers.contains(entity) => {
                (infinite, FarPlane::ClearedTo(near / far))
            }
            Optics::Perspective => {
                drawn_with.0.push((entity, applied.finite));
                (infinite, FarPlane::InMatrix)
            }
            _ => (applied.finite, FarPlane::InMatrix),
        };
        applied.far_plane.set(clipping, camera_3d);
        engine::set_matrix(&mut camera, matrix);
    }
}

/// Blows a part of clip space up to the whole.
fn crop(sub: SubCameraView) -> Mat4 {
    let (full, size) = (sub.full_size.as_vec2(), sub.size.max(UVec2::ONE).as_vec2());
    let centre = ((2.0 * sub.offset + size) / full - 1.0) * vec2(1.0, -1.0);
    Mat4::from_scale((full / size).extend(1.0)) * Mat4::from_translation(-centre.extend(0.0))
}

pub(super) fn fit_frusta(
    lenses: Res<Lenses>,
    mut cameras: Query<(&GlobalTransform, &mut Frustum)>,
) {
    for (&entity, applied) in &lenses.0 {
        let Ok((transform, mut frustum)) = cameras.get_mut(entity) else { continue };
        let clip_from_world = applied.finite * transform.affine().inverse();
        frustum.0 = ViewFrustum::from_clip_from_world(&clip_from_world);
    }
}

pub(super) fn release(removed: On<Remove<Lens>>, mut lenses: ResMut<Lenses>, mut cameras: Cameras) {
    if let Some(mut applied) = lenses.0.remove(&removed.entity)
        && let Ok((mut camera, mut projection, camera_3d)) = cameras.get_mut(removed.entity)
    {
        applied.far_plane.set(FarPlane::InMatrix, camera_3d);
        applied.widen(&mut camera);
        projection.set_changed();
    }
}
