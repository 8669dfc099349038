//! The camera settings that a careful developer would try.

use std::fmt;

use bevy::{
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass},
    light::cluster::{ClusterConfig, ClusterZConfig},
    prelude::*,
    render::view::NoIndirectDrawing,
};

use super::{case::Case, view::View};

/// Bevy allows 4,096 clusters. These trade tiles across the screen against slices in depth.
pub const GRIDS: [UVec3; 6] = [
    uvec3(17, 9, 24),
    uvec3(80, 45, 1),
    uvec3(32, 18, 7),
    uvec3(49, 27, 3),
    uvec3(24, 13, 13),
    uvec3(12, 7, 48),
];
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
