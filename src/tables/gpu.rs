//! The render world's side of the tables.

use bevy::{
    prelude::*,
    render::{
        render_resource::*,
        renderer::{RenderContext, RenderDevice, RenderQueue},
    },
};

use super::{Binding, Sizes, binding::FIRST_BINDING};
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
    /// A bit for each audience: whose lamps light this view, whose have halos in it, and whose are baked.
    pub audiences: UVec4,
}

/// Where [`Frame::audiences`] is, in texels.
const AUDIENCES_TEXEL: u32 = 4;

#[derive(Resource)]
pub struct GpuTables {
    pub(crate) binding: Binding,
    /// The tables alone, in [`Binding::layout`].
    pub(crate) group: BindGroup,
    frame: Buffer,
    textures: [(Texture, TextureView); 3],
}

fn create(
    device: &RenderDevice,
    format: TextureFormat,
    width: u32,
    height: u32,
) -> (Texture, TextureView) {
    let binding = if Binding::of(device).is_storage {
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

type Resources = Vec<(u32, OwnedBindingResource)>;

fn resources(binding: Binding, textures: &[(Texture, TextureView)], frame: &Buffer) -> Resources {
    let views = textures.iter().map(|(_, view)| view.clone());
    let views = views.map(|view| OwnedBindingResource::TextureView(TextureViewDimension::D2, view));
    let frame = binding.has_frame_uniform.then(|| OwnedBindingResource::Buffer(frame.clone()));
    (FIRST_BINDING..).zip(views.chain(frame)).collect()
}

fn bind(world: &World, resources: &Resources) -> BindGroup {
    let device = world.resource::<RenderDevice>();
    let layout =
        world.resource::<PipelineCache>().get_bind_group_layout(&Binding::of(device).layout());
    device.create_bind_group("lamp_tables", &layout, &entries(resources))
}

pub(crate) fn entries<'a>(
    resources: impl IntoIterator<Item = &'a (u32, OwnedBindingResource)>,
) -> Vec<BindGroupEntry<'a>> {
    let entry = |(binding, resource): &'a (u32, OwnedBindingResource)| BindGroupEntry {
        binding: *binding,
        resource: resource.get_binding(),
    };
    resources.into_iter().map(entry).collect()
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
        let binding = Binding::of(device);
        Self {
            binding,
            group: bind(world, &resources(binding, &textures, &frame)),
            frame,
            textures,
        }
    }

    /// With the numbers of their bindings.
    pub(crate) fn resources(&self) -> Resources {
        resources(self.binding, &self.textures, &self.frame)
    }

    /// Replaces the textures whose height has changed. The GPU copies what they hold, so the CPU
    /// need not keep it.
    pub(super) fn resize(&mut self, world: &World, sizes: Sizes) {
        let device = world.resource::<RenderDevice>();
        let old = self.textures.each_ref().map(|(texture, _)| texture.height());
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
        if old != sizes.heights {
            self.group = bind(world, &self.resources());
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
        if self.binding.has_frame_uniform {
            world.resource::<RenderQueue>().write_buffer(&self.frame, 0, bytes.as_ref());
        } else {
            let texels: Vec<[u32; 4]> =
                bytes.as_ref().chunks(16).map(bytemuck::pod_read_unaligned).collect();
            self.write(world, 0, vec![Patch { start: 0, texels }]);
        }
    }

    /// Changes [`Frame::audiences`] for the passes that follow.
    pub(super) fn set_audiences(&self, context: &mut RenderContext, audiences: UVec4) {
        let (contents, usage) = (bytemuck::bytes_of(&audiences), BufferUsages::COPY_SRC);
        let descriptor = BufferInitDescriptor { label: Some("lamp_audiences"), contents, usage };
        let buffer = context.render_device().create_buffer_with_data(&descriptor);
        let (encoder, size) = (context.command_encoder(), contents.len() as u64);
        if self.binding.has_frame_uniform {
            let at = u64::from(AUDIENCES_TEXEL) * size;
            encoder.copy_buffer_to_buffer(&buffer, 0, &self.frame, at, size);
        } else {
            let origin = Origin3d { x: AUDIENCES_TEXEL, y: 0, z: 0 };
            encoder.copy_buffer_to_texture(
                TexelCopyBufferInfo { buffer: &buffer, layout: default() },
                TexelCopyTextureInfo { origin, ..self.textures[0].0.as_image_copy() },
                Extent3d::default(),
            );
        }
    }
}
