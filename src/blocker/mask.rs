//! The holes that a texture's alpha cuts in a blocker.

use std::sync::Arc;

use bevy::{math::Affine2, platform::collections::HashMap, prelude::*};

/// A texture is read at so many places along a side, at most.
const SIDE: u32 = 256;

struct Alphas {
    size: UVec2,
    values: Vec<u8>,
}

impl Alphas {
    /// `None` if the image is compressed, or is in the render world alone.
    fn read(image: &Image) -> Option<Self> {
        let size = image.size().min(UVec2::splat(SIDE));
        let alpha = |index| {
            let at = (2 * uvec2(index % size.x, index / size.x) + 1) * image.size() / (2 * size);
            Some((image.get_color_at(at.x, at.y).ok()?.alpha() * 255.0).round() as u8)
        };
        Some(Self { size, values: (0..size.element_product()).map(alpha).collect::<Option<_>>()? })
    }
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

    /// Returns whether it had been asked for.
    pub fn forget(&mut self, texture: AssetId<Image>) -> bool {
        self.0.remove(&texture).is_some()
    }
}
