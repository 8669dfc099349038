// The fragment shader of `StandardMaterial` in the main pass, with every lamp.

#import bevy_pbr::{
    decal::clustered::apply_decals,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{alpha_discard, main_pass_post_lighting_processing},
    pbr_types,
}
#import bevy_lamplighter::pbr::apply_pbr_lighting
#ifdef MESHLET_MESH_MATERIAL_PASS
#import bevy_pbr::meshlet_visibility_buffer_resolve::{VertexOutput, resolve_vertex_output}
#else
#import bevy_pbr::forward_io::VertexOutput
#endif
#ifdef VISIBILITY_RANGE_DITHER
#import bevy_pbr::pbr_functions::visibility_range_dither
#endif
#ifdef OIT_ENABLED
#import bevy_core_pipeline::oit::oit_draw
#endif
#ifdef FORWARD_DECAL
#import bevy_pbr::decal::forward::get_forward_decal_info
#endif

fn shade(vertex: VertexOutput, is_front: bool) -> vec4<f32> {
    var in = vertex;
#ifdef VISIBILITY_RANGE_DITHER
    visibility_range_dither(in.position, in.visibility_range_dither);
#endif
#ifdef FORWARD_DECAL
    let decal = get_forward_decal_info(in);
    in.world_position = decal.world_position;
    in.uv = decal.uv;
#endif
    var pbr = pbr_input_from_standard_material(in, is_front);
    pbr.material.base_color = alpha_discard(pbr.material, pbr.material.base_color);
    apply_decals(&pbr);

    var color = pbr.material.base_color;
    if (pbr.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        color = apply_pbr_lighting(pbr);
    }
#ifndef LAMPS_HEAT_MAP
    color = main_pass_post_lighting_processing(pbr, color);
#endif

#ifdef OIT_ENABLED
    let alpha_mode = pbr.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_RESERVED_BITS;
    if alpha_mode != pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_OPAQUE {
        oit_draw(in.position, color);
        discard;
    }
#endif
#ifdef FORWARD_DECAL
    color.a = min(color.a, decal.alpha);
#endif
    return color;
}

#ifdef MESHLET_MESH_MATERIAL_PASS
@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    return shade(resolve_vertex_output(position), true);
}
#else
@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    return shade(in, is_front);
}
#endif
