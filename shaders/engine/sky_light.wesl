// The light of the sky and the ground on a surface, in place of Bevy's flat ambient light.

import bevy_pbr::render::{
    mesh_view_bindings::lights,
    pbr_ambient::ambient_light,
    pbr_lighting::LightingInput,
    pbr_types::PbrInput,
};
import package::{
    bevy_lights::{cluster_of, f0_from},
    layouts::SKY_MAP,
    sky_map::{DIFFUSE_LEVEL, interpolate, level_size, level_start, place_of},
    tables::{frame, record},
};
@if(ENVIRONMENT_MAP) import bevy_pbr::light_probe::environment_map::environment_map_light;
@if(IRRADIANCE_VOLUME) import bevy_pbr::light_probe::irradiance_volume::irradiance_volume_light;

fn sky_at(place: vec2<f32>, level: u32) -> vec3<f32> {
    let size = f32(i32(level_size(level)));
    let cell = floor(place * size);
    return interpolate(record(SKY_MAP + level_start(level) + u32(i32(cell.y * size + cell.x))), place * size - cell);
}

// The cd/m² that a surface reflects of the sky map.
fn sky_luminance(in: PbrInput, input: LightingInput) -> vec3<f32> {
    let base = input.layers[0];
    let f0 = f0_from(input);
    // As in `surface.wesl`, light that bounces more than once between microfacets is put back.
    let once = f0 * input.F_ab.x + input.F_ab.y * saturate(dot(f0, vec3(16.5)));
    let specular = once * (1.0 + f0 * (1.0 / (input.F_ab.x + input.F_ab.y) - 1.0));

    // A rough lobe leans towards the normal (Lagarde and de Rousiers, "Moving Frostbite to PBR").
    let smoothness = 1.0 - base.roughness;
    let place = place_of(mix(base.N, base.R, smoothness * (sqrt(smoothness) + base.roughness)));
    let level = saturate(base.perceptual_roughness) * (f32(DIFFUSE_LEVEL) - 1e-3);
    let mirrored = mix(sky_at(place, u32(i32(level))), sky_at(place, u32(i32(level)) + 1u), fract(level));

    let diffuse = input.diffuse_color * (1.0 - specular) * sky_at(place_of(base.N), DIFFUSE_LEVEL);
    let occlusion = min(in.diffuse_occlusion, vec3(in.specular_occlusion));
    return (diffuse * in.diffuse_occlusion + specular * mirrored * occlusion) * lights.ambient_color.rgb;
}

// One where the sky map takes the place of the ambient light. A game's own baked light wins.
fn sky_share(in: PbrInput, surface: LightingInput) -> f32 {
    var baked = vec3(0.0);
    @if(LIGHTMAP) baked = vec3(1.0);
    @if(ENVIRONMENT_MAP || IRRADIANCE_VOLUME) var cluster = cluster_of(in);
    @if(IRRADIANCE_VOLUME) baked += irradiance_volume_light(in.world_position.xyz, in.N, &cluster);
    @if(ENVIRONMENT_MAP) {
        var input = surface;
        let environment = environment_map_light(&input, &cluster, false);
        baked += environment.diffuse + environment.specular;
    }
    return select(frame().sky_share, 0.0, any(baked > vec3(0.0)));
}

// The cd/m² that it reflects of the ambient light, as Bevy has it.
fn flat_luminance(in: PbrInput, input: LightingInput) -> vec3<f32> {
    let base = input.layers[0];
    return ambient_light(
        in.world_position, in.N, in.V, base.NdotV, input.diffuse_color, f0_from(input), base.perceptual_roughness, in.diffuse_occlusion);
}

// The cd/m² to add to that.
fn sky_for_flat(in: PbrInput, input: LightingInput) -> vec3<f32> {
    @if(NO_SKY_MAP || !LAMP_GROUP) return vec3(0.0);
    @else return (sky_luminance(in, input) - flat_luminance(in, input)) * sky_share(in, input);
}
