//! The camera settings that a careful developer would try, and the search for the best of them.

use std::{fmt, time::Duration};

use anyhow::{Context, Result};
use bevy::{
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass},
    light::cluster::{ClusterConfig, ClusterZConfig},
    prelude::*,
    render::view::NoIndirectDrawing,
};
use image::RgbImage;

use super::{
    case::{Case, View},
    compare::psnr,
    layouts::Layout,
    rig::{CUT_OFF, Rig},
};

/// Bevy allows 4,096 clusters. These trade tiles across the screen against slices in depth.
const GRIDS: [UVec3; 6] = [
    uvec3(17, 9, 24),
    uvec3(80, 45, 1),
    uvec3(32, 18, 7),
    uvec3(49, 27, 3),
    uvec3(24, 13, 13),
    uvec3(12, 7, 48),
];
/// A setting whose picture is further than this from the first one's has lost lights.
const SAME_PICTURE: f64 = 35.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Tuning {
    /// `None` leaves Bevy's default, which adapts.
    pub clusters: Option<UVec3>,
    pub gpu_clustering: bool,
    pub indirect: bool,
    pub prepass: bool,
    pub deferred: bool,
}

impl Tuning {
    pub const DEFAULT: Self = Self {
        clusters: None,
        gpu_clustering: true,
        indirect: true,
        prepass: false,
        deferred: false,
    };
    /// Where the search starts, for a scene with few or none of Bevy's lights.
    pub const PLAIN: Self = Self {
        clusters: Some(UVec3::ONE),
        gpu_clustering: false,
        indirect: false,
        ..Self::DEFAULT
    };

    /// Where the search starts, for a scene full of them.
    pub fn for_lights(view: View) -> Self {
        Self { clusters: Some(GRIDS[view as usize]), prepass: true, ..Self::PLAIN }
    }

    pub fn apply(self, camera: &mut EntityWorldMut, case: &Case) {
        if let Some(dimensions) = self.clusters {
            // From the air, nothing is nearer than about the camera's height.
            let first_slice_depth = (0.9 * case.camera(0).translation.y).max(5.0);
            let z_config = ClusterZConfig { first_slice_depth, ..default() };
            camera.insert(ClusterConfig::XYZ { dimensions, z_config, dynamic_resizing: false });
        }
        if !self.indirect {
            camera.insert(NoIndirectDrawing);
        }
        if self.prepass || self.deferred {
            camera.insert(DepthPrepass);
        }
        if self.deferred {
            camera.insert(DeferredPrepass);
        }
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let grid = self
            .clusters
            .map_or("default".into(), |grid| format!("{}x{}x{}", grid.x, grid.y, grid.z));
        write!(formatter, "{grid} on the {}", if self.gpu_clustering { "GPU" } else { "CPU" })?;
        let extras = [
            (self.indirect, "indirect"),
            (self.prepass && !self.deferred, "prepass"),
            (self.deferred, "deferred"),
        ];
        extras
            .iter()
            .filter(|extra| extra.0)
            .try_for_each(|(_, name)| write!(formatter, ", {name}"))
    }
}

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
