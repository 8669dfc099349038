//! A message for the user.

use bevy::prelude::*;

/// What went wrong last, or what was done last, for the panel or the terminal.
#[derive(Resource)]
pub struct Notice(pub anyhow::Result<String>);
