//! A fragment shader that fills a texture of its own, apart from any camera.
//!
//! Test: `sky_light::a_matte_ball_has_the_light_of_the_sky_that_is_drawn_at_noon_sunset_and_night`

use bevy::{
    core_pipeline::FullscreenShader,
    ecs::system::SystemParam,
    prelude::*,
    render::{
        render_resource::*,
        renderer::{RenderContext, RenderDevice},
    },
};

pub(crate) struct Offscreen {
    pub texture: Texture,
    pub view: TextureView,
    pipeline: CachedRenderPipelineId,
    layouts: Vec<BindGroupLayoutDescriptor>,
}

/// In the render world.
#[derive(SystemParam)]
pub(crate) struct Offscreens<'w> {
    device: Res<'w, RenderDevice>,
    pipelines: Res<'w, PipelineCache>,
    fullscreen: Res<'w, FullscreenShader>,
}

impl Offscreens<'_> {
    /// `fragment` is given its target here.
    pub fn create(
        &self,
        fragment: FragmentState,
        layouts: &[BindGroupLayoutDescriptor],
        size: UVec2,
        format: TextureFormat,
    ) -> Offscreen {
        let pipeline = self.pipelines.queue_render_pipeline(RenderPipelineDescriptor {
            label: fragment.entry_point.clone(),
            layout: layouts.to_vec(),
            vertex: self.fullscreen.to_vertex_state(),
            fragment: Some(FragmentState { targets: vec![Some(format.into())], ..fragment }),
            ..default()
        });
        let texture = self.device.create_texture(&TextureDescriptor {
            label: Some("offscreen"),
            size: Extent3d { width: size.x, height: size.y, ..default() },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT
                | TextureUsages::TEXTURE_BINDING
                | TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        Offscreen {
            view: texture.create_view(&default()),
            texture,
            pipeline,
            layouts: layouts.to_vec(),
        }
    }

    /// Whether its shader has been compiled. Until then it draws nothing.
    pub fn is_ready(&self, offscreen: &Offscreen) -> bool {
        self.pipelines.get_render_pipeline(offscreen.pipeline).is_some()
    }

    /// `groups` has the entries for each of its layouts.
    pub fn draw(
        &self,
        offscreen: &Offscreen,
        groups: &[&[BindGroupEntry]],
        context: &mut RenderContext,
    ) {
        let Some(pipeline) = self.pipelines.get_render_pipeline(offscreen.pipeline) else { return };
        let groups = offscreen.layouts.iter().zip(groups).map(|(layout, entries)| {
            self.device.create_bind_group(
                None,
                &self.pipelines.get_bind_group_layout(layout),
                entries,
            )
        });
        let groups: Vec<_> = groups.collect();
        let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
            label: Some("offscreen"),
            color_attachments: &[Some(RenderPassColorAttachment {
                view: &offscreen.view,
                depth_slice: None,
                resolve_target: None,
                ops: default(),
            })],
            ..default()
        });
        pass.set_render_pipeline(pipeline);
        groups.iter().enumerate().for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        pass.draw(0..3, 0..1);
    }
}
