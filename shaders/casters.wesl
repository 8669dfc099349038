// The shadows of moving things, as boxes and capsules. `src/shadow/casters.rs` lists them.

import package::{
    index::rotate,
    layouts::{CASTER_CELLS, LAST_BIT, unpack_Caster},
    tables::{shadow_texel, shadow_word},
};

// How far a line passes outside a box: by the three separating axes of its outline.
fn past_box(start: vec3<f32>, way: vec3<f32>, half: vec3<f32>) -> f32 {
    let slant = abs(way) + 1e-6;
    let reach = half.yzx * slant.zxy + half.zxy * slant.yzx;
    let gaps = (abs(cross(start, way)) - reach) * inverseSqrt(slant.yzx * slant.yzx + slant.zxy * slant.zxy);
    return max(gaps.x, max(gaps.y, gaps.z));
}

// The share of a lamp of this radius that a caster hides from a point. `l` is a unit vector.
fn hidden_by(address: u32, position: vec3<f32>, l: vec3<f32>, distance: f32, radius: f32) -> f32 {
    let caster = unpack_Caster(shadow_texel(address), shadow_texel(address + 1u));
    let inverse = vec4(caster.rotation_x, caster.rotation_y, caster.rotation_z, -caster.rotation_w);
    let half = vec3(caster.half_x, caster.half_y, caster.half_z);
    let start = rotate(inverse, position - vec3(caster.x, caster.y, caster.z));
    let way = rotate(inverse, l);

    // The point of a capsule's axis that the line passes, or one of a box that is about there.
    let level = start - way * dot(start, way);
    let passed = clamp(level * vec3(1.0, select(1.0, 1.0 / max(1.0 - way.y * way.y, 1e-6), caster.radius > 0.0), 1.0), -half, half);
    let along = dot(passed - start, way);
    let gap = select(past_box(start, way, half), length(start + way * along - passed) - caster.radius, caster.radius > 0.0);

    // A convex solid lies wholly beyond its nearest point, from either end of the way.
    let to_near = clamp(start, -half, half) - start;
    let end = start + way * distance;
    let is_between = (dot(to_near, way) > 0.0) & (dot(clamp(end, -half, half) - end, way) < 0.0);
    // It only stands for the surfaces on and in it, and so must not shade them.
    let clearance = length(to_near);
    let is_outside = saturate((clearance - 1.1 * caster.radius - 0.01) / (0.3 * caster.radius + 0.005));

    let penumbra = radius * max(along, clearance) / distance + 0.004;
    // Something thinner than the penumbra hides only a part of the lamp.
    let width = caster.radius + min(half.y, max(half.x, half.z));
    let cover = smoothstep(-1.0, 1.0, -gap / penumbra) * min(1.2 * width / penumbra, 1.0);
    return select(0.0, cover * is_outside * caster.opacity, is_between);
}

// How much of a lamp shows past those of its casters whose lists begin at a word.
fn past_casters(lists: u32, position: vec3<f32>, l: vec3<f32>, distance: f32, radius: f32) -> f32 {
    let cell = min(vec2<u32>((1.0 - l.xz) * (0.5 * f32(CASTER_CELLS))), vec2(CASTER_CELLS - 1u));
    var address = lists + cell.y * CASTER_CELLS + cell.x;
    let offset = shadow_word(address);
    address += offset;
    var open = 1.0;
    for (var goes_on = offset != 0u; goes_on; address++) {
        let entry = shadow_word(address);
        open *= 1.0 - hidden_by((lists >> 2u) - (entry & (LAST_BIT - 1u)), position, l, distance, radius);
        goes_on = (entry < LAST_BIT) & (open > 0.0);
    }
    return open;
}
