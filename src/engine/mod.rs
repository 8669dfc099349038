//! Every reach into Bevy's internals. Each file names a test that fails when Bevy changes under it.
//!
//! The shaders that import Bevy's lighting are in `shaders/engine`.

mod cascades;
mod cutout;
mod deferred;
mod dormancy;
mod drawing;
mod extraction;
mod hidden;
mod inquiry;
mod joining;
mod offscreen;
mod overlay;
mod private_light;
mod projection;
mod recompiling;
mod scenery;
mod shader_defs;
mod shared;
mod specializing;
mod substitution;
mod variants;
mod visibility;

use bevy::prelude::*;

pub(crate) use {
    cascades::anchor_cascades,
    cutout::Cutout,
    deferred::{AnyLeftToBevy, leave_to_bevy, plugin as deferred_lighting},
    dormancy::once_used,
    extraction::{BeforeExtraction, require},
    hidden::Hidden,
    inquiry::{Drawn, Inquiry},
    joining::{join, keep_settings, read_cutouts},
    offscreen::{Offscreen, Offscreens},
    overlay::Overlay,
    private_light::{PrivateLight, PrivateLights, plugin as private_lights},
    projection::{DrawnWith, set_matrix},
    recompiling::{Recompiling, Shaders},
    scenery::Scenery,
    shader_defs::{STAND_IN_MASK, STAND_IN_TAG, add_lamps},
    shared::{FellBack, SharedBindings},
    substitution::{
        DrawnMaterials, DrawnMeshes, Reassigned, Substitute, cannot_join, substitute_id,
    },
    variants::Omissions,
    visibility::{Culling, Shown},
};

use crate::assets::add_shaders;

/// Sets up all that lets a pipeline have [`SharedBindings`] and lamps. There must be a renderer.
pub(crate) fn lighting(app: &mut App) {
    add_shaders!(
        app,
        "engine/bevy_lights",
        "engine/lighting",
        "engine/lobes",
        "engine/pbr",
        "engine/sky_light",
        "engine/sun_shadow"
    );
    add_shaders!(app, "engine/standard" as shader_defs::STANDARD_SHADER);
    app.add_plugins((shared::plugin, variants::plugin, recompiling::plugin)).add_plugins((
        drawing::plugin,
        specializing::plugin,
        substitution::plugin,
    ));
}
