//! A bounding volume hierarchy of anything.

use bevy::{math::Vec3A, shape::Aabb3d};
use obvhs::{
    aabb::Aabb,
    bvh2::Bvh2,
    ploc::{PlocBuilder, PlocSearchDistance, SortPrecision},
    ray::{Ray, RayHit},
};

pub(crate) struct Bvh<T> {
    tree: Bvh2,
    /// In the order of the leaves.
    items: Vec<T>,
}

/// Between our vectors and the library's, which may be of another version of `glam`.
pub(super) fn convert<T: From<[f32; 3]>>(vector: impl Into<[f32; 3]>) -> T {
    vector.into().into()
}

fn their_box(bounds: Aabb3d) -> Aabb {
    Aabb::new(convert(bounds.min), convert(bounds.max))
}

impl<T: Clone> Bvh<T> {
    /// `None` if there are no items.
    pub fn new(items: &[T], bounds: impl Fn(&T) -> Aabb3d) -> Option<Self> {
        let boxes: Vec<_> = items.iter().map(|item| their_box(bounds(item))).collect();
        // `build_bvh2` would do, but it reads `std::time`, which panics in a browser.
        let (search, order) = (PlocSearchDistance::Low, (0..items.len() as u32).collect());
        let tree = (!items.is_empty())
            .then(|| PlocBuilder::new().build(search, &boxes, order, SortPrecision::U64, 0))?;
        let items = tree.primitive_indices.iter().map(|&index| items[index as usize].clone());
        Some(Self { items: items.collect(), tree })
    }

    pub fn bounds(&self, offset: Vec3A) -> Aabb3d {
        let root = self.tree.nodes[0].aabb();
        Aabb3d {
            min: offset + convert::<Vec3A>(root.min),
            max: offset + convert::<Vec3A>(root.max),
        }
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

    /// The least `distance` of an item along the ray, or else the ray's length.
    pub(super) fn cast(&self, ray: Ray, distance: impl Fn(&Ray, &T) -> f32) -> f32 {
        let mut hit = RayHit::none();
        self.tree.ray_traverse(ray, &mut hit, |ray, index| distance(ray, &self.items[index]));
        hit.t.min(ray.tmax)
    }
}
