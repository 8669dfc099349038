// The lamp tables. What is in them is unpacked by `bevy_lamplighter::layouts`, which Rust writes.

import package::layouts::{Frame, WIDTH_BITS, unpack_Frame, unpack_Gain};

// The four bindings, each as a function. A material that has not joined gets tables of zeros.
@if(!LAMP_GROUP) fn record(address: u32) -> vec4<u32> { return vec4(0u); }
@if(!LAMP_GROUP) fn word(address: u32) -> u32 { return 0u; }
@if(!LAMP_GROUP) fn shadow_word(address: u32) -> u32 { return 0u; }
@if(!LAMP_GROUP) fn frame() -> Frame { return Frame(); }

@if(LAMP_GROUP)
fn texel(address: u32) -> vec2<u32> {
    return vec2(address & ((1u << WIDTH_BITS) - 1u), address >> WIDTH_BITS);
}

@if(LAMP_GROUP && STORAGE_LAMP_TABLES)
@group(constants::LAMP_GROUP) @binding(constants::LAMP_RECORDS) var records: texture_storage_2d<rgba32uint, read>;
@if(LAMP_GROUP && STORAGE_LAMP_TABLES)
@group(constants::LAMP_GROUP) @binding(constants::LAMP_WORDS) var words: texture_storage_2d<r32uint, read>;
@if(LAMP_GROUP && STORAGE_LAMP_TABLES)
@group(constants::LAMP_GROUP) @binding(constants::LAMP_SHADOWS) var shadow_words: texture_storage_2d<r32uint, read>;
@if(LAMP_GROUP && STORAGE_LAMP_TABLES)
fn record(address: u32) -> vec4<u32> { return textureLoad(records, texel(address)); }
@if(LAMP_GROUP && STORAGE_LAMP_TABLES) fn word(address: u32) -> u32 { return textureLoad(words, texel(address)).x; }
@if(LAMP_GROUP && STORAGE_LAMP_TABLES)
fn shadow_word(address: u32) -> u32 { return textureLoad(shadow_words, texel(address)).x; }
@if(LAMP_GROUP && !STORAGE_LAMP_TABLES)
@group(constants::LAMP_GROUP) @binding(constants::LAMP_RECORDS) var records: texture_2d<u32>;
@if(LAMP_GROUP && !STORAGE_LAMP_TABLES)
@group(constants::LAMP_GROUP) @binding(constants::LAMP_WORDS) var words: texture_2d<u32>;
@if(LAMP_GROUP && !STORAGE_LAMP_TABLES)
@group(constants::LAMP_GROUP) @binding(constants::LAMP_SHADOWS) var shadow_words: texture_2d<u32>;
@if(LAMP_GROUP && !STORAGE_LAMP_TABLES)
fn record(address: u32) -> vec4<u32> { return textureLoad(records, texel(address), 0); }
@if(LAMP_GROUP && !STORAGE_LAMP_TABLES)
fn word(address: u32) -> u32 { return textureLoad(words, texel(address), 0).x; }
@if(LAMP_GROUP && !STORAGE_LAMP_TABLES)
fn shadow_word(address: u32) -> u32 { return textureLoad(shadow_words, texel(address), 0).x; }

@if(LAMP_GROUP && LAMP_FRAME_UNIFORM)
@group(constants::LAMP_GROUP) @binding(constants::LAMP_FRAME) var<uniform> texels: array<vec4<u32>, 4>;
@if(LAMP_GROUP && LAMP_FRAME_UNIFORM)
fn frame() -> Frame { return unpack_Frame(texels[0], texels[1], texels[2], texels[3]); }
@if(LAMP_GROUP && !LAMP_FRAME_UNIFORM)
fn frame() -> Frame { return unpack_Frame(record(0u), record(1u), record(2u), record(3u)); }

// What a switch multiplies light by.
fn gain(channel: u32, values: Frame) -> vec3<f32> {
    let color = unpack_Gain(vec4(word(values.gains + channel)));
    return vec3(color.red, color.green, color.blue);
}
