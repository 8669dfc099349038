//! Hides what is too small to see, by the sharpest camera's pixels.

use bevy::{camera::visibility::VisibilityRange, prelude::*};

use super::BUILDING_DISTANCE;
use crate::scene::up_to_quarter_octave;

/// What is fewer pixels tall than this is left out.
const LEAST_PIXELS: f32 = 1.5;

/// The height in metres of the tallest thing in this mesh.
#[derive(Component)]
#[require(VisibilityRange = VisibilityRange::abrupt(0.0, BUILDING_DISTANCE))]
pub struct Detail(pub f32);

pub fn fit_ranges(
    cameras: Query<&Camera, With<Camera3d>>,
    mut meshes: Query<(&Detail, &mut VisibilityRange)>,
) {
    let pixels_at_one_metre = |camera: &Camera| {
        let (projection, size) = (camera.clip_from_view(), camera.physical_viewport_size()?);
        let has_perspective = projection.w_axis.w == 0.0;
        Some(if has_perspective { projection.y_axis.y * size.y as f32 / 2.0 } else { 1e9 })
    };
    let active = cameras.iter().filter(|camera| camera.is_active);
    let Some(pixels) = active.filter_map(pixels_at_one_metre).reduce(f32::max) else { return };
    for (Detail(height), mut range) in &mut meshes {
        // Bevy keeps every range that it has seen, so these come in steps of a quarter octave.
        let reach = up_to_quarter_octave(height * pixels / LEAST_PIXELS);
        range.set_if_neq(VisibilityRange::abrupt(0.0, reach.min(BUILDING_DISTANCE)));
    }
}
