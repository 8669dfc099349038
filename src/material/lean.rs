//! The pipelines that `shaders/lighting.wgsl` can light all by itself.
//!
//! Any shader def that is not listed here, be it a later Bevy's or a game's, may change what
//! Bevy's lighting does. Such a pipeline is lit by Bevy, and gets the lamps added.

use bevy::shader::ShaderDefVal;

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

/// Tonemapping comes after lighting, whatever its method.
const KNOWN_PREFIXES: &[&str] = &["TONEMAP_METHOD_", "TONEMAPPING_LUT_"];

pub(super) fn knows(def: &ShaderDefVal) -> bool {
    let (ShaderDefVal::Bool(name, _) | ShaderDefVal::Int(name, _) | ShaderDefVal::UInt(name, _)) =
        def;
    KNOWN.contains(&name.as_str()) || KNOWN_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}
