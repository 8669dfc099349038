//! Rays from a lamp against the blockers around it. The lamp is at the origin.

use std::sync::OnceLock;

use bevy::{
    math::{Affine3A, FloatOrd, Vec3A},
    prelude::*,
};

use super::{
    anchor::{Anchor, Movers},
    bvh::Bvh,
    face::{Face, Hit},
    fixture::{self, Wall},
    nearby::{Met, Nearby, askew},
};

/// One of those around a lamp.
pub(crate) struct Triangle {
    pub corners: [Vec3A; 3],
    pub is_masked: bool,
}

/// A place among them: a piece, and a triangle of that.
#[derive(Default)]
pub(crate) struct Cursor(usize, usize);

/// The blockers around one lamp.
pub(crate) struct Surroundings {
    pieces: Bvh<Nearby>,
    clearance: f32,
    /// Looked for when a ray first meets something that may be the lamp's fixture.
    walls: OnceLock<Vec<Wall>>,
}

impl Surroundings {
    pub(super) fn new(pieces: &[Nearby], clearance: f32) -> Option<Self> {
        let pieces = Bvh::new(pieces, Nearby::bounds)?;
        Some(Self { pieces, clearance, walls: OnceLock::new() })
    }

    /// What stops the lamp's light in a direction, within `reach`.
    pub fn cast(&self, direction: Vec3A, reach: f32) -> Option<Hit> {
        self.meet(direction, reach).map(|it| it.hit)
    }

    /// The same, with its colour.
    #[inline]
    pub fn meet(&self, direction: Vec3A, reach: f32) -> Option<Met> {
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
        let moves = || self.pieces.items().iter().map(|it| it.is_moving);
        if !moves().any(|it| it) {
            return default();
        }
        let ways = Vec3A::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let met = ways.filter_map(|way| self.first((Vec3A::ZERO, way, reach), |_, _, _| true));
        let nearest = met.min_by_key(|it| FloatOrd(it.0.hit.point.length())).and_then(|it| it.1);
        let anchor = nearest.and_then(|mesh| Some(Anchor { mesh, to_world: to_world(mesh)? }));
        Movers { anchor, is_mixed: anchor.is_none() || !moves().all(|it| it) }
    }

    pub(super) fn has_wall(&self) -> bool {
        !self.walls().is_empty()
    }

    fn walls(&self) -> &[Wall] {
        let cast = |origin, direction, reach| {
            self.first((origin, direction, reach), |_, _, _| true).map(|it| it.0.hit)
        };
        self.walls.get_or_init(|| fixture::walls(self.clearance, cast))
    }

    /// With the mesh, if that is in motion.
    fn first(
        &self,
        (origin, direction, reach): (Vec3A, Vec3A, f32),
        stops: impl Fn(&Hit, &Face, &Nearby) -> bool,
    ) -> Option<(Met, Option<Entity>)> {
        let direction = askew(direction);
        // A lamp that lies in a surface shines on both sides of it.
        let least = 1e-3 * self.clearance;
        let met = self.pieces.cast((origin, direction, reach), |near, reach| {
            let (distance, met) =
                near.cast((origin, direction, reach), least, |hit, face| stops(hit, face, near))?;
            Some((distance, (met, near.is_moving.then_some(near.mesh))))
        });
        met.map(|it| it.1)
    }
}
