//! Which cameras look at the world, rather than at something apart, such as an inventory's preview.

use bevy::{camera::visibility::RenderLayers, ecs::entity::EntityHashSet, prelude::*};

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
