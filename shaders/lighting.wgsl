// All the light on a surface that has one diffuse and one specular lobe.

#define_import_path bevy_lamplighter::lighting

#import bevy_pbr::{
    ambient::ambient_light,
    lighting::directional_light,
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::lights,
    mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT,
    pbr_types::PbrInput,
    shadows::fetch_directional_shadow,
}
#import bevy_lamplighter::{
    bevy_lights::{cluster_of, clustered_luminance, front_of, view_depth},
    lamps::luminance_beside,
    surface::{new_surface, reflected},
}
#ifdef ENVIRONMENT_MAP
#import bevy_pbr::environment_map::environment_map_light
#endif

// The cd/m² that it reflects of the sky, directional lights, the game's own lights and the lamps.
fn plain_luminance(in: PbrInput) -> vec3<f32> {
    var input = front_of(in);
    let head_on = mix(input.F0_dielectric, input.F0_metallic, input.metallic);
    let roughness = in.material.perceptual_roughness;
    let surface = new_surface(input.P, in.N, in.V, input.diffuse_color, head_on, roughness);

    var sum = ambient_light(
        in.world_position, in.N, in.V, surface.facing, input.diffuse_color, head_on, roughness, in.diffuse_occlusion);
#ifdef ENVIRONMENT_MAP
    var cluster = cluster_of(in);
    let environment = environment_map_light(&input, &cluster, false);
    sum += environment.diffuse * in.diffuse_occlusion + environment.specular * in.specular_occlusion;
#endif

    for (var i = 0u; i < lights.n_directional_lights; i++) {
#ifdef ATMOSPHERE
        var light = directional_light(i, &input, true);
#else
        var light = lights.directional_lights[i].color.rgb
            * reflected(surface, lights.directional_lights[i].direction_to_light);
#endif
#ifndef NO_SUN_SHADOWS
        if (in.flags & MESH_FLAGS_SHADOW_RECEIVER_BIT) != 0u
            && (lights.directional_lights[i].flags & DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u {
            light *= fetch_directional_shadow(
                i, in.world_position, in.world_normal, view_depth(in.world_position), in.frag_coord.xy);
        }
#endif
        sum += light;
    }
#ifndef NO_HOST_LIGHTS
    sum += clustered_luminance(in, input, false);
#endif
    return sum + luminance_beside(surface, true);
}
