//! Turning one of Bevy's pipelines into one that has lamps.
//!
//! `shaders/engine/lighting.wesl` lights a pixel all by itself, but only under the shader defs that
//! are listed here. Any other, be it a later Bevy's or a game's, may change what Bevy's lighting
//! does. Such a pipeline is lit by Bevy, and gets the lamps added.
//!
//! Test: `host_materials::an_ordinary_game_is_lit_by_the_lean_shader`

use bevy::{
    asset::uuid_handle,
    prelude::*,
    render::render_resource::RenderPipelineDescriptor,
    shader::{ShaderDefVal, ShaderRef},
};

/// Takes the place of `StandardMaterial`'s fragment shader.
pub(super) const STANDARD_SHADER: Handle<Shader> =
    uuid_handle!("b7a3c0d2-41e6-4f0a-8c5b-2d9e7f6a1c34");
/// A light with this in the low bits of its `shadow_map_near_z` stands in for a lamp. Our shaders
/// take every lamp from the index, and so leave it out.
pub(crate) const STAND_IN_TAG: u32 = 0xa5c3;
pub(crate) const STAND_IN_MASK: u32 = 0xffff;
/// A surface with one of these has more than the usual two lobes.
const LAYERED: [&str; 2] = ["STANDARD_MATERIAL_CLEARCOAT", "STANDARD_MATERIAL_ANISOTROPY"];

/// These make no difference to lighting, or make one that the lean shader makes too.
const KNOWN: &[&str] = &[
    // The mesh.
    "MESH_PIPELINE",
    "VERTEX_OUTPUT_INSTANCE_INDEX",
    "VERTEX_POSITIONS",
    "VERTEX_NORMALS",
    "VERTEX_UVS",
    "VERTEX_UVS_A",
    "VERTEX_UVS_B",
    "VERTEX_TANGENTS",
    "VERTEX_COLORS",
    "VERTEX_POSITIONS_COMPRESSED",
    "VERTEX_NORMALS_COMPRESSED",
    "VERTEX_UVS_A_COMPRESSED",
    "VERTEX_UVS_B_COMPRESSED",
    "VERTEX_TANGENTS_COMPRESSED",
    "METADATA_USE_UNIFORM_BUFFERS",
    "SKINNED",
    "SKINS_USE_UNIFORM_BUFFERS",
    "HAS_PREVIOUS_SKIN",
    "MORPH_TARGETS",
    "HAS_PREVIOUS_MORPH",
    "VISIBILITY_RANGE_DITHER",
    "PER_OBJECT_BUFFER_BATCH_SIZE",
    // The material.
    "MATERIAL_BIND_GROUP",
    "STANDARD_MATERIAL_NORMAL_MAP",
    "STANDARD_MATERIAL_BASE_COLOR_UV_B",
    "STANDARD_MATERIAL_EMISSIVE_UV_B",
    "STANDARD_MATERIAL_METALLIC_ROUGHNESS_UV_B",
    "STANDARD_MATERIAL_OCCLUSION_UV_B",
    "STANDARD_MATERIAL_NORMAL_MAP_UV_B",
    "STANDARD_MATERIAL_SPECULAR_UV_B",
    "STANDARD_MATERIAL_SPECULAR_TINT_UV_B",
    "RELIEF_MAPPING",
    "FORWARD_DECAL",
    "MAY_DISCARD",
    "ALPHA_TO_COVERAGE",
    "PREMULTIPLY_ALPHA",
    "BLEND_PREMULTIPLIED_ALPHA",
    "BLEND_MULTIPLY",
    "OIT_ENABLED",
    "MATERIAL_OIT_ENABLED",
    // The camera.
    "MULTISAMPLED",
    "DEPTH_PREPASS",
    "NORMAL_PREPASS",
    "MOTION_VECTOR_PREPASS",
    "DEFERRED_PREPASS",
    "LOAD_PREPASS_NORMALS",
    "TEMPORAL_JITTER",
    "VIEW_PROJECTION_PERSPECTIVE",
    "VIEW_PROJECTION_ORTHOGRAPHIC",
    "VIEW_PROJECTION_NONSTANDARD",
    "SHADOW_FILTER_METHOD_HARDWARE_2X2",
    "SHADOW_FILTER_METHOD_GAUSSIAN",
    "SHADOW_FILTER_METHOD_TEMPORAL",
    "SCREEN_SPACE_AMBIENT_OCCLUSION",
    "SCREEN_SPACE_SPECULAR_TRANSMISSION_BLUR_TAPS",
    "VIEW_TRANSMISSION_TEXTURE",
    "ENVIRONMENT_MAP",
    "ATMOSPHERE",
    "DISTANCE_FOG",
    "TONEMAP_IN_SHADER",
    "DEBAND_DITHER",
    // The device, and Bevy's cargo features.
    "WEBGL2",
    "MULTIPLE_LIGHT_PROBES_IN_ARRAY",
    "MULTIPLE_LIGHTMAPS_IN_ARRAY",
    "IRRADIANCE_VOLUMES_ARE_USABLE",
    "CLUSTERED_DECALS_ARE_USABLE",
    "LIGHT_TEXTURES",
    "AREA_LIGHT_LUTS",
    "DFG_LUT",
    "BLUE_NOISE_TEXTURE",
    "PBR_TRANSMISSION_TEXTURES_SUPPORTED",
    "PBR_MULTI_LAYER_MATERIAL_TEXTURES_SUPPORTED",
    "PBR_ANISOTROPY_TEXTURE_SUPPORTED",
    "PBR_SPECULAR_TEXTURES_SUPPORTED",
];

/// Tonemapping comes after lighting, whatever its method. `LampMaterial`'s defs come before it.
const KNOWN_PREFIXES: &[&str] = &["TONEMAP_METHOD_", "TONEMAPPING_LUT_", "LAMP_MATERIAL_"];

fn knows(def: &ShaderDefVal) -> bool {
    let (ShaderDefVal::Bool(name, _) | ShaderDefVal::Int(name, _) | ShaderDefVal::UInt(name, _)) =
        def;
    KNOWN.contains(&&**name) || KNOWN_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Has the shaders of a pipeline read the tables in this bind group.
pub(crate) fn add_lamps(descriptor: &mut RenderPipelineDescriptor, group: usize) {
    let group = ShaderDefVal::UInt("LAMP_GROUP".into(), group as u32);
    descriptor.vertex.shader_defs.push(group.clone());
    let Some(fragment) = &mut descriptor.fragment else { return };
    // The prepass that fills the G-buffer has the same shader as the main pass, and lights nothing.
    if fragment.shader_defs.contains(&"MESH_PIPELINE".into()) {
        replace_standard(&mut fragment.shader);
    }
    if fragment.shader_defs.iter().all(knows) {
        fragment.shader_defs.push("LAMPS_LEAN".into());
    }
    if LAYERED.iter().any(|&def| fragment.shader_defs.contains(&def.into())) {
        fragment.shader_defs.push("LAMPS_LAYERED".into());
    }
    fragment.shader_defs.push(group);
}

pub(super) fn replace_standard(shader: &mut Handle<Shader>) {
    if let ShaderRef::Path(standard) = StandardMaterial::fragment_shader()
        && shader.path() == Some(&standard)
    {
        *shader = STANDARD_SHADER;
    }
}
