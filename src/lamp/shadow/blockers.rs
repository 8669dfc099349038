//! The triangles that stop light, and rays against them.

use std::{collections::VecDeque, sync::Arc};

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    math::{Affine3A, Vec3A, bounding::Aabb3d},
    mesh::{Indices, PrimitiveTopology},
    platform::time::Instant,
    prelude::*,
};
use obvhs::{
    Boundable,
    aabb::Aabb,
    bvh2::Bvh2,
    ploc::{PlocBuilder, PlocSearchDistance, SortPrecision},
    ray::{Ray, RayHit},
    triangle::Triangle,
};

use crate::lamp::record::Record;

/// A mesh is taken in pieces of this many triangles, so that no frame has to take all of a large one.
const PIECE: usize = 2048;

/// Items in the order of a bounding volume hierarchy's leaves.
struct Tree<T> {
    bvh: Bvh2,
    items: Vec<T>,
}

impl<T: Boundable + Clone> Tree<T> {
    fn new(items: &[T]) -> Option<Self> {
        if items.is_empty() {
            return None;
        }
        // `build_bvh2` would do, but it reads `std::time`, which panics in a browser.
        let (search, order) = (PlocSearchDistance::Low, (0..items.len() as u32).collect());
        let bvh = PlocBuilder::new().build(search, items, order, SortPrecision::U64, 0);
        let items = bvh.primitive_indices.iter().map(|&index| items[index as usize].clone());
        Some(Self { items: items.collect(), bvh })
    }

    /// Calls `visit` on items whose leaf touches `bounds`, until it returns false.
    fn touching(&self, bounds: Aabb3d, mut visit: impl FnMut(&T) -> bool) {
        let bounds = Aabb::new(convert(bounds.min), convert(bounds.max));
        self.bvh.aabb_traverse(bounds, |bvh, node| {
            let node = &bvh.nodes[node as usize];
            self.items[node.first_index as usize..][..node.prim_count as usize]
                .iter()
                .all(&mut visit)
        });
    }
}

#[derive(Clone)]
struct Piece(Arc<Tree<Triangle>>);

impl Piece {
    fn bounds(&self) -> Aabb3d {
        Aabb3d { min: convert(self.aabb().min), max: convert(self.aabb().max) }
    }
}

/// Between our vectors and the BVH library's, which may be of another version of `glam`.
fn convert<T: From<[f32; 3]>>(vector: impl Into<[f32; 3]>) -> T {
    vector.into().into()
}

impl Boundable for Piece {
    fn aabb(&self) -> Aabb {
        *self.0.bvh.nodes[0].aabb()
    }
}

struct Blocker {
    mesh: AssetId<Mesh>,
    to_world: Affine3A,
    pieces: Vec<Piece>,
    /// The pieces that will replace `pieces`, and the first triangle that is not among them yet.
    rebuild: Option<(Vec<Piece>, usize)>,
}

#[derive(Default)]
pub(crate) struct Blockers {
    blockers: EntityHashMap<Blocker>,
    queue: VecDeque<Entity>,
    pieces: Option<Tree<Piece>>,
    /// Where triangles have come or gone since `pieces` was built.
    changes: Vec<Aabb3d>,
}

impl Blockers {
    pub fn is_empty(&self) -> bool {
        self.blockers.is_empty()
    }

    pub fn is_built(&self) -> bool {
        self.queue.is_empty()
    }

    pub(super) fn set(
        &mut self,
        entity: Entity,
        mesh: AssetId<Mesh>,
        to_world: Affine3A,
        edited: bool,
    ) {
        let new =
            || Blocker { mesh: AssetId::invalid(), to_world, pieces: Vec::new(), rebuild: None };
        let blocker = self.blockers.entry(entity).or_insert_with(new);
        if edited || blocker.mesh != mesh || (blocker.to_world != to_world && to_world.is_finite())
        {
            (blocker.mesh, blocker.to_world) = (mesh, to_world);
            match blocker.rebuild.replace(default()) {
                None => self.queue.push_back(entity),
                // One that is too large for a frame, and never rests, must not hold up the others.
                Some(_) if self.queue.front() == Some(&entity) => self.queue.rotate_left(1),
                Some(_) => {}
            }
        }
    }

    pub(super) fn retain(&mut self, entities: &EntityHashSet) {
        if entities.len() < self.blockers.len() {
            for (_, gone) in self.blockers.extract_if(|entity, _| !entities.contains(entity)) {
                self.changes.extend(gone.pieces.iter().map(Piece::bounds));
            }
            self.queue.retain(|entity| entities.contains(entity));
        }
    }

    /// Takes in meshes until the deadline, and returns where the triangles have changed.
    pub(super) fn build(&mut self, meshes: &Assets<Mesh>, deadline: Instant) -> Vec<Aabb3d> {
        while let Some(blocker) = self.queue.front().and_then(|first| self.blockers.get_mut(first))
        {
            let (mut pieces, first) = blocker.rebuild.take().unwrap_or_default();
            match meshes.get(blocker.mesh).and_then(|mesh| triangles(mesh, blocker.to_world, first))
            {
                Some(triangles) => {
                    pieces.extend(Tree::new(&triangles).map(|tree| Piece(Arc::new(tree))));
                    blocker.rebuild = Some((pieces, first + PIECE));
                }
                None => {
                    self.changes.extend(blocker.pieces.iter().chain(&pieces).map(Piece::bounds));
                    blocker.pieces = pieces;
                    self.queue.pop_front();
                }
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        if !self.changes.is_empty() {
            let pieces = self.blockers.values().flat_map(|blocker| &blocker.pieces);
            self.pieces = Tree::new(&pieces.cloned().collect::<Vec<_>>());
        }
        std::mem::take(&mut self.changes)
    }

    /// What may stop the light of a lamp, or `None` if nothing is in its reach.
    pub(super) fn around(&self, lamp: &Record) -> Option<Surroundings> {
        let (min, max) = lamp.bounds();
        self.within(lamp, Aabb3d { min, max })
    }

    /// Whether a blocker stands between a lamp and a point, which may lie on a blocker.
    pub fn hides(&self, lamp: &Record, point: Vec3A) -> bool {
        let (direction, length) = (point - lamp.position()).normalize_and_length();
        let bounds = Aabb3d { min: point.min(lamp.position()), max: point.max(lamp.position()) };
        let reach = length * 0.999 - 0.01;
        self.within(lamp, bounds).is_some_and(|near| near.distance(direction, reach) < reach)
    }

    fn within(&self, lamp: &Record, bounds: Aabb3d) -> Option<Surroundings> {
        let mut pieces = Vec::new();
        self.pieces.as_ref()?.touching(bounds, |piece| {
            piece.0.touching(bounds, |_| {
                pieces.push(piece.clone());
                false
            });
            true
        });
        let (origin, clearance) = (lamp.position(), clearance(lamp));
        (!pieces.is_empty()).then_some(Surroundings { pieces, origin, clearance })
    }
}

/// How close a triangle must be to a lamp to count as its housing or post.
pub(crate) fn clearance(lamp: &Record) -> f32 {
    (lamp.range() / 24.0).min(0.5)
}

/// The blockers around one lamp.
pub(super) struct Surroundings {
    pieces: Vec<Piece>,
    origin: Vec3A,
    clearance: f32,
}

impl Surroundings {
    /// How far the lamp can see in a direction, up to `reach`.
    pub fn distance(&self, direction: Vec3A, reach: f32) -> f32 {
        // A ray exactly along the seam of two triangles can miss both, and grids line up so.
        let skewed = (direction + Vec3A::new(3.1e-5, 1.7e-5, 2.3e-5)).normalize();
        let mut ray = Ray::new(convert(self.origin), convert(skewed), 0.0, reach);
        for Piece(tree) in &self.pieces {
            let mut hit = RayHit::none();
            let intersect = |ray: &Ray, index: usize| {
                let triangle = &tree.items[index];
                let distance = triangle.intersect(ray);
                if distance < ray.tmax && !self.is_fitting(triangle) {
                    distance
                } else {
                    f32::INFINITY
                }
            };
            if tree.bvh.ray_traverse(ray, &mut hit, intersect) {
                ray.tmax = hit.t;
            }
        }
        ray.tmax
    }

    fn is_fitting(&self, triangle: &Triangle) -> bool {
        let bounds = triangle.aabb();
        let [low, high] = [bounds.min, bounds.max].map(|at| convert::<Vec3A>(at) - self.origin);
        low.min(-high).with_y(high.y.min(-low.y)).min_element() > -self.clearance
    }
}

/// Up to a piece of a mesh's triangles in world space, or `None` if there are none from `first` on.
fn triangles(mesh: &Mesh, to_world: Affine3A, first: usize) -> Option<Vec<Triangle>> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?;
    let indices = mesh.try_indices_option().ok()?;
    let corners = indices.map_or(positions.len(), Indices::len);
    let (stride, count) = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => (3, corners / 3),
        PrimitiveTopology::TriangleStrip => (1, corners.saturating_sub(2)),
        _ => return None,
    };
    let corner = |corner: usize| {
        let index = match indices {
            Some(Indices::U16(indices)) => indices[corner].into(),
            Some(Indices::U32(indices)) => indices[corner] as usize,
            None => corner,
        };
        let point = to_world.transform_point3a((*positions.get(index)?).into());
        point.abs().cmple(Vec3A::splat(1e9)).all().then_some(point)
    };
    let triangle = |index: usize| {
        let [v0, v1, v2] = [0, 1, 2].map(|offset| corner(index * stride + offset));
        let (a, b, c) = (v0?, v1?, v2?);
        let triangle = Triangle { v0: convert(a), v1: convert(b), v2: convert(c) };
        ((b - a).cross(c - a) != Vec3A::ZERO).then_some(triangle)
    };
    (first < count).then(|| (first..count.min(first + PIECE)).filter_map(triangle).collect())
}
