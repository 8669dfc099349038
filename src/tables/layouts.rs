//! The WGSL module of the layouts and numbers that the CPU and the shaders must agree on.

use bevy::shader::{Shader, ShaderDefVal};

use super::{
    binding::{Binding, FIRST_BINDING},
    frame::Frame,
};
use crate::{assets, engine, index, indirect, packing, shadow, switch};

/// The tables' textures are `2^width_bits` texels wide.
pub(super) fn module(width_bits: u32, binding: Binding) -> Shader {
    let constants = [
        ("WIDTH_BITS", width_bits),
        ("STAND_IN_TAG", engine::STAND_IN_TAG),
        ("STAND_IN_MASK", engine::STAND_IN_MASK),
        ("VARIATIONS", switch::VARIATIONS),
        ("FRAME_TEXELS", index::FRAME_TEXELS),
        ("SKY_MAP", index::SKY_MAP),
        ("RECORD_TEXELS", index::RECORD_TEXELS),
        ("LEVEL_SHIFT", index::LEVEL_SHIFT),
        ("COORDINATE_BITS", index::COORDINATE_BITS),
        ("HASH_FACTOR", index::HASH_FACTOR),
        ("LAST_BIT", packing::LAST_BIT),
        ("OUTLINE_REACH", shadow::OUTLINE_REACH.to_bits()),
        ("PENDING", shadow::PENDING),
        ("LIVE", shadow::LIVE),
        ("CASTER_CELLS", shadow::CASTER_CELLS),
        ("GRAIN", shadow::GRAIN),
        ("ZOOM_STEPS", shadow::ZOOM_STEPS),
        ("PROBE_LEVELS", indirect::PROBE_LEVELS),
    ];
    let lengths = [
        ("PROBE_SPACING", indirect::PROBE_SPACING),
        ("PROBE_SHIFT", indirect::PROBE_SHIFT),
        ("PROBE_STANDOFF", indirect::PROBE_STANDOFF),
        ("FENCE_REACH", indirect::FENCE_REACH),
        ("FENCE_RAMP", indirect::FENCE_RAMP),
    ];
    let layouts = [
        Frame::wgsl(),
        switch::Gain::wgsl(),
        index::Record::wgsl(),
        index::DirectoryHead::wgsl(),
        index::Grid::wgsl(),
        index::Carrier::wgsl(),
        index::HaloList::wgsl(),
        shadow::Tile::wgsl(),
        shadow::Live::wgsl(),
        shadow::Caster::wgsl(),
        shadow::Plane::wgsl(),
        shadow::Link::wgsl(),
        indirect::Probe::wgsl(),
        indirect::Fence::wgsl(),
    ];
    let constants = constants.map(|(name, value)| format!("const {name}: u32 = {value}u;\n"));
    let lengths = lengths.map(|(name, value)| format!("const {name}: f32 = {value:?};\n"));
    let mut module =
        assets::module("layouts", constants.concat() + &lengths.concat() + &layouts.concat());
    // A module's defs reach every shader that imports it.
    let numbers = ["LAMP_RECORDS", "LAMP_WORDS", "LAMP_SHADOWS", "LAMP_FRAME"]
        .into_iter()
        .zip(FIRST_BINDING..);
    module
        .shader_defs
        .extend(numbers.map(|(name, number)| ShaderDefVal::UInt(name.into(), number)));
    module.shader_defs.extend(binding.is_storage.then(|| "STORAGE_LAMP_TABLES".into()));
    module.shader_defs.extend(binding.has_frame_uniform.then(|| "LAMP_FRAME_UNIFORM".into()));
    module
}
