//! Longitude and latitude as texture coordinates, without a smeared seam.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::{math::BVec4A, platform::collections::HashMap, prelude::*};

/// The texture coordinates of a unit sphere, with the middle of the picture facing +Z.
///
/// Triangles across the seam get copies of their vertices with `u` past 1, so the texture should
/// repeat. Each triangle at a pole gets its own copy of the pole, at its own longitude.
pub(super) fn unwrap(vertices: &mut Vec<Vec3>, triangles: &mut [[u32; 3]]) -> Vec<Vec2> {
    let mut uvs = Vec::with_capacity(vertices.len() + vertices.len() / 16 + 32);
    for four in vertices.chunks(4) {
        let vertex = |lane: usize| four[lane.min(four.len() - 1)];
        let [x, y, z] =
            [0, 1, 2].map(|axis| Vec4::from([0, 1, 2, 3].map(|lane| vertex(lane)[axis])));
        let u = atan2(x, z) / TAU + 0.5;
        let v = atan2((x * x + z * z).map(f32::sqrt), y) / PI;
        // A pole has no longitude. It gets one that no triangle can take for a neighbour's.
        let u = Vec4::select((x * x + z * z).cmplt(Vec4::splat(1e-12)), Vec4::splat(POLE), u);
        uvs.extend([0, 1, 2, 3].map(|lane| vec2(u[lane], v[lane])));
    }
    uvs.truncate(vertices.len());

    let mut wrapped = HashMap::new();
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| uvs[corner as usize].x);
        if (a - b).abs() + (a - c).abs() < 0.5 {
            continue;
        }
        let east = [a, b, c].into_iter().fold(0.0, f32::max);
        let us = [a, b, c].map(|u| if u != POLE && east - u > 0.5 { u + 1.0 } else { u });
        let mut copy = |corner: u32, u: f32| {
            vertices.push(vertices[corner as usize]);
            uvs.push(vec2(u, uvs[corner as usize].y));
            vertices.len() as u32 - 1
        };
        for ((corner, old), new) in triangle.iter_mut().zip([a, b, c]).zip(us) {
            if old == POLE {
                *corner = copy(*corner, (us.iter().sum::<f32>() - POLE) / 2.0);
            } else if new != old {
                *corner = *wrapped.entry(*corner).or_insert_with(|| copy(*corner, new));
            }
        }
    }
    uvs.iter_mut().filter(|uv| uv.x == POLE).for_each(|pole| pole.x = 0.5);
    uvs
}

const POLE: f32 = -1.0;

/// Four arctangents at once, to 10⁻⁵ radians (Abramowitz and Stegun, 4.4.47). The library's would
/// take longer than all the rest of the sphere.
fn atan2(y: Vec4, x: Vec4) -> Vec4 {
    let t = x.abs().min(y.abs()) / x.abs().max(y.abs()).max(Vec4::splat(1e-20));
    let s = t * t;
    let angle =
        t * ((((s * 0.020_835_1 - 0.085_133) * s + 0.180_141) * s - 0.330_299_5) * s + 0.999_866);
    let mirror = |angle: Vec4, about: f32, when: BVec4A| Vec4::select(when, about - angle, angle);
    let angle = mirror(angle, FRAC_PI_2, y.abs().cmpgt(x.abs()));
    mirror(angle, PI, x.cmplt(Vec4::ZERO)).copysign(y)
}
