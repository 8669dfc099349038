//! The lamps, their index and their shadows on the GPU: three integer textures and a uniform,
//! shared by every material and pass, and written in place.

mod binding;
mod constants;
mod gpu;
mod upload;
mod views;

use bevy::prelude::*;

pub(crate) use binding::{Binding, shader_def};
pub(crate) use constants::VARIED_BIT;
pub(crate) use gpu::{GpuTables, entries};
pub(crate) use upload::{Resize, SHADER, Sizes, Upload, is_software};

/// Sets up the tables and the WGSL that reads them. There must be a renderer.
pub(crate) fn require(app: &mut App) {
    if !app.is_plugin_added::<upload::UploadPlugin>() {
        app.add_plugins((upload::UploadPlugin, views::plugin));
    }
}
