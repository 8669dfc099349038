// The shadow of a directional light, from Bevy's cascades and with its filters, in fewer fetches.
// It has no soft shadows, which need `PCSS_SAMPLERS_AVAILABLE`.

import bevy_pbr::render::{
    mesh_view_bindings::{directional_shadow_textures, lights},
    pbr_types::PbrInput,
    shadow_sampling::{sample_shadow_map, sample_shadow_map_hardware},
    shadows::get_cascade_index,
};

// Bevy's Gaussian filter is Castaño's, of nine bilinear taps ("Shadow Mapping Summary", 2013). Away
// from a shadow's edge the corners agree with the middle, and the four sides are spared.
fn gaussian(uv: vec2<f32>, depth: f32, layer: i32) -> f32 {
    let size = vec2<f32>(textureDimensions(directional_shadow_textures));
    let nearest = floor(uv * size + 0.5);
    let within = uv * size + 0.5 - nearest;
    // Along each axis there are three taps. The middle one weighs 7 of 12.
    let low_weight = 4.0 - 3.0 * within;
    let high_weight = 1.0 + 3.0 * within;
    let low = (nearest - 2.5 + (3.0 - 2.0 * within) / low_weight) / size;
    let middle = (nearest - 0.5 + (3.0 + within) / 7.0) / size;
    let high = (nearest + 1.5 + within / high_weight) / size;

    var centre = 0.0;
    var change = 0.0;
    for (var tap = 0u; (tap < 9u) & ((tap != 5u) | (abs(change) > 1e-3)); tap++) {
        // The middle, the corners, and then the sides. Two bits of each say low, middle or high.
        let at = (vec2(0x16221u, 0x21681u) >> vec2(2u * tap)) & vec2(3u);
        let is_low = at == vec2(0u);
        let is_middle = at == vec2(1u);
        let weight = select(select(high_weight, low_weight, is_low), vec2(7.0), is_middle);
        let seen = sample_shadow_map_hardware(select(select(high, low, is_low), middle, is_middle), depth, layer);
        centre = select(centre, seen, tap == 0u);
        change += (seen - centre) * weight.x * weight.y;
    }
    return centre + change / 144.0;
}

fn cascade_visibility(index: u32, cascade: u32, in: PbrInput) -> f32 {
    let light = &lights.directional_lights[index];
    let texel_size = (*light).cascades[cascade].texel_size;
    let bias = (*light).shadow_normal_bias * texel_size * in.world_normal + (*light).shadow_depth_bias * (*light).direction_to_light;
    // A cascade is orthographic, so there is nothing to divide by.
    let clip = ((*light).cascades[cascade].clip_from_world * vec4(in.world_position.xyz + bias, 1.0)).xyz;
    if any(abs(clip) > vec3(1.0)) | (clip.z < 0.0) {
        return 1.0;
    }
    let uv = clip.xy * vec2(0.5, -0.5) + 0.5;
    let layer = i32((*light).depth_texture_base_index + cascade);
    @if(SHADOW_FILTER_METHOD_GAUSSIAN) return gaussian(uv, clip.z, layer);
    @else return sample_shadow_map(uv, clip.z, layer, in.frag_coord.xy, texel_size);
}

// How much of the light reaches a surface at this depth in view space.
fn sun_visibility(index: u32, in: PbrInput, view_z: f32) -> f32 {
    let light = &lights.directional_lights[index];
    let cascades = (*light).num_cascades;
    var visibility = 1.0;
    var weight = 1.0;
    for (var cascade = get_cascade_index(index, view_z); (cascade < cascades) & (weight > 0.0); cascade++) {
        // Towards its far end, each cascade but the last gives way to the next.
        let far = (*light).cascades[cascade].far_bound;
        let overlap = max(far * (*light).cascades_overlap_proportion, 1e-9);
        let next = select(0.0, saturate(1.0 - (far + view_z) / overlap), cascade + 1u < cascades);
        visibility -= weight * (1.0 - next) * (1.0 - cascade_visibility(index, cascade, in));
        weight *= next;
    }
    return visibility;
}
