//! The holes that a texture's alpha cuts in a blocker.

use std::sync::Arc;

use bevy::{
    asset::RenderAssetUsages, math::Affine2, platform::collections::HashMap, prelude::*,
    render::render_resource::TextureFormat,
};
use texture2ddecoder as blocks;

/// A texture is read at so many places along a side, at most.
const SIDE: u32 = 256;

struct Alphas {
    size: UVec2,
    values: Vec<u8>,
}

impl Alphas {
    /// `None` if the renderer has taken the image's data, or its format is unknown.
    fn read(image: &Image) -> Option<Self> {
        let size = image.size().min(UVec2::splat(SIDE));
        let alpha = |index| {
            let at = (2 * uvec2(index % size.x, index / size.x) + 1) * image.size() / (2 * size);
            alpha_at(image, at)
        };
        Some(Self { size, values: (0..size.element_product()).map(alpha).collect::<Option<_>>()? })
    }
}

fn alpha_at(image: &Image, at: UVec2) -> Option<u8> {
    use TextureFormat::*;
    // ASTC is left out, since the decoder panics on a damaged block.
    let (decode, bytes): (fn(&[u8], &mut [u32]), _) =
        match image.texture_descriptor.format.remove_srgb_suffix() {
            Bc1RgbaUnorm => (blocks::decode_bc1a_block, 8),
            Bc2RgbaUnorm => (blocks::decode_bc2_block, 16),
            Bc3RgbaUnorm => (blocks::decode_bc3_block, 16),
            Bc7RgbaUnorm => (blocks::decode_bc7_block, 16),
            Etc2Rgb8A1Unorm => (blocks::decode_etc2_rgba1_block, 8),
            Etc2Rgba8Unorm => (blocks::decode_etc2_rgba8_block, 16),
            _ => return Some((image.get_color_at(at.x, at.y).ok()?.alpha() * 255.0).round() as u8),
        };
    let (block, mut pixels) = (at.y / 4 * image.width().div_ceil(4) + at.x / 4, [0; 16]);
    decode(image.data.as_ref()?.chunks_exact(bytes).nth(block as usize)?, &mut pixels);
    Some(pixels[(at.y % 4 * 4 + at.x % 4) as usize].to_le_bytes()[3])
}

#[derive(Clone)]
pub(super) struct Mask {
    alphas: Arc<Alphas>,
    cutoff: f32,
    uv_transform: Affine2,
}

impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.alphas, &other.alphas)
            && (self.cutoff, self.uv_transform) == (other.cutoff, other.uv_transform)
    }
}

impl Mask {
    /// The texture repeats.
    pub fn is_solid(&self, uv: Vec2) -> bool {
        let Alphas { size, values } = &*self.alphas;
        let at = (self.uv_transform.transform_point2(uv).fract_gl() * size.as_vec2()).as_uvec2();
        let at = at.min(size.saturating_sub(UVec2::ONE));
        let alpha = values.get((at.y * size.x + at.x) as usize);
        alpha.is_some_and(|&alpha| f32::from(alpha) >= self.cutoff * 255.0)
    }
}

/// The textures that have been asked for.
#[derive(Default)]
pub(super) struct Masks(HashMap<AssetId<Image>, Option<Arc<Alphas>>>);

impl Masks {
    /// `None` if the texture cannot be read.
    pub fn get(
        &mut self,
        (texture, images): (AssetId<Image>, &Assets<Image>),
        cutoff: f32,
        uv_transform: Affine2,
    ) -> Option<Mask> {
        let read = || images.get(texture).and_then(Alphas::read).map(Arc::new);
        Some(Mask {
            alphas: self.0.entry(texture).or_insert_with(read).clone()?,
            cutoff,
            uv_transform,
        })
    }

    /// For a texture that has come, changed or gone. Returns whether it had been asked for.
    /// One that `is_mask` is read now, if the renderer is about to take its data.
    pub fn follow(
        &mut self,
        texture: AssetId<Image>,
        image: Option<&Image>,
        is_mask: bool,
    ) -> bool {
        let was_known = self.0.remove(&texture).is_some();
        let leaving =
            image.filter(|it| is_mask && !it.asset_usage.contains(RenderAssetUsages::MAIN_WORLD));
        self.0.extend(leaving.map(|image| (texture, Alphas::read(image).map(Arc::new))));
        was_known
    }
}
