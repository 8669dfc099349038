// The fragment shader of `LampMaterial`. What a material or a scene does not use is compiled out.

import bevy_pbr::render::{
    forward_io::VertexOutput,
    mesh_bindings::mesh,
    mesh_view_bindings::view,
    pbr_functions::{calculate_view, main_pass_post_lighting_processing},
    pbr_types,
};
import bevy_render::color_operations::{linear_rgb_to_srgb, srgb_to_linear_rgb};
import package::{
    lamps::{gather_at, heat_color},
    layouts::VARIATIONS,
    material_bindings::{base_color_at, emissive_sampler, emissive_texture, material, transform_uv},
    pbr::apply_pbr_lighting,
    tables::{frame, gain},
};
@if(SCREEN_SPACE_AMBIENT_OCCLUSION) import bevy_pbr::{
    render::mesh_view_bindings::screen_space_ambient_occlusion_texture,
    ssao::utils::ssao_multibounce,
};
@if(VISIBILITY_RANGE_DITHER) import bevy_pbr::render::pbr_functions::visibility_range_dither;
@if(MATERIAL_OIT_ENABLED) import bevy_core_pipeline::oit::draw::oit_draw;

// What the mesh's switch, and the pane's seed, multiply the emission by. The mesh's tag is its
// channel; for panes, the first of its circuit's. Zero stands for no switch.
fn emission_share(tag: u32, uv: vec2<f32>) -> vec3<f32> {
    var channel = tag;
    var share = 1.0;
    @if(LAMP_MATERIAL_PANES) {
        let pane = bitcast<vec2<u32>>(vec2<i32>(floor(uv)));
        var seed = pane.x * 0x9e3779b1u + pane.y * 0x85ebca6bu;
        seed = (seed ^ (seed >> 15u)) * 0x7feb352du;
        seed ^= seed >> 16u;
        channel += seed % VARIATIONS;
        let rank = (f32(seed >> 16u) + 0.5) / (65536.0 * material.lit_panes + 1e-6);
        share = select(0.0, 1.0 - 0.7 * rank, rank < 1.0);
    }
    return share * select(gain(channel, frame()), vec3(1.0), tag == 0u);
}

// Texel times weight, on display values, as a first WebGL program would have it.
fn classic(in: pbr_types::PbrInput, glowing: f32) -> vec3<f32> {
    let by_night = select(0.3, 1.0, gather_at(in.world_position.xyz, in.N).reaching > 0.0);
    let sun = vec3(frame().sun_x, frame().sun_y, frame().sun_z);
    let weight = select(0.3 + max(dot(in.N, sun), 0.0), by_night, sun.y < 0.0);
    let display = saturate(linear_rgb_to_srgb(in.material.base_color.rgb) * mix(weight, 1.0, glowing));
    return srgb_to_linear_rgb(floor(display * 255.0 + 0.502) / 255.0);
}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    var uv = vec2(0.0);
    @if(VERTEX_UVS_A) uv = transform_uv(in.uv);
    var color = base_color_at(uv);
    @if(VERTEX_COLORS && LAMP_MATERIAL_SRGB_VERTEX_COLORS)
    color *= vec4(srgb_to_linear_rgb(in.color.rgb), in.color.a);
    @elif(VERTEX_COLORS) color *= in.color;
    var glow = vec3(0.0);
    @if(LAMP_MATERIAL_EMISSIVE) {
        glow = emission_share(mesh[in.instance_index].tag, uv);
        @if(LAMP_MATERIAL_EMISSIVE_TEXTURE) glow *= textureSample(emissive_texture, emissive_sampler, uv).rgb;
    }
    @if(VERTEX_NORMALS) let normal = select(-in.world_normal, in.world_normal, is_front);
    @else let normal = cross(dpdy(in.world_position.xyz), dpdx(in.world_position.xyz));

    @if(VISIBILITY_RANGE_DITHER) visibility_range_dither(in.position, in.visibility_range_dither);
    @if(MAY_DISCARD)
    if color.a < material.alpha_cutoff {
        discard;
    }
    @if(!LAMP_MATERIAL_TRANSLUCENT) color.a = 1.0;

    var pbr = pbr_types::pbr_input_new();
    pbr.material.base_color = color;
    pbr.material.perceptual_roughness = material.perceptual_roughness;
    pbr.material.metallic = material.metallic;
    pbr.material.flags = pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    pbr.flags = mesh[in.instance_index].flags;
    pbr.frag_coord = in.position;
    pbr.world_position = in.world_position;
    pbr.N = normal * inverseSqrt(max(dot(normal, normal), 1e-30));
    pbr.world_normal = pbr.N;
    pbr.is_orthographic = view.clip_from_view[3][3] == 1.0;
    pbr.V = calculate_view(in.world_position, pbr.is_orthographic);
    @if(SCREEN_SPACE_AMBIENT_OCCLUSION) {
        pbr.specular_occlusion = textureLoad(screen_space_ambient_occlusion_texture, vec2<i32>(in.position.xy - view.viewport.xy), 0).r;
        pbr.diffuse_occlusion = ssao_multibounce(pbr.specular_occlusion, color.rgb);
    }
    pbr.material.emissive = vec4(material.emissive * glow, 0.0);

    @if(LAMP_MATERIAL_UNLIT) var out = color;
    @elif(LAMPS_HEAT_MAP) var out = vec4(heat_color(in.world_position.xyz, pbr.N), color.a);
    @elif(LAMPS_CLASSIC) var out = vec4(classic(pbr, max(glow.r, max(glow.g, glow.b))), color.a);
    @else var out = main_pass_post_lighting_processing(pbr, apply_pbr_lighting(pbr));

    @if(LAMP_MATERIAL_ADDITIVE) out = vec4(out.rgb * out.a, 0.0);
    @if(MATERIAL_OIT_ENABLED) {
        @if(!LAMP_MATERIAL_ADDITIVE) out = vec4(out.rgb * out.a, out.a);
        oit_draw(in.position, out);
        discard;
    }
    return out;
}
