//! How alike two pictures are.

use image::RgbImage;

/// In decibels, at most 99. Given the picture with lamps off, over the pixels that lamps light.
pub fn psnr(a: &RgbImage, b: &RgbImage, unlit: Option<&RgbImage>) -> f64 {
    let squares = |a: &[u8], b: &[u8]| {
        a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum::<f64>()
    };
    let pixels = a.chunks(3).zip(b.chunks(3)).zip(unlit.unwrap_or(a).chunks(3));
    let lit = pixels
        .filter(|((a, b), off)| unlit.is_none() || squares(a, off).max(squares(b, off)) > 12.0);
    let (sum, count) =
        lit.fold((0.0, 0.0), |(sum, count), ((a, b), _)| (sum + squares(a, b), count + 3.0));
    if count == 0.0 { 0.0 } else { (10.0 * (255.0f64.powi(2) * count / sum).log10()).min(99.0) }
}
