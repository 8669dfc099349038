// The sky map: the light from each direction, as a multiple of the flat ambient light.
//
// It has four levels, one after the other, for perceptual roughnesses from zero to one. Each is two
// squares, the halves of an octahedron. So the horizon runs along their borders, and has no teeth.
// Each texel is a cell with its four corners, so that one fetch can be interpolated.

// The cells along a side of the first level. `src/sky/map.rs` makes room for all.
const FINEST: u32 = 48u;
const DIFFUSE_LEVEL: u32 = 3u;

fn level_size(level: u32) -> u32 {
    return FINEST >> min(level, 2u);
}

// In texels. The levels before it take 0, 16, 20 or 21 times as many as the last one does.
fn level_start(level: u32) -> u32 {
    return (FINEST * FINEST / 8u) * ((0x15141000u >> (8u * level)) & 0xffu);
}

// For a place in a square, from 0 to 1.
fn direction_at(place: vec2<f32>, is_below: bool) -> vec3<f32> {
    let flat = vec2(place.x + place.y - 1.0, place.x - place.y);
    return normalize(vec3(flat, (1.0 - abs(flat.x) - abs(flat.y)) * select(1.0, -1.0, is_below)).xzy);
}

// The inverse. In the square below the horizon, which is the second, Y goes on from 1 to 2.
fn place_of(direction: vec3<f32>) -> vec2<f32> {
    let flat = direction.xz / (dot(abs(direction), vec3(1.0)) + 1e-9);
    let place = clamp(0.5 + 0.5 * vec2(flat.x + flat.y, flat.x - flat.y), vec2(0.0), vec2(0.9999));
    return place + vec2(0.0, select(0.0, 1.0, direction.y < 0.0));
}

// Nine bits for each colour, and five for an exponent that they share.
fn encode(color: vec3<f32>) -> u32 {
    let exponent = clamp(ceil(log2(max(max(color.r, color.g), max(color.b, 1e-9)))) + 16.0, 0.0, 31.0);
    let parts = vec3<u32>(saturate(color * exp2(16.0 - exponent)) * 511.0 + 0.5);
    return parts.r | (parts.g << 9u) | (parts.b << 18u) | (u32(exponent) << 27u);
}

// At a place `within` a cell.
fn interpolate(cell: vec4<u32>, within: vec2<f32>) -> vec3<f32> {
    let shares = vec4(1.0 - within, within);
    let weights = shares.xzxz * shares.yyww * bitcast<vec4<f32>>(((cell >> vec4(27u)) + 111u) << vec4(23u));
    let words = bitcast<vec4<i32>>(cell);
    let red = dot(vec4<f32>(words & vec4(511)), weights);
    let green = dot(vec4<f32>((words >> vec4(9u)) & vec4(511)), weights);
    let blue = dot(vec4<f32>((words >> vec4(18u)) & vec4(511)), weights);
    return vec3(red, green, blue) * (1.0 / 511.0);
}
