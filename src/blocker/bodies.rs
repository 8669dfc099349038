//! The things that move. They cast shadows as a few solids each, so that no lamp is traced again.

use std::sync::OnceLock;

use bevy::{camera::visibility::RenderLayers, ecs::entity::EntityHashMap, math::Vec3A, prelude::*};

use super::{bvh::Bvh, fixture, light::Light, solid::Solid};

/// A lamp or a point that is within so many metres of a body's solid is on that body.
const TOUCH: f32 = 0.03;

pub(crate) struct Body {
    pub solids: Vec<Solid>,
    pub bounds: Aabb3d,
    layers: RenderLayers,
    /// Whether its solids are walls, which hold in the light of a lamp that it carries.
    is_cabin: bool,
}

impl Body {
    /// A body does not block a lamp that it carries, or whose fixture it is a part of.
    pub fn blocks(&self, light: &Light) -> bool {
        let carries = || {
            self.is_around(light.position)
                && self.solids.iter().any(|it| it.distance(light.position) < TOUCH)
        };
        let Aabb3d { min, max } = self.bounds;
        let around_lamp = Aabb3d { min: min - light.position, max: max - light.position };
        let is_fixture = fixture::may_be_all_of(around_lamp, fixture::clearance(light.range));
        self.layers.intersects(light.layers) && !is_fixture && (self.is_cabin || !carries())
    }

    fn is_around(&self, point: Vec3A) -> bool {
        self.bounds.closest_point(point).distance(point) < TOUCH
    }
}

#[derive(Default)]
pub(super) struct Bodies {
    all: EntityHashMap<Body>,
    /// Built when a query first needs it.
    tree: OnceLock<Option<Bvh<Entity>>>,
}

impl Bodies {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Entity, &Body)> {
        self.all.iter()
    }

    pub fn contains(&self, entity: Entity) -> bool {
        self.all.contains_key(&entity)
    }

    pub fn set(
        &mut self,
        entity: Entity,
        solids: impl Iterator<Item = Solid>,
        layers: RenderLayers,
        is_cabin: bool,
    ) {
        let mut kept = self.remove(entity).map(|it| it.solids).unwrap_or_default();
        kept.clear();
        kept.extend(solids);
        if let Some(bounds) = kept.iter().map(Solid::bounds).reduce(|all, it| all.merge(&it)) {
            self.all.insert(entity, Body { solids: kept, bounds, layers, is_cabin });
        }
    }

    pub fn remove(&mut self, entity: Entity) -> Option<Body> {
        self.tree.take();
        self.all.remove(&entity)
    }

    /// The share of a lamp's light that they let through to a point. One that is not on a
    /// surface is not shaded by a body that it is in.
    pub fn transmittance(&self, light: &Light, point: Vec3A, is_on_surface: bool) -> f32 {
        let build =
            || Bvh::new(&Vec::from_iter(self.all.keys().copied()), |it| self.all[it].bounds);
        let Some(tree) = self.tree.get_or_init(build) else { return 1.0 };
        let mut share = 1f32;
        tree.touching(light.box_to(point), |entity| {
            let body = &self.all[entity];
            if body.blocks(light) && (is_on_surface || body.is_cabin || !body.is_around(point)) {
                let between = body.solids.iter().filter(|it| it.is_between(point, light.position));
                share = between.fold(share, |share, it| share.min(1.0 - it.opacity));
            }
            share > 0.0
        });
        share
    }
}
