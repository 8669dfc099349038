//! How much light a material lets through.

use bevy::{math::Affine2, prelude::*};

use crate::engine::Cutout;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Opacity {
    #[default]
    Solid,
    Clear,
    /// Solid where the texture's alpha reaches the cutoff.
    Masked {
        texture: AssetId<Image>,
        cutoff: f32,
        uv_transform: Affine2,
    },
}

impl Opacity {
    pub fn new(
        mode: AlphaMode,
        color: Color,
        texture: &Option<Handle<Image>>,
        uv_transform: Affine2,
    ) -> Self {
        let texture = texture.as_ref().map(Handle::id);
        Self::of_cutout(Cutout { mode, alpha: color.alpha(), texture, uv_transform })
    }

    pub(super) fn of_cutout(Cutout { mode, alpha, texture, uv_transform }: Cutout) -> Self {
        let cutoff = match mode {
            AlphaMode::Opaque => return Self::Solid,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::AlphaToCoverage => 0.5,
            _ => return Self::Clear,
        };
        match texture {
            _ if alpha < cutoff => Self::Clear,
            Some(texture) if cutoff > 0.0 => {
                Self::Masked { texture, cutoff: cutoff / alpha, uv_transform }
            }
            _ => Self::Solid,
        }
    }

    pub(super) fn of_standard(it: &StandardMaterial) -> Self {
        if it.specular_transmission > 0.0 || it.diffuse_transmission > 0.0 {
            return Self::Clear;
        }
        Self::new(it.alpha_mode, it.base_color, &it.base_color_texture, it.uv_transform)
    }
}
