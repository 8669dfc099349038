// The lamp tables. What is in them is unpacked by `bevy_lamplighter::layouts`, which Rust writes.

#define_import_path bevy_lamplighter::tables

#import bevy_lamplighter::layouts::{Frame, WIDTH_BITS, unpack_Frame, unpack_Gain}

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

#ifdef LAMP_FRAME_UNIFORM
@group(#{LAMP_GROUP}) @binding(#{LAMP_FRAME}) var<uniform> texels: array<vec4<u32>, 4>;
fn frame() -> Frame { return unpack_Frame(texels[0], texels[1], texels[2], texels[3]); }
#else
fn frame() -> Frame { return unpack_Frame(record(0u), record(1u), record(2u), record(3u)); }
#endif
#endif

// What a switch multiplies light by.
fn gain(channel: u32, values: Frame) -> vec3<f32> {
    let color = unpack_Gain(vec4(word(values.gains + channel)));
    return vec3(color.red, color.green, color.blue);
}
