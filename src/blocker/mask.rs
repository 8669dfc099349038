//! The holes that a texture's alpha cuts in a blocker.

use std::sync::Arc;

use bevy::{asset::RenderAssetUsages, math::Affine2, platform::collections::HashMap, prelude::*};

use super::alphas::Alphas;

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
    pub fn is_solid(&self, uv: Vec2) -> bool {
        let alpha = self.alphas.at(self.uv_transform.transform_point2(uv));
        alpha.is_some_and(|alpha| f32::from(alpha) >= self.cutoff * 255.0)
    }
}

/// The textures that have been asked for.
#[derive(Default)]
pub(super) struct Masks(HashMap<AssetId<Image>, Option<Arc<Alphas>>>);

impl Masks {
    pub fn len(&self) -> usize {
        self.0.len()
    }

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
