// The shadow of a directional light: Bevy's cascades and filter, less the soft shadows that it
// cannot draw without `PCSS_SAMPLERS_AVAILABLE`, and with one lookup in a loop where it has two.

#define_import_path bevy_lamplighter::sun_shadow

#import bevy_pbr::{
    mesh_view_bindings::lights,
    pbr_types::PbrInput,
    shadow_sampling::sample_shadow_map,
    shadows::{get_cascade_index, world_to_directional_light_local},
}

fn cascade_visibility(index: u32, cascade: u32, in: PbrInput) -> f32 {
    let light = &lights.directional_lights[index];
    let texel_size = (*light).cascades[cascade].texel_size;
    let bias = (*light).shadow_normal_bias * texel_size * in.world_normal + (*light).shadow_depth_bias * (*light).direction_to_light;
    let place = world_to_directional_light_local(index, cascade, in.world_position + vec4(bias, 0.0));
    if place.w == 0.0 {
        return 1.0;
    }
    return sample_shadow_map(place.xy, place.z, i32((*light).depth_texture_base_index + cascade), in.frag_coord.xy, texel_size);
}

// How much of the light reaches a surface at this depth in view space.
fn sun_visibility(index: u32, in: PbrInput, view_z: f32) -> f32 {
    let light = &lights.directional_lights[index];
    var visibility = 1.0;
    var weight = 1.0;
    for (var cascade = get_cascade_index(index, view_z); cascade < (*light).num_cascades && weight > 0.0; cascade++) {
        // Towards its far end, each cascade but the last gives way to the next.
        let far = (*light).cascades[cascade].far_bound;
        let overlap = far * (*light).cascades_overlap_proportion;
        let next = select(0.0, saturate(1.0 - (far + view_z) / overlap), cascade + 1u < (*light).num_cascades);
        visibility -= weight * (1.0 - next) * (1.0 - cascade_visibility(index, cascade, in));
        weight *= next;
    }
    return visibility;
}
