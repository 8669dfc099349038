//! The town's ground, as one painted texture.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use bevy::prelude::*;

use super::{HALF_LANE, HALF_ROAD, PAVEMENT, POND, RADIUS, ROADS};
use crate::scene::paint::{self, inside, mottle, rgb, speckle};

const SIDE: u32 = 2048;
/// A texel, in metres.
const SOFT: f32 = 2.0 * RADIUS / SIDE as f32;

pub fn to_pond(at: Vec2) -> f32 {
    ((at - POND) * vec2(1.0, 0.6)).length() - 3.0 - 1.6 * mottle(at * 0.25)
}

pub fn texture() -> Image {
    paint::texture(SIDE, |uv| surface((uv - 0.5) * 2.0 * RADIUS))
}

fn surface(at: Vec2) -> Vec3 {
    let radius = at.length();
    let road = if radius < ROADS[0].midpoint(ROADS[1]) { ROADS[0] } else { ROADS[1] };
    let to_road = (radius - road).abs() - HALF_ROAD;
    let across_lane = (at.x.abs() - at.y.abs()).abs() * FRAC_1_SQRT_2;
    let is_lane = across_lane < HALF_LANE && radius < ROADS[1];
    if to_road < 0.0 {
        asphalt(at, radius - road, road, across_lane)
    } else if to_road < 0.3 {
        rgb(0xd8d2c4)
    } else if to_road < PAVEMENT {
        stones(at, 0.95, rgb(0xb9b2a4), rgb(0xc6bfb0))
    } else if radius < ROADS[0] && !(8.4..11.6).contains(&radius) || is_lane {
        let band = inside((radius - 4.2).abs() - 0.5, SOFT);
        stones(at, 0.55, rgb(0xbfa585), rgb(0xd6c2a2)).lerp(rgb(0x8f7866), 0.6 * band)
    } else {
        let blades = 0.55 * mottle(at * 0.16) + 0.3 * mottle(at * 0.9) + 0.15 * speckle(at * 9.0);
        let flower = speckle(at * 5.0) > 0.992 && mottle(at * 0.2 + 7.0) > 0.55;
        let grass = if flower { rgb(0xf4e9b8) } else { rgb(0x55823f).lerp(rgb(0x8fb15a), blades) };
        let to_pond = if at.distance_squared(POND) < 100.0 { to_pond(at) } else { 9.0 };
        let water = rgb(0x6fb0b8).lerp(rgb(0x35708e), inside(to_pond + 1.2, 2.4));
        grass.lerp(rgb(0xc9b98c), inside(to_pond - 0.5, 0.4)).lerp(water, inside(to_pond, SOFT))
    }
}

fn asphalt(at: Vec2, off_centre: f32, road: f32, across_lane: f32) -> Vec3 {
    let tracks = inside((off_centre.abs() - HALF_ROAD / 2.0).abs() - 0.8, 1.2);
    let grain = 0.94 + 0.07 * mottle(at * 0.5) + 0.06 * speckle(at * 14.0) - 0.05 * tracks;
    let paint = if across_lane < 1.6 {
        inside((off_centre * TAU / 1.1).cos(), 0.5) * inside(off_centre.abs() - 2.8, SOFT)
    } else {
        let dashes = (at.to_angle() * (road * 1.5).round()).sin();
        inside(off_centre.abs() - 0.08, SOFT)
            * inside(dashes, 0.2)
            * inside(3.0 - across_lane, SOFT)
    };
    (rgb(0x62636b) * grain).lerp(rgb(0xe8e2d0), 0.9 * paint)
}

/// Stones of about `size`, laid in rings around the square.
fn stones(at: Vec2, size: f32, dark: Vec3, light: Vec3) -> Vec3 {
    let ring = at.length() / size;
    let place = vec2(at.to_angle() / TAU * (ring.floor() * TAU * 0.7).max(1.0).round(), ring);
    let to_joint = (0.5 - (place.fract_gl() - 0.5).abs()).min_element() * size;
    dark.lerp(light, speckle(place)) * (1.0 - 0.16 * inside(to_joint - 0.03, SOFT))
}
