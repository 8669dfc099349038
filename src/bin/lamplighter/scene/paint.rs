//! Textures, painted by functions.

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
    tasks::{ComputeTaskPool, ParallelSliceMut},
};
use image::{RgbaImage, imageops};

/// An sRGB colour as a vector, for mixing.
pub const fn rgb(hex: u32) -> Vec3 {
    let [_, r, g, b] = hex.to_be_bytes();
    vec3(r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0)
}

pub fn color(srgb: Vec3) -> Color {
    Srgba::from_vec3(srgb).into()
}

/// A repeating texture of `side` texels a side. `paint` goes from 0..1 to sRGB.
pub fn texture(side: u32, paint: impl Fn(Vec2) -> Vec3 + Sync) -> Image {
    let mut picture = RgbaImage::new(side, side);
    let mut texels: &mut [[u8; 4]] = picture.as_chunks_mut().0;
    texels.par_chunk_map_mut(ComputeTaskPool::get(), 16 * side as usize, |band, texels| {
        for (index, texel) in (band as u32 * 16 * side..).zip(texels) {
            let at = (uvec2(index % side, index / side).as_vec2() + 0.5) / side as f32;
            *texel = (paint(at) * 255.0 + 0.5).extend(255.0).to_array().map(|part| part as u8);
        }
    });
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    with_mipmaps(&picture, sampler)
}

pub fn with_mipmaps(picture: &RgbaImage, sampler: ImageSamplerDescriptor) -> Image {
    let (width, height) = picture.dimensions();
    let levels = width.max(height).ilog2() + 1;
    let (mut data, mut smaller) = (picture.as_raw().clone(), None);
    for level in 1..levels {
        let next = imageops::thumbnail(
            smaller.as_ref().unwrap_or(picture),
            (width >> level).max(1),
            (height >> level).max(1),
        );
        data.extend(smaller.insert(next).as_raw());
    }
    let size = Extent3d { width, height, depth_or_array_layers: 1 };
    let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
    let mut image = Image::new_uninit(size, TextureDimension::D2, format, usage);
    (image.data, image.texture_descriptor.mip_level_count) = (Some(data), levels);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}

/// A number in 0..1 for the unit square that `at` is in.
pub fn speckle(at: Vec2) -> f32 {
    let UVec2 { x, y } = at.floor().as_ivec2().as_uvec2();
    fastrand::Rng::with_seed(
        (u64::from(x) << 32 | u64::from(y)).wrapping_mul(0x9e37_79b9_7f4a_7c15),
    )
    .f32()
}

/// Smooth noise in 0..1, with features a unit wide.
pub fn mottle(at: Vec2) -> f32 {
    let t = at.fract_gl().map(|t| t * t * (3.0 - 2.0 * t));
    let row = |y| speckle(at + vec2(0.0, y)).lerp(speckle(at + vec2(1.0, y)), t.x);
    row(0.0).lerp(row(1.0), t.y)
}

/// 1 where a signed distance is negative and 0 where it is positive, blending over `softness`.
pub fn inside(distance: f32, softness: f32) -> f32 {
    (0.5 - distance / softness).clamp(0.0, 1.0)
}

/// The signed distance to a centred rectangle.
pub fn to_box(at: Vec2, half_size: Vec2) -> f32 {
    let beyond = at.abs() - half_size;
    beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0)
}

/// A piece of wall with one window, and the part of it that glows.
pub fn window_textures(half_size: Vec2) -> [Image; 2] {
    let glass = move |at: Vec2| {
        let from_centre = at - vec2(0.5, 0.48);
        let bars = from_centre.x.abs().min((from_centre.y + 0.06).abs()) - 0.012;
        inside(to_box(from_centre, half_size), 0.01) * (1.0 - inside(bars, 0.01))
    };
    let wall = texture(128, |at| {
        let frame = inside(to_box(at - vec2(0.5, 0.48), half_size + 0.035), 0.01);
        let sill = inside(
            to_box(at - vec2(0.5, 0.535 + half_size.y), vec2(half_size.x + 0.06, 0.018)),
            0.01,
        );
        let plaster = Vec3::splat(0.86 + 0.035 * mottle(at * 16.0));
        let pane = rgb(0x3c5068).lerp(rgb(0x1f2838), at.y);
        plaster.lerp(Vec3::ONE, frame).lerp(Vec3::splat(0.62), sill).lerp(pane, glass(at))
    });
    [wall, texture(128, |at| Vec3::splat(glass(at) * (0.72 + 0.4 * at.y).min(1.0)))]
}
