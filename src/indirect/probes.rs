//! The probes of all cameras.

use bevy::{
    ecs::entity::EntityHashMap,
    math::{FloatOrd, Vec3A},
    prelude::*,
};

use super::{
    block::{Block, BlockLight},
    lattice::{BLOCK, Lattice, PROBE_LEVELS},
    lighting::Lighting,
    sources::{LAMP_LEVELS, LAMPS_A_BLOCK, Sources},
    volume::Volume,
};
use crate::{
    blocker::Columns,
    packing::{Patch, Table, Texel},
    viewers::Viewer,
};

const MOST_VOLUMES: usize = 4;
/// Cameras within so many metres of each other share their probes.
const SHARED: f32 = 2.0;
/// The blocks along a side of a level.
const SIZES: std::ops::RangeInclusive<u32> = 4..=16;

#[derive(Resource)]
pub(crate) struct Probes {
    pub table: Table<Texel>,
    pub(super) volumes: Vec<Volume>,
    /// Which of those each camera has.
    cameras: EntityHashMap<usize>,
    pub(super) columns: Columns,
    pub(super) sources: Sources,
    pub(super) lighting: Lighting,
    /// The sun's direction for each level, while it shines.
    pub(super) suns: Option<[Vec3A; PROBE_LEVELS as usize]>,
}

impl Default for Probes {
    fn default() -> Self {
        let (volumes, cameras, columns, sources, lighting, suns) = default();
        Self { table: Table::new(u32::MAX / 2), volumes, cameras, columns, sources, lighting, suns }
    }
}

/// What a shader needs to find a camera's probes.
#[derive(Default)]
pub(crate) struct Placement {
    pub address: u32,
    pub centre: Vec3A,
    /// In probes.
    pub side: u32,
    pub reach: f32,
}

impl Probes {
    pub fn are_drawn(&self) -> bool {
        !self.volumes.is_empty()
    }

    pub fn are_settled(&self) -> bool {
        self.volumes.iter().all(Volume::is_settled)
    }

    pub fn bytes(&self) -> usize {
        self.volumes.iter().map(Volume::bytes).sum::<usize>() + self.columns.bytes()
    }

    pub fn placement(&self, camera: Entity) -> Placement {
        self.cameras.get(&camera).map_or_else(default, |&nth| {
            let (volume, lattice) = (&self.volumes[nth], self.volumes[nth].lattice());
            Placement {
                address: volume.span.start,
                centre: volume.centre,
                side: 4 * lattice.blocks,
                reach: lattice.reach(),
            }
        })
    }

    pub fn take_patches(&mut self) -> Vec<Patch<Texel>> {
        self.table.take_patches()
    }

    pub fn clear(&mut self) {
        self.volumes.drain(..).for_each(|it| it.free(&mut self.table));
        (self.cameras, self.columns, self.sources) = default();
    }

    /// Gives each camera the volume that is nearest to it, since a game may swap one camera for another.
    pub(super) fn follow<'a>(
        &mut self,
        cameras: impl Iterator<Item = &'a Viewer>,
        lattice: Lattice,
    ) {
        let mut spare = std::mem::take(&mut self.volumes);
        spare.extract_if(.., |it| it.lattice() != lattice).for_each(|it| it.free(&mut self.table));
        self.cameras.clear();
        for (camera, centre) in cameras.map(|it| (it.camera, it.focus())) {
            let shared = self.volumes.iter().position(|it| it.centre.distance(centre) < SHARED);
            if shared.is_none() && self.volumes.len() < MOST_VOLUMES {
                spare.sort_by_key(|it| FloatOrd(-it.centre.distance(centre)));
                let Some(mut volume) =
                    spare.pop().or_else(|| Volume::new(lattice, centre, &mut self.table))
                else {
                    continue;
                };
                volume.move_to(centre, &mut self.table);
                self.cameras.insert(camera, self.volumes.len());
                self.volumes.push(volume);
            }
            self.cameras.extend(shared.map(|nth| (camera, nth)));
        }
        // A menu may turn every camera off for a while.
        match self.volumes.is_empty() {
            true => self.volumes = spare,
            false => spare.into_iter().for_each(|it| it.free(&mut self.table)),
        }
    }
}

/// The largest that keeps within the memory, however dense the level and its lamps.
pub(super) fn lattice_for(bytes: usize, texels: u32) -> Option<Lattice> {
    let traced = |level| BlockLight::bytes(if level < LAMP_LEVELS { LAMPS_A_BLOCK } else { 0 });
    let each = |level| traced(level) + size_of::<Block>() + 2 * BLOCK * size_of::<Texel>();
    let stack: usize = (0..PROBE_LEVELS).map(each).sum();
    let fits = |it: &Lattice| {
        it.blocks.pow(3) as usize * stack <= bytes && 2 * BLOCK * it.len() <= texels as usize
    };
    SIZES.rev().map(|blocks| Lattice { blocks }).find(fits)
}
