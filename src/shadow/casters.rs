//! Lists, for each lamp near a camera, the solids of moving things that lie in each direction from
//! it. `shaders/casters.wesl` reads them.
//!
//! A lamp's cells are a grid over the X and Z of unit vectors. Its lists' entries are the distances,
//! in texels, from its first cell back to each [`Caster`].

use bevy::{
    math::{FloatOrd, Vec3A},
    prelude::*,
};

use super::scene::Scene;
use crate::{
    blocker::{Body, Solid},
    index::{Record, Slot, Wanted, cone_extent},
    packing::{Lists, layout},
};

/// Cells along a side.
pub(crate) const CASTER_CELLS: u32 = 16;
/// A body's shadow fades in between these widths of the body, in pixels.
const FADE: [f32; 2] = [2.0, 4.0];
/// Those that look largest have shadows.
const MOST_BODIES: usize = 1024;

layout! {
    /// All that is within `radius` of a box.
    pub(crate) struct Caster: [u32; 8] {
        x: f32 = Float,
        y: f32 = Float,
        z: f32 = Float,
        radius: f32 = Positive(20),
        opacity: f32 = Unorm(8),
        rotation_x: f32 = Snorm(16),
        rotation_y: f32 = Snorm(16),
        rotation_z: f32 = Snorm(16),
        rotation_w: f32 = Snorm(16),
        half_x: f32 = Positive(16),
        half_z: f32 = Positive(16),
        half_y: f32 = Float,
    }
}

impl Caster {
    fn new(solid: &Solid, strength: f32) -> Self {
        let ((half, radius), opacity) = (solid.core(), solid.opacity * strength);
        let ([x, y, z], [half_x, half_y, half_z]) = (solid.centre.into(), half.into());
        let [rotation_x, rotation_y, rotation_z, rotation_w] = Quat::from_mat3a(&solid.axes).into();
        Self {
            x,
            y,
            z,
            radius,
            opacity,
            rotation_x,
            rotation_y,
            rotation_z,
            rotation_w,
            half_x,
            half_z,
            half_y,
        }
    }
}

#[derive(Default)]
pub(super) struct Casters {
    /// The casters, and then each lamp's lists. Each begins a texel.
    pub words: Vec<u32>,
    /// With where their lists are among the words.
    pub lamps: Vec<(Slot, u32)>,
    lists: Lists,
}

impl Casters {
    /// `count` is for how many lamps: those that matter most.
    pub fn list(&mut self, scene: &Scene, count: usize) {
        self.words.clear();
        self.lamps.clear();
        if !scene.gains.any_on() {
            return;
        }
        let bodies = largest(scene);
        let wanted =
            Wanted { count: count * bodies.len().min(1), only_moving: false, audiences: u32::MAX };
        let lamps = scene.index.most_important(wanted, (&scene.gains, &scene.viewers), |_| false);
        let mut addresses = vec![None; bodies.len()];
        for (slot, lamp) in lamps.into_iter().filter_map(|it| Some((it, scene.index.lamp(it)?))) {
            let (light, reach) = (scene.light(&lamp), lamp.bounds());
            for (&(body, strength), address) in bodies.iter().zip(&mut addresses) {
                if body.bounds.intersects(&reach) && body.blocks(&light) {
                    let first = *address.get_or_insert_with(|| self.add(body, strength));
                    for (address, solid) in (first..).step_by(2).zip(&body.solids) {
                        self.lists.rows.extend(rows(&lamp, solid).map(|row| (row, address)));
                    }
                }
            }
            if !self.lists.rows.is_empty() {
                let start = self.words.len() as u32;
                self.lists.rows.iter_mut().for_each(|(_, entry)| *entry = start / 4 - *entry);
                self.lists.write(CASTER_CELLS.pow(2) as usize, &mut self.words);
                self.words.resize(self.words.len().next_multiple_of(4), 0);
                self.lamps.push((slot, start));
            }
        }
    }

    /// Returns the texel of its first solid.
    fn add(&mut self, body: &Body, strength: f32) -> u32 {
        let first = self.words.len() as u32 / 4;
        self.words.extend(body.solids.iter().flat_map(|it| Caster::new(it, strength).pack()));
        first
    }
}

/// With how strong the shadow of each is.
fn largest<'a>(scene: &'a Scene) -> Vec<(&'a Body, f32)> {
    let pixels = |body: &Body| {
        let (centre, width) = (body.bounds.center(), 2.0 * body.bounds.half_size().length());
        scene.viewers.iter().map(|it| it.pixels_if_faced(centre, width)).fold(0.0, f32::max)
    };
    let bodies = scene.blockers.bodies().map(|it| (it, pixels(it)));
    let mut bodies: Vec<_> = bodies.filter(|it| it.1 > FADE[0]).collect();
    if bodies.len() > MOST_BODIES {
        bodies.select_nth_unstable_by_key(MOST_BODIES, |it| FloatOrd(-it.1));
        bodies.truncate(MOST_BODIES);
    }
    bodies.iter_mut().for_each(|it| it.1 = f32::inverse_lerp(FADE[0], FADE[1], it.1).min(1.0));
    bodies
}

/// The runs of cells in which a solid may hide some of a lamp.
fn rows(lamp: &Record, solid: &Solid) -> impl Iterator<Item = std::ops::Range<u32>> + use<> {
    let (axis, distance) = (solid.centre - lamp.position()).normalize_and_length();
    let (half, radius) = solid.core();
    let radius = half.length() + radius + lamp.radius();
    let sine = radius / distance;
    let cone = if sine < 1.0 { ((1.0 - sine * sine).sqrt(), sine) } else { (-1.0, 0.0) };
    let cell = |at: Vec3A| {
        ((at.xz() + 1.0) * 0.5 * CASTER_CELLS as f32).as_uvec2().min(UVec2::splat(CASTER_CELLS - 1))
    };
    let (low, high) = (cell(-cone_extent(cone, -axis)), cell(cone_extent(cone, axis)));
    let is_in_beam = !lamp.is_beam()
        || cone_extent(cone, Vec3A::splat(axis.dot(lamp.direction()))).x > lamp.outer().0;
    let is_lit = is_in_beam && distance - radius < lamp.range();
    (low.y..=high.y)
        .filter(move |_| is_lit)
        .map(move |z| z * CASTER_CELLS + low.x..z * CASTER_CELLS + high.x + 1)
}
