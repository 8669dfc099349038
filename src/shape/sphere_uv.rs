//! Longitude and latitude as texture coordinates, without a smeared seam.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::{math::BVec4A, platform::collections::HashMap, prelude::*};

/// The texture coordinates of a unit sphere, with the middle of the picture facing +Z.
///
/// Triangles across the seam get copies of their vertices with `u` past 1, so the texture should
/// repeat. Each triangle at a pole gets its own copy of the pole, at its own longitude.
pub(super) fn unwrap(vertices: &mut Vec<Vec3>, triangles: &mut [[u32; 3]]) -> Vec<Vec2> {
    let mut uvs = Vec::with_capacity(vertices.capacity());
    let (fours, rest) = vertices.as_chunks();
    fours.iter().for_each(|four| uvs.extend(coordinates(four)));
    uvs.extend(rest.iter().map(|&vertex| coordinates(&[vertex; 4])[0]));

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
    // The poles are among the solid's own corners, which come first.
    uvs.iter_mut().take(12).filter(|uv| uv.x == POLE).for_each(|pole| pole.x = 0.5);
    uvs
}

/// A pole has no longitude. It gets this one, which no triangle can take for a neighbour's.
const POLE: f32 = -1.0;

fn coordinates(&[a, b, c, d]: &[Vec3; 4]) -> [Vec2; 4] {
    let (x, y, z) = (vec4(a.x, b.x, c.x, d.x), vec4(a.y, b.y, c.y, d.y), vec4(a.z, b.z, c.z, d.z));
    let across = (x * x + z * z).sqrt();
    let u = Vec4::select(
        across.cmplt(Vec4::splat(1e-6)),
        Vec4::splat(POLE),
        atan2(x, z) * (1.0 / TAU) + 0.5,
    );
    let v = atan2(across, y) * (1.0 / PI);
    [vec2(u.x, v.x), vec2(u.y, v.y), vec2(u.z, v.z), vec2(u.w, v.w)]
}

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
