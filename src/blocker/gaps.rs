//! Single rays to the sky, from anywhere in the world.

use bevy::{camera::visibility::RenderLayers, math::Vec3A, prelude::*};

use super::{
    bulk::Bulk,
    bvh::{transformed, with_volume},
    face::Face,
    instances::Instance,
    nearby::askew,
    scenery::SKY_REACH,
    world::Blockers,
};

/// In metres, aside and above: a small mesh so near to a point is a part of whoever is there.
const OWN: Vec3A = vec3a(0.5, 1.8, 0.5);

impl Blockers {
    /// Whether the [`Scenery`](super::Scenery) leaves a direction open. A figure or a car is not in its own shade.
    pub fn shows_sky(&self, point: Vec3A, direction: Vec3A, layers: &RenderLayers) -> bool {
        // The origin of many a thing is in the ground's face.
        let (from, direction) = (point + Vec3A::Y * 0.02, askew(direction));
        let hides = |instance: &Instance| {
            instance.albedo.filter(|_| instance.layers.intersects(layers))?;
            let (pieces, mut to_world) = (self.models.get(instance.mesh)?, instance.to_world);
            let is_own = Bulk::of(pieces.bounds(), &to_world) <= Bulk::Vehicle
                && (transformed(pieces.bounds(), &to_world).closest_point(from) - from)
                    .abs()
                    .cmplt(OWN)
                    .all();
            to_world.matrix3 = with_volume(to_world.matrix3);
            let to_mesh = Some(to_world.inverse()).filter(|it| it.is_finite() && !is_own)?;
            let (from, along) =
                (to_mesh.transform_point3a(from), to_mesh.transform_vector3a(direction));
            let meet = |face: &Face, _| {
                let (distance, uv) = face.intersect(from, along).filter(|it| it.0 > 0.0)?;
                instance.mask.as_ref().is_none_or(|it| it.is_solid(uv)).then_some((distance, ()))
            };
            pieces.cast((from, along, SKY_REACH), |piece, reach| {
                piece.cast((from, along, reach), meet)
            })
        };
        !from.is_finite()
            || !self.instances.any_along((from, direction, SKY_REACH), |it| hides(it).is_some())
    }
}
