// `LampMaterial` in the prepass and in shadow maps: Bevy's default, but with holes where it is masked.

#import bevy_pbr::{mesh_view_bindings::view, prepass_bindings::previous_view_uniforms, prepass_io}
#import bevy_lamplighter::material_bindings::{base_color_at, material, transform_uv}
#ifdef VISIBILITY_RANGE_DITHER
#import bevy_pbr::pbr_functions::visibility_range_dither
#endif

fn cut_holes(in: prepass_io::VertexOutput) {
#ifdef MAY_DISCARD
    var uv = vec2(0.0);
#ifdef VERTEX_UVS_A
    uv = transform_uv(in.uv);
#endif
    var alpha = base_color_at(uv).a;
#ifdef VERTEX_COLORS
    alpha *= in.color.a;
#endif
    if alpha < material.alpha_cutoff {
        discard;
    }
#endif
#ifdef VISIBILITY_RANGE_DITHER
    visibility_range_dither(in.position, in.visibility_range_dither);
#endif
}

#ifdef PREPASS_FRAGMENT
@fragment
fn fragment(in: prepass_io::VertexOutput, @builtin(front_facing) is_front: bool) -> prepass_io::FragmentOutput {
    cut_holes(in);
    var out: prepass_io::FragmentOutput;
#ifdef NORMAL_PREPASS
    out.normal = vec4(normalize(select(-in.world_normal, in.world_normal, is_front)) * 0.5 + 0.5, 1.0);
#endif
#ifdef MOTION_VECTOR_PREPASS
    let now = view.unjittered_clip_from_world * in.world_position;
    let before = previous_view_uniforms.clip_from_world * in.previous_world_position;
    out.motion_vector = (now.xy / now.w - before.xy / before.w) * vec2(0.5, -0.5);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.frag_depth = in.unclipped_depth;
#endif
    return out;
}
#else
@fragment
fn fragment(in: prepass_io::VertexOutput) {
    cut_holes(in);
}
#endif
