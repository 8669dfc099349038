//! The job that traces each stage of a block.

use std::{pin::Pin, sync::Arc};

use super::{
    block::{Block, LampBounce, Stage},
    daylight::{DayBounce, stepped},
    lattice::Key,
    survey::{Survey, Surveys},
    turn::Turn,
};
use crate::blocker::Scenery;

pub(super) enum Traced {
    Survey(Option<Arc<Survey>>),
    Lamps(Vec<LampBounce>),
    Daylight(Box<DayBounce>),
}

pub(super) type Job = Pin<Box<dyn Future<Output = (Key, Traced)> + Send>>;

/// `None` if there is nothing to trace.
pub(super) fn job(
    stage: Stage,
    block: &Block,
    (surveys, scenery): (&Surveys, &Arc<Scenery>),
    turn: &mut Turn,
) -> Option<Job> {
    let (key, scenery) = (block.key, scenery.clone());
    let survey = surveys.get(surveys.lattice.slot(key)).cloned();
    Some(match stage {
        Stage::Survey => {
            (survey.is_some() || scenery.touches(key.bounds())).then_some(())?;
            Box::pin(async move { (key, Traced::Survey(Survey::of(key, &scenery).await)) })
        }
        Stage::Lamps => {
            let (survey, light) = survey.zip(block.light.as_ref())?;
            let lamps = turn.sources.of_block(key, turn.scene);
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
            let (survey, surveys, sun) = (survey?, surveys.clone(), stepped(turn.sun, key.level));
            Box::pin(async move {
                (key, Traced::Daylight(DayBounce::of(&survey, &surveys, &scenery, sun).await))
            })
        }
    })
}
