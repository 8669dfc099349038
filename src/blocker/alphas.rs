//! A small copy of a texture's alpha, whatever its format.

use bevy::{prelude::*, render::render_resource::TextureFormat};
use texture2ddecoder as blocks;

/// A texture is read at so many places along a side, at most.
const SIDE: u32 = 256;

/// The alphas of a compressed block, row by row. ASTC's largest is 12 pixels a side.
type Block = [u8; 144];

pub(super) struct Alphas {
    size: UVec2,
    values: Vec<u8>,
}

impl Alphas {
    /// `None` if the renderer has taken the image's data, or its format is unknown.
    pub fn read(image: &Image) -> Option<Self> {
        let format = image.texture_descriptor.format.remove_srgb_suffix();
        if !format.is_compressed() {
            let alpha = |at: UVec2| Some(image.get_color_at(at.x, at.y).ok()?.alpha());
            return Self::sampled(image.size(), |at| Some((alpha(at)? * 255.0).round() as u8));
        }
        let (block, bytes) =
            (UVec2::from(format.block_dimensions()), format.block_copy_size(None)?);
        let size_of = |level: u32| (image.size() >> level).max(UVec2::ONE);
        let blocks_of = |level| (size_of(level) + block - 1) / block;
        // A small mip level has few blocks to decode.
        let finer = (1..image.texture_descriptor.mip_level_count.min(32))
            .take_while(|&level| size_of(level).max_element() >= SIDE);
        let level = finer.count() as u32;
        let before: u32 = (0..level).map(|level| blocks_of(level).element_product()).sum();
        let mut row: Vec<(u32, Block)> = vec![(u32::MAX, [0; _]); SIDE as usize];
        Self::sampled(size_of(level), |at| {
            let (place, within) = (at / block, at % block);
            let nth = before + place.y * blocks_of(level).x + place.x;
            let decoded = &mut row[(place.x % SIDE) as usize];
            if decoded.0 != nth {
                let data = image.data.as_ref()?.chunks_exact(bytes as usize).nth(nth as usize)?;
                *decoded = (nth, decode(format, data)?);
            }
            Some(decoded.1[(within.y * block.x + within.x) as usize])
        })
    }

    fn sampled(pixels: UVec2, mut alpha: impl FnMut(UVec2) -> Option<u8>) -> Option<Self> {
        let size = pixels.min(UVec2::splat(SIDE));
        let pixel = |index| (2 * uvec2(index % size.x, index / size.x) + 1) * pixels / (2 * size);
        let values = (0..size.element_product()).map(|index| alpha(pixel(index)));
        Some(Self { size, values: values.collect::<Option<_>>()? })
    }

    /// The texture repeats.
    pub fn at(&self, uv: Vec2) -> Option<u8> {
        let at = (uv.fract_gl() * self.size.as_vec2()).as_uvec2();
        let at = at.min(self.size.saturating_sub(UVec2::ONE));
        self.values.get((at.y * self.size.x + at.x) as usize).copied()
    }
}

fn decode(format: TextureFormat, data: &[u8]) -> Option<Block> {
    use TextureFormat::*;
    let mut alphas = [0; _];
    let decode = match format {
        Bc1RgbaUnorm => blocks::decode_bc1a_block,
        Bc2RgbaUnorm => blocks::decode_bc2_block,
        Bc3RgbaUnorm => blocks::decode_bc3_block,
        Bc7RgbaUnorm => blocks::decode_bc7_block,
        Etc2Rgb8A1Unorm => blocks::decode_etc2_rgba1_block,
        Etc2Rgba8Unorm => blocks::decode_etc2_rgba8_block,
        // The other library panics on a damaged block of this.
        Astc { .. } => {
            let (width, height) = format.block_dimensions();
            let footprint = astc_decode::Footprint::new(width, height);
            astc_decode::astc_decode_block(data.as_array()?, footprint, |x, y, [.., alpha]| {
                alphas[(y * width + x) as usize] = alpha;
            });
            return Some(alphas);
        }
        // The rest have no alpha.
        _ => return Some([255; _]),
    };
    let mut pixels = [0; 16];
    decode(data, &mut pixels);
    alphas[..16].copy_from_slice(&pixels.map(|it| it.to_le_bytes()[3]));
    Some(alphas)
}

#[cfg(test)]
mod tests {
    use bevy::render::render_resource::{AstcBlock, AstcChannel, Extent3d, TextureDimension};

    use super::*;
    use crate::noise::random;

    fn astc(block: AstcBlock, side: u32, levels: u32, data: Vec<u8>) -> Image {
        let size = Extent3d { width: side, height: side, ..default() };
        let format = TextureFormat::Astc { block, channel: AstcChannel::UnormSrgb };
        let mut image = Image::new_uninit(size, TextureDimension::D2, format, default());
        image.texture_descriptor.mip_level_count = levels;
        Image { data: Some(data), ..image }
    }

    /// A void-extent block, which is of one colour (Khronos Data Format Specification, "ASTC").
    fn plain(alpha: u8) -> [u8; 16] {
        [0xfc, 0xfd, 255, 255, 255, 255, 255, 255, 9, 9, 9, 9, 9, 9, alpha, alpha]
    }

    #[test]
    fn astc_is_read_from_the_smallest_mip_level_that_is_fine_enough() {
        // The levels are 120, 60 and 30 blocks a side. The second's alpha is twice its column.
        let second = (0..60 * 60).map(|nth| plain((nth % 60 * 2) as u8));
        let blocks = vec![plain(255); 120 * 120].into_iter().chain(second);
        let data = blocks.chain(vec![plain(255); 30 * 30]).flatten().collect();
        let alphas = Alphas::read(&astc(AstcBlock::B6x6, 720, 3, data)).unwrap();
        for column in [0, 17, 59] {
            assert_eq!(alphas.at(vec2((f32::from(column) + 0.5) / 60.0, 0.7)), Some(2 * column));
        }
    }

    #[test]
    fn damaged_blocks_are_read_as_something_and_missing_ones_are_not() {
        let noise: Vec<_> = (0..64 * 64 * 16).map(|at| (random(at, 0) * 256.0) as u8).collect();
        for block in [AstcBlock::B4x4, AstcBlock::B8x5, AstcBlock::B12x12] {
            assert!(Alphas::read(&astc(block, 240, 1, noise.clone())).is_some());
            assert!(Alphas::read(&astc(block, 240, 1, noise[..99].to_vec())).is_none());
        }
    }
}
