//! The probes around one camera.

use std::sync::Arc;

use bevy::{math::Vec3A, platform::time::Instant, prelude::*};

use super::{
    agenda::Agenda,
    block::{Block, BlockLight, Stage},
    daylight::{DayBounce, stepped},
    jobs::{Job, Jobs, Traced},
    lattice::{BLOCK, Key, Lattice, PROBE_LEVELS, spacing},
    lighting::Lighting,
    sources::Sources,
    survey::{Survey, Surveys},
};
use crate::{
    blocker::{Columns, SKY_REACH, Scenery},
    noise::random,
    packing::{Span, Table, Texel},
    shadow::Scene,
};

/// What has come or gone matters to the probes within so many times its size.
const SWAY: f32 = 8.0;
/// Light that is out of date by this share is written when there is time, and by the second at once.
const STALE: (f32, f32) = (0.01, 0.5);

/// All that the volumes of one frame share.
pub(super) struct Frame<'a, 'w> {
    pub scene: &'a Scene<'w>,
    pub table: &'a mut Table<Texel>,
    pub columns: &'a mut Columns,
    pub sources: &'a mut Sources,
    pub lighting: Lighting,
    pub sun: Vec3,
    pub deadline: Instant,
    /// Whether the frame waits for the rays.
    pub waits: bool,
    /// How many jobs are begun together.
    pub batch: usize,
    /// The share of a fade that passes in this frame.
    pub fade: f32,
}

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
    turn: usize,
}

impl Volume {
    pub fn new(lattice: Lattice, centre: Vec3A, table: &mut Table<Texel>) -> Option<Self> {
        let span = table.allocate(2 * BLOCK * lattice.len()).ok()?;
        let blocks = std::iter::repeat_with(Block::default).take(lattice.len()).collect();
        let (surveys, (firsts, jobs, is_stale, is_fading, turn)) =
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
            turn,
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

    pub fn trace(&mut self, frame: &mut Frame) {
        loop {
            if self.has_work && self.jobs.has_room() && !frame.scene.blockers.has_backlog() {
                let jobs = self.next_jobs(frame);
                self.jobs.add(jobs, frame.waits || !bevy::tasks::cfg::multi_threaded!());
            }
            let done = self.jobs.run(frame.deadline);
            let is_stuck = done.is_empty();
            done.into_iter().for_each(|(key, traced)| self.store(key, traced, frame));
            if is_stuck || Instant::now() >= frame.deadline {
                return;
            }
        }
    }

    fn next_jobs(&mut self, frame: &mut Frame) -> Vec<Job> {
        let volume = (&self.blocks[..], self.lattice(), self.centre);
        let Agenda { mut due, has_work, is_behind } =
            Agenda::new(volume, (&frame.lighting, frame.sun), &frame.scene.viewers, frame.waits);
        (self.has_work, self.is_behind) = (has_work, is_behind);
        let ball = (self.centre, self.lattice().reach() * spacing(PROBE_LEVELS - 1));
        let gather = || {
            frame.columns.scenery(
                &frame.scene.blockers,
                ball,
                frame.scene.world_cameras.layers(),
                frame.deadline,
            )
        };
        let Some(scenery) = (!due.is_empty()).then(gather).flatten().map(Arc::new) else {
            return Vec::new();
        };
        let mut jobs = Vec::new();
        while let Some((_, slot, stage)) = due.pop() {
            let job = self.job(slot, stage, &scenery, frame);
            (self.blocks[slot].is_done[stage as usize], self.blocks[slot].busy) =
                (true, job.as_ref().map(|_| stage));
            jobs.extend(job);
            if jobs.len() >= frame.batch || (!jobs.is_empty() && Instant::now() >= frame.deadline) {
                break;
            }
        }
        jobs
    }

    /// `None` if there is nothing to trace.
    fn job(
        &self,
        slot: usize,
        stage: Stage,
        scenery: &Arc<Scenery>,
        frame: &mut Frame,
    ) -> Option<Job> {
        let (key, survey, scenery) =
            (self.blocks[slot].key, self.surveys.get(slot).cloned(), scenery.clone());
        Some(match stage {
            Stage::Survey => {
                (survey.is_some() || scenery.touches(key.bounds())).then_some(())?;
                Box::pin(async move { (key, Traced::Survey(Survey::of(key, &scenery).await)) })
            }
            Stage::Lamps => {
                let (survey, light) = survey.zip(self.blocks[slot].light.as_ref())?;
                let lamps = frame.sources.of_block(key, frame.scene);
                (lamps.len() + light.lamps.len() > 0).then_some(())?;
                Box::pin(async move {
                    let mut all = Vec::new();
                    for (id, patches) in lamps {
                        all.extend(patches.bounce(&survey, &scenery).await.map(|it| (id, it)));
                    }
                    (key, Traced::Lamps(all))
                })
            }
            Stage::Daylight => {
                let (survey, surveys, sun) =
                    (survey?, self.surveys.clone(), stepped(frame.sun, key.level));
                Box::pin(async move {
                    (key, Traced::Daylight(DayBounce::of(&survey, &surveys, &scenery, sun).await))
                })
            }
        })
    }

    fn store(&mut self, key: Key, traced: Traced, frame: &mut Frame) {
        self.has_work = true;
        let slot = self.lattice().slot(key);
        let (block, old) = (&mut self.blocks[slot], self.surveys.get(slot));
        let is_wanted = old.is_some() || matches!(traced, Traced::Survey(_));
        if block.key != key || !is_wanted {
            return;
        }
        (block.busy, self.is_stale) = (None, true);
        let light = block.light.get_or_insert_default();
        light.begin_fading(old.map(|it| &**it), &frame.lighting, frame.sources);
        match traced {
            Traced::Survey(None) => self.erase(slot, frame.table),
            Traced::Survey(Some(survey)) => {
                block.is_done[Stage::Lamps as usize..].fill(false);
                let fences = survey.stations.map(|it| it.fences().0);
                frame.table.write(self.address(slot) + self.span.len / 2, &fences);
                self.surveys.set(slot, Some(survey));
            }
            Traced::Lamps(lamps) => light.lamps = lamps,
            Traced::Daylight(day) => light.day = Some(day),
        }
    }

    /// Writes the light that is out of date.
    pub fn show(&mut self, frame: &mut Frame) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        let (first, mut has_time) = (self.turn, true);
        self.is_fading = false;
        for slot in (first..self.blocks.len()).chain(0..first) {
            let address = self.address(slot);
            let Some((light, survey)) =
                self.blocks[slot].light.as_mut().zip(self.surveys.get(slot))
            else {
                continue;
            };
            let staleness = light.staleness(&frame.lighting, frame.sources);
            // With one limit for all, they would all be due in the same frame.
            let is_due = staleness > STALE.0 * (1.0 + random(0, slot as u32))
                || (staleness > 0.0 && frame.waits);
            if is_due && (has_time || staleness > STALE.1) {
                let lit = light.show(survey, &frame.lighting, frame.sources, frame.fade);
                let texels: [_; BLOCK] =
                    std::array::from_fn(|nth| lit[nth].pack(&survey.stations[nth]));
                frame.table.write(address, &texels);
                self.is_fading |= light.is_fading();
                if has_time && Instant::now() >= frame.deadline {
                    (has_time, self.turn) = (false, (slot + 1) % self.blocks.len());
                }
            }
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
