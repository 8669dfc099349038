// The lamps' traced shadows. `src/shadow/cell.rs` says what is in a cell. Lengths are in ranges, from the lamp.

import package::{
    casters::past_casters,
    index::{Lamp, rotate},
    layouts::{
        Frame,
        GRAIN,
        LIVE,
        OUTLINE_REACH,
        PENDING,
        RECORD_TEXELS,
        ZOOM_STEPS,
        unpack_Link,
        unpack_Live,
        unpack_Plane,
        unpack_Tile,
    },
    tables::{shadow_texel, shadow_word},
};

// An outline is only good to about this share of its reach, so no edge is sharper.
const SHARPEST: f32 = 0.12;

// How far a point is behind a plane, and how far the plane is from the lamp.
fn depth_behind(word: u32, point: vec3<f32>) -> vec2<f32> {
    let plane = unpack_Plane(vec4(word));
    let flat = vec2(plane.x, plane.y);
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    let normal = vec3(flat + select(vec2(1.0), vec2(-1.0), flat < vec2(0.0)) * min(z, 0.0), z);
    return vec2(select(dot(normal, point) + plane.nearness - 1.0, -1.0, word == 0u), 1.0 - plane.nearness);
}

// An outline's four corners, from 0 inside to 1 outside, of so many bits each.
fn corners_of(outline: u32, bits: u32) -> vec4<f32> {
    let most = (1u << bits) - 1u;
    return vec4<f32>(vec4<i32>((vec4(outline) >> (vec4(0u, 1u, 2u, 3u) * bits)) & vec4(most))) / f32(i32(most));
}

// The share of a lamp that shows past a plane's outline, which a point is so far `across`.
// `softness` is the lamp's radius as the point sees it, in reaches of the outline.
fn past_outline(plane: u32, across: f32, point: vec3<f32>, softness: f32) -> f32 {
    let depth = depth_behind(plane, point);
    // By similar triangles, the penumbra grows with the way from the blocker to the point.
    let penumbra = clamp(softness * depth.x / (depth.y + 1e-6), SHARPEST, 1.0);
    let open = saturate(0.5 + (across - 0.5) / penumbra);
    return select(1.0, open * open * (3.0 - 2.0 * open), depth.x > 0.0);
}

// How much of a lamp of this radius shows past what its map holds. `ray` goes from the lamp to the
// point, and `beam` is its axis or zero.
fn past_map(word: u32, beam: vec3<f32>, radius: f32, ray: vec3<f32>, normal: vec3<f32>, nudge: vec3<f32>) -> f32 {
    let tile = unpack_Tile(vec4(word));
    if tile.size_bits == 0u {
        return f32(tile.zoom != PENDING);
    }
    let size = f32(i32(4u << tile.size_bits));
    let half_span = f32(i32(tile.zoom)) * (0.5 / f32(ZOOM_STEPS)) * size;
    let distance = length(ray);

    let axis = select(beam, vec3(0.0, -1.0, 0.0), all(beam == vec3(0.0)));
    let side = select(-1.0, 1.0, axis.y > 0.0);
    let shear = (axis.x * ray.x + axis.z * ray.z) / (side + axis.y) + ray.y;
    let local = vec3(ray.x - side * axis.x * shear, side * ray.z - axis.z * shear, dot(axis, ray));
    let taxicab = abs(local.x) + abs(local.y) + abs(local.z) + 1e-9;
    var flat = local.xy / taxicab;
    flat = select(flat, (1.0 - abs(flat.yx)) * select(vec2(1.0), vec2(-1.0), flat < vec2(0.0)), local.z < 0.0);
    let at = clamp(flat * half_span + 0.5 * size, vec2(0.0), vec2(size - 0.001));
    let cell = floor(at);

    // A surface may dip a little between the rays that found it. A cell spans about 1.75 / half_span radians.
    let point = ray + nudge + normal * (0.7 * distance / half_span);
    var solid = shadow_word(4u * GRAIN * tile.grains + u32(i32(cell.y * size + cell.x)));
    var open = 1.0;
    let link = unpack_Link(vec4(solid));
    if link.is_link != 0u {
        let layers = shadow_texel(link.texel);
        let within = vec4(1.0 - (at - cell), at - cell);
        let weights = within.xzxz * within.yyww;
        let in_cells = radius * half_span / taxicab * sqrt(distance / taxicab);
        let is_wide = unpack_Link(vec4(layers.y)).is_link != 0u;
        let corners = corners_of(select(layers.w, layers.z, is_wide), select(4u, 8u, is_wide));
        let softness = in_cells / bitcast<f32>(select(OUTLINE_REACH, layers.w, is_wide));
        solid = layers.x;
        open = past_outline(layers.y, dot(corners, weights), point, softness)
            * past_outline(select(layers.z, 0u, is_wide), dot(corners_of(layers.w >> 16u, 4u), weights), point, softness);
    }
    return select(open, 0.0, depth_behind(solid, point).x > 0.0);
}

// How much of a lamp a surface sees. `l` is a unit vector to it. For `nudge`, see `Receiver`.
fn lamp_visibility(lamp: Lamp, l: vec3<f32>, distance: f32, normal: vec3<f32>, nudge: vec3<f32>, frame: Frame) -> f32 {
    let entry = lamp.slot / RECORD_TEXELS;
    var word = select(0u, shadow_word(frame.tiles + min(entry, frame.tile_count)), entry < frame.tile_count);
    var axis = lamp.direction;
    var scale = sqrt(lamp.inverse_range_squared);
    var ray = -l * distance * scale;
    var open = 1.0;
    let tile = unpack_Tile(vec4(word));
    if tile.zoom == LIVE {
        let address = frame.live + 2u * tile.grains;
        let live = unpack_Live(shadow_texel(address), shadow_texel(address + 1u));
        if live.casters != 0u {
            open = past_casters(4u * frame.live + live.casters, lamp.position - l * distance, l, distance, lamp.radius / scale);
        }
        // One level of detail dissolves into another, by the low bits of the distance.
        word = select(live.tile, live.old_tile, fract(distance * 4099.0) < live.fading);
        axis = vec3(live.axis_x, live.axis_y, live.axis_z);
        scale = sqrt(live.inverse_range_squared);
        let turn = vec3(live.turn_x, live.turn_y, live.turn_z);
        ray = rotate(vec4(turn, sqrt(saturate(1.0 - dot(turn, turn)))), -l * distance * scale) + vec3(live.x, live.y, live.z);
    }
    return open * past_map(word, axis, lamp.radius, ray, normal, nudge * scale);
}

// How much of a lamp shows from a point in the air, past the blockers within its range.
fn visibility_from(lamp: Lamp, direction: vec3<f32>, distance: f32, frame: Frame) -> f32 {
    let reach = clamp(distance, 1e-4, 0.99 * inverseSqrt(lamp.inverse_range_squared));
    // A beam's map holds only its cone.
    let is_mapped = 1.0 - dot(lamp.direction, direction) < lamp.edge;
    return select(1.0, lamp_visibility(lamp, -direction, reach, vec3(0.0), vec3(0.0), frame), is_mapped);
}
