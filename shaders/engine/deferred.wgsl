// Lights a pixel of the G-buffer, with every lamp.

#import bevy_pbr::{
    lighting::perceptualRoughnessToRoughness,
    mesh_view_bindings::deferred_prepass_texture,
    pbr_deferred_functions::pbr_input_from_deferred_gbuffer,
    pbr_deferred_types::unpack_unorm3x4_plus_unorm_20_,
    pbr_functions::main_pass_post_lighting_processing,
    pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT,
    prepass_utils,
}
#import bevy_lamplighter::pbr::apply_pbr_lighting
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
#import bevy_pbr::{mesh_view_bindings::screen_space_ambient_occlusion_texture, ssao_utils::ssao_multibounce}
#endif

@fragment
fn fragment(@builtin(position) position: vec4<f32>, @location(0) uv: vec2<f32>) -> @location(0) vec4<f32> {
    let pixel = vec2<i32>(position.xy);
    let packed = textureLoad(deferred_prepass_texture, pixel, 0);
    var depth = 0.0;
#ifdef WEBGL2
    depth = unpack_unorm3x4_plus_unorm_20_(packed.b).w;
#else ifdef DEPTH_PREPASS
    depth = prepass_utils::prepass_depth(position, 0u);
#endif
    var pbr = pbr_input_from_deferred_gbuffer(vec4(position.xy, depth, 0.0), packed);

#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
    let open = textureLoad(screen_space_ambient_occlusion_texture, pixel, 0).r;
    pbr.diffuse_occlusion = min(pbr.diffuse_occlusion, ssao_multibounce(open, pbr.material.base_color.rgb));
    // Lagarde and de Rousiers, "Moving Frostbite to Physically Based Rendering".
    let power = exp2(-16.0 * perceptualRoughnessToRoughness(pbr.material.perceptual_roughness) - 1.0);
    pbr.specular_occlusion = saturate(pow(max(dot(pbr.N, pbr.V), 1e-4) + open, power) - 1.0 + open);
#endif

    var color = pbr.material.base_color;
    if (pbr.material.flags & STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        color = apply_pbr_lighting(pbr);
    }
#ifndef LAMPS_HEAT_MAP
    color = main_pass_post_lighting_processing(pbr, color);
#endif
    return color;
}
