//! What hides the sky: the blockers that are lit and at rest, for rays from anywhere and on any thread.

use std::sync::Arc;

use bevy::{
    camera::visibility::RenderLayers,
    math::Vec3A,
    platform::{collections::HashMap, time::Instant},
    prelude::*,
};

use super::{
    bvh::Bvh,
    face::Hit,
    nearby::{Met, Nearby, askew},
    world::Blockers,
};

/// In metres. What is further from a point hides none of its sky, and so nor does a game's own dome.
pub(crate) const SKY_REACH: f32 = 200.0;
/// A change has only the columns that it touches gathered again.
const COLUMN: f32 = 64.0;
/// A column is forgotten when it has not been asked for in so many frames.
const KEPT_FRAMES: u32 = 600;
/// In metres. A ray that sets out from a face does not meet it.
const LEAST: f32 = 1e-3;

#[derive(Clone)]
struct Column {
    origin: Vec3A,
    bounds: Aabb3d,
    pieces: Arc<Bvh<Nearby>>,
}

/// The scenery, gathered as it is needed.
#[derive(Default)]
pub(crate) struct Columns {
    /// Each with the frames since it was asked for.
    columns: HashMap<IVec2, (Option<Column>, u32)>,
    layers: RenderLayers,
}

fn bounds_of(column: IVec2) -> Aabb3d {
    let middle = column.as_vec2() * COLUMN;
    Aabb3d::new(vec3a(middle.x, 0.0, middle.y), vec3a(COLUMN / 2.0, 1e7, COLUMN / 2.0))
}

impl Columns {
    pub fn bytes(&self) -> usize {
        self.columns.values().flat_map(|it| &it.0).map(|it| it.pieces.heap_bytes()).sum()
    }

    /// Begins a frame, in which the scenery has changed within these boxes.
    pub fn forget(&mut self, changes: &[Aabb3d]) {
        self.columns.retain(|&at, (_, idle)| {
            *idle += 1;
            *idle < KEPT_FRAMES && !changes.iter().any(|it| it.intersects(&bounds_of(at)))
        });
    }

    /// All that may hide the sky from a ball. It is `None` if it could not be gathered in time, and
    /// then the next call goes on from there.
    pub fn scenery(
        &mut self,
        blockers: &Blockers,
        (centre, radius): (Vec3A, f32),
        layers: &RenderLayers,
        deadline: Instant,
    ) -> Option<Scenery> {
        if self.layers != *layers {
            *self = Self { layers: layers.clone(), ..default() };
        }
        let (middle, around) =
            ((centre.xz() / COLUMN).round(), ((radius + SKY_REACH) / COLUMN).ceil() as i32);
        let (mut found, mut has_gathered) = (Vec::new(), false);
        for step in (-around..=around).flat_map(|x| (-around..=around).map(move |z| ivec2(x, z))) {
            let at = middle.as_ivec2().saturating_add(step);
            if !self.columns.contains_key(&at)
                && std::mem::replace(&mut has_gathered, true)
                && Instant::now() >= deadline
            {
                return None;
            }
            let gather = || (Column::gather(bounds_of(at), blockers, layers), 0);
            let (column, idle) = self.columns.entry(at).or_insert_with(gather);
            found.extend(column.clone());
            *idle = 0;
        }
        Some(Scenery(Bvh::new(&found, |it| it.bounds)))
    }
}

impl Column {
    fn gather(
        bounds: Aabb3d,
        Blockers { instances, models, .. }: &Blockers,
        layers: &RenderLayers,
    ) -> Option<Self> {
        let (origin, mut nearby) = (bounds.center(), Vec::new());
        instances.touching(bounds, |mesh, instance| {
            if let Some(pieces) = models.get(instance.mesh)
                && instance.albedo.is_some()
                && instance.layers.intersects(layers)
            {
                Nearby::collect((mesh, instance, false), pieces, (origin, bounds), &mut nearby);
            }
        });
        let pieces = Arc::new(Bvh::new(&nearby, Nearby::bounds)?);
        let Aabb3d { min, max } = pieces.bounds();
        let (min, max) = (bounds.min.max(min + origin) - 0.01, bounds.max.min(max + origin) + 0.01);
        Some(Self { origin, bounds: Aabb3d { min, max }, pieces })
    }
}

/// A copy of a part of it, which later changes leave as it is.
pub(crate) struct Scenery(Option<Bvh<Column>>);

impl Scenery {
    /// What a ray meets first, within `reach`.
    pub fn cast(&self, from: Vec3A, direction: Vec3A, reach: f32) -> Option<Met> {
        self.search((from, direction, reach), false)
    }

    /// Whether it meets nothing within `reach`.
    pub fn is_clear(&self, from: Vec3A, direction: Vec3A, reach: f32) -> bool {
        self.search((from, direction, reach), true).is_none()
    }

    /// Whether nothing is between two points.
    pub fn joins(&self, from: Vec3A, to: Vec3A) -> bool {
        let (direction, distance) = (to - from).normalize_and_length();
        self.is_clear(from, direction, distance)
    }

    /// Whether a triangle may be within a box.
    pub fn touches(&self, bounds: Aabb3d) -> bool {
        let mut touches = false;
        if let Some(columns) = &self.0 {
            columns.touching(bounds, |Column { origin, pieces, .. }| {
                let bounds = Aabb3d { min: bounds.min - origin, max: bounds.max - origin };
                pieces.touching(bounds, |near| {
                    touches |= near.touches(bounds);
                    !touches
                });
                !touches
            });
        }
        touches
    }

    #[inline]
    fn search(
        &self,
        (from, direction, reach): (Vec3A, Vec3A, f32),
        any_will_do: bool,
    ) -> Option<Met> {
        let direction = askew(direction);
        let found = self.0.as_ref()?.cast((from, direction, reach), |column, reach| {
            let local = from - column.origin;
            let (distance, met) =
                column.pieces.cast((local, direction, reach), |near, reach| {
                    let (distance, met) =
                        near.cast((local, direction, reach), LEAST, |_, _| true)?;
                    Some((if any_will_do { 0.0 } else { distance }, met))
                })?;
            Some((
                distance,
                Met { hit: Hit { point: met.hit.point + column.origin, ..met.hit }, ..met },
            ))
        });
        found.map(|it| it.1)
    }
}
