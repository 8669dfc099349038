//! What shelter and bounce may cost.

use std::time::Duration;

use bevy::prelude::*;

use crate::quality::Quality;

/// From low quality to high.
const MAX_BYTES: [usize; 3] = [30_000_000, 72_000_000, 140_000_000];

/// Settings for the light that does not come straight from the sun or a lamp.
///
/// They apply to the cameras that have [the sky's light](crate::sky::FlatAmbient).
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct IndirectLight {
    /// Whether roofs and walls hide the sky. They never do while the sun casts no shadows.
    pub sky_visibility: bool,
    /// Whether surfaces throw back the light of lamps, and with `sky_visibility`, of the sun and the sky.
    pub bounce: bool,
    /// The most memory for each camera that is apart from the others, on the CPU and the GPU together.
    /// It decides how far from the camera the light is worked out: 130 m with the default of 140 MB.
    /// A lower [`Quality`] lowers that default.
    pub max_bytes: usize,
    /// About how long each frame may spend on it, 2 ms by default. Rays are cast on other threads
    /// where there are any. With 50 ms or more, as for a loading screen, the frame waits for them.
    pub frame_budget: Duration,
}

impl Default for IndirectLight {
    fn default() -> Self {
        let frame_budget = Duration::from_millis(2);
        Self { sky_visibility: true, bounce: true, max_bytes: MAX_BYTES[2], frame_budget }
    }
}

impl IndirectLight {
    pub(super) fn bytes_at(self, quality: Quality) -> usize {
        quality.budget(self.max_bytes, MAX_BYTES)
    }

    /// The budget, kept to what can be added to a time.
    pub(super) fn frame_time(self) -> Duration {
        self.frame_budget.min(Duration::from_secs(60))
    }

    pub(super) fn waits(self) -> bool {
        self.frame_budget >= Duration::from_millis(50)
    }
}
