//! The dome's mesh: a triangle that fills the screen, and a small one for each star.

use std::f32::consts::TAU;

use bevy::{asset::RenderAssetUsages, mesh::PrimitiveTopology, prelude::*};

use crate::noise::random;

const CATALOGUE: &str = include_str!("../../assets/bright_stars.csv");
/// Made-up stars, fainter than the named ones.
const FAINT_STARS: u32 = 2600;

struct Star {
    /// In J2000 equatorial coordinates.
    direction: Vec3,
    magnitude: f32,
    color: Vec3,
}

fn direction(right_ascension: f32, sin_declination: f32) -> Vec3 {
    let across = (1.0 - sin_declination * sin_declination).sqrt();
    (Vec2::from_angle(right_ascension) * across).extend(sin_declination)
}

/// The tint that the eye sees in a spectral class.
fn color(class: char) -> Vec3 {
    match class {
        'O' | 'B' => vec3(0.7, 0.82, 1.0),
        'A' => vec3(0.86, 0.92, 1.0),
        'K' => vec3(1.0, 0.8, 0.58),
        'M' => vec3(1.0, 0.66, 0.45),
        _ => vec3(1.0, 0.96, 0.88),
    }
}

fn named() -> impl Iterator<Item = Star> {
    CATALOGUE.lines().filter_map(|line| {
        let mut fields = line.split(',').skip(1);
        let mut number = || fields.next()?.parse::<f32>().ok();
        let (right_ascension, declination, magnitude) = (number()?, number()?, number()?);
        let direction = direction(right_ascension.to_radians(), declination.to_radians().sin());
        Some(Star { direction, magnitude, color: color(fields.next()?.chars().next()?) })
    })
}

fn faint() -> impl Iterator<Item = Star> {
    (0..FAINT_STARS).map(|star| Star {
        direction: direction(TAU * random(1, star), 2.0 * random(2, star) - 1.0),
        // Each magnitude has about three times as many stars as the one before.
        magnitude: (5.8 + random(3, star).log(3.0)).max(3.0),
        color: color(['B', 'A', 'G', 'K'][star as usize % 4]),
    })
}

pub(super) fn dome_mesh() -> Mesh {
    let (mut positions, mut colors) = (vec![Vec3::ZERO; 3], vec![Vec4::ZERO; 3]);
    let mut corners = vec![vec2(-1.0, -1.0), vec2(3.0, -1.0), vec2(-1.0, 3.0)];
    // The bright ones come last, since a star covers any that is within a few pixels.
    for star in faint().chain(named()) {
        // Half the true range of brightness, so that the faint ones show beside the bright.
        let brightness = 10f32.powf(-0.26 * star.magnitude);
        positions.extend([star.direction; 3]);
        colors.extend([(star.color * brightness).extend(1.0); 3]);
        corners.extend([vec2(-1.74, -1.0), vec2(1.74, -1.0), vec2(0.0, 2.0)]);
    }
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, corners)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
}
