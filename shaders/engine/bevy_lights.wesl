// Bevy's own point and spot lights, told apart into the game's and our stand-ins.

import bevy_pbr::render::{
    clustered_forward as clusters,
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::{clustered_lights, lights, view},
    mesh_view_types::{
        POINT_LIGHT_FLAGS_AFFECTS_LIGHTMAPPED_MESH_DIFFUSE_BIT,
        POINT_LIGHT_FLAGS_SHADOWS_ENABLED_BIT,
    },
    pbr_functions::{calculate_F0_dielectric, calculate_diffuse_color},
    pbr_lighting as lighting,
    pbr_types::PbrInput,
    shadows,
};
import package::{
    lamps::{Receiver, receiver_of},
    layouts::{STAND_IN_MASK, STAND_IN_TAG},
    probes::{Shelter, lamp_gain, shelter_at},
    surface::{Surface, surface_with_response},
};

fn layer(normal: vec3<f32>, to_eye: vec3<f32>, perceptual_roughness: f32) -> lighting::LayerLightingInput {
    let roughness = lighting::perceptualRoughnessToRoughness(perceptual_roughness);
    let n_dot_v = max(dot(normal, to_eye), 1e-4);
    return lighting::LayerLightingInput(normal, reflect(-to_eye, normal), n_dot_v, perceptual_roughness, roughness);
}

// A surface as Bevy's light functions take it.
fn front_of(in: PbrInput) -> lighting::LightingInput {
    let material = in.material;
    var input: lighting::LightingInput;
    input.layers[0] = layer(in.N, in.V, material.perceptual_roughness);
    input.P = in.world_position.xyz;
    input.V = in.V;
    input.diffuse_color = calculate_diffuse_color(
        material.base_color.rgb, material.metallic, material.specular_transmission, material.diffuse_transmission);
    input.metallic = material.metallic;
    input.F0_dielectric = calculate_F0_dielectric(material.reflectance);
    input.F0_metallic = material.base_color.rgb;
    input.F_ab = lighting::F_AB(material.perceptual_roughness, input.layers[0].NdotV);
    @if(STANDARD_MATERIAL_CLEARCOAT) {
        input.layers[1] = layer(in.clearcoat_N, in.V, material.clearcoat_perceptual_roughness);
        input.clearcoat_strength = material.clearcoat;
    }
    @if(STANDARD_MATERIAL_ANISOTROPY) {
        input.anisotropy = in.anisotropy_strength;
        input.Ta = in.anisotropy_T;
        input.Ba = in.anisotropy_B;
    }
    return input;
}

// The specular reflectance of its base layer, seen head-on.
fn f0_from(input: lighting::LightingInput) -> vec3<f32> {
    return mix(input.F0_dielectric, input.F0_metallic, input.metallic);
}

// Its base layer, as our own take it.
fn surface_of(input: lighting::LightingInput) -> Surface {
    let base = input.layers[0];
    var surface = surface_with_response(input.P, base.N, input.V, input.diffuse_color, f0_from(input), base.perceptual_roughness, input.F_ab);
    surface.n_dot_v = base.NdotV;
    return surface;
}

// The far side of a surface that lets diffuse light through: matte, and seen head-on.
fn back_of(in: PbrInput) -> lighting::LightingInput {
    let material = in.material;
    var input = front_of(in);
    input.layers[0] = lighting::LayerLightingInput(-in.N, vec3(0.0), 1.0, 1.0, 1.0);
    input.P -= in.world_normal * material.thickness;
    input.V = -in.V;
    input.diffuse_color = calculate_diffuse_color(
        material.base_color.rgb, material.metallic, material.specular_transmission, 1.0 - material.diffuse_transmission);
    input.metallic = 0.0;
    input.F0_dielectric = vec3(0.0);
    @if(STANDARD_MATERIAL_CLEARCOAT) input.clearcoat_strength = 0.0;
    return input;
}

fn view_depth(position: vec4<f32>) -> f32 {
    return (view.view_from_world * position).z;
}

fn cluster_of(in: PbrInput) -> clusters::ClusterableObjectIndexRanges {
    let index = clusters::view_fragment_cluster_index(in.frag_coord.xy, view_depth(in.world_position), in.is_orthographic);
    return clusters::unpack_clusterable_object_index_ranges(index);
}

// The cd/m² that `surface` reflects of rectangular lights. Only a device with storage buffers clusters them.
@if(AREA_LIGHT_LUTS)
fn rect_luminance(in: PbrInput, surface: lighting::LightingInput) -> vec3<f32> {
    var input = surface;
    var sum = vec3(0.0);
    @if(AVAILABLE_STORAGE_BUFFER_BINDINGS__GE_3) {
        let cluster = cluster_of(in);
        for (var i = cluster.first_rect_light_index_offset; i < cluster.first_reflection_probe_index_offset; i++) {
            var light = lighting::unpack_clustered_rect_light(clusters::get_clusterable_object_id(i));
            sum += lighting::rect_light(&light, &input, true);
        }
    } @else {
        for (var i = 0u; i < lights.n_rect_lights; i++) {
            var light = lights.rect_lights[i];
            sum += lighting::rect_light(&light, &input, true);
        }
    }
    return sum;
}

// The cd/m² that `surface` reflects of either the stand-ins or all the other lights.
fn clustered_luminance(in: PbrInput, surface: lighting::LightingInput, stand_ins: bool) -> vec3<f32> {
    let cluster = cluster_of(in);
    var input = surface;
    var sum = vec3(0.0);
    for (var i = cluster.first_point_light_index_offset; i < cluster.first_rect_light_index_offset; i++) {
        let id = clusters::get_clusterable_object_id(i);
        let near = clustered_lights.data[id].shadow_map_near_z;
        // Where a game has no light, Bevy lists one of all zeros, which can make a cluster's pixels NaN.
        let is_dark = all(clustered_lights.data[id].color_inverse_square_range.rgb == vec3(0.0));
        if is_dark || ((bitcast<u32>(near) & STAND_IN_MASK) == STAND_IN_TAG) != stand_ins {
            continue;
        }
        let shadowed = (in.flags & MESH_FLAGS_SHADOW_RECEIVER_BIT) != 0u
            && (clustered_lights.data[id].flags & POINT_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u;
        @if(LIGHTMAP)
        let diffuse = (clustered_lights.data[id].flags & POINT_LIGHT_FLAGS_AFFECTS_LIGHTMAPPED_MESH_DIFFUSE_BIT) != 0u;
        @else let diffuse = true;
        var light: vec3<f32>;
        if i < cluster.first_spot_light_index_offset {
            light = lighting::point_light(id, &input, diffuse, true);
            if shadowed {
                light *= shadows::fetch_point_shadow(id, in.world_position, in.world_normal, in.frag_coord.xy);
            }
        } else {
            light = lighting::spot_light(id, &input, diffuse);
            if shadowed {
                light *= shadows::fetch_spot_shadow(id, in.world_position, in.world_normal, near, in.frag_coord.xy);
            }
        }
        sum += light;
    }
    return sum;
}

// From a surface to a point that is sure to be outside every blocker.
fn nudge_of(in: PbrInput) -> vec3<f32> {
    // A pixel on an edge is shaded at its centre, which may lie past the edge and inside a wall.
    let pixel = 2.0 / (in.frag_coord.w * view.clip_from_view[1][1] * view.viewport.w);
    @if(MULTISAMPLED) return in.V * (0.7 * pixel / max(dot(in.N, in.V), 0.1));
    @else return vec3(0.0);
}

fn shelter_of(in: PbrInput) -> Shelter {
    return shelter_at(in.world_position.xyz + nudge_of(in), in.world_normal);
}

fn receiver_in_view(in: PbrInput, surface: Surface, shelter: Shelter) -> Receiver {
    var receiver = receiver_of(surface, lamp_gain(shelter));
    receiver.has_shadows = (in.flags & MESH_FLAGS_SHADOW_RECEIVER_BIT) != 0u;
    receiver.nudge = nudge_of(in) * sign(dot(surface.to_eye, in.V));
    return receiver;
}
