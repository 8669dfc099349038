//! How large the textures are.

use bevy::prelude::*;

use crate::{index::LampIndex, indirect::Probes, shadow::Shadows};

#[derive(Resource, Clone, Copy, PartialEq)]
pub(crate) struct Sizes {
    pub(super) width: u32,
    /// The rows of the records, the words, the shadows and the probes. The last two share a texture.
    rows: [u32; 4],
}

impl Sizes {
    pub(super) fn new(width: u32) -> Self {
        Self { width, rows: [1; 4] }
    }

    /// The rows of each table in a texture.
    pub(super) fn rows(&self, texture: usize) -> &[u32] {
        &self.rows[texture..if texture == 2 { 4 } else { texture + 1 }]
    }

    pub(super) fn first_probe(&self) -> u32 {
        self.width * self.rows[2]
    }
}

pub(super) fn resize(
    index: Res<LampIndex>,
    shadows: Res<Shadows>,
    probes: Res<Probes>,
    mut sizes: ResMut<Sizes>,
) {
    let ((records, words), tiles) = (index.tables(), shadows.table());
    let tables = [
        (records.len(), records.capacity),
        (words.len(), words.capacity),
        (tiles.len(), tiles.capacity),
        (probes.table.len(), probes.table.len()),
    ];
    let mut new = *sizes;
    for (rows, (len, capacity)) in new.rows.iter_mut().zip(tables) {
        // Room to spare makes growing rare. Small tables can afford more of it.
        let needed = len.div_ceil(sizes.width).max(1);
        if needed > *rows || needed * 4 < *rows - (*rows).min(16) {
            *rows = (needed + needed / 16 + 2).min(capacity.div_ceil(sizes.width)).max(needed);
        }
    }
    sizes.set_if_neq(new);
}
