//! Standing between a game and Bevy's renderer, so that each sees what it should.

mod extraction;
mod hidden;
mod overlay;

pub(crate) use extraction::BeforeExtraction;
pub(crate) use hidden::Hidden;
pub(crate) use overlay::Overlay;

use bevy::prelude::*;

/// Sets up [`Hidden`] and [`BeforeExtraction`]. There must be a renderer.
pub(crate) fn require(app: &mut App) {
    if !app.is_plugin_added::<hidden::HiddenPlugin>() {
        app.add_plugins((hidden::HiddenPlugin, extraction::plugin));
    }
}
