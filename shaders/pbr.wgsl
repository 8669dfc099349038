// `apply_pbr_lighting`, with every lamp. A game's shader imports it in place of Bevy's.

#define_import_path bevy_lamplighter::pbr

#import bevy_pbr::{
    lighting,
    mesh_view_bindings::view,
    pbr_functions,
    pbr_types::{PbrInput, STANDARD_MATERIAL_FLAGS_ATTENUATION_ENABLED_BIT},
}
#import bevy_lamplighter::{
    bevy_lights::{back_of, clustered_luminance, front_of, surface_of},
    lamps::{arrival, heat_color, luminance_beside},
    lighting::lean_luminance,
    tables::{frame, lists_at, lit_levels, next_lamp},
}

// The lamps through Bevy's own lobes, for the materials that have more than the usual two.
fn layered_luminance(surface: lighting::LightingInput) -> vec3<f32> {
    var input = surface;
    let base = input.layers[0];
    var sum = vec3(0.0);
    for (var levels = lit_levels(input.P); levels != 0u; levels >>= 4u) {
        var lists = lists_at(input.P, levels);
        while lists.x != 0u {
            let lamp = next_lamp(&lists);
            let light = arrival(lamp, input.P, base.N);
            var angles = lighting::derive_lighting_input(base.N, input.V, light.direction);
#ifdef STANDARD_MATERIAL_ANISOTROPY
            let gloss = lighting::specular_anisotropy(&input, &angles, light.direction, base.roughness, 1.0);
#else
            let gloss = lighting::specular(&input, &angles, base.roughness, 1.0);
#endif
            let matte = input.diffuse_color * lighting::Fd_Burley(&input, &angles) * lamp.diffuse;
#ifdef STANDARD_MATERIAL_CLEARCOAT
            var on_coat = lighting::derive_lighting_input(input.layers[1].N, input.V, light.direction);
            let coat = lighting::specular_clearcoat(&input, &on_coat, input.clearcoat_strength, input.layers[1].roughness, 1.0);
            let under = 1.0 - coat.x;
            sum += light.lux * lamp.kept * ((matte + gloss * under) * under * angles.NdotL + coat.y * on_coat.NdotL);
#else
            sum += light.lux * lamp.kept * (matte + gloss) * angles.NdotL;
#endif
        }
    }
    return sum * frame().lamp_gain;
}

// The share of the light from behind that a tinted volume lets through, by Bevy's rule.
fn attenuation(in: PbrInput) -> vec3<f32> {
#ifdef STANDARD_MATERIAL_SPECULAR_TRANSMISSION
    if (in.material.flags & STANDARD_MATERIAL_FLAGS_ATTENUATION_ENABLED_BIT) != 0u {
        let extinction = pow(1.0 - in.material.attenuation_color.rgb, vec3(2.7182818)) / in.material.attenuation_distance;
        return exp(-in.material.thickness * extinction);
    }
#endif
    return vec3(1.0);
}

// The cd/m² to add to Bevy's lighting: the lamps, less the stand-ins that it has counted for them.
fn lamps_for_stand_ins(in: PbrInput) -> vec3<f32> {
    let front = front_of(in);
#ifdef STANDARD_MATERIAL_CLEARCOAT
    var sum = layered_luminance(front);
#else ifdef STANDARD_MATERIAL_ANISOTROPY
    var sum = layered_luminance(front);
#else
    var sum = luminance_beside(surface_of(front), true);
#endif
#ifndef NO_STAND_INS
    sum -= clustered_luminance(in, front, true);
#endif

#ifdef STANDARD_MATERIAL_DIFFUSE_TRANSMISSION
    let back = back_of(in);
    var behind = layered_luminance(back);
#ifndef NO_STAND_INS
    behind -= clustered_luminance(in, back, true);
#endif
    sum += behind * attenuation(in);
#endif
    return sum;
}

#ifndef PREPASS_FRAGMENT
fn apply_pbr_lighting(in: PbrInput) -> vec4<f32> {
    let alpha = in.material.base_color.a;
#ifdef LAMPS_HEAT_MAP
    return vec4(heat_color(in.world_position.xyz, in.N), alpha);
#else
#ifdef LAMPS_LEAN
    let emissive = in.material.emissive;
    let light = lean_luminance(in) * view.exposure + emissive.rgb * alpha * mix(1.0, view.exposure, emissive.a);
#else
    var light = pbr_functions::apply_pbr_lighting(in).rgb;
#ifdef LAMP_GROUP
    light += lamps_for_stand_ins(in) * view.exposure;
#endif
#endif
    // Right beside a strong lamp, light can pass what a half float holds.
    return vec4(clamp(light, vec3(0.0), vec3(6e4)), alpha);
#endif
}
#endif
