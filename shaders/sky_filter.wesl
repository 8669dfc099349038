// Makes the sky map, which `sky_map.wesl` reads: the sky and the ground, blurred for each roughness.

import package::{
    firmament::{air_and_clouds, sky},
    sky_map::{DIFFUSE_LEVEL, FINEST, direction_at, encode, level_size, level_start},
};

const ROW: u32 = constants::SKY_MAP_ROW;
const GOLDEN_ANGLE: f32 = 2.3999632;

@group(1) @binding(0) var corners: texture_2d<u32>;

// What lights a surface from a direction. The sun and the moon are left out: a light stands for them.
fn luminance(ray: vec3<f32>) -> vec3<f32> {
    return mix(sky.ground, air_and_clouds(ray, vec3(0.0)), saturate(0.5 + 40.0 * ray.y));
}

// What to add so that no side of a matte thing is lost in the dark. More comes from above, which shows its shape.
fn fill(light: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let least = sky.least_light * (1.0 + 0.3 * normal.y);
    let weights = vec3(0.2126, 0.7152, 0.0722);
    return least * saturate(1.0 - dot(light, weights) / max(dot(least, weights), 1e-20));
}

// One corner of a level's cells. Each level has a row of two squares of the target.
// It is Karis's filter, "Real Shading in Unreal Engine 4". At a roughness of one, that is Lambert's cosine.
@fragment
fn blur(@builtin(position) position: vec4<f32>) -> @location(0) vec4<u32> {
    let level = u32(position.y) / (FINEST + 1u);
    let corner = vec2<u32>(position.xy) % (FINEST + 1u);
    let size = level_size(level);
    let normal = direction_at(vec2<f32>(corner) / f32(size), u32(position.x) > FINEST);
    // With a level tangent, the samples of neighbours meet the horizon alike, and leave no streaks.
    let tangent = normalize(vec3(normal.z, 0.0, 1e-6 - normal.x));
    let bitangent = cross(normal, tangent);
    // The sharpest level is blurred by about a cell, or drifting clouds would twinkle in it.
    let perceptual = max(f32(level) / f32(DIFFUSE_LEVEL), 0.11);
    let squared = pow(perceptual, 4.0);
    let count = select(0u, min(4u << (4u * level), 256u), all(corner <= vec2(size)));

    var sum = vec4(0.0, 0.0, 0.0, 1e-9);
    for (var i = 0u; i < count; i++) {
        // The rest of the lobe would reflect to behind the surface.
        let share = (f32(i) + 0.5) / (f32(count) * (1.0 + squared));
        let n_dot_l = 2.0 * (1.0 - share) / (1.0 + (squared - 1.0) * share) - 1.0;
        let aside = tangent * cos(GOLDEN_ANGLE * f32(i)) + bitangent * sin(GOLDEN_ANGLE * f32(i));
        sum += vec4(luminance(normal * n_dot_l + aside * sqrt(saturate(1.0 - n_dot_l * n_dot_l))), 1.0) * n_dot_l;
    }
    let light = sum.rgb / sum.a;
    return vec4(encode((light + fill(light, normal) * perceptual) / sky.ambient));
}

// One cell, with its four corners.
@fragment
fn gather_corners(@builtin(position) position: vec4<f32>) -> @location(0) vec4<u32> {
    let address = u32(position.y) * ROW + u32(position.x);
    var level = 0u;
    for (; level < DIFFUSE_LEVEL && address >= level_start(level + 1u); level++) {}
    let size = level_size(level);
    let cell = (address - level_start(level)) % (2u * size * size);
    let first = vec2(cell % size, cell / size % size) + vec2(cell / (size * size), level) * (FINEST + 1u);
    return vec4(
        textureLoad(corners, first, 0).x,
        textureLoad(corners, first + vec2(1u, 0u), 0).x,
        textureLoad(corners, first + vec2(0u, 1u), 0).x,
        textureLoad(corners, first + vec2(1u, 1u), 0).x,
    );
}
