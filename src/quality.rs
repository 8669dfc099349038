//! How much the plugin may spend on detail.

use bevy::prelude::*;

/// One setting for all that trades detail for time. The default is `High`, but `Low` on the web and
/// on phones. A number that you have changed from its default, as in
/// [`LampShadows`](crate::lamp::LampShadows), holds at every quality.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Quality {
    /// For browsers and phones.
    Low,
    /// For laptops.
    Medium,
    /// For desktops.
    High,
}

impl Default for Quality {
    fn default() -> Self {
        let is_small = cfg!(any(target_family = "wasm", target_os = "android", target_os = "ios"));
        if is_small { Self::Low } else { Self::High }
    }
}

impl Quality {
    /// Its own of three values, from low to high. A game's settings can follow it in this way.
    pub fn pick<T: Copy>(self, values: [T; 3]) -> T {
        values[self as usize]
    }

    /// A budget whose default is the last of `presets`.
    pub(crate) fn budget(self, own: usize, presets: [usize; 3]) -> usize {
        if own == presets[2] { self.pick(presets) } else { own }
    }
}
