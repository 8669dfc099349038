// The light of the air and the clouds in each direction, for the dome and for the sky map.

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
    ground: vec3<f32>,
    least_light: vec3<f32>,
    ambient: vec3<f32>,
    drift: vec4<f32>,
}

@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> sky: Sky;
@group(constants::MATERIAL_BIND_GROUP) @binding(1) var table: texture_2d<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(2) var table_sampler: sampler;
@group(constants::MATERIAL_BIND_GROUP) @binding(3) var pattern: texture_2d<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(4) var pattern_sampler: sampler;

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

// In cd/m². `beyond` is what lies behind them.
fn air_and_clouds(ray: vec3<f32>, beyond: vec3<f32>) -> vec3<f32> {
    var air = scattered(ray, sky.sun, 0.0) * sky.sun_scattered
        + scattered(ray, sky.moon, 1.0) * sky.moon_scattered
        + sky.glow * (1.0 + 1.5 * pow(1.0 - saturate(ray.y), 4.0));
    air = mix(air, sky.cloud_shade, smoothstep(0.5, 1.0, sky.cloud_cover));
    let cloud = clouds(ray);
    return mix(air + beyond * (1.0 - cloud.a), cloud.rgb, cloud.a);
}
