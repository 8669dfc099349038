//! The render world's side of the tables: three integer textures and a uniform, shared by all
//! materials and written in place.

use bevy::{
    prelude::*,
    render::{
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
    },
};
use wgpu_types::{Backend, DeviceType};

use super::upload::Sizes;
use crate::lamp::table::Patch;

pub(super) const FORMATS: [TextureFormat; 3] =
    [TextureFormat::Rgba32Uint, TextureFormat::R32Uint, TextureFormat::R32Uint];

/// What changes from frame to frame. See `shaders/tables.wgsl`.
#[derive(ShaderType)]
pub(super) struct Frame {
    pub sun: Vec3,
    pub lamp_gain: f32,
    pub fixed: UVec4,
    pub moving: UVec4,
    pub levels: u32,
    pub records_end: u32,
    pub shadows: UVec2,
}

/// Whether [`Frame`] has a uniform of its own. Otherwise it is at the start of the records.
pub(super) fn has_frame_uniform(device: &RenderDevice) -> bool {
    device.limits().max_storage_buffers_per_shader_stage >= 3
}

/// Whether the tables are bound as storage textures. Mesa's software renderer works out a mip level
/// for each pixel of any other fetch, which is most of that fetch's time.
pub(super) fn is_storage(device: &RenderDevice) -> bool {
    let adapter = device.wgpu_device().adapter_info();
    (adapter.device_type, adapter.backend) == (DeviceType::Cpu, Backend::Vulkan)
        && device.limits().max_storage_textures_per_shader_stage >= 8
}

#[derive(Resource)]
pub struct GpuTables {
    frame: Buffer,
    textures: [(Texture, TextureView); 3],
}

fn create(
    device: &RenderDevice,
    format: TextureFormat,
    width: u32,
    height: u32,
) -> (Texture, TextureView) {
    let binding = if is_storage(device) {
        TextureUsages::STORAGE_BINDING
    } else {
        TextureUsages::TEXTURE_BINDING
    };
    let texture = device.create_texture(&TextureDescriptor {
        label: Some("lamp_table"),
        size: Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage: binding | TextureUsages::COPY_DST | TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let view = texture.create_view(&default());
    (texture, view)
}

impl GpuTables {
    pub(super) fn new(world: &World, sizes: Sizes) -> Self {
        let device = world.resource::<RenderDevice>();
        let frame = device.create_buffer(&BufferDescriptor {
            label: Some("lamp_frame"),
            size: Frame::min_size().get(),
            usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let textures = [0, 1, 2].map(|i| create(device, FORMATS[i], sizes.width, sizes.heights[i]));
        Self { frame, textures }
    }

    /// In the order of their bindings.
    pub(super) fn resources(&self) -> impl Iterator<Item = OwnedBindingResource> {
        let views = self.textures.iter().map(|(_, view)| view.clone());
        let views =
            views.map(|view| OwnedBindingResource::TextureView(TextureViewDimension::D2, view));
        views.chain([OwnedBindingResource::Buffer(self.frame.clone())])
    }

    /// Replaces the textures whose height has changed. The GPU copies what they hold, so the CPU
    /// need not keep it.
    pub(super) fn resize(&mut self, world: &World, sizes: Sizes) {
        let device = world.resource::<RenderDevice>();
        for (table, height) in self.textures.iter_mut().zip(sizes.heights) {
            if table.0.height() != height {
                let new = create(device, table.0.format(), sizes.width, height);
                let kept = Extent3d { height: height.min(table.0.height()), ..table.0.size() };
                let mut encoder = device.create_command_encoder(&default());
                encoder.copy_texture_to_texture(
                    table.0.as_image_copy(),
                    new.0.as_image_copy(),
                    kept,
                );
                world.resource::<RenderQueue>().submit([encoder.finish()]);
                *table = new;
            }
        }
    }

    pub(super) fn write<T: bytemuck::Pod>(
        &self,
        world: &World,
        table: usize,
        patches: Vec<Patch<T>>,
    ) {
        let (queue, texture) = (world.resource::<RenderQueue>(), &self.textures[table].0);
        let width = texture.width();
        for Patch { mut start, texels } in patches {
            // A patch may reach past the end of a table that has shrunk since.
            let room = (width * texture.height()).saturating_sub(start) as usize;
            let mut texels = &texels[..texels.len().min(room)];
            // The rest of one row, then whole rows, then the start of another.
            while !texels.is_empty() {
                let (origin, left) =
                    (Origin3d { x: start % width, y: start / width, z: 0 }, texels.len() as u32);
                let row = left.min(width - origin.x);
                let rows = if row == width { left / width } else { 1 };
                let (now, later) = texels.split_at((row * rows) as usize);
                let bytes_per_row = Some(row * size_of::<T>() as u32);
                queue.write_texture(
                    TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
                    bytemuck::cast_slice(now),
                    TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None },
                    Extent3d { width: row, height: rows, depth_or_array_layers: 1 },
                );
                (start, texels) = (start + row * rows, later);
            }
        }
    }

    pub(super) fn set_frame(&self, world: &World, frame: &Frame) {
        let mut bytes = encase::UniformBuffer::new(Vec::new());
        if bytes.write(frame).is_err() {
            return;
        }
        if has_frame_uniform(world.resource()) {
            world.resource::<RenderQueue>().write_buffer(&self.frame, 0, bytes.as_ref());
        } else {
            let texels: Vec<[u32; 4]> =
                bytes.as_ref().chunks(16).map(bytemuck::pod_read_unaligned).collect();
            self.write(world, 0, vec![Patch { start: 0, texels }]);
        }
    }
}
