//! A bounding volume hierarchy of anything.

use bevy::{math::Affine3A, prelude::*};
use obvhs::{
    aabb::Aabb,
    bvh2::{Bvh2, leaf_collapser::collapse, node::Bvh2Node},
    ploc::{PlocBuilder, PlocSearchDistance, SortPrecision},
};

pub(crate) struct Bvh<T> {
    tree: Bvh2,
    /// In the order of the leaves.
    items: Vec<T>,
}

/// Between our vectors and the library's, which may be of another version of `glam`.
#[inline(always)]
fn convert<T: From<[f32; 3]>>(vector: impl Into<[f32; 3]>) -> T {
    vector.into().into()
}

fn their_box(bounds: Aabb3d) -> Aabb {
    Aabb::new(convert(bounds.min), convert(bounds.max))
}

impl<T: Clone> Bvh<T> {
    /// `None` if there are no items.
    pub fn new(items: &[T], bounds: impl Fn(&T) -> Aabb3d) -> Option<Self> {
        Self::with_leaves(items, bounds, 1)
    }

    /// With up to `most` items in a leaf, which takes longer to build and less memory.
    pub(super) fn with_leaves(
        items: &[T],
        bounds: impl Fn(&T) -> Aabb3d,
        most: u32,
    ) -> Option<Self> {
        let boxes: Vec<_> = items.iter().map(|item| their_box(bounds(item))).collect();
        // `build_bvh2` would do, but it reads `std::time`, which panics in a browser.
        let (search, order) = (PlocSearchDistance::Low, (0..items.len() as u32).collect());
        let mut tree = (!items.is_empty())
            .then(|| PlocBuilder::new().build(search, &boxes, order, SortPrecision::U64, 0))?;
        collapse(&mut tree, most, 2.0);
        tree.nodes.shrink_to_fit();
        let items = tree.primitive_indices.iter().map(|&index| items[index as usize].clone());
        Some(Self { items: items.collect(), tree })
    }

    pub fn bounds(&self) -> Aabb3d {
        let root = self.tree.nodes[0].aabb();
        Aabb3d { min: convert(root.min), max: convert(root.max) }
    }

    pub(super) fn items(&self) -> &[T] {
        &self.items
    }

    pub fn heap_bytes(&self) -> usize {
        let Bvh2 { nodes, primitive_indices, .. } = &self.tree;
        size_of_val(&nodes[..]) + size_of_val(&primitive_indices[..]) + size_of_val(&self.items[..])
    }

    /// Calls `visit` on items whose leaf touches `bounds`, until it returns false.
    pub fn touching(&self, bounds: Aabb3d, mut visit: impl FnMut(&T) -> bool) {
        self.tree.aabb_traverse(their_box(bounds), |tree, node| {
            let node = &tree.nodes[node as usize];
            self.items[node.first_index as usize..][..node.prim_count as usize]
                .iter()
                .all(&mut visit)
        });
    }

    /// The nearest of what `meet` finds in the items along a ray. That is given how far to look, and
    /// returns the distance, in lengths of `direction`.
    #[inline]
    pub(super) fn cast<H>(
        &self,
        (origin, direction, reach): (Vec3A, Vec3A, f32),
        mut meet: impl FnMut(&T, f32) -> Option<(f32, H)>,
    ) -> Option<(f32, H)> {
        let away_from_zero = direction.abs().max(Vec3A::splat(1e-20)).copysign(direction);
        let mut walk = Walk { origin, inverse: away_from_zero.recip(), reach, nearest: None };
        if walk.entry(&self.tree.nodes[0]) <= reach {
            self.descend(&self.tree.nodes[0], &mut walk, &mut meet);
        }
        walk.nearest.map(|it| (walk.reach, it))
    }

    /// The library's own walk clears a stack for each ray, which is most of the work in a small tree.
    fn descend<'a, H>(
        &'a self,
        mut node: &'a Bvh2Node,
        walk: &mut Walk<H>,
        meet: &mut impl FnMut(&T, f32) -> Option<(f32, H)>,
    ) {
        while !node.is_leaf() {
            let [first, second] =
                [0, 1].map(|child| &self.tree.nodes[node.first_index as usize + child]);
            let (mut near, mut far) = ((walk.entry(first), first), (walk.entry(second), second));
            if far.0 < near.0 {
                std::mem::swap(&mut near, &mut far);
            }
            node = near.1;
            if far.0 < walk.reach {
                self.descend(near.1, walk, meet);
                (near, node) = (far, far.1);
            }
            if near.0 >= walk.reach {
                return;
            }
        }
        for item in &self.items[node.first_index as usize..][..node.prim_count as usize] {
            if let Some((distance, met)) = meet(item, walk.reach).filter(|it| it.0 < walk.reach) {
                (walk.reach, walk.nearest) = (distance, Some(met));
            }
        }
    }
}

/// A ray on its way through a tree.
struct Walk<H> {
    origin: Vec3A,
    inverse: Vec3A,
    /// How far it has yet to look, and what it has met there.
    reach: f32,
    nearest: Option<H>,
}

impl<H> Walk<H> {
    /// Where it enters a node's box, or infinity.
    #[inline(always)]
    fn entry(&self, node: &Bvh2Node) -> f32 {
        let (low, high): (Vec3A, Vec3A) = (convert(node.aabb().min), convert(node.aabb().max));
        let (low, high) = ((low - self.origin) * self.inverse, (high - self.origin) * self.inverse);
        let entry = low.min(high).max(Vec3A::ZERO).max_element();
        if entry <= low.max(high).min_element() { entry } else { f32::INFINITY }
    }
}

/// The box around a box that has been moved, turned and scaled.
pub(super) fn transformed(bounds: Aabb3d, by: &Affine3A) -> Aabb3d {
    let centre = by.transform_point3a(bounds.min.midpoint(bounds.max));
    around(centre, by.matrix3.abs() * (bounds.max - bounds.min) / 2.0)
}

/// Unlike `Aabb3d::new`, it does not panic in a debug build on what a scale of zero or NaN gives.
pub(super) fn around(centre: Vec3A, half_size: Vec3A) -> Aabb3d {
    Aabb3d { min: centre - half_size, max: centre + half_size }
}

/// A mesh that is scaled flat along one axis is still a wall.
pub(super) fn with_volume(mut axes: Mat3A) -> Mat3A {
    for axis in 0..3 {
        if axes.col(axis) == Vec3A::ZERO {
            let (first, second) = (axes.col((axis + 1) % 3), axes.col((axis + 2) % 3));
            *axes.col_mut(axis) = first.normalize_or_zero().cross(second) * 1e-4;
        }
    }
    axes
}
