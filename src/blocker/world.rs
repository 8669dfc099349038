//! All that stops light, and the questions that it answers.

use bevy::{
    math::{Affine3A, Vec3A},
    platform::time::Instant,
    prelude::*,
};

use super::{
    anchor::{Anchor, Movers},
    bodies::{Bodies, Body},
    bulk::Bulk,
    bvh::transformed,
    fixture::clearance,
    instances::{Instance, Instances},
    intake::Intake,
    light::Light,
    mask::Masks,
    models::Models,
    nearby::{Nearby, encloses},
    paint::Tints,
    rays::Surroundings,
    sources::Copies,
};

#[derive(Resource, Default)]
pub(crate) struct Blockers {
    /// When this frame's work on them should end. While it is `None`, none are kept.
    pub deadline: Option<Instant>,
    pub max_bytes: usize,
    /// Whether they are kept for the lamps, and whether for the sky.
    pub stop_lamps: bool,
    pub hide_sky: bool,
    pub(super) copies: Copies,
    pub(super) models: Models,
    pub(super) instances: Instances,
    pub(super) bodies: Bodies,
    pub(super) masks: Masks,
    pub(super) tints: Tints,
    pub(super) intake: Option<Intake>,
}

impl Blockers {
    pub fn is_empty(&self) -> bool {
        self.instances.is_empty() && self.bodies().len() == 0
    }

    pub fn is_built(&self) -> bool {
        let is_watching = self.intake.as_ref().is_some_and(|it| it.motion.is_watching());
        self.models.are_built() && !is_watching && !self.has_backlog()
    }

    /// Whether there are meshes that it has had no time to take in, which may be anywhere.
    pub fn has_backlog(&self) -> bool {
        self.intake.as_ref().is_some_and(|it| !it.backlog.is_empty())
    }

    pub(super) fn has(&self, entity: Entity) -> bool {
        self.instances.get(entity).is_some() || self.bodies.contains(entity)
    }

    pub fn bytes(&self) -> usize {
        self.copies.bytes() + self.models.bytes() + self.instances.bytes()
    }

    /// Where triangles have come or gone in this frame. Bodies have no part in that.
    pub fn changes(&self) -> &[Aabb3d] {
        &self.instances.changes
    }

    /// The same for the [`Scenery`](super::Scenery).
    pub fn scenery_changes(&self) -> &[Aabb3d] {
        &self.instances.scenery_changes
    }

    pub fn bodies(&self) -> impl ExactSizeIterator<Item = &Body> {
        self.bodies.iter().map(|it| it.1)
    }

    /// Whether a mesh within `bounds` is worth waiting for.
    /// Unless there is a backlog, its triangles will be among the changes.
    pub fn awaits(&self, bounds: Aabb3d) -> bool {
        self.has_backlog()
            || (!self.models.are_built() && self.instances.awaits(bounds, &self.models))
    }

    /// What is at rest and may stop a lamp's light within `bounds`, or `None` if nothing is.
    pub fn around(&self, light: &Light, bounds: Aabb3d) -> Option<Surroundings> {
        self.around_but_for(light, bounds, None)
    }

    /// It must be asked in the frame in which the surroundings were gathered.
    pub fn movers(&self, surroundings: &Surroundings, range: f32) -> Movers {
        surroundings.movers(range, |mesh| Some(self.instances.get(mesh)?.to_world))
    }

    /// What takes a point that has gone along with a mesh back to where it was.
    pub fn back_to(&self, anchor: &Anchor) -> Option<Affine3A> {
        let now = self.instances.get(anchor.mesh)?.to_world;
        Some(anchor.to_world * now.inverse()).filter(Affine3A::is_finite)
    }

    /// The share of a lamp's light that gets to a point. One that is not on a surface may be the
    /// origin of a figure or a crate, and is not shaded by that.
    pub fn transmittance(&self, light: &Light, point: Vec3A, is_on_surface: bool) -> f32 {
        if !self.stop_lamps {
            return 1.0;
        }
        let (direction, length) = (point - light.position).normalize_and_length();
        // The origin of many a mesh is in its bottom face.
        let inside = (!is_on_surface).then_some(point + Vec3A::Y * 0.01);
        let near = self.around_but_for(light, light.box_to(point), inside);
        let is_hidden = near.is_some_and(|it| it.cast(direction, length * 0.999 - 0.01).is_some());
        if is_hidden { 0.0 } else { self.bodies.transmittance(light, point, is_on_surface) }
    }

    /// Whether a lamp has a wall within its [`clearance`].
    pub fn is_against_wall(&self, light: &Light) -> bool {
        self.around(light, light.box_to(light.position)).is_some_and(|it| it.has_wall())
    }

    fn around_but_for(
        &self,
        light: &Light,
        bounds: Aabb3d,
        point: Option<Vec3A>,
    ) -> Option<Surroundings> {
        // Telling its fixture from a wall takes a look all round it.
        let clearance = clearance(light.range);
        let bounds = bounds.merge(&Aabb3d::new(light.position, Vec3A::splat(2.0 * clearance)));
        let mut nearby = Vec::new();
        self.instances.touching(bounds, |entity, instance| {
            if let Some(pieces) = self.models.get(instance.mesh)
                && instance.layers.intersects(light.layers)
                && !point.into_iter().chain([light.position]).any(|it| self.holds(instance, it))
            {
                let moves = self.intake.as_ref().is_some_and(|it| it.motion.is_moving(entity));
                Nearby::collect(
                    (entity, instance, moves),
                    pieces,
                    (light.position, bounds),
                    &mut nearby,
                );
            }
        });
        Surroundings::new(&nearby, clearance)
    }

    /// Whether a point is inside a bulb, a figure or a car, as opposed to a building.
    fn holds(&self, instance: &Instance, point: Vec3A) -> bool {
        self.models.get(instance.mesh).is_some_and(|pieces| {
            transformed(pieces.bounds(), &instance.to_world).closest_point(point) == point
                && Bulk::of(pieces.bounds(), &instance.to_world) <= Bulk::Vehicle
                && encloses(instance, pieces, point)
        })
    }
}

/// The end of the first of so many equal parts of the time that is left.
pub(crate) fn part_way_to(deadline: Instant, parts: u32) -> Instant {
    let now = Instant::now();
    now + deadline.saturating_duration_since(now) / parts
}
