//! A piece of a blocker, placed about an origin that is near it.

use bevy::{
    math::{Affine3A, Vec3A},
    prelude::*,
};

use super::{
    bulk::Bulk,
    bvh::{Bvh, transformed, with_volume},
    face::{Face, Hit},
    instances::Instance,
    mask::Mask,
    pieces::Piece,
};

/// Added to each ray. One exactly along the side of a box can miss it, and grids line up so.
const ASKEW: Vec3A = vec3a(3.1e-5, 1.7e-5, 2.3e-5);

#[derive(Clone)]
pub(super) struct Nearby {
    pub piece: Piece,
    to_local: Affine3A,
    to_mesh: Affine3A,
    pub mask: Option<Mask>,
    pub mesh: Entity,
    pub is_moving: bool,
    albedo: Vec3,
    is_slight: bool,
}

/// What a ray has met.
#[derive(Clone, Copy)]
pub(crate) struct Met {
    pub hit: Hit,
    pub albedo: Vec3,
    /// Whether it is seen from behind, as from inside a solid.
    pub is_back: bool,
    /// Whether its mesh hides little, as a pole or foliage does.
    pub is_slight: bool,
}

impl Nearby {
    /// Adds those of an instance's pieces that have triangles within `bounds` of the world.
    pub fn collect(
        (mesh, instance, is_moving): (Entity, &Instance, bool),
        pieces: &Bvh<Piece>,
        (origin, bounds): (Vec3A, Aabb3d),
        found: &mut Vec<Self>,
    ) {
        let Affine3A { matrix3, translation } = instance.to_world;
        let to_local =
            Affine3A { matrix3: with_volume(matrix3), translation: translation - origin };
        let Some(to_mesh) = Some(to_local.inverse()).filter(Affine3A::is_finite) else { return };
        let bounds =
            transformed(Aabb3d { min: bounds.min - origin, max: bounds.max - origin }, &to_mesh);
        let albedo = instance.albedo.unwrap_or_default();
        let is_slight = instance.mask.is_some()
            || Bulk::of(pieces.bounds(), &instance.to_world) == Bulk::Slight;
        pieces.touching(bounds, |piece| {
            piece.touching(bounds, |_| {
                let (piece, mask) = (piece.clone(), instance.mask.clone());
                found.push(Self {
                    piece,
                    to_local,
                    to_mesh,
                    mask,
                    mesh,
                    is_moving,
                    albedo,
                    is_slight,
                });
                false
            });
            true
        });
    }

    pub fn bounds(&self) -> Aabb3d {
        transformed(self.piece.bounds(), &self.to_local)
    }

    pub fn corners(&self, face: &Face) -> [Vec3A; 3] {
        face.corners.map(|it| self.to_local.transform_point3a(it.into()))
    }

    /// Whether a triangle's box and its plane both cut a box.
    pub fn touches(&self, bounds: Aabb3d) -> bool {
        let mut touches = false;
        self.piece.touching(transformed(bounds, &self.to_mesh), |face| {
            let [a, b, c] = self.corners(face);
            let normal = (b - a).cross(c - a);
            touches |= bounds.intersects(&Aabb3d { min: a.min(b).min(c), max: a.max(b).max(c) })
                && normal.dot(bounds.center() - a).abs() <= normal.abs().dot(bounds.half_size());
            !touches
        });
        touches
    }

    /// The first face that `stops` a ray, from `least` up to `reach`, with its distance.
    #[inline]
    pub fn cast(
        &self,
        (origin, direction, reach): (Vec3A, Vec3A, f32),
        least: f32,
        stops: impl Fn(&Hit, &Face) -> bool,
    ) -> Option<(f32, Met)> {
        let from = self.to_mesh.transform_point3a(origin);
        let along = self.to_mesh.transform_vector3a(direction);
        self.piece.cast((from, along, reach), |face, reach| {
            let (distance, uv) =
                face.intersect(from, along).filter(|it| (least..reach).contains(&it.0))?;
            let front = self.to_mesh.matrix3.transpose() * face.normal().normalize();
            let side = front.dot(direction).signum();
            let hit =
                Hit { point: origin + direction * distance, normal: front.try_normalize()? * side };
            let is_solid = self.mask.as_ref().is_none_or(|mask| mask.is_solid(uv));
            let met =
                Met { hit, albedo: self.albedo, is_back: side > 0.0, is_slight: self.is_slight };
            (is_solid && stops(&hit, face)).then_some((distance, met))
        })
    }
}

pub(super) fn askew(direction: Vec3A) -> Vec3A {
    direction + ASKEW
}

/// Whether a point is inside a mesh: the first face above it is seen from behind.
pub(super) fn encloses(instance: &Instance, pieces: &Bvh<Piece>, point: Vec3A) -> bool {
    let to_mesh = instance.to_world.inverse();
    let (from, up) =
        (to_mesh.transform_point3a(point), to_mesh.transform_vector3a(askew(Vec3A::Y)));
    let is_behind = |face: &Face, _| {
        Some((face.intersect(from, up).filter(|it| it.0 > 0.0)?.0, face.normal().dot(up) > 0.0))
    };
    from.is_finite()
        && pieces
            .cast((from, up, f32::MAX), |piece, reach| piece.cast((from, up, reach), is_behind))
            .is_some_and(|it| it.1)
}
