//! The search for the best camera settings.

use std::time::Duration;

use anyhow::{Context, Result};
use image::RgbImage;

use super::{
    layouts::Layout,
    likeness::psnr,
    rig::{CUT_OFF, Rig},
    tuning::{GRIDS, Tuning},
};

/// A setting whose picture is further than this from the first one's has lost lights.
const SAME_PICTURE: f64 = 35.0;

pub struct Best {
    pub tuning: Tuning,
    pub ms: f64,
    pub picture: RgbImage,
}

/// Changes one setting at a time, and keeps each change that is faster for the same picture. The
/// clusters and deferred rendering are tried only `with_lights`. `None` if even the start is cut off.
pub fn search(rig: &mut Rig, start: Tuning, with_lights: bool) -> Result<Option<Best>> {
    let mut changes: Vec<Box<dyn Fn(Tuning) -> Tuning>> = Vec::new();
    if with_lights {
        changes.push(Box::new(|best| Tuning { gpu_clustering: !best.gpu_clustering, ..best }));
        for clusters in GRIDS.map(Some).into_iter().chain([None]) {
            changes.push(Box::new(move |best| Tuning { clusters, ..best }));
        }
    }
    changes.push(Box::new(|best| Tuning { prepass: !best.prepass, ..best }));
    changes.push(Box::new(|best| Tuning { indirect: !best.indirect, ..best }));
    if with_lights {
        // A deferred camera cannot have the game's MSAA.
        if rig.case.layout != Layout::Game {
            changes.push(Box::new(|best| Tuning { deferred: true, ..best }));
        }
        changes.push(Box::new(|best| Tuning { gpu_clustering: !best.gpu_clustering, ..best }));
    }

    rig.tune(start)?;
    let Some(mut ms) = rig.time(3, CUT_OFF)? else { return Ok(None) };
    let (mut best, reference, mut tried) = (start, rig.picture()?, vec![start]);
    let mut picture = reference.clone();
    for change in changes {
        let tuning = change(best);
        if tried.contains(&tuning) {
            continue;
        }
        tried.push(tuning);
        rig.tune(tuning)?;
        let hopeless = Duration::from_secs_f64(ms * 1.3e-3 + 0.05);
        if rig.time(2, hopeless)?.is_none_or(|new| new >= ms) {
            continue;
        }
        // GPU clustering drops lights until its buffers have grown, so time it again after the picture.
        let Ok(new_picture) = rig.picture() else { continue };
        let same = psnr(&new_picture, &reference, None) >= SAME_PICTURE;
        if let Some(new) = rig.time(3, hopeless)?.filter(|&new| same && new < ms) {
            (best, ms, picture) = (tuning, new, new_picture);
        }
    }
    rig.tune(best)?;
    // Timed afresh: the least of several noisy times would flatter it.
    let least = if ms > 1000.0 { 3 } else { 9 };
    let ms = rig.time(least, 2 * CUT_OFF)?.context("the best setting became too slow")?;
    Ok(Some(Best { tuning: best, ms, picture }))
}
