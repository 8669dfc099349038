// All the light on a surface that has one diffuse and one specular lobe, with much less work than
// Bevy's general function. `src/engine/shader_defs.rs` lists the features that this knows.

import bevy_pbr::render::{
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::lights,
    mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT,
    pbr_lighting as lighting,
    pbr_types::PbrInput,
};
import package::{
    bevy_lights::{cluster_of, clustered_luminance, front_of, receiver_in_view, rect_luminance, shelter_of, surface_of, view_depth},
    lamps::gather,
    sky_light::ambient_luminance,
    sun_shadow::sun_visibility,
    surface::reflected,
};
@if(ENVIRONMENT_MAP) import bevy_pbr::light_probe::environment_map::environment_map_light;

// The cd/m² that it reflects of the sky, directional lights, the game's own lights and the lamps.
fn lean_luminance(in: PbrInput) -> vec3<f32> {
    var input = front_of(in);
    let surface = surface_of(input);
    let shelter = shelter_of(in);

    var sum = ambient_luminance(in, input, shelter);
    @if(ENVIRONMENT_MAP) {
        var cluster = cluster_of(in);
        let environment = environment_map_light(&input, &cluster, false);
        sum += environment.diffuse * in.diffuse_occlusion + environment.specular * in.specular_occlusion;
    }

    for (var i = 0u; i < lights.n_directional_lights; i++) {
        @if(ATMOSPHERE || LIGHT_TEXTURES) var light = lighting::directional_light(i, &input, true);
        @else
        var light = lights.directional_lights[i].color.rgb
            * reflected(surface, lights.directional_lights[i].direction_to_light);
        @if(!NO_SUN_SHADOWS) {
            // What faces away from the light, lies under a moonless sky or is beyond the last cascade has
            // no shadow to look up.
            let sun = &lights.directional_lights[i];
            let view_z = view_depth(in.world_position);
            if any(light > vec3(0.0))
                & (-view_z < (*sun).cascades[max((*sun).num_cascades, 1u) - 1u].far_bound)
                & ((in.flags & MESH_FLAGS_SHADOW_RECEIVER_BIT) != 0u)
                & (((*sun).flags & DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u) {
                light *= sun_visibility(i, in, view_z) * in.directional_shadow_factor;
            }
        }
        sum += light;
    }
    @if(AREA_LIGHT_LUTS) sum += rect_luminance(in, input);
    @if(!NO_HOST_LIGHTS) sum += clustered_luminance(in, input, false);
    return sum + gather(receiver_in_view(in, surface, shelter)).luminance;
}
