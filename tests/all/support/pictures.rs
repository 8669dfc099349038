//! Measuring and comparing pictures.

use std::path::Path;

use bevy::prelude::*;
use image::{Rgb, RgbImage};

pub fn linear(pixel: &Rgb<u8>) -> Vec3 {
    let [r, g, b] = pixel.0;
    Color::srgb_u8(r, g, b).to_linear().to_vec3()
}

/// The mean linear colour.
pub fn mean(picture: &RgbImage) -> Vec3 {
    picture.pixels().map(linear).sum::<Vec3>() / picture.pixels().len() as f32
}

pub fn brightness(picture: &RgbImage) -> f32 {
    LinearRgba::from_vec3(mean(picture)).luminance()
}

pub fn crop(picture: &RgbImage, x: u32, y: u32, width: u32, height: u32) -> RgbImage {
    image::imageops::crop_imm(picture, x, y, width, height).to_image()
}

pub fn psnr(a: &RgbImage, b: &RgbImage) -> f32 {
    assert_eq!(a.dimensions(), b.dimensions());
    let squares: u64 = a.iter().zip(b.iter()).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum();
    10.0 * (255.0 * 255.0 * a.len() as f32 / squares as f32).log10()
}

#[track_caller]
pub fn assert_alike(actual: &RgbImage, expected: &RgbImage, decibels: f32, name: &str) {
    let found = psnr(actual, expected);
    if found < decibels {
        let difference =
            actual.iter().zip(expected.iter()).map(|(a, b)| a.abs_diff(*b).saturating_mul(8));
        let difference =
            RgbImage::from_vec(actual.width(), actual.height(), difference.collect()).unwrap();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        for (kind, picture) in
            [("actual", actual), ("expected", expected), ("difference", &difference)]
        {
            picture.save(folder.join(format!("{name}-{kind}.png"))).unwrap();
        }
        panic!(
            "{name} is at {found:.1} dB, not {decibels}. The pictures are in {}",
            folder.display()
        );
    }
}

/// Compares with `tests/references/NAME.png`, which `UPDATE_REFERENCES=1` rewrites.
#[track_caller]
pub fn assert_matches_reference(picture: &RgbImage, name: &str) {
    let path = format!("{}/tests/references/{name}.png", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_REFERENCES").is_some() {
        picture.save(&path).unwrap();
    }
    let reference =
        image::open(&path).unwrap_or_else(|error| panic!("{path}: {error}")).into_rgb8();
    // Halving both forgives the pixel or so by which GPUs differ at edges.
    let halve = |it: &RgbImage| image::imageops::thumbnail(it, it.width() / 2, it.height() / 2);
    assert_alike(&halve(picture), &halve(&reference), 36.0, name);
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, share: f32) {
    assert!(
        (actual - expected).abs() <= share * expected.abs(),
        "{actual} is not within {share} of {expected}"
    );
}
