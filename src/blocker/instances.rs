//! Where the blockers that are at rest stand.

use bevy::{
    camera::visibility::RenderLayers,
    ecs::entity::{EntityHashMap, EntityHashSet},
    math::{Affine3A, Vec3A},
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{
    bulk::Bulk,
    bvh::{Bvh, transformed},
    mask::Mask,
    models::Models,
};

/// The most instances in one tree. A change rebuilds only its own.
const GROUP: usize = 512;

#[derive(Clone, PartialEq)]
pub(super) struct Instance {
    pub mesh: AssetId<Mesh>,
    pub to_world: Affine3A,
    pub mask: Option<Mask>,
    /// `None` if it is no part of the [`Scenery`](super::Scenery).
    pub albedo: Option<Vec3>,
    pub layers: RenderLayers,
    /// Bevy's box around the mesh, which says where it will be until its model is built.
    pub bounds: Option<Aabb3d>,
}

impl Instance {
    /// From its box, or else from its origin.
    pub fn distance(&self, point: Vec3A) -> f32 {
        let bounds = self.bounds.map(|it| transformed(it, &self.to_world));
        bounds.map_or(self.to_world.translation, |it| point.min(it.max).max(it.min)).distance(point)
    }

    pub fn bulk(&self, models: &Models) -> Option<Bulk> {
        let bounds = self.bounds.or_else(|| Some(models.get(self.mesh)?.bounds()))?;
        Some(Bulk::of(bounds, &self.to_world))
    }
}

#[derive(Default)]
struct Group {
    members: EntityHashMap<Aabb3d>,
    tree: Option<Bvh<Entity>>,
    is_stale: bool,
}

#[derive(Default)]
pub(super) struct Instances {
    /// Each with its group, once it has a place.
    all: EntityHashMap<(Instance, Option<usize>)>,
    by_mesh: HashMap<AssetId<Mesh>, EntityHashSet>,
    groups: Vec<Group>,
    /// How often each has been given another mesh since it last had triangles.
    swaps: EntityHashMap<u32>,
    /// Where triangles have come or gone in this frame.
    pub changes: Vec<Aabb3d>,
    /// The same for the scenery, and where that has another colour.
    pub scenery_changes: Vec<Aabb3d>,
}

impl Instances {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn get(&self, entity: Entity) -> Option<&Instance> {
        self.all.get(&entity).map(|it| &it.0)
    }

    pub fn bytes(&self) -> usize {
        let trees = self.groups.iter().flat_map(|group| &group.tree).map(Bvh::heap_bytes);
        let each = size_of::<(Entity, Instance, Option<usize>, Entity, Aabb3d, Entity)>();
        trees.sum::<usize>() + self.all.len() * each
    }

    pub fn touching(&self, bounds: Aabb3d, mut visit: impl FnMut(Entity, &Instance)) {
        for tree in self.groups.iter().flat_map(|group| &group.tree) {
            tree.touching(bounds, |&entity| {
                visit(entity, &self.all[&entity].0);
                true
            });
        }
    }

    /// Whether any of those whose box is on a ray `stops` it.
    pub fn any_along(&self, ray: (Vec3A, Vec3A, f32), stops: impl Fn(&Instance) -> bool) -> bool {
        let mut trees = self.groups.iter().flat_map(|group| &group.tree);
        trees.any(|tree| {
            tree.cast(ray, |entity, _| stops(&self.all[entity].0).then_some((0.0, ()))).is_some()
        })
    }

    /// One that gets a new mesh in every frame, as a rope may, would be awaited for ever.
    pub fn awaits(&self, bounds: Aabb3d, models: &Models) -> bool {
        let mut awaits = false;
        self.touching(bounds, |entity, it| {
            awaits |= models.is_awaited(it.mesh)
                && it.bulk(models) != Some(Bulk::Slight)
                && self.swaps.get(&entity).is_none_or(|&swaps| swaps < 2);
        });
        awaits
    }

    pub fn set(&mut self, entity: Entity, instance: Option<Instance>, models: &mut Models) {
        // Lamps need not be traced again for a colour.
        if let Some(((old, group), new)) = self.all.get_mut(&entity).zip(instance.as_ref())
            && std::mem::replace(&mut old.albedo, new.albedo) != new.albedo
        {
            self.scenery_changes.extend(group.map(|group| self.groups[group].members[&entity]));
        }
        if self.get(entity) != instance.as_ref() {
            self.place(entity, instance, models);
        }
    }

    /// Ends the frame's changes, given the meshes whose models it has changed.
    pub fn close(&mut self, rebuilt: &HashSet<AssetId<Mesh>>, models: &mut Models) {
        let users = rebuilt.iter().filter_map(|mesh| self.by_mesh.get(mesh)).flatten();
        for entity in Vec::from_iter(users.copied()) {
            self.place(entity, self.get(entity).cloned(), models);
        }
        for group in self.groups.iter_mut().filter(|group| group.is_stale) {
            let members: Vec<_> = group.members.keys().copied().collect();
            (group.tree, group.is_stale) = (Bvh::new(&members, |it| group.members[it]), false);
        }
    }

    fn place(&mut self, entity: Entity, instance: Option<Instance>, models: &mut Models) {
        let mut swaps = self.swaps.remove(&entity).unwrap_or(0);
        if let Some((old, group)) = self.all.remove(&entity) {
            swaps = swaps
                .saturating_add(instance.as_ref().is_some_and(|it| it.mesh != old.mesh).into());
            let users = self.by_mesh.entry(old.mesh).or_default();
            if users.remove(&entity) && users.is_empty() {
                self.by_mesh.remove(&old.mesh);
            }
            if let Some(group) = group {
                let bounds = self.groups[group].members.remove(&entity);
                self.changes.extend(bounds);
                self.scenery_changes.extend(old.albedo.and(bounds));
                self.groups[group].is_stale = true;
            }
        }
        let Some(instance) = instance else { return };
        self.by_mesh.entry(instance.mesh).or_default().insert(entity);
        models.request(instance.mesh);
        let awaited = instance.bounds.filter(|_| models.is_awaited(instance.mesh));
        self.swaps.extend((awaited.is_some() && swaps > 0).then_some((entity, swaps)));
        let bounds = models.get(instance.mesh).map(Bvh::bounds).or(awaited);
        let is_near = |it: &Aabb3d| it.min.abs().max(it.max.abs()).cmple(Vec3A::splat(1e9)).all();
        let bounds = bounds.map(|it| transformed(it, &instance.to_world)).filter(is_near);
        let group = bounds.map(|bounds| {
            // What keeps moving thus gathers in the last few.
            let roomy = self.groups.iter().rposition(|group| group.members.len() < GROUP);
            let index = roomy.unwrap_or(self.groups.len());
            self.groups.resize_with(self.groups.len().max(index + 1), default);
            self.groups[index].members.insert(entity, bounds);
            self.groups[index].is_stale = true;
            self.changes.push(bounds);
            self.scenery_changes.extend(instance.albedo.map(|_| bounds));
            index
        });
        self.all.insert(entity, (instance, group));
    }
}
