// The sky: scattered light from a table, the sun and moon, stars, and a layer of cloud.
// The mesh is one triangle over the whole screen, then one small triangle for each star.

import bevy_pbr::render::{
    mesh_functions::get_tag,
    mesh_view_bindings::view,
    pbr_functions::main_pass_post_lighting_processing,
    pbr_types::{STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT, pbr_input_new},
};
@if(DISTANCE_FOG) import bevy_pbr::render::{
    mesh_view_bindings::fog,
    mesh_view_types::{FOG_MODE_EXPONENTIAL_SQUARED, FOG_MODE_LINEAR},
};


struct Sky {
    from_equatorial: mat3x3<f32>,
    sun: vec3<f32>,
    disc_radius: f32,
    moon: vec3<f32>,
    stars: f32,
    sun_scattered: vec3<f32>,
    cloud_cover: f32,
    moon_scattered: vec3<f32>,
    glow: vec3<f32>,
    sun_disc: vec3<f32>,
    moon_disc: vec3<f32>,
    horizon: vec3<f32>,
    overhead: vec3<f32>,
    light: vec3<f32>,
    cloud_light: vec3<f32>,
    cloud_shade: vec3<f32>,
    drift: vec4<f32>,
}

@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> sky: Sky;
@group(constants::MATERIAL_BIND_GROUP) @binding(1) var table: texture_2d<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(2) var table_sampler: sampler;
@group(constants::MATERIAL_BIND_GROUP) @binding(3) var pattern: texture_2d<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(4) var pattern_sampler: sampler;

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

// The light that the air scatters from one body: `half` is 0 for the sun's table, 1 for the moon's.
fn scattered(ray: vec3<f32>, body: vec3<f32>, half: f32) -> vec3<f32> {
    let cosine = dot(ray.xz, body.xz) * inverseSqrt(dot(ray.xz, ray.xz) * dot(body.xz, body.xz) + 1e-12);
    let place = sqrt(vec2(sqrt(saturate(0.5 - 0.5 * cosine)), max(ray.y, 0.0)));
    let size = vec2<f32>(textureDimensions(table));
    let texel = place * (size.x - 1.0) + vec2(0.5, 0.5 + half * size.x);
    return textureSampleLevel(table, table_sampler, texel / size, 0.0).rgb;
}

fn noise(at: vec2<f32>) -> f32 {
    return textureSampleLevel(pattern, pattern_sampler, at, 0.0).r;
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

// The clouds' light, and in alpha how much they hide.
fn clouds(ray: vec3<f32>) -> vec4<f32> {
    // A layer that curves down to the horizon, so the pattern does not shrink to nothing there.
    let at = ray.xz / (max(ray.y, 0.0) + 0.16) * 0.13;
    let outline = noise(at + sky.drift.xy);
    let thickness = outline * 0.8 + noise(at * 3.0 + sky.drift.zw) * 0.2 - mix(0.82, 0.05, sky.cloud_cover);
    let cover = smoothstep(0.0, 0.2, thickness) * saturate(sky.cloud_cover * 8.0);
    // Cloud is lit where it thins out towards the light, and its edges shine around the light.
    let facing = saturate(0.55 + 3.5 * (outline - noise(at + sky.drift.xy + sky.light.xz * 0.018)));
    let towards = max(dot(ray, sky.light), 0.0);
    let lining = pow(towards, 12.0) * (1.0 - cover);
    let shade = sky.cloud_shade * (1.1 - 0.6 * saturate(thickness));
    let light = shade + sky.cloud_light * (facing * (0.55 + 0.45 * towards) + 2.0 * lining);
    return vec4(light, cover * smoothstep(0.0, 0.14, ray.y));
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
    return way * pow(min(way / end, 1.0), 2.0);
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
        var air = scattered(ray, sky.sun, 0.0) * sky.sun_scattered
            + scattered(ray, sky.moon, 1.0) * sky.moon_scattered
            + sky.glow * (1.0 + 1.5 * pow(1.0 - saturate(ray.y), 4.0));
        air = mix(air, sky.cloud_shade, smoothstep(0.5, 1.0, sky.cloud_cover));
        let cloud = clouds(ray);
        color = mix(air + beyond * (1.0 - cloud.a) * saturate(ray.y / pixel), cloud.rgb, cloud.a);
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
