//! How a device binds the tables. `shaders/tables.wgsl` declares the same bindings.

use bevy::{
    render::{
        render_resource::{
            binding_types::{texture_2d, texture_storage_2d, uniform_buffer},
            *,
        },
        renderer::RenderDevice,
    },
    shader::ShaderDefVal,
};
use wgpu_types::{Backend, DeviceType};

use super::gpu::{FORMATS, Frame};

/// The last four that every device has, which leaves a material's own numbers free.
pub(super) const FIRST_BINDING: u32 = 996;

/// Tells a shader that the tables are in this bind group. Without it there are no lamps.
pub(crate) fn shader_def(group: usize) -> ShaderDefVal {
    ShaderDefVal::UInt("LAMP_GROUP".into(), group as u32)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Binding {
    /// Whether they are storage textures. Mesa's software renderer works out a mip level for each
    /// pixel of any other fetch, which is most of that fetch's time.
    pub(super) is_storage: bool,
    /// Whether [`Frame`] has a uniform of its own. Otherwise it is at the start of the records.
    pub(super) has_frame_uniform: bool,
    /// Whether there is a bind group beyond the four that Bevy's materials take.
    pub has_spare_group: bool,
    most_textures: u32,
    most_uniforms: u32,
}

impl Binding {
    pub fn of(device: &RenderDevice) -> Self {
        let (adapter, limits) = (device.wgpu_device().adapter_info(), device.limits());
        let is_mesa = (adapter.device_type, adapter.backend) == (DeviceType::Cpu, Backend::Vulkan);
        Self {
            is_storage: is_mesa && limits.max_storage_textures_per_shader_stage >= 8,
            has_frame_uniform: limits.max_storage_buffers_per_shader_stage >= 3,
            has_spare_group: limits.max_bind_groups > 4,
            most_textures: limits.max_sampled_textures_per_shader_stage,
            most_uniforms: limits.max_uniform_buffers_per_shader_stage,
        }
    }

    pub fn entries(self) -> Vec<BindGroupLayoutEntry> {
        let tables = FORMATS.map(|format| match self.is_storage {
            true => texture_storage_2d(format, StorageTextureAccess::ReadOnly),
            false => texture_2d(TextureSampleType::Uint),
        });
        let frame = self.has_frame_uniform.then(|| uniform_buffer::<Frame>(false));
        let entries = (FIRST_BINDING..).zip(tables.into_iter().chain(frame));
        entries.map(|(number, entry)| entry.build(number, ShaderStages::VERTEX_FRAGMENT)).collect()
    }

    /// The layout of a group that holds nothing else.
    pub fn layout(self) -> BindGroupLayoutDescriptor {
        BindGroupLayoutDescriptor::new("lamp_tables", &self.entries())
    }

    /// Whether the device takes a pipeline of these groups with the tables added.
    pub fn fits_beside(self, groups: &[BindGroupLayoutDescriptor]) -> bool {
        let tables = self.entries();
        let entries = groups.iter().flat_map(|group| &group.entries).chain(&tables);
        // Binding arrays have limits of their own.
        let counted = entries
            .filter(|entry| entry.visibility.contains(ShaderStages::FRAGMENT))
            .filter(|entry| entry.count.is_none());
        let (mut textures, mut uniforms) = (0, 0);
        for entry in counted {
            match entry.ty {
                BindingType::Texture { .. } => textures += 1,
                BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => uniforms += 1,
                _ => {}
            }
        }
        textures <= self.most_textures && uniforms <= self.most_uniforms
    }

    /// Whether a pipeline's last group ends with the tables.
    pub fn is_in(pipeline: &RenderPipelineDescriptor) -> bool {
        let last = pipeline.layout.last().and_then(|group| group.entries.last());
        last.is_some_and(|entry| entry.binding >= FIRST_BINDING)
    }
}
