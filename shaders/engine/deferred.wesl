// Lights a pixel of the G-buffer, with every lamp.

import bevy_pbr::{
    deferred::{functions::pbr_input_from_deferred_gbuffer, types::unpack_unorm3x4_plus_unorm_20_},
    prepass::utils as prepass_utils,
    render::{
        mesh_view_bindings::{deferred_prepass_texture, view},
        pbr_functions::main_pass_post_lighting_processing,
        pbr_lighting::perceptualRoughnessToRoughness,
        pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT,
    },
};
import package::pbr::apply_pbr_lighting;
@if(SCREEN_SPACE_AMBIENT_OCCLUSION) import bevy_pbr::{
    render::mesh_view_bindings::screen_space_ambient_occlusion_texture,
    ssao::utils::ssao_multibounce,
};

@fragment
fn fragment(@builtin(position) position: vec4<f32>, @location(0) uv: vec2<f32>) -> @location(0) vec4<f32> {
    let pixel = vec2<i32>(position.xy);
    let packed = textureLoad(deferred_prepass_texture, pixel, 0);
    var depth = 0.0;
    @if(WEBGL2) depth = unpack_unorm3x4_plus_unorm_20_(packed.b).w;
    @elif(DEPTH_PREPASS) depth = prepass_utils::prepass_depth(position, 0u);
    var pbr = pbr_input_from_deferred_gbuffer(vec4(position.xy, depth, 0.0), packed);

    @if(SCREEN_SPACE_AMBIENT_OCCLUSION) {
        let open = textureLoad(screen_space_ambient_occlusion_texture, vec2<i32>(position.xy - view.viewport.xy), 0).r;
        pbr.diffuse_occlusion = min(pbr.diffuse_occlusion, ssao_multibounce(open, pbr.material.base_color.rgb));
        // Lagarde and de Rousiers, "Moving Frostbite to Physically Based Rendering".
        let power = exp2(-16.0 * perceptualRoughnessToRoughness(pbr.material.perceptual_roughness) - 1.0);
        pbr.specular_occlusion = saturate(pow(max(dot(pbr.N, pbr.V), 1e-4) + open, power) - 1.0 + open);
    }

    var color = pbr.material.base_color;
    if (pbr.material.flags & STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        color = apply_pbr_lighting(pbr);
    }
    @if(!LAMPS_HEAT_MAP) color = main_pass_post_lighting_processing(pbr, color);
    return color;
}
