// `LampMaterial` in the prepass and in shadow maps: Bevy's default, but with holes where it is masked.

import bevy_pbr::{
    prepass::{bindings::previous_view_uniforms, io as prepass_io},
    render::mesh_view_bindings::view,
};
import package::material_bindings::{base_color_at, material, transform_uv};
@if(VISIBILITY_RANGE_DITHER) import bevy_pbr::render::pbr_functions::visibility_range_dither;

fn cut_holes(in: prepass_io::VertexOutput) {
    @if(MAY_DISCARD) {
        var uv = vec2(0.0);
        @if(VERTEX_UVS_A) uv = transform_uv(in.uv);
        var alpha = base_color_at(uv).a;
        @if(VERTEX_COLORS) alpha *= in.color.a;
        if alpha < material.alpha_cutoff {
            discard;
        }
    }
    @if(VISIBILITY_RANGE_DITHER) visibility_range_dither(in.position, in.visibility_range_dither);
}

@if(PREPASS_FRAGMENT)
@fragment
fn fragment(in: prepass_io::VertexOutput, @builtin(front_facing) is_front: bool) -> prepass_io::FragmentOutput {
    cut_holes(in);
    var out: prepass_io::FragmentOutput;
    @if(NORMAL_PREPASS)
    out.normal = vec4(normalize(select(-in.world_normal, in.world_normal, is_front)) * 0.5 + 0.5, 1.0);
    @if(MOTION_VECTOR_PREPASS) {
        let now = view.unjittered_clip_from_world * in.world_position;
        let before = previous_view_uniforms.clip_from_world * in.previous_world_position;
        out.motion_vector = (now.xy / now.w - before.xy / before.w) * vec2(0.5, -0.5);
    }
    @if(UNCLIPPED_DEPTH_ORTHO_EMULATION) out.frag_depth = in.unclipped_depth;
    return out;
}
@else
@fragment
fn fragment(in: prepass_io::VertexOutput) {
    cut_holes(in);
}
