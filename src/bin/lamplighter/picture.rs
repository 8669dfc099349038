//! Pictures on their way in from files and out to them.

use std::{io::Cursor, path::Path};

use anyhow::{Context, Result};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbImage, RgbaImage};

use crate::platform;

/// The longest side of a texture or a rendered picture.
pub const MOST_PIXELS: u32 = 8192;
const MOST_BYTES: u64 = 128 << 20;

/// Reads a PNG or a JPEG, turned the way that its camera held it.
pub fn read(path: &Path) -> Result<RgbaImage> {
    decode(&platform::read(path, MOST_BYTES)?).with_context(|| {
        format!(
            "{} is not a whole PNG or JPEG of at most {MOST_PIXELS} pixels a side",
            path.display()
        )
    })
}

pub fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MOST_PIXELS), Some(MOST_PIXELS));
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture.into_rgba8())
}

pub fn write(path: &Path, picture: &RgbImage) -> Result<()> {
    let mut png = Cursor::new(Vec::new());
    picture.write_to(&mut png, ImageFormat::Png)?;
    platform::write(path, png.get_ref())
}
