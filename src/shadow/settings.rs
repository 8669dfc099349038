//! What the lamps' shadows may cost.

use std::time::Duration;

use bevy::prelude::*;

use crate::quality::Quality;

// From low quality to high.
const MAX_BYTES: [usize; 3] = [96_000_000, 192_000_000, 384_000_000];
const MOVING_LAMPS: [usize; 3] = [64, 256, 1024];
const SHADOW_MAPS: [usize; 3] = [0, 1, 2];
/// Under how many lamps moving things cast shadows: those that matter most.
pub(super) const CASTER_LAMPS: [usize; 3] = [64, 128, 256];

/// Settings for the shadows of lamps. Nothing is traced until there is a lamp.
/// A lower [`Quality`] lowers the counts and the memory that are left at their defaults.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[type_path = "bevy_lamplighter::lamp::shadow"]
pub struct LampShadows {
    /// Whether blockers stop light.
    pub enabled: bool,
    /// The most memory, 384 MB by default. A third is for the lamps' maps on the GPU: when that runs
    /// short, detail falls, and in the end the farthest lamps go without. The rest is for blockers,
    /// at about 100 bytes a triangle: beyond that, the largest meshes stop no light.
    pub max_bytes: usize,
    /// About how long each frame may spend on blockers and on tracing. 3 ms by default.
    pub frame_budget: Duration,
    /// How many moving lamps stop at blockers: those that matter most. 1,024 by default.
    pub moving_lamps: usize,
    /// How many [stand-ins](crate::lamp::StandIns) have one of Bevy's shadow maps, for materials that
    /// have not joined. Each draws the scene up to six more times. 2 by default; WebGL2 has none.
    pub shadow_maps: usize,
}

impl Default for LampShadows {
    fn default() -> Self {
        Self {
            enabled: true,
            max_bytes: MAX_BYTES[2],
            frame_budget: Duration::from_millis(3),
            moving_lamps: MOVING_LAMPS[2],
            shadow_maps: SHADOW_MAPS[2],
        }
    }
}

impl LampShadows {
    /// The budget, kept to what can be added to a time.
    pub(super) fn frame_time(self) -> Duration {
        self.frame_budget.min(Duration::from_secs(60))
    }

    /// For the maps, and for the blockers.
    pub(super) fn bytes(self) -> (usize, usize) {
        (self.max_bytes / 3, self.max_bytes / 3 * 2)
    }

    /// The settings that are in force.
    pub(crate) fn at(self, quality: Quality) -> Self {
        Self {
            max_bytes: quality.budget(self.max_bytes, MAX_BYTES),
            moving_lamps: quality.budget(self.moving_lamps, MOVING_LAMPS),
            shadow_maps: quality.budget(self.shadow_maps, SHADOW_MAPS),
            ..self
        }
    }
}
