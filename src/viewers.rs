//! The active 3D cameras, as they are in this frame.

use bevy::{
    camera::{
        primitives::{Aabb, Frustum},
        visibility::RenderLayers,
    },
    math::{Affine3A, Vec3A},
    prelude::*,
};

use crate::cameras::WorldCameras;

/// A camera that goes so many metres in a frame, and ten times as far as in the one before, has jumped.
const JUMP: f32 = 16.0;

pub(crate) struct Viewer {
    pub camera: Entity,
    pub eye: Vec3A,
    pub frustum: Frustum,
    pub layers: RenderLayers,
    pub sees_world: bool,
    clip_from_world: Mat4,
    /// The pixels that a metre covers where clip space has a w of one.
    pixels_per_metre: f32,
    /// How far it has gone since the last frame.
    step: Vec3A,
    has_jumped: bool,
}

impl Viewer {
    /// Bevy draws what is beyond the far plane too.
    pub fn may_see(&self, bounds: &Aabb, to_world: &Affine3A) -> bool {
        self.frustum.intersects_obb(bounds, to_world, true, false)
    }

    /// Where detail is most needed: at its eye. An orthographic camera's eye may be anywhere, and so
    /// it is where that looks at the ground, if it does.
    pub fn focus(&self) -> Vec3A {
        let forward = -Vec3A::from_vec4(self.clip_from_world.row(2)).normalize_or_zero();
        let is_aimed = self.is_orthographic() && forward.y < -0.1 && self.eye.y > 0.0;
        if is_aimed { self.eye - forward * (self.eye.y / forward.y) } else { self.eye }
    }

    fn is_orthographic(&self) -> bool {
        self.clip_from_world.row(3).truncate() == Vec3::ZERO
    }

    /// About how many pixels something of this width would cover if the camera turned to it.
    pub fn pixels_if_faced(&self, centre: Vec3A, width: f32) -> f32 {
        width * self.pixels_per_metre
            / if self.is_orthographic() { 1.0 } else { self.eye.distance(centre).max(1e-3) }
    }

    /// About how many pixels something of this width covers.
    pub fn pixels_across(&self, centre: Vec3A, width: f32) -> f32 {
        width * self.pixels_per_metre
            / self.clip_from_world.row(3).dot(centre.extend(1.0)).max(1e-3)
    }
}

#[derive(Resource, Default, Deref)]
pub(crate) struct Viewers {
    #[deref]
    all: Vec<Viewer>,
    /// Whether they see anything else than in the last frame.
    pub have_moved: bool,
}

impl Viewers {
    /// Whether something that has gone so far in this frame has jumped with a camera, as all does
    /// when a game moves its origin.
    pub fn is_origin_shift(&self, step: Vec3A) -> bool {
        self.iter().any(|it| it.has_jumped && it.step.distance(step) < 0.1 * it.step.length())
    }
}

pub(crate) fn follow(
    cameras: Query<
        (Entity, &Camera, &GlobalTransform, &Projection, Option<&RenderLayers>),
        With<Camera3d>,
    >,
    world_cameras: Res<WorldCameras>,
    mut viewers: ResMut<Viewers>,
) {
    let active = cameras.iter().filter(|it| it.1.is_active && it.2.translation().is_finite());
    let all = active.map(|(entity, camera, place, projection, layers)| {
        let (eye, old) = (place.translation_vec3a(), viewers.iter().find(|it| it.camera == entity));
        let step = old.map_or(Vec3A::ZERO, |old| eye - old.eye);
        let height = camera.physical_viewport_size().unwrap_or_default().y as f32;
        Viewer {
            camera: entity,
            eye,
            // Until Bevy has placed the lights, a camera's `Frustum` is that of the last frame.
            frustum: projection.compute_frustum(place),
            layers: layers.cloned().unwrap_or_default(),
            sees_world: world_cameras.contains(entity),
            clip_from_world: camera.clip_from_view() * place.affine().inverse(),
            pixels_per_metre: camera.clip_from_view().y_axis.y * height / 2.0,
            step,
            has_jumped: old.is_some_and(|old| step.length() > JUMP.max(10.0 * old.step.length())),
        }
    });
    let all: Vec<_> = all.collect();
    let sight =
        |it: &Viewer| (it.frustum.half_spaces.map(|side| side.normal_d()), it.pixels_per_metre);
    *viewers = Viewers { have_moved: all.iter().map(sight).ne(viewers.iter().map(sight)), all };
}
