//! How much light each mesh throws back, as one colour.

use bevy::{mesh::VertexAttributeValues::Float32x4, platform::collections::HashMap, prelude::*};

/// Of a material or a texture that cannot be read.
const UNKNOWN: Vec3 = Vec3::splat(0.35);
/// Fresh snow's.
const MOST: f32 = 0.9;
/// A texture is sampled at so many places along each side, and a mesh at the square of that.
const SAMPLES: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Paint {
    /// It hides no sky, since it may be a game's own.
    Unlit,
    Lit {
        color: Vec3,
        texture: Option<AssetId<Image>>,
    },
}

impl Default for Paint {
    fn default() -> Self {
        Self::Lit { color: UNKNOWN, texture: None }
    }
}

impl Paint {
    pub fn new(color: Color, texture: &Option<Handle<Image>>, is_unlit: bool) -> Self {
        // In steps, so that a colour that pulses is seldom news.
        let root = color.to_linear().to_vec3().max(Vec3::ZERO).min(Vec3::ONE).sqrt();
        let color = ((root * 32.0).round() / 32.0).powf(2.0);
        if is_unlit {
            Self::Unlit
        } else {
            Self::Lit { color, texture: texture.as_ref().map(Handle::id) }
        }
    }

    pub(super) fn has(&self, image: AssetId<Image>) -> bool {
        matches!(self, Self::Lit { texture, .. } if *texture == Some(image))
    }
}

/// The mean colours of the textures, and of the meshes' vertices, that have been asked for.
#[derive(Default)]
pub(super) struct Tints {
    pub textures: HashMap<AssetId<Image>, Vec3>,
    pub meshes: HashMap<AssetId<Mesh>, Vec3>,
}

impl Tints {
    /// `None` if it is unlit.
    pub fn albedo(
        &mut self,
        paint: Paint,
        (mesh, meshes): (AssetId<Mesh>, &Assets<Mesh>),
        images: Option<&Assets<Image>>,
    ) -> Option<Vec3> {
        let Paint::Lit { color, texture } = paint else { return None };
        let texture = texture.map_or(Vec3::ONE, |id| {
            let read = || images?.get(id).and_then(mean_texel);
            *self.textures.entry(id).or_insert_with(|| read().unwrap_or(UNKNOWN))
        });
        let read = || meshes.get(mesh).and_then(mean_vertex_color).unwrap_or(Vec3::ONE);
        let vertices = *self.meshes.entry(mesh).or_insert_with(read);
        Some((color * texture * vertices).max(Vec3::ZERO).min(Vec3::splat(MOST)))
    }
}

fn mean_texel(image: &Image) -> Option<Vec3> {
    let texel = |nth: u32| {
        let at = (2 * uvec2(nth % SAMPLES, nth / SAMPLES) + 1) * image.size() / (2 * SAMPLES);
        Some(image.get_color_at(at.x, at.y).ok()?.to_linear().to_vec3())
    };
    let sum: Option<Vec3> = (0..SAMPLES * SAMPLES).map(texel).sum();
    sum.map(|sum| sum / (SAMPLES * SAMPLES) as f32).filter(|it| it.is_finite())
}

fn mean_vertex_color(mesh: &Mesh) -> Option<Vec3> {
    let Ok(Float32x4(colors)) = mesh.try_attribute(Mesh::ATTRIBUTE_COLOR) else { return None };
    let some = colors.iter().step_by((colors.len() / (SAMPLES * SAMPLES) as usize).max(1));
    let count = some.len() as f32;
    Some(some.map(|it| Vec3::from_slice(it)).sum::<Vec3>() / count).filter(|it| it.is_finite())
}
