// How much sky a point sees, and the light that surfaces throw at it. `src/indirect` writes the probes.

import package::{
    layouts::{
        FENCE_RAMP,
        FENCE_REACH,
        PROBE_LEVELS,
        PROBE_SHIFT,
        PROBE_SPACING,
        PROBE_STANDOFF,
        unpack_Fence,
        unpack_Probe,
    },
    tables::{frame, shadow_texel},
};

// The outer share of a level's reach, in which it gives way to the next.
const BLEND: f32 = 0.15;

// `src/indirect/lobes.rs` says what the first four are.
struct Shelter {
    sky: vec4<f32>,
    bounce: vec3<f32>,
    even: vec2<f32>,
    lean: vec3<f32>,
    outdoors: f32,
}

// Above a ground of this luminance.
fn open_air(ground: vec3<f32>) -> Shelter {
    return Shelter(vec4(1.0, 0.5, 0.0, 0.0), 0.5 * ground, vec2(0.0), vec3(0.0, -0.5 * dot(ground, vec3(1.0)), 0.0), 1.0);
}

fn with_share(sum: Shelter, more: Shelter, share: f32) -> Shelter {
    return Shelter(
        sum.sky + more.sky * share,
        sum.bounce + more.bounce * share,
        sum.even + more.even * share,
        sum.lean + more.lean * share,
        sum.outdoors + more.outdoors * share,
    );
}

fn ground_luminance() -> vec3<f32> {
    return vec3(frame().ground_red, frame().ground_green, frame().ground_blue);
}

// The share of a probe's light that gets to a point, which is so many spacings from it.
fn past_fences(words: vec4<u32>, offset: vec3<f32>) -> f32 {
    var share = 1.0;
    for (var left = words; left.x != 0u; left = vec4(left.yzw, 0u)) {
        let fence = unpack_Fence(left);
        let inside = fence.end * FENCE_REACH - dot(offset, vec3(fence.x, fence.y, fence.z));
        share *= saturate(inside * exp2(-fence.doublings) * (1.0 / FENCE_RAMP));
    }
    return share;
}

// `normal` is that of the triangle, or zero in the air. Where nothing is worked out, it is the open air's.
fn shelter_at(position: vec3<f32>, normal: vec3<f32>) -> Shelter {
    var sum: Shelter;
    var rest = 1.0;
    @if(LAMP_GROUP && !NO_PROBES) {
        let values = frame();
        let side = values.probe_side;
        let count = side * side * side;
        let centre = vec3(values.probe_x, values.probe_y, values.probe_z);
        let away = (distance(position, centre) + 1e-3) / (PROBE_SPACING * values.probe_reach + 1e-9);
        var chances = 2.0;
        for (var level = max(ceil(log2(away)), 0.0); (level < f32(PROBE_LEVELS)) & (rest > 1e-3); level += 1.0) {
            let at = position * (exp2(-level) / PROBE_SPACING) + normal * PROBE_STANDOFF - PROBE_SHIFT;
            let within = fract(at);
            let first = floor(at) - side * floor((floor(at) + 0.5) / side);
            let second = select(first + 1.0, vec3(0.0), first + 1.5 > vec3(side));
            // Blocks of four along each side are kept together.
            let strides = vec3(1.0, 4.0, 16.0);
            let skips = vec3(64.0, 16.0 * side, 4.0 * side * side) - 4.0 * strides;
            let low = first * strides + floor(first * 0.25) * skips;
            let high = second * strides + floor(second * 0.25) * skips;

            var found: Shelter;
            var weights = 1e-5;
            var known = 0.0;
            for (var corner = 0u; corner < 8u; corner++) {
                let is_high = (vec3(corner) & vec3(1u, 2u, 4u)) != vec3(0u);
                let address = values.probes + u32(i32(level * count + dot(select(low, high, is_high), vec3(1.0))));
                let probe = unpack_Probe(shadow_texel(address));
                let shares = select(1.0 - within, within, is_high);
                var weight = shares.x * shares.y * shares.z * probe.known;
                known += weight;
                weight *= probe.is_in_air;
                if probe.is_fenced != 0u {
                    let fences = shadow_texel(address + u32(i32(count)) * PROBE_LEVELS);
                    weight *= past_fences(fences, select(within, within - 1.0, is_high));
                }
                weights += weight;
                let bounce = vec3(probe.red, probe.green, probe.blue) * probe.scale;
                let unit = 3.0 * dot(bounce, vec3(1.0));
                let even = vec2(probe.even_x, probe.even_y) * unit;
                let lean = vec3(probe.lean_x, probe.lean_y, probe.lean_z) * unit;
                found = with_share(found, Shelter(vec4(probe.up, probe.side, probe.x, probe.z), bounce, even, lean, probe.outdoors), weight);
            }
            // What no probe sees is left to the next level. If none sees it in two more, it is shut in and dark.
            let seen = max(saturate(weights * 500.0 - 0.01), f32((chances < 0.5) | (level + 1.5 > f32(PROBE_LEVELS))));
            chances -= f32((seen < 0.5) & (known > 0.5));
            let share = rest * seen * saturate(known * 1.001) * saturate((1.0 - away * exp2(-level)) / BLEND);
            sum = with_share(sum, found, share / weights);
            rest -= share;
        }
    }
    return with_share(sum, open_air(ground_luminance()), rest);
}

// The share of the sky in front of a surface that it sees.
fn sky_seen(shelter: Shelter, normal: vec3<f32>) -> f32 {
    let sky = shelter.sky;
    let seen = mix(sky.y, 0.5 * sky.x, normal.y * normal.y) + dot(normal, vec3(sky.z, 0.5 * sky.x, sky.w));
    // A surface that faces down has no sky in front of it, and takes the share of the whole.
    return saturate((max(seen, 0.0) + 0.02 * (0.5 * sky.x + sky.y)) / (0.52 + 0.5 * normal.y));
}

// The mean luminance of the surfaces in front of it.
fn bounce_on(shelter: Shelter, normal: vec3<f32>) -> vec3<f32> {
    let spread = dot(shelter.even, normal.xy * normal.xy - normal.z * normal.z) + dot(shelter.lean, normal);
    return shelter.bounce * max(1.0 + spread / (dot(shelter.bounce, vec3(1.0)) + 1e-20), 0.0);
}

// What lamps are multiplied by. Indoors, the eye is adapted as at night.
fn lamp_gain(shelter: Shelter) -> f32 {
    return mix(frame().indoor_lamp_gain, frame().lamp_gain, shelter.outdoors);
}
