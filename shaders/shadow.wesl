// The lamps' traced shadows.

import package::{
    index::Lamp,
    layouts::{Frame, GRAIN, RECORD_TEXELS, ZOOM_STEPS, unpack_Tile},
    tables::shadow_word,
};

fn bytes(bits: u32) -> vec4<f32> {
    return vec4<f32>(vec4<i32>((vec4(bits) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u)));
}

// How much of a lamp a surface sees past the blockers, from the tile that `shadow/tile.rs` traced.
fn lamp_visibility(lamp: Lamp, to_lamp: vec3<f32>, distance: f32, normal: vec3<f32>, frame: Frame) -> f32 {
    let entry = lamp.slot / RECORD_TEXELS;
    let tile = unpack_Tile(vec4(shadow_word(frame.tiles + min(entry, frame.tile_count))));
    if entry >= frame.tile_count || tile.size_bits == 0u {
        return 1.0;
    }
    let size = f32(i32(1u << tile.size_bits));
    let half_span = tile.zoom * (0.5 / f32(ZOOM_STEPS)) * size;

    // Looking up a point off the surface keeps it from shadowing itself, and lifts the ray over
    // the foot of a wall. A texel spans about one over `half_span` radians, and up to twice that.
    let texel = distance / half_span;
    let ray = normal * min(texel * 1.9, 0.4 * distance) - to_lamp;

    let axis = select(lamp.direction, vec3(0.0, -1.0, 0.0), lamp.edge > 1.5);
    let side = select(-1.0, 1.0, axis.y > 0.0);
    let shear = (axis.x * ray.x + axis.z * ray.z) / (side + axis.y) + ray.y;
    let local = vec3(ray.x - side * axis.x * shear, side * ray.z - axis.z * shear, dot(axis, ray));
    var flat = local.xy / (abs(local.x) + abs(local.y) + abs(local.z) + 1e-9);
    flat = select(flat, (1.0 - abs(flat.yx)) * select(vec2(1.0), vec2(-1.0), flat < vec2(0.0)), local.z < 0.0);

    let at = clamp(flat * half_span + 0.5 * size, vec2(0.0), vec2(size - 0.001));
    let cell = floor(at);
    let reaches = bytes(shadow_word(tile.grains * GRAIN + u32(i32(cell.y * size + cell.x))));
    // Erring to the dark side closes the bright seam behind a wall that the lamp sees at a slant.
    // On the wall itself it would only deepen the teeth along its foot.
    let depth = (length(ray) + 0.35 * texel * abs(normal.y)) * sqrt(lamp.inverse_range_squared) * 255.0;
    let open = saturate(reaches + 2.0 - min(depth, 256.0));
    let rows = mix(open.xz, open.yw, at.x - cell.x);
    return mix(rows.x, rows.y, at.y - cell.y);
}
