//! The render world's side of the tables.

use bevy::{
    prelude::*,
    render::{
        render_resource::*,
        renderer::{RenderContext, RenderDevice, RenderQueue},
    },
};

use super::{
    binding::{Binding, FIRST_BINDING, FORMATS},
    frame::Frame,
    sizes::Sizes,
};
use crate::{
    engine::SharedBindings,
    index::FRAME_TEXELS,
    packing::{Patch, Texel},
};

type FrameTexels = [Texel; FRAME_TEXELS as usize];

#[derive(Resource)]
pub(super) struct GpuTables {
    pub sizes: Sizes,
    textures: [Texture; 3],
    frame: Option<Buffer>,
}

impl GpuTables {
    /// Makes them, and has every lit pipeline bind them. The GPU copies what the `old` ones hold, so
    /// the CPU need not keep it.
    pub fn new(world: &mut World, sizes: Sizes, old: Option<Self>) -> Self {
        let device = world.resource::<RenderDevice>();
        let binding = Binding::of(device);
        let usage = if binding.is_storage {
            TextureUsages::STORAGE_BINDING
        } else {
            TextureUsages::TEXTURE_BINDING
        };
        let mut encoder = device.create_command_encoder(&default());
        let textures = [0, 1, 2].map(|texture| {
            let rows = sizes.rows(texture);
            let size = Extent3d { width: sizes.width, height: rows.iter().sum(), ..default() };
            let old = old.as_ref().map(|old| (&old.textures[texture], old.sizes.rows(texture)));
            if let Some((old, _)) = old.filter(|old| old.1 == rows) {
                return old.clone();
            }
            let new = device.create_texture(&TextureDescriptor {
                label: Some("lamp_table"),
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: TextureDimension::D2,
                format: FORMATS[texture],
                usage: usage | TextureUsages::COPY_DST | TextureUsages::COPY_SRC,
                view_formats: &[],
            });
            if let Some((old, old_rows)) = old {
                let (mut from, mut to) = (old.as_image_copy(), new.as_image_copy());
                for (old_rows, rows) in old_rows.iter().zip(rows) {
                    encoder.copy_texture_to_texture(
                        from,
                        to,
                        Extent3d { height: *rows.min(old_rows), ..size },
                    );
                    from.origin.y += old_rows;
                    to.origin.y += rows;
                }
            }
            new
        });
        world.resource::<RenderQueue>().submit([encoder.finish()]);
        let frame = old.and_then(|old| old.frame).or_else(|| {
            binding.has_frame_uniform.then(|| {
                buffer(device, &Frame::default(), BufferUsages::UNIFORM | BufferUsages::COPY_DST)
            })
        });

        let views = textures.iter().map(|it| {
            UnpreparedBindingResource::TextureView(
                TextureViewDimension::D2,
                it.create_view(&default()),
            )
        });
        let resources = (FIRST_BINDING..)
            .zip(views.chain(frame.clone().map(UnpreparedBindingResource::Buffer)));
        world.insert_resource(SharedBindings::new(world, &binding.entries(), resources.collect()));
        Self { sizes, textures, frame }
    }

    /// To one of the tables in a texture.
    pub fn write<T: bytemuck::Pod>(
        &self,
        world: &World,
        (texture, table): (usize, usize),
        patches: Vec<Patch<T>>,
    ) {
        let rows = self.sizes.rows(texture);
        let (top, height): (u32, _) = (rows[..table].iter().sum(), rows[table]);
        let (queue, texture) = (world.resource::<RenderQueue>(), &self.textures[texture]);
        let width = texture.width();
        for Patch { mut start, elements: texels } in patches {
            // A patch may reach past the end of a table that has shrunk since.
            let room = (width * height).saturating_sub(start) as usize;
            let mut texels = &texels[..texels.len().min(room)];
            // The rest of one row, then whole rows, then the start of another.
            while !texels.is_empty() {
                let (origin, left) = (
                    Origin3d { x: start % width, y: top + start / width, z: 0 },
                    texels.len() as u32,
                );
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

    /// `start` must be a multiple of the width of `source`, which is a power of two.
    pub fn copy_to_records(&self, context: &mut RenderContext, source: &Texture, start: u32) {
        let (records, width) = (&self.textures[0], source.width());
        for (y, start) in (0..source.height()).map(|y| (y, start + y * width)) {
            let origin = Origin3d { x: start % records.width(), y: start / records.width(), z: 0 };
            context.command_encoder().copy_texture_to_texture(
                TexelCopyTextureInfo {
                    origin: Origin3d { y, ..default() },
                    ..source.as_image_copy()
                },
                TexelCopyTextureInfo { origin, ..records.as_image_copy() },
                Extent3d { width, ..default() },
            );
        }
    }

    /// For all of the frame's passes.
    pub fn set_frame(&self, world: &World, frame: &Frame) {
        let texels: FrameTexels = bytemuck::cast(frame.pack());
        match &self.frame {
            Some(uniform) => world.resource::<RenderQueue>().write_buffer(
                uniform,
                0,
                bytemuck::bytes_of(&texels),
            ),
            None => self.write(world, (0, 0), vec![Patch { start: 0, elements: texels.into() }]),
        }
    }

    /// For the passes that follow.
    pub fn change_frame(&self, context: &mut RenderContext, frame: &Frame) {
        let source = buffer(context.render_device(), frame, BufferUsages::COPY_SRC);
        match &self.frame {
            Some(uniform) => context.command_encoder().copy_buffer_to_buffer(
                &source,
                0,
                uniform,
                0,
                source.size(),
            ),
            None => context.command_encoder().copy_buffer_to_texture(
                TexelCopyBufferInfo { buffer: &source, layout: default() },
                self.textures[0].as_image_copy(),
                Extent3d { width: FRAME_TEXELS, ..default() },
            ),
        }
    }
}

fn buffer(device: &RenderDevice, frame: &Frame, usage: BufferUsages) -> Buffer {
    let contents = bytemuck::cast_slice(&frame.pack()).to_vec();
    device.create_buffer_with_data(&BufferInitDescriptor {
        label: Some("lamp_frame"),
        contents: &contents,
        usage,
    })
}
