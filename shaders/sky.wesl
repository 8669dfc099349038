// The dome: the air and the clouds, with the sun, the moon and the stars beyond them.
// The mesh is one triangle over the whole screen, then one small triangle for each star.

import bevy_pbr::render::{
    mesh_functions::get_tag,
    mesh_view_bindings::view,
    pbr_functions::main_pass_post_lighting_processing,
    pbr_types::{STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT, pbr_input_new},
};
import package::firmament::{air_and_clouds, noise, sky};
@if(DISTANCE_FOG) import bevy_pbr::render::{
    mesh_view_bindings::fog,
    mesh_view_types::{FOG_MODE_EXPONENTIAL_SQUARED, FOG_MODE_LINEAR},
};

struct Vertex {
    @builtin(instance_index) instance: u32,
    @location(0) star: vec3<f32>,
    @location(2) corner: vec2<f32>,
    // Alpha is 1 for a star and 0 for the screen's triangle.
    @location(5) color: vec4<f32>,
}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) ray: vec3<f32>,
    @location(1) corner: vec2<f32>,
    @location(2) star: vec3<f32>,
}

// The projection's scale and offset. Parallel rays would all see one point of the sky, so an
// orthographic camera borrows a perspective.
fn lens() -> vec4<f32> {
    let projection = view.clip_from_view;
    if projection[3][3] == 1.0 {
        return vec4(2.4 * projection[0][0] / projection[1][1], 2.4, 0.0, 0.0);
    }
    return vec4(projection[0][0], projection[1][1], projection[2].xy);
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let lens = lens();
    var ndc = in.corner;
    if in.color.a > 0.0 {
        let seen = (view.view_from_world * vec4(sky.from_equatorial * in.star, 0.0)).xyz;
        let pixels = 2.2 * max(1.0, view.viewport.w / 900.0);
        ndc = lens.xy * seen.xy / -seen.z - lens.zw + in.corner * pixels * 2.0 / view.viewport.zw;
        if (seen.z > -0.01) | (sky.stars <= 0.0) {
            ndc = vec2(2.0);
        }
    }
    var out: Varyings;
    // The depth that the camera starts from is behind everything, and within any far plane.
    out.position = vec4(ndc, bitcast<f32>(get_tag(in.instance)), 1.0);
    out.ray = (view.world_from_view * vec4((ndc + lens.zw) / lens.xy, -1.0, 0.0)).xyz;
    out.corner = in.corner * in.color.a;
    out.star = in.color.rgb * sky.stars;
    return out;
}

// How much of the pixel a disc covers.
fn disc(ray: vec3<f32>, centre: vec3<f32>, pixel: f32) -> f32 {
    return saturate((sky.disc_radius - distance(ray, centre)) / pixel + 0.5) * sign(sky.disc_radius);
}

// The moon is a ball lit by the true sun, which gives it its phase and its tilt.
fn moon_light(ray: vec3<f32>) -> vec3<f32> {
    let across = (ray - sky.moon * dot(ray, sky.moon)) / max(sky.disc_radius, 1e-6);
    let normal = across - sky.moon * sqrt(saturate(1.0 - dot(across, across)));
    let east = normalize(cross(sky.from_equatorial[2], sky.moon));
    let face = vec2(dot(across, east), dot(across, cross(sky.moon, east)));
    let seas = mix(0.5, 1.0, smoothstep(0.3, 0.62, noise(face * 0.16 + 0.37)));
    let earthshine = 0.008;
    return sky.moon_disc * seas * (smoothstep(-0.03, 0.2, dot(normal, sky.sun)) + earthshine);
}

// The distance at which the camera's fog is applied to the sky. The fog is a layer over the eye.
// Where a ray stays in it until all is lost, the sky is lost too, so that nothing stands out against
// it. Above that the sky clears sooner than it would in life, since a game wants to see it.
@if(DISTANCE_FOG)
fn way_through_fog(ray: vec3<f32>) -> f32 {
    // Each falloff but the linear one hides 95% here.
    let thinnest = max(select(fog.be.x, min(fog.be.y, fog.be.z), fog.be.z > 0.0), 1e-9);
    var end = select(3.0, 1.73, fog.mode == FOG_MODE_EXPONENTIAL_SQUARED) / thinnest;
    end = select(end, fog.be.y, fog.mode == FOG_MODE_LINEAR);
    let way = clamp(0.1 * end, 25.0, 80.0) / max(abs(ray.y), 1e-4);
    // In clear air all of that would be one line along the horizon.
    return way * pow(min(way / end, 1.0), 2.0) * step(end, 8000.0);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let ray = normalize(in.ray);
    let pixel = 2.0 / (lens().y * view.viewport.w);
    let spread = dot(in.corner, in.corner);
    if spread > 1.0 {
        discard;
    }
    let moon = disc(ray, sky.moon, pixel);
    let star = in.star * (1.0 - spread) * exp2(-5.0 * spread) * smoothstep(0.0, 0.2, ray.y);
    var beyond = mix(star, moon_light(ray), moon);

    // Bevy's atmosphere adds the air and the sun over this.
    var color = beyond * step(0.0, ray.y);
    @if(!ATMOSPHERE) {
        let aureole = 0.02 / (1.0 + 0.5 * dot(ray - sky.moon, ray - sky.moon) / (sky.disc_radius * sky.disc_radius + 1e-9));
        beyond += sky.sun_disc * disc(ray, sky.sun, pixel) * (1.0 - moon);
        beyond += sky.moon_disc * aureole * saturate(0.5 - 0.5 * dot(sky.sun, sky.moon));
        color = air_and_clouds(ray, beyond * saturate(ray.y / pixel));
        // Below the horizon is haze, deepening towards the colour of the sky overhead.
        let depth = max(-ray.y, 0.0);
        let below = mix(sky.horizon, sky.overhead, 1.0 - exp2(-9.0 * depth));
        color = mix(below, color, exp2(-28.0 * depth));
    }

    var input = pbr_input_new();
    input.frag_coord = in.position;
    @if(DISTANCE_FOG) {
        input.material.flags = STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
        input.world_position = vec4(view.world_position + ray * max(way_through_fog(ray), 0.1), 1.0);
    }
    // The sun is far beyond what a half float, or bloom, can take.
    return main_pass_post_lighting_processing(input, vec4(min(color * view.exposure, vec3(200.0)), 1.0));
}
