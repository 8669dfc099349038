//! The triangles that stop light, kept in step with their meshes a little at a time.

use std::collections::VecDeque;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    math::{Affine3A, Vec3A},
    platform::time::Instant,
    prelude::*,
};

use super::{
    bvh::Bvh,
    piece::{PIECE, Piece, triangles},
    rays::Surroundings,
};

#[derive(Default)]
struct Blocker {
    mesh: Option<AssetId<Mesh>>,
    /// Where it stood when its triangles were taken.
    to_world: Affine3A,
    pieces: Vec<Piece>,
    /// The pieces that will replace `pieces`, and the first triangle that is not among them yet.
    rebuild: Option<(Vec<Piece>, usize)>,
}

#[derive(Resource, Default)]
pub(crate) struct Blockers {
    /// When this frame's work on them should end. While it is `None`, none are kept.
    pub deadline: Option<Instant>,
    blockers: EntityHashMap<Blocker>,
    queue: VecDeque<Entity>,
    pieces: Option<Bvh<Piece>>,
    changes: Vec<Aabb3d>,
}

impl Blockers {
    pub fn is_empty(&self) -> bool {
        self.blockers.is_empty()
    }

    pub fn is_built(&self) -> bool {
        self.queue.is_empty()
    }

    /// Where triangles have come or gone in this frame.
    pub fn changes(&self) -> &[Aabb3d] {
        &self.changes
    }

    /// What may stop the light of a lamp within `bounds`, or `None` if nothing is there.
    pub fn around(&self, lamp: Vec3A, range: f32, bounds: Aabb3d) -> Option<Surroundings> {
        Surroundings::new(self.pieces.as_ref()?, lamp, range, bounds)
    }

    /// Whether a blocker stands between a lamp and a point, which may lie on a blocker.
    pub fn hides(&self, lamp: Vec3A, range: f32, point: Vec3A) -> bool {
        let (direction, length) = (point - lamp).normalize_and_length();
        let (bounds, reach) =
            (Aabb3d { min: point.min(lamp), max: point.max(lamp) }, length * 0.999 - 0.01);
        self.around(lamp, range, bounds).is_some_and(|near| near.distance(direction, reach) < reach)
    }

    /// Takes every blocker's entity, mesh, place and whether the mesh was edited.
    pub(super) fn follow(
        &mut self,
        all: impl Iterator<Item = (Entity, AssetId<Mesh>, Affine3A, bool)>,
    ) {
        self.changes.clear();
        let seen: EntityHashSet = all.inspect(|&it| self.set(it)).map(|it| it.0).collect();
        if seen.len() < self.blockers.len() {
            for (_, gone) in self.blockers.extract_if(|entity, _| !seen.contains(entity)) {
                self.changes.extend(gone.pieces.iter().map(Piece::bounds));
            }
            self.queue.retain(|entity| seen.contains(entity));
        }
    }

    fn set(
        &mut self,
        (entity, mesh, to_world, is_edited): (Entity, AssetId<Mesh>, Affine3A, bool),
    ) {
        let blocker = self.blockers.entry(entity).or_default();
        let is_same_mesh = !is_edited && blocker.mesh == Some(mesh);
        if is_same_mesh && !to_world.is_finite() {
            return;
        }
        // What has only slid keeps its triangles, and so is right in the very frame.
        let offset = to_world.translation - blocker.to_world.translation;
        if is_same_mesh && blocker.to_world.matrix3 == to_world.matrix3 && offset.length() < 1e6 {
            let is_built = blocker.rebuild.is_none();
            for piece in blocker.pieces.iter_mut().filter(|it| is_built && it.offset != offset) {
                self.changes.extend([piece.bounds(), piece.triangles.bounds(offset)]);
                piece.offset = offset;
            }
            return;
        }
        (blocker.mesh, blocker.to_world) = (Some(mesh), to_world);
        self.queue.extend(blocker.rebuild.replace(default()).is_none().then_some(entity));
    }

    /// Takes in meshes until the deadline.
    pub(super) fn build(&mut self, meshes: &Assets<Mesh>) {
        while let Some(blocker) = self.queue.front().and_then(|first| self.blockers.get_mut(first))
        {
            let (mut pieces, first) = blocker.rebuild.take().unwrap_or_default();
            let mesh = blocker.mesh.and_then(|mesh| meshes.get(mesh));
            if let Some(triangles) = mesh.and_then(|mesh| triangles(mesh, blocker.to_world, first))
            {
                pieces.extend(Piece::new(&triangles));
                blocker.rebuild = Some((pieces, first + PIECE));
                // A large one, which may never rest, must not hold up the others.
                self.queue.rotate_left(usize::from(triangles.len() > PIECE / 2));
            } else {
                self.changes.extend(blocker.pieces.iter().chain(&pieces).map(Piece::bounds));
                blocker.pieces = pieces;
                self.queue.pop_front();
            }
            if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
        if !self.changes.is_empty() {
            let pieces = self.blockers.values().flat_map(|blocker| &blocker.pieces);
            self.pieces = Bvh::new(&pieces.cloned().collect::<Vec<_>>(), Piece::bounds);
        }
    }
}
