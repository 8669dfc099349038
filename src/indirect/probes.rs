//! The probes of all cameras, and each frame's work on them.

use bevy::{
    ecs::entity::EntityHashMap,
    math::{FloatOrd, Vec3A},
    platform::time::Instant,
    prelude::*,
};

use super::{
    block::{Block, BlockLight, Stage},
    daylight::stepped,
    demand::Demand,
    lattice::{BLOCK, Lattice, PROBE_LEVELS, spacing},
    lighting::Lighting,
    sources::{LAMP_LEVELS, LAMPS_A_BLOCK, Sources},
    turn::Turn,
    volume::Volume,
};
use crate::{
    blocker::{Columns, part_way_to},
    clock::{Adaptation, LampGain},
    index::{Displacement, Record},
    packing::{Patch, Table, Texel},
    problem::LastGood,
    quality::Quality,
    shadow::{Scene, few},
    sky::SkyLight,
    viewers::Viewer,
};

const MOST_VOLUMES: usize = 4;
/// Cameras within so many metres of each other share their probes.
const SHARED: f32 = 2.0;
/// The seconds in which new light takes the place of the old.
const FADE: f32 = 0.3;
/// The blocks along a side of a level.
const SIZES: std::ops::RangeInclusive<u32> = 4..=16;
/// About the seconds that a job takes.
const JOB: f32 = 0.004;

#[derive(Resource)]
pub(crate) struct Probes {
    pub table: Table<Texel>,
    volumes: Vec<Volume>,
    /// Which of those each camera has.
    cameras: EntityHashMap<usize>,
    columns: Columns,
    sources: Sources,
    lighting: Lighting,
    /// The sun's direction for each level, while it shines.
    suns: Option<[Vec3A; PROBE_LEVELS as usize]>,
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
    fn follow<'a>(&mut self, cameras: impl Iterator<Item = &'a Viewer>, lattice: Lattice) {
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
fn lattice_for(bytes: usize, texels: u32) -> Option<Lattice> {
    let traced = |level| BlockLight::bytes(if level < LAMP_LEVELS { LAMPS_A_BLOCK } else { 0 });
    let each = |level| traced(level) + size_of::<Block>() + 2 * BLOCK * size_of::<Texel>();
    let stack: usize = (0..PROBE_LEVELS).map(each).sum();
    let fits = |it: &Lattice| {
        it.blocks.pow(3) as usize * stack <= bytes && 2 * BLOCK * it.len() <= texels as usize
    };
    SIZES.rev().map(|blocks| Lattice { blocks }).find(fits)
}

pub(super) fn update(
    mut probes: ResMut<Probes>,
    (scene, demand, quality): (Scene, Demand, Res<Quality>),
    (sky, gain, adaptation): (If<Res<SkyLight>>, LampGain, Res<LastGood<Adaptation>>),
    time: Res<Time<Real>>,
) {
    let (settings, blockers) = (*demand.settings, &scene.blockers);
    let deadline = Instant::now() + settings.frame_time();
    let is_wanted = blockers.deadline.is_some()
        && demand.has_camera()
        && (demand.hides_sky() || (settings.bounce && blockers.stop_lamps));
    let lattice = lattice_for(settings.bytes_at(*quality), probes.table.capacity);
    let Some(lattice) = lattice.filter(|_| is_wanted && probes.table.is_uploaded) else {
        return probes.clear();
    };
    probes.follow(scene.viewers.iter().filter(|it| demand.is_for(it.camera)), lattice);

    let Probes { table, volumes, columns, sources, lighting, suns, .. } = &mut *probes;
    let new = Lighting {
        surround: sky.surround(),
        lamp_gains: vec2(gain.at_night(), gain.now()) * f32::from(blockers.stop_lamps),
        is_adapted: **adaptation != Adaptation::Physical,
        hides_sky: demand.hides_sky(),
        bounces: settings.bounce,
    };
    let old = std::mem::replace(lighting, new);
    let stepped = (new.surround.sun != Vec3::ZERO)
        .then(|| std::array::from_fn(|level| stepped(sky.direction(), level as u32)));
    let may_be_due = std::mem::replace(suns, stepped) != stepped
        || old.bounced() != new.bounced()
        || scene.viewers.have_moved;
    let changes = few(blockers.scenery_changes());
    columns.forget(&changes);
    let lamp_reach = (lattice.reach() + 16.0) * spacing(LAMP_LEVELS - 1) * 2.0;
    let is_near = |lamp: &Record| {
        volumes.iter().any(|it| it.centre.distance(lamp.position()) < lamp_reach + lamp.range())
    };
    let placed = scene
        .index
        .displaced()
        .filter(|it| !matches!(it.1, Displacement::Went | Displacement::SetOff));
    let placed = placed.filter_map(|it| scene.index.lamp(it.0)).filter(is_near);
    let placed =
        few(&Vec::from_iter(placed.map(|it| Aabb3d::new(it.position(), Vec3A::splat(it.range())))));
    let has_switched = sources.follow(&scene, &changes, is_near);

    let (batch, fade) = match settings.waits() {
        true => (256, 1.0),
        false => (
            (time.delta_secs() / JOB).clamp(8.0, 128.0) as usize,
            (time.delta_secs() / FADE).clamp(0.01, 0.99),
        ),
    };
    let mut turn = Turn {
        now: time.elapsed_secs_f64(),
        scene: &scene,
        table,
        columns,
        sources,
        lighting: new,
        sun: sky.direction(),
        deadline,
        waits: settings.waits(),
        batch,
        fade,
    };
    for (left, volume) in (1..=volumes.len() as u32).rev().zip(volumes) {
        volume.outdate(&changes);
        placed.iter().for_each(|&it| volume.outdate_within(it, Stage::Lamps));
        if may_be_due {
            volume.wake();
        }
        volume.is_stale |= old != new || has_switched;
        let end = part_way_to(deadline, left);
        turn.deadline = end - settings.frame_time() / (4 * left);
        volume.trace(&mut turn);
        turn.deadline = end;
        volume.show(&mut turn);
    }
}
