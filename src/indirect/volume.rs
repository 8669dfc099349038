//! The probes around one camera.

use std::sync::Arc;

use bevy::{math::Vec3A, platform::time::Instant, prelude::*};

use super::{
    agenda::Agenda,
    block::{Block, BlockLight, Stage},
    jobs::Jobs,
    lattice::{BLOCK, Key, Lattice, PROBE_LEVELS, spacing},
    stages::{self, Job, Traced},
    survey::Surveys,
    turn::Turn,
};
use crate::{
    blocker::SKY_REACH,
    noise::random,
    packing::{Span, Table, Texel},
};

/// What has come or gone matters to the probes within so many times its size.
const SWAY: f32 = 8.0;
/// Light that is out of date by this share is written when there is time, and by the second at once.
const STALE: (f32, f32) = (0.01, 0.5);

pub(super) struct Volume {
    pub centre: Vec3A,
    /// In the table: a texel of light for each probe, and then one of fences for each.
    pub span: Span,
    firsts: [Option<Key>; PROBE_LEVELS as usize],
    blocks: Vec<Block>,
    surveys: Surveys,
    jobs: Jobs,
    /// Whether anything may be due, and whether a camera may see that.
    has_work: bool,
    is_behind: bool,
    /// Whether any light may be out of date.
    pub is_stale: bool,
    is_fading: bool,
    /// Where the next round of writing begins.
    next_shown: usize,
}

impl Volume {
    pub fn new(lattice: Lattice, centre: Vec3A, table: &mut Table<Texel>) -> Option<Self> {
        let span = table.allocate(2 * BLOCK * lattice.len()).ok()?;
        let blocks = std::iter::repeat_with(Block::default).take(lattice.len()).collect();
        let (surveys, (firsts, jobs, is_stale, is_fading, next_shown)) =
            (Surveys::new(lattice), default());
        Some(Self {
            centre,
            span,
            firsts,
            blocks,
            surveys,
            jobs,
            has_work: true,
            is_behind: true,
            is_stale,
            is_fading,
            next_shown,
        })
    }

    /// Leaves its part of the table as it found it, all zeros.
    pub fn free(mut self, table: &mut Table<Texel>) {
        (0..self.blocks.len()).for_each(|slot| self.erase(slot, table));
        table.free(self.span);
    }

    pub fn lattice(&self) -> Lattice {
        self.surveys.lattice
    }

    pub fn is_settled(&self) -> bool {
        !self.is_behind && !self.is_fading
    }

    pub fn bytes(&self) -> usize {
        let traced =
            self.blocks.iter().flat_map(|it| &it.light).map(|it| BlockLight::bytes(it.lamps.len()));
        self.span.len as usize * size_of::<Texel>()
            + size_of_val(&self.blocks[..])
            + traced.sum::<usize>()
    }

    pub fn wake(&mut self) {
        (self.has_work, self.is_behind) = (true, true);
    }

    /// For scenery that has changed within these boxes.
    pub fn outdate(&mut self, changes: &[Aabb3d]) {
        for change in changes {
            let sway = (SWAY * 2.0 * change.half_size().max_element()).min(SKY_REACH);
            self.outdate_within(change.grow(Vec3A::splat(sway)), Stage::Survey);
        }
    }

    pub fn outdate_within(&mut self, bounds: Aabb3d, stage: Stage) {
        let lattice = self.lattice();
        for key in
            self.firsts.into_iter().flatten().flat_map(|first| lattice.keys_within(first, bounds))
        {
            self.blocks[lattice.slot(key)].is_done[stage as usize] = false;
            self.wake();
        }
    }

    pub fn move_to(&mut self, centre: Vec3A, table: &mut Table<Texel>) {
        if std::mem::replace(&mut self.centre, centre) != centre {
            self.wake();
        }
        let lattice = self.lattice();
        for first in (0..PROBE_LEVELS).map(|level| lattice.first(level, centre)) {
            if self.firsts[first.level as usize].replace(first) == Some(first) {
                continue;
            }
            for (key, slot) in lattice.keys(first).map(|key| (key, lattice.slot(key))) {
                if self.blocks[slot].key != key {
                    self.erase(slot, table);
                    self.blocks[slot] = Block { key, ..default() };
                }
            }
        }
    }

    pub fn trace(&mut self, turn: &mut Turn) {
        loop {
            if self.has_work && self.jobs.has_room() && !turn.scene.blockers.has_backlog() {
                let jobs = self.next_jobs(turn);
                self.jobs.add(jobs, turn.waits || !bevy::tasks::cfg::multi_threaded!());
            }
            let done = self.jobs.run(turn.deadline);
            let is_stuck = done.is_empty();
            done.into_iter().for_each(|(key, traced)| self.store(key, traced, turn));
            if is_stuck || Instant::now() >= turn.deadline {
                return;
            }
        }
    }

    fn next_jobs(&mut self, turn: &mut Turn) -> Vec<Job> {
        let volume = (&self.blocks[..], self.lattice(), self.centre);
        let Agenda { mut due, has_work, is_behind } = Agenda::new(volume, turn);
        (self.has_work, self.is_behind) = (has_work, is_behind);
        let ball = (self.centre, self.lattice().reach() * spacing(PROBE_LEVELS - 1));
        let gather = || {
            turn.columns.scenery(
                &turn.scene.blockers,
                ball,
                turn.scene.world_cameras.layers(),
                turn.deadline,
            )
        };
        let Some(scenery) = (!due.is_empty()).then(gather).flatten().map(Arc::new) else {
            return Vec::new();
        };
        let mut jobs = Vec::new();
        while let Some((_, slot, stage)) = due.pop() {
            let job = stages::job(stage, &self.blocks[slot], (&self.surveys, &scenery), turn);
            self.blocks[slot].begin(stage, job.is_some(), (!turn.waits).then_some(turn.now));
            jobs.extend(job);
            if jobs.len() >= turn.batch || (!jobs.is_empty() && Instant::now() >= turn.deadline) {
                break;
            }
        }
        jobs
    }

    fn store(&mut self, key: Key, traced: Traced, turn: &mut Turn) {
        self.has_work = true;
        let slot = self.lattice().slot(key);
        let (block, old) = (&mut self.blocks[slot], self.surveys.get(slot));
        let is_wanted = old.is_some() || matches!(traced, Traced::Survey(_));
        if block.key != key || !is_wanted {
            return;
        }
        (block.busy, self.is_stale) = (None, true);
        let light = block.light.get_or_insert_default();
        light.begin_fading(old.map(|it| &**it), &turn.lighting, turn.sources);
        match traced {
            Traced::Survey(None) => self.erase(slot, turn.table),
            Traced::Survey(Some(survey)) => {
                block.is_done[Stage::Lamps as usize..].fill(false);
                let fences = survey.stations.map(|it| it.fences().0);
                turn.table.write(self.address(slot) + self.span.len / 2, &fences);
                self.surveys.set(slot, Some(survey));
            }
            Traced::Lamps(lamps) => light.lamps = lamps,
            Traced::Daylight(day) => light.day = Some(day),
        }
    }

    /// Writes the light that is out of date.
    pub fn show(&mut self, turn: &mut Turn) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        let (first, mut has_time) = (self.next_shown, true);
        self.is_fading = false;
        for slot in (first..self.blocks.len()).chain(0..first) {
            let address = self.address(slot);
            let Some((light, survey)) =
                self.blocks[slot].light.as_mut().zip(self.surveys.get(slot))
            else {
                continue;
            };
            let staleness = light.staleness(&turn.lighting, turn.sources);
            // With one limit for all, they would all be due in the same frame.
            let is_due = staleness > STALE.0 * (1.0 + random(0, slot as u32))
                || (staleness > 0.0 && turn.waits);
            if is_due && (has_time || staleness > STALE.1) {
                let lit = light.show(survey, &turn.lighting, turn.sources, turn.fade);
                let texels: [_; BLOCK] =
                    std::array::from_fn(|nth| lit[nth].pack(&survey.stations[nth]));
                turn.table.write(address, &texels);
                if has_time && Instant::now() >= turn.deadline {
                    (has_time, self.next_shown) = (false, slot + 1);
                }
            }
            self.is_fading |= light.is_fading();
        }
        self.is_stale = self.is_fading || !has_time;
    }

    fn address(&self, slot: usize) -> u32 {
        self.span.start + (slot * BLOCK) as u32
    }

    fn erase(&mut self, slot: usize, table: &mut Table<Texel>) {
        if self.blocks[slot].light.take().is_some() {
            self.surveys.set(slot, None);
            table.write(self.address(slot), &[Texel::default(); BLOCK]);
        }
    }
}
