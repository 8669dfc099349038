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
    probes::{Shelter, bounce_on, ground_luminance, sky_seen},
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

// The cd/m² from around a direction, where the sky map has `open`. The real surfaces take the place of its ground.
fn sheltered(open: vec3<f32>, direction: vec3<f32>, shelter: Shelter) -> vec3<f32> {
    let whole = open * lights.ambient_color.rgb;
    @if(NO_PROBES) return whole;
    @else {
        let sky = whole - ground_luminance() * (0.5 - 0.5 * direction.y);
        return max(sky * sky_seen(shelter, direction) + bounce_on(shelter, direction), vec3(0.0));
    }
}

// The cd/m² that a surface reflects of the sky and of other surfaces.
fn sky_luminance(in: PbrInput, input: LightingInput, shelter: Shelter) -> vec3<f32> {
    let base = input.layers[0];
    let f0 = f0_from(input);
    // As in `surface.wesl`, light that bounces more than once between microfacets is put back.
    let once = f0 * input.F_ab.x + input.F_ab.y * saturate(dot(f0, vec3(16.5)));
    let specular = once * (1.0 + f0 * (1.0 / (input.F_ab.x + input.F_ab.y) - 1.0));

    // A rough lobe leans towards the normal (Lagarde and de Rousiers, "Moving Frostbite to PBR").
    let smoothness = 1.0 - base.roughness;
    let lobe = normalize(mix(base.N, base.R, smoothness * (sqrt(smoothness) + base.roughness)));
    let place = place_of(lobe);
    let level = saturate(base.perceptual_roughness) * (f32(DIFFUSE_LEVEL) - 1e-3);
    let mirrored = mix(sky_at(place, u32(i32(level))), sky_at(place, u32(i32(level)) + 1u), fract(level));

    let diffuse = input.diffuse_color * (1.0 - specular) * sheltered(sky_at(place_of(base.N), DIFFUSE_LEVEL), base.N, shelter);
    let occlusion = min(in.diffuse_occlusion, vec3(in.specular_occlusion));
    return diffuse * in.diffuse_occlusion + specular * sheltered(mirrored, lobe, shelter) * occlusion;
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

// The one or the other.
fn ambient_luminance(in: PbrInput, input: LightingInput, shelter: Shelter) -> vec3<f32> {
    @if(NO_SKY_MAP || !LAMP_GROUP) return flat_luminance(in, input);
    @else return select(flat_luminance(in, input), sky_luminance(in, input, shelter), sky_share(in, input) > 0.0);
}
