// The lamp tables. What is in them is unpacked by `bevy_lamplighter::layouts`, which Rust writes.

import package::layouts::{Frame, WIDTH_BITS, unpack_Frame, unpack_Gain};

@if(STORAGE_LAMP_TABLES) alias Texels = texture_storage_2d<rgba32uint, read>;
@else alias Texels = texture_2d<u32>;
@if(STORAGE_LAMP_TABLES) alias Words = texture_storage_2d<r32uint, read>;
@else alias Words = texture_2d<u32>;

@if(LAMP_GROUP) @group(constants::LAMP_GROUP) @binding(constants::LAMP_RECORDS) var records: Texels;
@if(LAMP_GROUP) @group(constants::LAMP_GROUP) @binding(constants::LAMP_WORDS) var words: Words;
@if(LAMP_GROUP) @group(constants::LAMP_GROUP) @binding(constants::LAMP_SHADOWS) var shadows: Texels;
@if(LAMP_GROUP && LAMP_FRAME_UNIFORM)
@group(constants::LAMP_GROUP) @binding(constants::LAMP_FRAME) var<uniform> texels: array<vec4<u32>, 6>;

fn texel(address: u32) -> vec2<u32> {
    return vec2(address & ((1u << WIDTH_BITS) - 1u), address >> WIDTH_BITS);
}

// A material that has not joined gets tables of zeros.
fn record(address: u32) -> vec4<u32> {
    @if(!LAMP_GROUP) return vec4(0u);
    @elif(STORAGE_LAMP_TABLES) return textureLoad(records, texel(address));
    @else return textureLoad(records, texel(address), 0);
}

fn word(address: u32) -> u32 {
    @if(!LAMP_GROUP) return 0u;
    @elif(STORAGE_LAMP_TABLES) return textureLoad(words, texel(address)).x;
    @else return textureLoad(words, texel(address), 0).x;
}

fn shadow_texel(address: u32) -> vec4<u32> {
    @if(!LAMP_GROUP) return vec4(0u);
    @elif(STORAGE_LAMP_TABLES) return textureLoad(shadows, texel(address));
    @else return textureLoad(shadows, texel(address), 0);
}

fn shadow_word(address: u32) -> u32 {
    let texel = shadow_texel(address >> 2u);
    let pair = select(texel.xy, texel.zw, (address & 2u) != 0u);
    return select(pair.x, pair.y, (address & 1u) != 0u);
}

fn frame() -> Frame {
    @if(LAMP_GROUP && LAMP_FRAME_UNIFORM) return unpack_Frame(texels[0], texels[1], texels[2], texels[3], texels[4], texels[5]);
    @else return unpack_Frame(record(0u), record(1u), record(2u), record(3u), record(4u), record(5u));
}

// What a switch multiplies light by.
fn gain(channel: u32, values: Frame) -> vec3<f32> {
    let color = unpack_Gain(vec4(word(values.gains + channel)));
    return vec3(color.red, color.green, color.blue);
}
