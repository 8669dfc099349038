//! Which plane of a lens has clipped away all there is to see.

use bevy::{
    camera::{primitives::Aabb, visibility::RenderLayers},
    ecs::system::SystemParam,
    prelude::*,
};

use crate::camera::{Lens, Optics};

type Placed = (&'static GlobalTransform, Option<&'static RenderLayers>);

#[derive(SystemParam)]
pub(super) struct Clipping<'w, 's> {
    cameras: Query<'w, 's, Placed>,
    meshes:
        Query<'w, 's, (Placed, Option<&'static Aabb>, &'static InheritedVisibility), With<Mesh3d>>,
}

impl Clipping<'_, '_> {
    /// `None` as soon as one mesh is found between the planes, or has no bounds and may be.
    pub fn explain(&self, camera: Entity, lens: &Lens) -> Option<String> {
        let (eye, seen) =
            self.cameras.get(camera).ok().filter(|_| lens.optics != Optics::Canonical)?;
        let (forward, mut nearer, mut farther) = (Vec3A::from(*eye.forward()), 0f32, f32::INFINITY);
        for ((place, layers), bounds, is_visible) in &self.meshes {
            if !is_visible.get() || !seen.unwrap_or_default().intersects(layers.unwrap_or_default())
            {
                continue;
            }
            let bounds = bounds?;
            let centre = place.affine().transform_point3a(bounds.center);
            let depth = forward.dot(centre - eye.translation_vec3a());
            let radius = bounds.relative_radius(&forward, &place.affine().matrix3);
            if depth + radius < lens.near {
                nearer = nearer.max(depth + radius);
            } else if depth - radius > lens.far {
                farther = farther.min(depth - radius);
            } else {
                return None;
            }
        }
        match (nearer > 0.0, farther.is_finite()) {
            (true, true) => Some("Everything is nearer than near or farther than far.".into()),
            (true, false) => Some(format!("Near hides everything, which ends {nearer:.2} m away.")),
            (false, true) => {
                Some(format!("Far hides everything, which begins {farther:.2} m away."))
            }
            (false, false) => None,
        }
    }
}
