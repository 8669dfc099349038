//! Cuts one chunk into cells that suit its lamps, and has [`Lists`] of the slots of each cell.

use std::ops::Range;

use bevy::{math::Vec3A, prelude::*};

use super::{
    footprint::Footprint,
    key::Key,
    texels::{Records, Slot},
};
use crate::packing::{LAST_BIT, Lists, layout};

/// A cell's side, as a share of the mean width that its lamps light. Smaller cells give a pixel
/// fewer lamps that miss it, and cost memory.
const FLAT_CELL: f32 = 0.23;
/// The same where lamps are stacked, and each is also in several layers.
const STACKED_CELL: f32 = 0.33;
/// Bounds a grid's size where its lamps are small and far apart.
const MOST_CELLS_PER_LAMP: usize = 16;

layout! {
    /// Where a chunk's grid is, and how it is cut.
    pub(crate) struct Grid: [u32; 4] {
        pub key: u32 = Uint(32),
        pub address: u32 = Uint(32),
        pub bottom: f32 = Float,
        /// Its cells along X and along Z.
        pub side: f32 = Uint(8),
        pub layers: f32 = Uint(8),
        pub layers_per_metre: f32 = Positive(15),
    }
}

/// Builds grids one after another into one run of words.
#[derive(Default)]
pub(super) struct Builder {
    pub words: Vec<u32>,
    /// Each with its place in `words`, and as yet with no address.
    pub grids: Vec<(Grid, Range<usize>)>,
    lamps: Vec<Footprint>,
    lists: Lists,
}

impl Builder {
    /// Adds a grid of one endless cell, which costs next to nothing to build.
    pub fn add_plain(&mut self, key: Key, slots: &[Slot]) {
        let start = self.words.len();
        self.words.push(1);
        self.words.extend_from_slice(slots);
        self.words[start + slots.len()] |= LAST_BIT;
        // With no layers per metre, every height is in the first.
        let grid = Grid { key: key.0, side: 1.0, layers: 1.0, ..default() };
        self.grids.push((grid, start..self.words.len()));
    }

    /// Adds the grid of a chunk with at least one lamp.
    pub fn add(&mut self, key: Key, slots: &[Slot], records: &Records) {
        let origin = Vec3A::new(key.corner().x, 0.0, key.corner().y);
        self.lamps.clear();
        self.lamps.extend(slots.iter().map(|&slot| Footprint::new(&records.lamp(slot), origin)));
        let bottom = self.lamps.iter().fold(f32::MAX, |y, lamp| y.min(lamp.low.y));
        let top = self.lamps.iter().fold(f32::MIN, |y, lamp| y.max(lamp.high.y));
        let height = (top - bottom).max(1e-3);
        let (side, layers) = self.resolution(key.width(), height);
        // Less than is needed by more than packing rounds, so that the layers reach the top.
        let layers_per_metre = 0.995 * layers as f32 / height;
        let grid = Grid {
            key: key.0,
            address: 0,
            bottom,
            side: side as f32,
            layers: layers as f32,
            layers_per_metre,
        };
        self.cut_rows(
            slots,
            key.width(),
            side,
            layers,
            bottom,
            Grid::unpack(grid.pack()).layers_per_metre,
        );
        let start = self.words.len();
        self.lists.write((side * side * layers) as usize, &mut self.words);
        self.grids.push((grid, start..self.words.len()));
    }

    /// The number of cells along a side, and of layers.
    fn resolution(&self, width: f32, height: f32) -> (u32, u32) {
        let count = self.lamps.len() as f32;
        let size = self.lamps.iter().map(|lamp| lamp.high - lamp.low).sum::<Vec3A>() / count;
        let mean_y = self.lamps.iter().map(|lamp| lamp.centre.y).sum::<f32>() / count;
        let spread = self.lamps.iter().map(|lamp| (lamp.centre.y - mean_y).abs()).sum::<f32>();
        let (cell, layers) = if spread / count > 0.25 * size.y {
            (STACKED_CELL, (height / (0.5 * size.y)).clamp(1.0, 255.0))
        } else {
            (FLAT_CELL, 1.0)
        };
        let side = (width / (cell * size.x.max(size.z))).clamp(1.0, 64.0);
        let excess = side * side * layers / (MOST_CELLS_PER_LAMP as f32 * count);
        let shrink = if layers > 1.0 { excess.cbrt() } else { excess.sqrt() }.max(1.0);
        ((side / shrink).round().max(1.0) as u32, (layers / shrink).round().max(1.0) as u32)
    }

    fn cut_rows(
        &mut self,
        slots: &[Slot],
        width: f32,
        side: u32,
        layers: u32,
        bottom: f32,
        layers_per_metre: f32,
    ) {
        let (cell, layer_height) = (width / side as f32, layers_per_metre.recip());
        let cells_per_metre = cell.recip();
        let cells = |from: f32, to: f32, per_metre: f32, count: u32| {
            (from * per_metre) as u32..((to * per_metre + 1.0) as u32).min(count)
        };
        let span = |index: u32, size: f32| Vec2::new(index as f32, index as f32 + 1.0) * size;
        for (lamp, &slot) in self.lamps.iter().zip(slots) {
            for y in cells(lamp.low.y - bottom, lamp.high.y - bottom, layers_per_metre, layers) {
                for z in cells(lamp.low.z, lamp.high.z, cells_per_metre, side) {
                    let row = lamp.row(span(y, layer_height) + bottom, span(z, cell));
                    let Some((from, to)) = row else { continue };
                    let (xs, first) =
                        (cells(from, to, cells_per_metre, side), (y * side + z) * side);
                    if !xs.is_empty() {
                        self.lists.rows.push((first + xs.start..first + xs.end, slot));
                    }
                }
            }
        }
    }
}
