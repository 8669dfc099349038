//! How a device binds the tables. `shaders/tables.wesl` declares the same bindings.

use bevy::render::{
    render_resource::{
        binding_types::{texture_2d, texture_storage_2d, uniform_buffer_sized},
        *,
    },
    renderer::RenderDevice,
};
use wgpu_types::{Backend, DeviceType};

/// The last four that every device has, which leaves a material's own numbers free.
pub(super) const FIRST_BINDING: u32 = 996;
/// Of the records, the words and the shadows.
pub(super) const FORMATS: [TextureFormat; 3] =
    [TextureFormat::Rgba32Uint, TextureFormat::R32Uint, TextureFormat::Rgba32Uint];

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    /// Whether they are storage textures. Mesa's software renderer works out a mip level for each
    /// pixel of any other fetch, which is most of that fetch's time.
    pub(super) is_storage: bool,
    /// Whether the frame's values have a uniform. Without storage buffers, Bevy takes all the
    /// uniforms that WebGL2 guarantees, and so the records begin with them.
    pub(super) has_frame_uniform: bool,
}

impl Binding {
    pub fn of(device: &RenderDevice) -> Self {
        let (adapter, limits) = (device.wgpu_device().adapter_info(), device.limits());
        let is_mesa = (adapter.device_type, adapter.backend) == (DeviceType::Cpu, Backend::Vulkan);
        Self {
            is_storage: is_mesa && limits.max_storage_textures_per_shader_stage >= 8,
            has_frame_uniform: limits.max_storage_buffers_per_shader_stage >= 3,
        }
    }

    pub fn entries(self) -> Vec<BindGroupLayoutEntry> {
        let tables = FORMATS.map(|format| match self.is_storage {
            true => texture_storage_2d(format, StorageTextureAccess::ReadOnly),
            false => texture_2d(TextureSampleType::Uint),
        });
        let frame = self.has_frame_uniform.then(|| uniform_buffer_sized(false, None));
        let entries = (FIRST_BINDING..).zip(tables.into_iter().chain(frame));
        entries.map(|(number, entry)| entry.build(number, ShaderStages::VERTEX_FRAGMENT)).collect()
    }
}
