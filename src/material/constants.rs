//! The WGSL module of the numbers that the CPU and the shaders must agree on.

use crate::lamp::{
    ADDRESS_SHIFT, BUCKETS, GRAIN, SIZE_SHIFT, STAND_IN_TAG, ZOOM_STEPS, layout, record,
};

/// Set in a mesh's tag if its bank has a gain for each bucket.
pub(super) const VARIED_BIT: u32 = 1 << 31;

/// The tables' textures are `2^width_bits` texels wide.
pub(super) fn source(width_bits: u32) -> String {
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
        ("HALO_BIT", record::HALO_BIT),
        ("LENT_SHIFT", record::LENT_SHIFT),
        ("LENT_STEPS", record::LENT_STEPS),
        ("ADDRESS_SHIFT", ADDRESS_SHIFT),
        ("SIZE_SHIFT", SIZE_SHIFT),
        ("GRAIN", GRAIN),
        ("ZOOM_STEPS", ZOOM_STEPS),
    ];
    let lines = constants.map(|(name, value)| format!("const {name}: u32 = {value}u;\n"));
    format!("#define_import_path bevy_lamplighter::constants\n{}", lines.concat())
}
