// The lamp tables, and the walk from a point to its lamps. `src/lamp/index` writes what this reads.

#define_import_path bevy_lamplighter::tables

#import bevy_lamplighter::constants::{
    AUDIENCE_BITS, CHANNEL_MASK, COORDINATE_BITS, HALO_BIT, HASH_FACTOR, LAST_BIT, LENT_SHIFT, LENT_STEPS,
    LEVEL_SHIFT, WIDTH_BITS,
}

struct Frame {
    sun: vec3<f32>,
    lamp_gain: f32,
    // Of each layer's directory: its address, its length and the shift of its hash.
    fixed: vec4<u32>,
    moving: vec4<u32>,
    // The levels that have lit lamps, four bits each.
    levels: u32,
    records_end: u32,
    // The address and length of the shadow directory.
    shadows: vec2<u32>,
    // A bit for each audience: whose lamps light this view, whose have halos in it, and whose are baked.
    audiences: vec4<u32>,
}

// The four bindings, each as a function. A material that has not joined gets tables of zeros.
#ifndef LAMP_GROUP
fn record(address: u32) -> vec4<u32> { return vec4(0u); }
fn word(address: u32) -> u32 { return 0u; }
fn shadow_word(address: u32) -> u32 { return 0u; }
fn frame() -> Frame { return Frame(); }
#else

fn texel(address: u32) -> vec2<u32> {
    return vec2(address & ((1u << WIDTH_BITS) - 1u), address >> WIDTH_BITS);
}

#ifdef STORAGE_LAMP_TABLES
@group(#{LAMP_GROUP}) @binding(#{LAMP_RECORDS}) var records: texture_storage_2d<rgba32uint, read>;
@group(#{LAMP_GROUP}) @binding(#{LAMP_WORDS}) var words: texture_storage_2d<r32uint, read>;
@group(#{LAMP_GROUP}) @binding(#{LAMP_SHADOWS}) var shadow_words: texture_storage_2d<r32uint, read>;
fn record(address: u32) -> vec4<u32> { return textureLoad(records, texel(address)); }
fn word(address: u32) -> u32 { return textureLoad(words, texel(address)).x; }
fn shadow_word(address: u32) -> u32 { return textureLoad(shadow_words, texel(address)).x; }
#else
@group(#{LAMP_GROUP}) @binding(#{LAMP_RECORDS}) var records: texture_2d<u32>;
@group(#{LAMP_GROUP}) @binding(#{LAMP_WORDS}) var words: texture_2d<u32>;
@group(#{LAMP_GROUP}) @binding(#{LAMP_SHADOWS}) var shadow_words: texture_2d<u32>;
fn record(address: u32) -> vec4<u32> { return textureLoad(records, texel(address), 0); }
fn word(address: u32) -> u32 { return textureLoad(words, texel(address), 0).x; }
fn shadow_word(address: u32) -> u32 { return textureLoad(shadow_words, texel(address), 0).x; }
#endif

#if AVAILABLE_STORAGE_BUFFER_BINDINGS >= 3
@group(#{LAMP_GROUP}) @binding(#{LAMP_FRAME}) var<uniform> frame_uniform: Frame;
fn frame() -> Frame { return frame_uniform; }
#else
// Without storage buffers, Bevy takes all the uniform buffers that WebGL2 guarantees. So there
// the records begin with it.
fn frame() -> Frame {
    let light = bitcast<vec4<f32>>(record(0u));
    let rest = record(3u);
    return Frame(light.xyz, light.w, record(1u), record(2u), rest.x, rest.y, rest.zw, record(4u));
}
#endif
#endif

// The float whose top half is the top half of `bits`.
fn short(bits: u32) -> f32 {
    return bitcast<f32>(bits & 0xffff0000u);
}

// Signed conversion is one instruction everywhere, which unsigned is not.
fn field(bits: u32, shift: u32, mask: u32) -> f32 {
    return f32(i32((bits >> shift) & mask));
}

fn bytes(bits: u32) -> vec4<f32> {
    return vec4<f32>(vec4<i32>((vec4(bits) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u)));
}

// What a switch multiplies light by.
fn gain(address: u32) -> vec3<f32> {
    let bits = word(address);
    return vec3(field(bits, 0u, 1023u), field(bits, 10u, 1023u), field(bits, 20u, 1023u)) * (1.0 / 1023.0);
}

struct Lamp {
    slot: u32,
    position: vec3<f32>,
    // After its switch, and nothing for a camera that is not in its audience.
    candela: vec3<f32>,
    // The share of that which no shadow-casting Bevy light has taken over.
    kept: f32,
    // Zero on a lightmap that has its diffuse light already, and otherwise one.
    diffuse: f32,
    // Zero unless it has a beam.
    direction: vec3<f32>,
    inverse_range_squared: f32,
    // One minus the cosine of the beam's outer angle, and how quickly the light rises inside that.
    edge: f32,
    sharpness: f32,
    has_halo: bool,
}

fn load_lamp(slot: u32) -> Lamp {
    let head = record(slot);
    let tail = record(slot + 1u);
    let audiences = frame().audiences;
    var lamp: Lamp;
    lamp.slot = slot;
    lamp.position = bitcast<vec3<f32>>(head.xyz);
    let audience = 1u << (tail.y & ((1u << AUDIENCE_BITS) - 1u));
    let scale = select(0.0, bitcast<f32>((tail.x >> 24u) << 23u), (audiences.x & audience) != 0u);
    lamp.candela = bytes(tail.x).rgb * scale * gain(head.w & CHANNEL_MASK);
#ifdef LIGHTMAP
    lamp.diffuse = f32((audiences.z & audience) == 0u);
#else
    lamp.diffuse = 1.0;
#endif
    lamp.kept = 1.0 - field(head.w, LENT_SHIFT, LENT_STEPS) * (1.0 / f32(LENT_STEPS));
    let packed = bitcast<vec3<i32>>(vec3(tail.y << 14u, tail.y, tail.z << 16u));
    lamp.direction = vec3<f32>(packed >> vec3(19u, 18u, 16u)) * (1.0 / vec3(4095.0, 8191.0, 32767.0));
    lamp.inverse_range_squared = short(tail.z);
    lamp.edge = short(tail.w << 16u);
    lamp.sharpness = short(tail.w);
    lamp.has_halo = (head.w & HALO_BIT) != 0u && (audiences.y & audience) != 0u;
    return lamp;
}

// The address of the list for a point in one layer, or zero.
fn find_list(directory: vec4<u32>, key: u32, within: vec2<f32>, y: f32) -> u32 {
    // No key is zero. Asking keeps this branch from hanging on a uniform; see `lit_levels`.
    if directory.y == 0u || key == 0u {
        return 0u;
    }
    var place = (key * HASH_FACTOR) >> directory.z;
    var entry: vec4<u32>;
    loop {
        entry = record(directory.x + (place & (directory.y - 1u)));
        place += 1u;
        continuing {
            break if entry.x == key || entry.x == 0u;
        }
    }
    let side = field(entry.w, 0u, 255u);
    let layer = (y - bitcast<f32>(entry.z)) * short(entry.w);
    if !(layer >= 0.0 && layer < field(entry.w, 8u, 255u)) {
        return 0u;
    }
    let cell = min(floor(within * side), vec2(side - 1.0));
    let address = entry.y + u32(i32((floor(layer) * side + cell.y) * side + cell.x));
    let offset = word(address);
    return select(address + offset, 0u, offset == 0u);
}

// The levels to look a point up on: none if it is not finite. That also keeps the loops over them
// from hanging on a uniform alone. Where such a branch skips half of a shader, Mesa 22 compiles the
// shader anew for every frame, and leaks it.
fn lit_levels(position: vec3<f32>) -> u32 {
    return select(0u, frame().levels, abs(position.x + position.y + position.z) < 1e30);
}

// The lists for a point on the level in the low bits of `levels`: x is read, then y.
// They are used up when x is zero.
fn lists_at(position: vec3<f32>, levels: u32) -> vec2<u32> {
    let level = levels & 15u;
    let scaled = position.xz * bitcast<f32>((127u - LEVEL_SHIFT * (level + 1u)) << 23u);
    let chunk = bitcast<vec2<u32>>(vec2<i32>(floor(scaled))) & vec2((1u << COORDINATE_BITS) - 1u);
    let key = (((level << COORDINATE_BITS) | chunk.x) << COORDINATE_BITS) | chunk.y;
    let fixed = find_list(frame().fixed, key, fract(scaled), position.y);
    let moving = find_list(frame().moving, key, fract(scaled), position.y);
    return select(vec2(fixed, moving), vec2(moving, 0u), fixed == 0u);
}

fn next_lamp(lists: ptr<function, vec2<u32>>) -> Lamp {
    let entry = word((*lists).x);
    *lists = select(*lists + vec2(1u, 0u), vec2((*lists).y, 0u), entry >= LAST_BIT);
    return load_lamp(entry & (LAST_BIT - 1u));
}
