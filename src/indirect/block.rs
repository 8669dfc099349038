//! A block of probes: what has been traced for it, what is due, and the light that it shows.

use bevy::prelude::*;

use super::{
    daylight::DayBounce,
    lattice::{BLOCK, Key},
    lighting::{Lighting, Lit, difference},
    lobes::{Bounce, ShortBounce},
    sources::{SourceId, Sources},
    station::Station,
    survey::Survey,
};

/// What is traced for a block, in the order of their needs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Survey,
    Lamps,
    Daylight,
}

pub(super) type LampBounce = (SourceId, Box<[ShortBounce; BLOCK]>);

#[derive(Default)]
pub(super) struct Block {
    pub key: Key,
    /// For each [`Stage`].
    pub is_done: [bool; 3],
    /// The one that is being traced.
    pub busy: Option<Stage>,
    /// Each survey puts this off by some seconds.
    pub calm_at: f64,
    /// `None` unless it has a survey.
    pub light: Option<Box<BlockLight>>,
}

impl Block {
    /// With `now`, it counts towards the block's unrest.
    pub fn begin(&mut self, stage: Stage, has_job: bool, now: Option<f64>) {
        const UNREST: (f64, f64) = (2.0, 30.0);
        (self.is_done[stage as usize], self.busy) = (true, has_job.then_some(stage));
        if let Some(now) = now.filter(|_| stage == Stage::Survey) {
            self.calm_at = (self.calm_at.max(now) + UNREST.0).min(now + UNREST.1);
        }
    }

    /// In seconds, up to 30. It grows while the block is surveyed again and again, as beside a flag or a sea.
    pub fn unrest(&self, now: f64) -> f32 {
        (self.calm_at - now).max(0.0) as f32
    }
}

#[derive(Default)]
pub(super) struct BlockLight {
    pub day: Option<Box<DayBounce>>,
    pub lamps: Vec<LampBounce>,
    /// What it was last written for: that, and each lamp's candela.
    shown: Option<(Lighting, Vec<Vec3>)>,
    /// The light that is giving way to the new, and how far it has.
    fading: Option<(Box<[Lit; BLOCK]>, f32)>,
}

impl BlockLight {
    /// The most that it takes with its survey, for so many lamps.
    pub fn bytes(lamps: usize) -> usize {
        let each_lamp = size_of::<(LampBounce, Vec3, [ShortBounce; BLOCK])>();
        size_of::<(Self, Survey, DayBounce, [Lit; BLOCK])>() + lamps * each_lamp
    }

    pub fn is_fading(&self) -> bool {
        self.fading.is_some()
    }

    /// To be called before anything that is traced is replaced.
    pub fn begin_fading(
        &mut self,
        survey: Option<&Survey>,
        lighting: &Lighting,
        sources: &Sources,
    ) {
        let old = survey.map_or([default(); BLOCK], |it| self.lit(it, lighting, sources));
        self.fading = Some((Box::new(old), 0.0));
    }

    /// How much the light that it shows is out of date, from 0 to 1.
    pub fn staleness(&self, lighting: &Lighting, sources: &Sources) -> f32 {
        /// A fade can wait for a frame that has time.
        const FADING: f32 = 0.25;
        let Some((shown, candelas)) = &self.shown else {
            return 1.0;
        };
        let lamps = self
            .lamps
            .iter()
            .zip(candelas)
            .map(|(it, &old)| difference(old, sources.candela(it.0)));
        lamps.fold(shown.difference(lighting), f32::max).max(FADING * f32::from(self.is_fading()))
    }

    /// Takes a fade on by `step`, and returns the light to show.
    pub fn show(
        &mut self,
        survey: &Survey,
        lighting: &Lighting,
        sources: &Sources,
        step: f32,
    ) -> [Lit; BLOCK] {
        self.fading.take_if(|(_, share)| {
            *share += step;
            *share >= 1.0
        });
        self.shown = Some((*lighting, self.lamps.iter().map(|it| sources.candela(it.0)).collect()));
        self.lit(survey, lighting, sources)
    }

    fn lit(&self, survey: &Survey, lighting: &Lighting, sources: &Sources) -> [Lit; BLOCK] {
        let lamps = self.lamps.iter().map(|(id, bounce)| (sources.candela(*id), bounce));
        let lamps = Vec::from_iter(lamps.filter(|it| it.0 != Vec3::ZERO));
        std::array::from_fn(|nth| {
            if survey.stations[nth] == Station::Vacant {
                return default();
            }
            let day = self.day.as_ref().map(|it| it.of_sky_and_sun[nth]);
            let lamps = lamps
                .iter()
                .fold(Bounce::default(), |sum, it| sum + Bounce::from(it.1[nth]).tinted(it.0));
            let new = lighting.light(survey.sky[nth], day, lamps);
            self.fading.as_ref().map_or(new, |(old, share)| old[nth].mix(new, *share))
        })
    }
}
