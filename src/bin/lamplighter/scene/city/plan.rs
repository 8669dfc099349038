//! Which blocks of the street grid are built on.

use bevy::{math::FloatOrd, platform::collections::HashMap, prelude::*};
use fastrand::Rng;

use crate::scene::paint::mottle;

/// From one street's centre line to the next.
pub const PITCH: f32 = 48.0;
pub const LAMPS_PER_BLOCK: u64 = 10;
/// The blocks along a district's side.
pub const DISTRICT: i32 = 8;

pub struct Block {
    pub cell: IVec2,
    pub lamps: u32,
    pub cars: u32,
    /// From 0 in the suburbs to 1 among the towers.
    pub density: f32,
    /// From 0 to 1, alike among neighbours: picks the kind of street lighting.
    pub quarter: f32,
    seed: u64,
}

impl Block {
    pub fn centre(&self) -> Vec3 {
        ((self.cell.as_vec2() + 0.5) * PITCH).extend(0.0).xzy()
    }

    /// Random numbers of its own, a separate run for each `purpose`.
    pub fn rng(&self, purpose: u64) -> Rng {
        let cell = u64::from(self.cell.x as u32) << 32 | u64::from(self.cell.y as u32);
        Rng::with_seed(Rng::with_seed(self.seed ^ cell).u64(..) ^ purpose)
    }

    pub fn height(&self) -> f32 {
        let floors = 2.0 + self.rng(0).f32().powi(2) * (3.0 + 22.0 * self.density.powi(2));
        floors.round() * 3.5
    }
}

pub struct District {
    pub cell: IVec2,
    pub blocks: Vec<Block>,
}

impl District {
    /// Its meshes and lamps are relative to this point, its middle.
    pub fn origin(&self) -> Vec3 {
        ((self.cell.as_vec2() + 0.5) * DISTRICT as f32 * PITCH).extend(0.0).xzy()
    }
}

pub struct Plan {
    /// They tile `bounds`. The nearest to the centre is last.
    pub districts: Vec<District>,
    pub bounds: Rect,
}

impl Plan {
    /// Takes the blocks that are most in demand: central ones, in an uneven outline, off the river.
    pub fn new(lamps: u64, cars: u64, seed: u64) -> Self {
        let count = lamps.div_ceil(LAMPS_PER_BLOCK);
        let radius = super::radius(lamps) / PITCH;
        let mut rng = Rng::with_seed(seed);
        let (shift, phase) = (vec2(rng.f32(), rng.f32()) * 900.0, rng.f32() * 6.0);
        let remoteness = |cell: IVec2| {
            let at = (cell.as_vec2() + 0.5) / radius;
            let river = at.x + 0.42 + 0.16 * (at.y * 3.1 + phase).sin() + 0.05 * (at.y * 8.0).sin();
            let is_park = at.length() > 0.2
                && cell.abs().max_element() > 4
                && mottle(cell.as_vec2() / 3.5 + shift) > 0.83;
            let is_open = radius > 8.0 && (river.abs() < 0.028 || is_park);
            let outline = 0.6 * mottle(at * 2.2 + shift)
                + 0.28 * mottle(at * 7.0 + shift)
                + 0.12 * mottle(at * 23.0);
            at.length() * (0.4 + 1.2 * outline) + if is_open { 9.0 } else { 0.0 }
        };
        let reach = (radius * 1.7) as i32 + 2;
        let cells = (-reach..reach).flat_map(|x| (-reach..reach).map(move |z| ivec2(x, z)));
        let mut cells: Vec<_> =
            cells.map(|cell| (FloatOrd(remoteness(cell)), cell.to_array())).collect();
        cells.sort_unstable();

        let mut districts: HashMap<IVec2, Vec<Block>> = default();
        for (rank, (FloatOrd(remoteness), cell)) in (0..count).zip(cells) {
            let cell = IVec2::from(cell);
            districts.entry(cell.div_euclid(IVec2::splat(DISTRICT))).or_default().push(Block {
                cell,
                lamps: (lamps - rank * LAMPS_PER_BLOCK).min(LAMPS_PER_BLOCK) as u32,
                cars: ((rank + 1) * cars / count - rank * cars / count) as u32,
                density: (1.0 - 1.5 * remoteness).max(0.0),
                quarter: mottle(cell.as_vec2() / (3.0 + radius / 9.0) - shift),
                seed,
            });
        }
        let span = districts
            .keys()
            .fold(IRect::EMPTY, |span, &cell| span.union_point(cell).union_point(cell + 1));
        let cells = (span.min.x..span.max.x)
            .flat_map(|x| (span.min.y..span.max.y).map(move |z| ivec2(x, z)));
        let mut districts: Vec<_> = cells
            .map(|cell| District { cell, blocks: districts.remove(&cell).unwrap_or_default() })
            .collect();
        districts.sort_by_key(|district| -(2 * district.cell + 1).length_squared());
        let side = DISTRICT as f32 * PITCH;
        Self {
            districts,
            bounds: Rect { min: span.min.as_vec2() * side, max: span.max.as_vec2() * side },
        }
    }
}
