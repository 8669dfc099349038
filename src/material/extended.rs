//! `StandardMaterial`, extended to see every lamp.

use bevy::{
    ecs::system::SystemParamItem,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::{render_resource::*, renderer::RenderDevice},
    shader::ShaderRef,
};

use super::LampBindings;
use crate::shaders::{Wgsl, wgsl};

pub(super) const SHADER: Wgsl = wgsl!("extended.wgsl");

/// The material that [`ExtendMaterials`](super::ExtendMaterials) puts on meshes. If you make one
/// yourself, set its `opaque_render_method` to forward: lamps are added in the forward pass.
pub type ExtendedStandardMaterial = ExtendedMaterial<StandardMaterial, LampExtension>;

/// The extension in [`ExtendedStandardMaterial`].
#[derive(Asset, Clone, Copy, Debug, Default, Reflect)]
pub struct LampExtension;

impl MaterialExtension for LampExtension {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

impl AsBindGroup for LampExtension {
    type Data = ();
    type Param = <LampBindings as AsBindGroup>::Param;

    fn label() -> &'static str {
        "lamp_extension"
    }

    fn bind_group_data(&self) {}

    fn unprepared_bind_group(
        &self,
        layout: &BindGroupLayout,
        device: &RenderDevice,
        tables: &mut SystemParamItem<Self::Param>,
        plain: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        LampBindings.unprepared_bind_group(layout, device, tables, plain)
    }

    fn bind_group_layout_entries(device: &RenderDevice, plain: bool) -> Vec<BindGroupLayoutEntry> {
        LampBindings::bind_group_layout_entries(device, plain)
    }
}
