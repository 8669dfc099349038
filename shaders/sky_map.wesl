// The sky map: the light from each direction, as a multiple of the flat ambient light.
//
// It has four octahedral levels, one after the other, for perceptual roughnesses from zero to one.
// Each texel is a cell with its four corners, so that one fetch can be interpolated.

// The cells along a side of the first level. `src/sky/map.rs` makes room for all.
const FINEST: u32 = 64u;
const DIFFUSE_LEVEL: u32 = 3u;

fn level_size(level: u32) -> u32 {
    return FINEST >> min(level, 2u);
}

// In texels.
fn level_start(level: u32) -> u32 {
    return (FINEST * FINEST / 16u) * (((0x15141000u >> (8u * level)) & 0xffu));
}

// Between the lower half of the octahedron and the corners of the square, either way.
fn fold(flat: vec2<f32>, up: f32) -> vec2<f32> {
    return select(flat, (1.0 - abs(flat.yx)) * select(vec2(1.0), vec2(-1.0), flat < vec2(0.0)), up < 0.0);
}

// The direction at a place in the square from -1 to 1. Its middle is the zenith.
fn unfold(flat: vec2<f32>) -> vec3<f32> {
    let up = 1.0 - abs(flat.x) - abs(flat.y);
    return normalize(vec3(fold(flat, up), up).xzy);
}

// Where a direction is on any level, from 0 to just under 1.
fn place_of(direction: vec3<f32>) -> vec2<f32> {
    let flat = direction.xz / (dot(abs(direction), vec3(1.0)) + 1e-9);
    return clamp(0.5 + 0.5 * fold(flat, direction.y), vec2(0.0), vec2(0.9999));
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
