//! Rays from a lamp against the blockers around it. The lamp is at the origin.

use std::sync::OnceLock;

use bevy::{
    math::{Affine3A, FloatOrd, Vec3A},
    prelude::*,
};

use super::{
    anchor::{Anchor, Movers},
    bvh::{Bvh, transformed, with_volume},
    face::{Face, Hit},
    fixture::{self, Wall},
    instances::Instance,
    mask::Mask,
    pieces::Piece,
};

/// Added to each ray. One exactly along the side of a box can miss it, and grids line up so.
const ASKEW: Vec3A = vec3a(3.1e-5, 1.7e-5, 2.3e-5);

/// A piece of a blocker.
#[derive(Clone)]
pub(super) struct Nearby {
    piece: Piece,
    to_lamp: Affine3A,
    to_mesh: Affine3A,
    mask: Option<Mask>,
    /// Its mesh, if that is in motion.
    mover: Option<Entity>,
}

/// One of those around a lamp.
pub(crate) struct Triangle {
    pub corners: [Vec3A; 3],
    pub is_masked: bool,
}

/// A place among them: a piece, and a triangle of that.
#[derive(Default)]
pub(crate) struct Cursor(usize, usize);

impl Nearby {
    /// Adds those of an instance's pieces that have triangles within `bounds` of the world.
    pub fn collect(
        (instance, mover): (&Instance, Option<Entity>),
        pieces: &Bvh<Piece>,
        (lamp, bounds): (Vec3A, Aabb3d),
        found: &mut Vec<Self>,
    ) {
        let Affine3A { matrix3, translation } = instance.to_world;
        let to_lamp = Affine3A { matrix3: with_volume(matrix3), translation: translation - lamp };
        let Some(to_mesh) = Some(to_lamp.inverse()).filter(Affine3A::is_finite) else { return };
        let bounds =
            transformed(Aabb3d { min: bounds.min - lamp, max: bounds.max - lamp }, &to_mesh);
        pieces.touching(bounds, |piece| {
            piece.touching(bounds, |_| {
                found.push(Self {
                    piece: piece.clone(),
                    to_lamp,
                    to_mesh,
                    mask: instance.mask.clone(),
                    mover,
                });
                false
            });
            true
        });
    }

    fn corners(&self, face: &Face) -> [Vec3A; 3] {
        face.corners.map(|it| self.to_lamp.transform_point3a(it.into()))
    }
}

/// Whether a point is inside a mesh: the first face above it is seen from behind.
pub(super) fn encloses(instance: &Instance, pieces: &Bvh<Piece>, point: Vec3A) -> bool {
    let to_mesh = instance.to_world.inverse();
    let (from, up) =
        (to_mesh.transform_point3a(point), to_mesh.transform_vector3a(Vec3A::Y + ASKEW));
    let is_behind = |face: &Face, _| {
        Some((face.intersect(from, up).filter(|it| it.0 > 0.0)?.0, face.normal().dot(up) > 0.0))
    };
    from.is_finite()
        && pieces
            .cast((from, up, f32::MAX), |piece, reach| piece.cast((from, up, reach), is_behind))
            .is_some_and(|it| it.1)
}

/// The blockers around one lamp.
pub(crate) struct Surroundings {
    pieces: Bvh<Nearby>,
    clearance: f32,
    /// Looked for when a ray first meets something that may be the lamp's fixture.
    walls: OnceLock<Vec<Wall>>,
}

impl Surroundings {
    pub(super) fn new(pieces: &[Nearby], clearance: f32) -> Option<Self> {
        let pieces = Bvh::new(pieces, |it| transformed(it.piece.bounds(), &it.to_lamp))?;
        Some(Self { pieces, clearance, walls: OnceLock::new() })
    }

    /// What stops the lamp's light in a direction, within `reach`.
    pub fn cast(&self, direction: Vec3A, reach: f32) -> Option<Hit> {
        let met = self.first((Vec3A::ZERO, direction, reach), |hit, face, near| {
            !fixture::may_be(hit.point, || near.corners(face), self.clearance)
                || self.walls().iter().any(|wall| wall.has(hit))
        });
        met.map(|it| it.0)
    }

    /// Whether a solid surface at this point may let the light through, as the lamp's fixture.
    #[inline]
    pub fn may_pass(&self, point: Vec3A) -> bool {
        fixture::is_in_line(point, self.clearance)
    }

    pub fn triangle_count(&self) -> usize {
        self.pieces.items().iter().map(|it| it.piece.items().len()).sum()
    }

    /// Some may be out of the lamp's reach.
    #[inline]
    pub fn next_triangle(&self, Cursor(piece, face): &mut Cursor) -> Option<Triangle> {
        let near = self.pieces.items().get(*piece)?;
        let faces = near.piece.items();
        let corners = near.corners(&faces[*face]);
        (*piece, *face) =
            if *face + 1 < faces.len() { (*piece, *face + 1) } else { (*piece + 1, 0) };
        Some(Triangle { corners, is_masked: near.mask.is_some() })
    }

    /// `to_world` says where a mesh is.
    pub(super) fn movers(
        &self,
        reach: f32,
        to_world: impl Fn(Entity) -> Option<Affine3A>,
    ) -> Movers {
        let moves = || self.pieces.items().iter().map(|it| it.mover.is_some());
        if !moves().any(|it| it) {
            return default();
        }
        let ways = Vec3A::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let met = ways.filter_map(|way| self.first((Vec3A::ZERO, way, reach), |_, _, _| true));
        let nearest = met.min_by_key(|it| FloatOrd(it.0.point.length())).and_then(|it| it.1);
        let anchor = nearest.and_then(|mesh| Some(Anchor { mesh, to_world: to_world(mesh)? }));
        Movers { anchor, is_mixed: anchor.is_none() || !moves().all(|it| it) }
    }

    pub(super) fn has_wall(&self) -> bool {
        !self.walls().is_empty()
    }

    fn walls(&self) -> &[Wall] {
        let cast = |origin, direction, reach| {
            self.first((origin, direction, reach), |_, _, _| true).map(|it| it.0)
        };
        self.walls.get_or_init(|| fixture::walls(self.clearance, cast))
    }

    /// With the mesh, if that is in motion.
    fn first(
        &self,
        (origin, direction, reach): (Vec3A, Vec3A, f32),
        stops: impl Fn(&Hit, &Face, &Nearby) -> bool,
    ) -> Option<(Hit, Option<Entity>)> {
        let direction = direction + ASKEW;
        // A lamp that lies in a surface shines on both sides of it.
        let least = 1e-3 * self.clearance;
        let met = self.pieces.cast((origin, direction, reach), |near, reach| {
            let from = near.to_mesh.transform_point3a(origin);
            let along = near.to_mesh.transform_vector3a(direction);
            near.piece.cast((from, along, reach), |face, reach| {
                let (distance, uv) =
                    face.intersect(from, along).filter(|it| (least..reach).contains(&it.0))?;
                let normal = near.to_mesh.matrix3.transpose() * face.normal().normalize();
                let normal = normal.try_normalize()? * normal.dot(direction).signum();
                let hit = Hit { point: origin + direction * distance, normal };
                let is_solid = near.mask.as_ref().is_none_or(|mask| mask.is_solid(uv));
                (is_solid && stops(&hit, face, near)).then_some((distance, (hit, near.mover)))
            })
        });
        met.map(|it| it.1)
    }
}
