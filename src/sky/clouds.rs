//! The pattern of the clouds, and its drift.

use std::time::Duration;

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use crate::noise::{random, smoothstep};

const SIDE: u32 = 256;
/// The metres of cloud that one repeat of the pattern stands for.
const REPEAT: f64 = 16_000.0;

/// Octaves of gradient noise that tile.
pub(super) fn pattern() -> Image {
    let octave = |at: Vec2, cells: u32| {
        let (cell, within) = ((at * cells as f32).as_uvec2(), (at * cells as f32).fract());
        let slope = |corner: UVec2| {
            let wrapped = (cell + corner) % cells;
            let gradient =
                [0, 1].map(|axis| random(cells + axis, wrapped.y * cells + wrapped.x) - 0.5);
            Vec2::from(gradient).dot(within - corner.as_vec2())
        };
        let blend = within.map(|part| smoothstep(0.0, 1.0, part));
        let row = |y| slope(uvec2(0, y)).lerp(slope(uvec2(1, y)), blend.x);
        row(0).lerp(row(1), blend.y)
    };
    let texels = (0..SIDE * SIDE).map(|index| {
        let at = uvec2(index % SIDE, index / SIDE).as_vec2() / SIDE as f32;
        let sum: f32 = (0..5).map(|step| octave(at, 4 << step) * 0.55f32.powi(step)).sum();
        ((0.5 + 1.2 * sum) * 255.0) as u8
    });
    let size = Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
    let (format, usage) = (TextureFormat::R8Unorm, RenderAssetUsages::default());
    let mut image = Image::new(size, TextureDimension::D2, texels.collect(), format, usage);
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}

/// How far the clouds' outline and their detail have moved, in repeats. The detail is a little
/// quicker, so clouds change shape as they go.
pub(super) fn drift(wind: Vec2, play_time: Duration) -> Vec4 {
    let moved = -wind.as_dvec2() * play_time.as_secs_f64() / REPEAT;
    let [outline, detail] = [1.0, 4.5].map(|rate| (moved * rate).fract().as_vec2());
    vec4(outline.x, outline.y, detail.x, detail.y)
}
