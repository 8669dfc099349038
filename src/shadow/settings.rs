//! What the lamps' shadows may cost.

use std::time::Duration;

use bevy::prelude::*;

use crate::quality::Quality;

// From low quality to high.
const MAX_BYTES: [usize; 3] = [32_000_000, 64_000_000, 128_000_000];
const MOVING_LAMPS: [usize; 3] = [16, 32, 64];
const SHADOW_MAPS: [usize; 3] = [0, 1, 2];

/// Settings for the shadows of lamps. They cost nothing until there is a [`LampBlocker`](crate::blocker::LampBlocker).
/// A lower [`Quality`] lowers the counts and the memory that are left at their defaults.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[type_path = "bevy_lamplighter::lamp::shadow"]
pub struct LampShadows {
    /// Whether blockers stop light.
    pub enabled: bool,
    /// The most GPU memory for shadows, 128 MB by default. When it runs short, detail falls, and in
    /// the end the farthest lamps go without.
    pub max_bytes: usize,
    /// About how long each frame may spend on blockers and fixed lamps. 3 ms by default.
    pub frame_budget: Duration,
    /// How many moving lamps stop at blockers: those that matter most. 64 by default.
    pub moving_lamps: usize,
    /// How many lamps use Bevy's shadow maps, which show moving things too and work on every
    /// material. Each draws the scene up to six more times. 2 by default; WebGL2 has none.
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
