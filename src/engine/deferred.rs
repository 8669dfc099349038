//! Lighting a deferred camera's G-buffer, in place of Bevy's pass.
//!
//! A pass after Bevy's would not do: Bevy's has already fogged and tonemapped the picture.
//!
//! Test: `bevy_features::a_deferred_floor_is_lit_by_lamps_and_reflects`

use bevy::{
    asset::uuid_handle,
    core_pipeline::{
        deferred::copy_lighting_id::DeferredLightingIdDepthTexture,
        prepass::DeferredPrepass,
        schedule::{Core3d, Core3dSystems},
    },
    pbr::{
        MeshPipelineKey, MeshViewBindGroup, ViewKeyCache,
        deferred::{
            DEFAULT_PBR_DEFERRED_LIGHTING_PASS_ID, DeferredLightingLayout,
            PbrDeferredLightingDepthId, SkipDeferredLighting, deferred_lighting,
            prepare_deferred_lighting_pipelines,
        },
    },
    platform::collections::HashMap,
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderApp, RenderSystems,
        diagnostic::RecordDiagnostics,
        render_resource::*,
        renderer::{RenderContext, RenderDevice, ViewQuery},
        view::{ExtractedView, ViewTarget},
    },
};

use super::{
    shader_defs::add_lamps,
    shared::{FellBack, SharedBindings},
    variants::Variants,
};
use crate::assets::add_shaders;

const SHADER: Handle<Shader> = uuid_handle!("3e8f1b6a-92c4-4d7e-a1f0-6b5c8d2e4a97");
/// The lighting pass of the meshes that are left to Bevy's shader. Games count theirs up from 2.
const LEFT_TO_BEVY: u8 = 251;
/// Bevy's pipeline has the view's two groups, and then the pass's id.
const ID_GROUP: usize = 2;
const TABLES_GROUP: usize = 3;

pub(crate) fn plugin(app: &mut App) {
    add_shaders!(app, "engine/deferred" as SHADER);
    let prepare = prepare.run_if(resource_exists::<DeferredLightingLayout>);
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Cache>()
        .init_resource::<AnyLeftToBevy>()
        .add_systems(
            Render,
            prepare
                .before(prepare_deferred_lighting_pipelines)
                .before(RenderSystems::PrepareBindGroups)
                .in_set(RenderSystems::Prepare),
        )
        .add_systems(Core3d, light.before(deferred_lighting).in_set(Core3dSystems::MainPass));
}

/// In the render world: whether a material has been given to [`leave_to_bevy`].
#[derive(Resource, Default)]
pub(crate) struct AnyLeftToBevy(pub bool);

/// Has Bevy's own shader light what the material puts in the G-buffer.
pub(crate) fn leave_to_bevy(material: &mut StandardMaterial) {
    if material.deferred_lighting_pass_id == DEFAULT_PBR_DEFERRED_LIGHTING_PASS_ID {
        material.deferred_lighting_pass_id = LEFT_TO_BEVY;
    }
}

/// A triangle over the whole screen, which lights the pixels of one pass id.
#[derive(Clone)]
struct Draw {
    pipeline: CachedRenderPipelineId,
    id: BindGroup,
    has_lamps: bool,
}

/// On a view whose G-buffer we light.
#[derive(Component)]
struct Draws(Vec<Draw>);

/// By the view's key, the pass id and whether lamps are wanted.
#[derive(Resource, Default)]
struct Cache(HashMap<(MeshPipelineKey, u8, bool), Draw>);

fn prepare(
    mut commands: Commands,
    // A view that skips Bevy's pass for reasons of its own is not ours to light.
    views: Query<
        (Entity, &ExtractedView, Option<&PbrDeferredLightingDepthId>, Has<DeferredPrepass>),
        Or<(With<Draws>, (With<DeferredPrepass>, Without<SkipDeferredLighting>))>,
    >,
    mut cache: ResMut<Cache>,
    (keys, bevys): (Res<ViewKeyCache>, Res<DeferredLightingLayout>),
    (pipelines, device): (Res<PipelineCache>, Res<RenderDevice>),
    (tables, any_left, mut variants): (Res<SharedBindings>, Res<AnyLeftToBevy>, ResMut<Variants>),
) {
    let mut new_draw = |key, id: u8, wants_lamps: bool| {
        let mut descriptor = bevys.specialize(key);
        let has_lamps = wants_lamps && tables.layout.fits_beside(&descriptor.layout);
        if has_lamps {
            descriptor.layout.push(tables.layout.group.clone());
            descriptor.fragment.iter_mut().for_each(|it| it.shader = SHADER);
            add_lamps(&mut descriptor, TABLES_GROUP);
        }
        let id = device.create_buffer_with_data(&BufferInitDescriptor {
            label: Some("deferred_lighting_id"),
            contents: bytemuck::bytes_of(&[u32::from(id), 0, 0, 0]),
            usage: BufferUsages::UNIFORM,
        });
        let layout = pipelines.get_bind_group_layout(&descriptor.layout[ID_GROUP]);
        let id = device.create_bind_group(
            None,
            &layout,
            &BindGroupEntries::single(id.as_entire_binding()),
        );
        let pipeline = pipelines.queue_render_pipeline(descriptor);
        if has_lamps {
            variants.add(pipeline);
        }
        Draw { pipeline, id, has_lamps }
    };
    for (entity, view, id, is_deferred) in &views {
        let Some(&key) = keys.get(&view.retained_view_entity).filter(|_| is_deferred) else {
            commands.entity(entity).remove::<(Draws, SkipDeferredLighting)>();
            continue;
        };
        let ours = (id.copied().unwrap_or_default().get(), true);
        let passes = [ours].into_iter().chain(any_left.0.then_some((LEFT_TO_BEVY, false)));
        let draws = passes.map(|(id, lamps)| {
            cache.0.entry((key, id, lamps)).or_insert_with(|| new_draw(key, id, lamps)).clone()
        });
        commands.entity(entity).insert((Draws(draws.collect()), SkipDeferredLighting));
    }
}

fn light(
    view: ViewQuery<(&Draws, &MeshViewBindGroup, &ViewTarget, &DeferredLightingIdDepthTexture)>,
    (pipelines, tables, fell_back): (Res<PipelineCache>, Res<SharedBindings>, Res<FellBack>),
    variants: Res<Variants>,
    mut context: RenderContext,
) {
    let (Draws(draws), view, target, ids) = view.into_inner();
    if !draws.iter().any(|draw| draw.has_lamps) {
        fell_back.note();
    }
    let diagnostics = context.diagnostic_recorder();
    let diagnostics = diagnostics.as_deref();
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("deferred_lighting_with_lamps"),
        color_attachments: &[Some(target.get_color_attachment())],
        // The ids are in a depth texture, so that the depth test picks each draw's pixels.
        depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
            view: &ids.texture.default_view,
            depth_ops: Some(Operations { load: LoadOp::Load, store: StoreOp::Store }),
            stencil_ops: None,
        }),
        ..default()
    });
    let span = diagnostics.pass_span(&mut pass, "deferred_lighting_with_lamps");
    for draw in draws {
        let Some(pipeline) = variants.pick(draw.pipeline, &pipelines) else { continue };
        pass.set_render_pipeline(pipeline);
        pass.set_bind_group(0, &view.main, &view.main_offsets);
        pass.set_bind_group(1, &view.binding_array, &[]);
        pass.set_bind_group(ID_GROUP, &draw.id, &[]);
        pass.set_bind_group(TABLES_GROUP, &tables.group, &[]);
        pass.draw(0..3, 0..1);
    }
    span.end(&mut pass);
}
