// `apply_pbr_lighting`, with every lamp. A game's shader imports it in place of Bevy's.

import bevy_pbr::render::{
    mesh_view_bindings::view,
    pbr_functions,
    pbr_types::{PbrInput, STANDARD_MATERIAL_FLAGS_ATTENUATION_ENABLED_BIT},
};
import package::{
    bevy_lights::{back_of, clustered_luminance, front_of, receiver_in_view, shelter_of, surface_of},
    lamps::{gather, heat_color},
    lighting::lean_luminance,
    probes::Shelter,
    sky_light::{ambient_luminance, flat_luminance},
};

// The share of the light from behind that a tinted volume lets through, by Bevy's rule.
fn attenuation(in: PbrInput) -> vec3<f32> {
    let material = in.material;
    if (material.flags & STANDARD_MATERIAL_FLAGS_ATTENUATION_ENABLED_BIT) != 0u && material.attenuation_distance != 0.0 {
        @if(STANDARD_MATERIAL_SPECULAR_TRANSMISSION)
        return pow(material.attenuation_color.rgb, vec3(material.thickness / material.attenuation_distance));
    }
    return vec3(1.0);
}

// The cd/m² to add to Bevy's lighting: the lamps, less the stand-ins that it has counted for them.
fn lamps_for_stand_ins(in: PbrInput, shelter: Shelter) -> vec3<f32> {
    let front = front_of(in);
    var receiver = receiver_in_view(in, surface_of(front), shelter);
    @if(LAMPS_LAYERED) {
        receiver.has_layers = true;
        receiver.layers.input = front;
    }
    var sum = gather(receiver).luminance - clustered_luminance(in, front, true);

    @if(STANDARD_MATERIAL_DIFFUSE_TRANSMISSION) {
        let back = back_of(in);
        let behind = gather(receiver_in_view(in, surface_of(back), shelter)).luminance - clustered_luminance(in, back, true);
        sum += behind * attenuation(in);
    }
    return sum;
}

@if(!PREPASS_FRAGMENT)
fn apply_pbr_lighting(in: PbrInput) -> vec4<f32> {
    let alpha = in.material.base_color.a;
    @if(LAMPS_HEAT_MAP) {
        return vec4(heat_color(in.world_position.xyz, in.N), alpha);
    } @else {
        var light: vec3<f32>;
        @if(LAMPS_LEAN) {
            let emissive = in.material.emissive;
            light = lean_luminance(in) * view.exposure + emissive.rgb * alpha * mix(1.0, view.exposure, emissive.a);
        } @else {
            light = pbr_functions::apply_pbr_lighting(in).rgb;
            @if(LAMP_GROUP) {
                let shelter = shelter_of(in);
                let sky = ambient_luminance(in, front_of(in), shelter) - flat_luminance(in, front_of(in));
                light += (lamps_for_stand_ins(in, shelter) + sky) * view.exposure;
            }
        }
        // Right beside a strong lamp, light can pass what a half float holds.
        return vec4(clamp(light, vec3(0.0), vec3(6e4)), alpha);
    }
}
