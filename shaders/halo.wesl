// Halos around lamps, and beams in haze. Each lamp has one triangle for each, placed here from its
// record. A halo never shrinks below a few pixels, so distant lamps are steady points of light.
// Nothing here branches on a uniform; `start_search` in index.wesl says why.

import bevy_pbr::render::{mesh_functions::get_tag, mesh_view_bindings::view};
import package::{
    index::{Lamp, load_lamp},
    lamps::beam_share,
    layouts::unpack_HaloList,
    probes::{lamp_gain, shelter_at},
    shadow::visibility_from,
    tables::{frame, word},
};
@if(DISTANCE_FOG) import bevy_pbr::render::{fog as falloffs, mesh_view_bindings::fog, mesh_view_types as types};
@if(TONEMAP_IN_SHADER) import bevy_core_pipeline::tonemapping::tone_mapping;

// The haze, in x.
@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> air: vec4<f32>;

const SMALLEST_PIXELS: f32 = 2.6;

struct Vertex {
    @builtin(instance_index) instance: u32,
    // The lamp within the list, the corner of the triangle, and 1 for a beam.
    @location(0) role: vec3<f32>,
}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) world_position: vec3<f32>,
    @location(1) color: vec3<f32>,
    // For a halo, the offset from its centre. For a beam, across and along it. z is 1 for a beam.
    @location(2) place: vec3<f32>,
    // The lamp's slot and carrier.
    @location(3) @interpolate(flat, either) lamp: vec2<u32>,
}

fn halo(lamp: Lamp, light: vec3<f32>, to_eye: vec3<f32>, corner: f32) -> Varyings {
    // A little of a beam spills to all sides, as from its glass.
    let peak = max(light.r, max(light.g, light.b));
    let strength = peak * max(beam_share(lamp, -to_eye), 0.03 * saturate(1.0 + 2.0 * dot(lamp.direction, to_eye) - lamp.direction.y));
    let radius = (0.35 + 0.8 * air.x) * pow(strength + 1e-9, 0.25);

    let w = (view.clip_from_world * vec4(lamp.position, 1.0)).w;
    let pixel = 2.0 * max(w, 1e-4) / (view.clip_from_view[1][1] * view.viewport.w);
    let drawn = max(radius, SMALLEST_PIXELS * pixel);
    let offset = 2.0 * vec2(cos(corner * 2.0943951), sin(corner * 2.0943951));
    // It is drawn in front of the lamp's own housing, and of the ground around a distant lamp.
    let forward = min(0.6 * drawn, 0.5 * distance(lamp.position, view.world_position));

    var out: Varyings;
    out.world_position = lamp.position + to_eye * forward + (view.world_from_view * vec4(offset * drawn, 0.0, 0.0)).xyz;
    out.color = light / peak * min(strength, 1.0) * (0.9 + air.x) * pow(radius / drawn, 1.3);
    // A far halo is all core.
    out.place = vec3(offset, -saturate(2.0 * SMALLEST_PIXELS * pixel / radius - 1.0));
    return out;
}

fn beam(lamp: Lamp, light: vec3<f32>, to_eye: vec3<f32>, corner: f32) -> Varyings {
    let cosine = max(1.0 - lamp.edge, 0.1);
    let slope = sqrt(1.0 - cosine * cosine) / cosine;
    let across = cross(lamp.direction, to_eye);
    let side_on = length(across);
    let reach = 0.6 * inverseSqrt(lamp.inverse_range_squared);
    let place = vec2(select(corner * 2.0 - 3.0, 0.0, corner == 0.0), min(corner, 1.0));

    var out: Varyings;
    out.world_position = lamp.position + reach * (lamp.direction * place.y + across / max(side_on, 1e-4) * slope * place.x);
    // Only a narrow beam looks like a shaft, and a flat one only from the side.
    let shows = smoothstep(0.1, 0.5, side_on) * smoothstep(0.6, 0.85, cosine);
    out.color = light * air.x * shows * 0.004 / reach;
    out.place = vec3(place, 1.0);
    return out;
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let address = get_tag(in.instance);
    let list = unpack_HaloList(vec4(word(address)));
    let nth = u32(in.role.x) + 1u;
    let lamp = load_lamp(word(address + min(nth, list.count)), list.carrier, frame());
    let light = lamp.candela * lamp_gain(shelter_at(lamp.position, vec3(0.0))) * view.exposure;
    let orthographic = view.clip_from_view[3][3];
    let to_eye = normalize(mix(view.world_position - lamp.position, view.world_from_view[2].xyz, orthographic));

    var out: Varyings;
    if in.role.z == 0.0 {
        out = halo(lamp, light, to_eye, in.role.y);
        out.color *= visibility_from(lamp, to_eye, distance(view.world_position, lamp.position), frame());
    } else {
        out = beam(lamp, light, to_eye, in.role.y);
    }
    out.lamp = vec2(lamp.slot, list.carrier);
    out.position = view.clip_from_world * vec4(out.world_position, 1.0);
    if !((nth <= list.count) & lamp.has_halo & any(light > vec3(0.0)) & any(out.color > vec3(1e-4))) {
        out.position = vec4(2.0, 2.0, 2.0, 1.0);
    }
    return out;
}

// Fog takes from added light, and must give none of its own.
@if(DISTANCE_FOG)
fn through_fog(color: vec4<f32>, way: f32) -> vec4<f32> {
    var dark = fog;
    dark.base_color = vec4(vec3(0.0), fog.base_color.a);
    dark.directional_light_color = vec4(0.0);
    let none = vec3(0.0);
    var seen = select(color, falloffs::linear_fog(dark, color, way, none), fog.mode == types::FOG_MODE_LINEAR);
    seen = select(seen, falloffs::exponential_fog(dark, color, way, none), fog.mode == types::FOG_MODE_EXPONENTIAL);
    seen = select(seen, falloffs::exponential_squared_fog(dark, color, way, none), fog.mode == types::FOG_MODE_EXPONENTIAL_SQUARED);
    return select(seen, falloffs::atmospheric_fog(dark, color, way, none), fog.mode == types::FOG_MODE_ATMOSPHERIC);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let spread = dot(in.place.xy, in.place.xy);
    let rim = saturate(1.0 - spread);
    let glow = rim * rim * mix(0.55 / (1.0 + 36.0 * spread), 1.6 * exp2(-3.0 * spread), saturate(-in.place.z));

    let sideways = saturate(1.0 - in.place.x * in.place.x / (in.place.y * in.place.y + 1e-6));
    let rest = saturate(1.0 - in.place.y);
    var shaft = sideways * sideways * rest * rest / (in.place.y + 0.06);
    if in.place.z > 0.5 {
        let lamp = load_lamp(in.lamp.x, in.lamp.y, frame());
        let way = max(distance(in.world_position, lamp.position), 1e-4);
        shaft *= visibility_from(lamp, (in.world_position - lamp.position) / way, way, frame());
    }

    var color = vec4(in.color * select(glow, shaft, in.place.z > 0.5), 1.0);
    @if(DISTANCE_FOG) color = through_fog(color, distance(in.world_position, view.world_position));
    @if(TONEMAP_IN_SHADER) color = tone_mapping(color, view.color_grading);
    return vec4(color.rgb, 0.0);
}
