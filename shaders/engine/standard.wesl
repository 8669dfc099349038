// The fragment shader of `StandardMaterial` in the main pass, with every lamp.

import bevy_pbr::{
    decal::clustered::apply_decals,
    render::{
        pbr_fragment::pbr_input_from_standard_material,
        pbr_functions::{alpha_discard, main_pass_post_lighting_processing},
        pbr_types,
    },
};
import package::pbr::apply_pbr_lighting;
@if(MESHLET_MESH_MATERIAL_PASS) import bevy_pbr::meshlet::visibility_buffer_resolve::{VertexOutput, resolve_vertex_output};
@else import bevy_pbr::render::forward_io::VertexOutput;
@if(VISIBILITY_RANGE_DITHER) import bevy_pbr::render::pbr_functions::visibility_range_dither;
@if(MATERIAL_OIT_ENABLED) import bevy_core_pipeline::oit::draw::oit_draw;
@if(FORWARD_DECAL) import bevy_pbr::decal::forward::get_forward_decal_info;

fn shade(vertex: VertexOutput, is_front: bool) -> vec4<f32> {
    var in = vertex;
    @if(VISIBILITY_RANGE_DITHER) visibility_range_dither(in.position, in.visibility_range_dither);
    @if(FORWARD_DECAL) let decal = get_forward_decal_info(in);
    @if(FORWARD_DECAL) in.world_position = decal.world_position;
    @if(FORWARD_DECAL) in.uv = decal.uv;
    var pbr = pbr_input_from_standard_material(in, is_front);
    pbr.material.base_color = alpha_discard(pbr.material.flags, pbr.material.alpha_cutoff, pbr.material.base_color);
    apply_decals(&pbr);

    var color = pbr.material.base_color;
    if (pbr.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        color = apply_pbr_lighting(pbr);
    }
    @if(!LAMPS_HEAT_MAP) color = main_pass_post_lighting_processing(pbr, color);

    @if(MATERIAL_OIT_ENABLED) {
        let alpha_mode = pbr.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_RESERVED_BITS;
        let blends = alpha_mode == pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_BLEND;
        if blends
            || alpha_mode == pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_PREMULTIPLIED
            || alpha_mode == pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_ADD {
            oit_draw(in.position, vec4(color.rgb * select(1.0, color.a, blends), color.a));
            discard;
        }
    }
    @if(FORWARD_DECAL) color.a = min(color.a, decal.alpha);
    return color;
}

@if(MESHLET_MESH_MATERIAL_PASS)
@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    return shade(resolve_vertex_output(position), true);
}
@else
@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    return shade(in, is_front);
}
