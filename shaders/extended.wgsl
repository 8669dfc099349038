// `StandardMaterial` with every lamp. A plain one is lit as `LampMaterial` is. Otherwise Bevy lights
// it, the stand-ins are taken out again, and the lamps are added from the index.

#import bevy_pbr::{
    decal::clustered::apply_decals,
    forward_io::VertexOutput,
    lighting,
    mesh_view_bindings::view,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{alpha_discard, apply_pbr_lighting, main_pass_post_lighting_processing},
    pbr_types::{PbrInput, STANDARD_MATERIAL_FLAGS_UNLIT_BIT},
}
#import bevy_lamplighter::{
    bevy_lights::{back_of, clustered_luminance, front_of},
    lamps::{arrival, heat_color, luminance_beside},
    lighting::plain_luminance,
    surface::new_surface,
    tables::{frame, lists_at, lit_levels, next_lamp},
}
#ifdef VISIBILITY_RANGE_DITHER
#import bevy_pbr::pbr_functions::visibility_range_dither
#endif
#ifdef OIT_ENABLED
#import bevy_core_pipeline::oit::oit_draw
#endif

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
            let matte = input.diffuse_color * lighting::Fd_Burley(&input, &angles);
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

// The cd/m² to add to Bevy's lighting.
fn lamps_for_stand_ins(in: PbrInput) -> vec3<f32> {
    let front = front_of(in);
#ifdef STANDARD_MATERIAL_CLEARCOAT
    var sum = layered_luminance(front);
#else ifdef STANDARD_MATERIAL_ANISOTROPY
    var sum = layered_luminance(front);
#else
    let head_on = mix(front.F0_dielectric, front.F0_metallic, front.metallic);
    let surface = new_surface(front.P, in.N, in.V, front.diffuse_color, head_on, in.material.perceptual_roughness);
    var sum = luminance_beside(surface, true);
#endif
#ifdef STANDARD_MATERIAL_DIFFUSE_TRANSMISSION
    sum += layered_luminance(back_of(in));
#endif

#ifndef NO_STAND_INS
    sum -= clustered_luminance(in, front, true);
#ifdef STANDARD_MATERIAL_DIFFUSE_TRANSMISSION
    sum -= clustered_luminance(in, back_of(in), true);
#endif
#endif
    return sum;
}

// Whether `plain_luminance` has everything that this material and this view call for.
fn is_plain() -> bool {
#ifdef STANDARD_MATERIAL_CLEARCOAT
    return false;
#else ifdef STANDARD_MATERIAL_ANISOTROPY
    return false;
#else ifdef STANDARD_MATERIAL_DIFFUSE_OR_SPECULAR_TRANSMISSION
    return false;
#else ifdef LIGHTMAP
    return false;
#else ifdef IRRADIANCE_VOLUME
    return false;
#else ifdef CONTACT_SHADOWS
    return false;
#else ifdef AREA_LIGHT_LUTS
    return false;
#else ifdef LIGHT_TEXTURES
    return false;
#else
    return true;
#endif
}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
#ifdef VISIBILITY_RANGE_DITHER
    visibility_range_dither(in.position, in.visibility_range_dither);
#endif
    var pbr = pbr_input_from_standard_material(in, is_front);
    pbr.material.base_color = alpha_discard(pbr.material, pbr.material.base_color);
    apply_decals(&pbr);

    var color = pbr.material.base_color;
#ifdef HEAT_MAP
    color = vec4(heat_color(in.world_position.xyz, pbr.N), color.a);
#else
    if (pbr.material.flags & STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        var light: vec3<f32>;
        if is_plain() {
            let emissive = pbr.material.emissive;
            light = plain_luminance(pbr) * view.exposure + emissive.rgb * color.a * mix(1.0, view.exposure, emissive.a);
        } else {
            light = apply_pbr_lighting(pbr).rgb + lamps_for_stand_ins(pbr) * view.exposure;
        }
        color = vec4(clamp(light, vec3(0.0), vec3(6e4)), color.a);
    }
    color = main_pass_post_lighting_processing(pbr, color);
#endif
#ifdef OIT_ENABLED
    oit_draw(in.position, color);
    discard;
#endif
    return color;
}
