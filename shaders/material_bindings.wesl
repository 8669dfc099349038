// The values of a `LampMaterial`.

struct Values {
    base_color: vec4<f32>,
    emissive: vec3<f32>,
    lit_panes: f32,
    uv_axes: vec4<f32>,
    uv_offset: vec2<f32>,
    perceptual_roughness: f32,
    metallic: f32,
    alpha_cutoff: f32,
}

@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> material: Values;
@group(constants::MATERIAL_BIND_GROUP) @binding(1) var base_color_texture: texture_2d<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(2) var base_color_sampler: sampler;
@group(constants::MATERIAL_BIND_GROUP) @binding(3) var emissive_texture: texture_2d<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(4) var emissive_sampler: sampler;

fn transform_uv(uv: vec2<f32>) -> vec2<f32> {
    return material.uv_axes.xy * uv.x + material.uv_axes.zw * uv.y + material.uv_offset;
}

fn base_color_at(uv: vec2<f32>) -> vec4<f32> {
    @if(LAMP_MATERIAL_BASE_COLOR_TEXTURE)
    return material.base_color * textureSample(base_color_texture, base_color_sampler, uv);
    @else return material.base_color;
}
