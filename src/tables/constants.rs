//! The WGSL module of the numbers that the CPU and the shaders must agree on.

use bevy::shader::{Shader, ShaderDefVal};

use super::{Binding, binding::FIRST_BINDING};
use crate::lamp::{
    ADDRESS_SHIFT, BUCKETS, GRAIN, SIZE_SHIFT, STAND_IN_TAG, ZOOM_STEPS, layout, record,
};

/// Set in a mesh's tag if its bank has a gain for each bucket.
pub(crate) const VARIED_BIT: u32 = 1 << 31;

/// The tables' textures are `2^width_bits` texels wide.
pub(super) fn module(width_bits: u32, binding: Binding) -> Shader {
    let constants = [
        ("WIDTH_BITS", width_bits),
        ("FRAME_TEXELS", record::FRAME_TEXELS),
        ("VARIED_BIT", VARIED_BIT),
        ("BUCKETS", BUCKETS),
        ("STAND_IN_TAG", STAND_IN_TAG.to_bits()),
        ("LEVEL_SHIFT", layout::LEVEL_SHIFT),
        ("COORDINATE_BITS", layout::COORDINATE_BITS),
        ("HASH_FACTOR", layout::HASH_FACTOR),
        ("LAST_BIT", layout::LAST_BIT),
        ("CHANNEL_MASK", record::HALO_BIT - 1),
        ("AUDIENCE_BITS", record::AUDIENCE_BITS),
        ("HALO_BIT", record::HALO_BIT),
        ("LENT_SHIFT", record::LENT_SHIFT),
        ("LENT_STEPS", record::LENT_STEPS),
        ("ADDRESS_SHIFT", ADDRESS_SHIFT),
        ("SIZE_SHIFT", SIZE_SHIFT),
        ("GRAIN", GRAIN),
        ("ZOOM_STEPS", ZOOM_STEPS),
    ];
    let lines = constants.map(|(name, value)| format!("const {name}: u32 = {value}u;\n"));
    let source = format!("#define_import_path bevy_lamplighter::constants\n{}", lines.concat());
    let mut module = crate::shaders::parse("constants.wgsl", source);
    // A module's defs reach every shader that imports it.
    let names = ["LAMP_RECORDS", "LAMP_WORDS", "LAMP_SHADOWS", "LAMP_FRAME"];
    let numbers = names.into_iter().zip(FIRST_BINDING..);
    module
        .shader_defs
        .extend(numbers.map(|(name, number)| ShaderDefVal::UInt(name.into(), number)));
    module.shader_defs.extend(binding.is_storage.then(|| "STORAGE_LAMP_TABLES".into()));
    module
}
