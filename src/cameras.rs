//! Which cameras look at the world, rather than at something apart, such as an inventory's preview.

use bevy::{
    camera::{primitives::Frustum, visibility::RenderLayers},
    ecs::{entity::EntityHashSet, system::SystemParam},
    math::Vec3A,
    prelude::*,
};

/// A camera this near to another, in metres and in the cosine of their angle, shares its eye.
const SAME_EYE: (f32, f32) = (0.25, 0.9);

/// The 3D cameras that see the default render layer, and those that share an eye with one, as for
/// first-person arms. If none sees that layer, all of them.
#[derive(Resource, Default, PartialEq)]
pub(crate) struct WorldCameras {
    cameras: EntityHashSet,
    layers: RenderLayers,
}

impl WorldCameras {
    pub fn contains(&self, camera: Entity) -> bool {
        self.cameras.contains(&camera)
    }

    /// The default layer, and every other that one of them sees.
    pub fn layers(&self) -> &RenderLayers {
        &self.layers
    }
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FindWorldCameras;

pub(crate) fn find(
    cameras: Query<(Entity, &GlobalTransform, Option<&RenderLayers>), With<Camera3d>>,
    mut found: ResMut<WorldCameras>,
) {
    let on_default =
        |layers: Option<&RenderLayers>| layers.unwrap_or_default().intersects(&default());
    let eyes: Vec<_> = cameras.iter().filter(|it| on_default(it.2)).map(|it| it.1).collect();
    let mut new = WorldCameras::default();
    for (camera, place, layers) in &cameras {
        let shares = |eye: &&GlobalTransform| {
            eye.translation().distance(place.translation()) < SAME_EYE.0
                && eye.forward().dot(*place.forward()) > SAME_EYE.1
        };
        if on_default(layers) || eyes.is_empty() || eyes.iter().any(shares) {
            new.cameras.insert(camera);
            new.layers = new.layers.union(layers.unwrap_or_default());
        }
    }
    found.set_if_neq(new);
}

/// An active 3D camera, as it is in this frame.
pub(crate) struct Viewer {
    pub eye: Vec3A,
    pub frustum: Frustum,
    pub layers: RenderLayers,
    pub sees_world: bool,
}

#[derive(SystemParam)]
pub(crate) struct Viewers<'w, 's> {
    cameras: Query<'w, 's, ViewerParts, With<Camera3d>>,
    world_cameras: Res<'w, WorldCameras>,
}

type ViewerParts = (
    Entity,
    &'static Camera,
    &'static GlobalTransform,
    &'static Projection,
    Option<&'static RenderLayers>,
);

impl Viewers<'_, '_> {
    pub fn iter(&self) -> impl Iterator<Item = Viewer> {
        let active = self.cameras.iter().filter(|(_, camera, ..)| camera.is_active);
        let viewers = active.map(|(camera, _, place, projection, layers)| Viewer {
            eye: place.translation_vec3a(),
            // Until Bevy has placed the lights, a camera's `Frustum` is that of the last frame.
            frustum: projection.compute_frustum(place),
            layers: layers.cloned().unwrap_or_default(),
            sees_world: self.world_cameras.contains(camera),
        });
        viewers.filter(|viewer| viewer.eye.is_finite())
    }
}
