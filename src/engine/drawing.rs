//! Drawing a mesh whose material has joined: as Bevy does, with the tables bound as well.
//!
//! They get a bind group of their own, which leaves the material's own as it is, bindless or not. A
//! device with only four gets a second group for each material, merged of its bindings and the tables.
//!
//! Test: `host_materials::all_three_ways_agree_and_no_lamp_counts_twice`

use bevy::{
    asset::UntypedAssetId,
    core_pipeline::core_3d::{AlphaMask3d, Opaque3d, Transparent3d},
    ecs::{
        query::ROQueryItem,
        system::{SystemParamItem, lifetimeless::SRes},
    },
    material::{
        MaterialProperties,
        labels::{DrawFunctionLabel, InternedDrawFunctionLabel},
    },
    pbr::{
        DrawMesh, MATERIAL_BIND_GROUP_INDEX, MainPassAlphaMaskDrawFunction,
        MainPassOpaqueDrawFunction, MainPassTransmissiveDrawFunction,
        MainPassTransparentDrawFunction, SetMaterialBindGroup, SetMeshBindGroup,
        SetMeshViewBindGroup, SetMeshViewBindingArrayBindGroup, Transmissive3d,
    },
    platform::collections::HashMap,
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderApp, RenderSystems, render_phase::*, render_resource::*,
        renderer::RenderDevice,
    },
};

use super::{
    shared::{FellBack, Resources, SPARE_GROUP, SharedBindings, bind},
    variants::Variants,
};

type DrawWithLamps = (
    SetMeshViewBindGroup<0>,
    SetMeshViewBindingArrayBindGroup<1>,
    SetMeshBindGroup<2>,
    SetPipelineAndMaterial,
    DrawMesh,
);

/// Our draw function for each phase of the main pass.
#[derive(Resource)]
pub(super) struct LampDraws([(InternedDrawFunctionLabel, DrawFunctionId); 4]);

impl LampDraws {
    pub fn take_over(&self, material: &mut MaterialProperties) {
        for (label, function) in &mut material.draw_functions {
            *function = self.0.iter().find(|ours| ours.0 == *label).map_or(*function, |it| it.1);
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    fn add<P: CachedRenderPipelinePhaseItem>(app: &mut SubApp) -> DrawFunctionId {
        app.add_render_command::<P, DrawWithLamps>();
        app.world().resource::<DrawFunctions<P>>().read().id::<DrawWithLamps>()
    }
    let app = app.sub_app_mut(RenderApp);
    let draws = LampDraws([
        (MainPassOpaqueDrawFunction.intern(), add::<Opaque3d>(app)),
        (MainPassAlphaMaskDrawFunction.intern(), add::<AlphaMask3d>(app)),
        (MainPassTransmissiveDrawFunction.intern(), add::<Transmissive3d>(app)),
        (MainPassTransparentDrawFunction.intern(), add::<Transparent3d>(app)),
    ]);
    app.insert_resource(draws)
        .init_gpu_resource::<MergedGroups>()
        .add_systems(Render, merge.in_set(RenderSystems::PrepareBindGroups));
}

/// What a material would bind if it were not bindless.
pub(super) fn plain_bindings<M: Material>(
    material: &M,
    device: &RenderDevice,
    param: &mut SystemParamItem<M::Param>,
) -> Option<BindGroupBuilder> {
    let entries = M::bind_group_layout_entries(device, true);
    let layout = device.create_bind_group_layout(M::label(), &entries);
    let mut built = BindGroupBuilder::default();
    material.build_bind_group(&layout, device, param, true, &mut built).ok().map(|()| built)
}

struct MergedGroup {
    layout: BindGroupLayoutDescriptor,
    own: Resources,
    merged: Option<BindGroup>,
}

#[derive(Resource, Default)]
pub(super) struct MergedGroups {
    groups: HashMap<UntypedAssetId, MergedGroup>,
    /// The tables that they hold.
    made_for: Option<BindGroupId>,
}

impl MergedGroups {
    /// Returns whether the material's bindings can be merged with others.
    pub fn insert<M: Material>(
        &mut self,
        id: UntypedAssetId,
        material: &M,
        properties: &MaterialProperties,
        device: &RenderDevice,
        shared: &SharedBindings,
        param: &mut SystemParamItem<M::Param>,
    ) -> bool {
        let Some(mut layout) = properties.material_layout.clone().filter(|_| !properties.bindless)
        else {
            return false;
        };
        let Some(built) = plain_bindings(material, device, param) else { return false };
        let mut own = built.binding_resources.0;
        for (_, resource) in &mut own {
            if let UnpreparedBindingResource::Data(range) = resource {
                let contents = &built.data_buffer[range.start as usize..range.end as usize];
                let usage = BufferUsages::UNIFORM;
                let buffer = BufferInitDescriptor { label: Some(M::label()), contents, usage };
                *resource =
                    UnpreparedBindingResource::Buffer(device.create_buffer_with_data(&buffer));
            }
        }
        layout.entries.extend(&shared.layout.group.entries);
        self.groups.insert(id, MergedGroup { layout, own, merged: None });
        true
    }

    pub fn remove(&mut self, id: UntypedAssetId) {
        self.groups.remove(&id);
    }
}

fn merge(world: &mut World) {
    world.resource_scope(|world, mut groups: Mut<MergedGroups>| {
        let tables = world.resource::<SharedBindings>();
        let has_grown = groups.made_for.replace(tables.group.id()) != Some(tables.group.id());
        for MergedGroup { layout, own, merged } in groups.groups.values_mut() {
            // A game may resize its buffer, and so replace it, without touching the material.
            let has_buffer =
                own.iter().any(|it| matches!(it.1, UnpreparedBindingResource::ShaderBuffer(_)));
            if has_grown || has_buffer || merged.is_none() {
                *merged = bind(world, layout, own.iter().chain(&tables.resources));
            }
        }
    });
}

type SetMaterial = SetMaterialBindGroup<MATERIAL_BIND_GROUP_INDEX>;

struct SetPipelineAndMaterial;

impl<P: CachedRenderPipelinePhaseItem> RenderCommand<P> for SetPipelineAndMaterial {
    type Param = (
        <SetMaterial as RenderCommand<P>>::Param,
        SRes<PipelineCache>,
        Option<SRes<SharedBindings>>,
        Option<SRes<MergedGroups>>,
        Option<SRes<Variants>>,
        SRes<FellBack>,
    );
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        _: ROQueryItem<'w, '_, ()>,
        _: Option<()>,
        (own, cache, tables, merged, variants, fell_back): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let cache = cache.into_inner();
        let pipeline = variants.and_then(|it| it.pick(item.cached_pipeline(), cache));
        let (Some(pipeline), Some(tables), Some(merged)) = (pipeline, tables, merged) else {
            return RenderCommandResult::Skip;
        };
        pass.set_render_pipeline(pipeline);
        let descriptor = cache.get_render_pipeline_descriptor(item.cached_pipeline());
        match tables.layout.group_in(descriptor) {
            None => fell_back.note(),
            Some(index) if tables.layout.has_spare_group => {
                pass.set_bind_group(index, &tables.into_inner().group, &[]);
                if index != SPARE_GROUP {
                    return SetMaterialBindGroup::<SPARE_GROUP>::render(item, (), None, own, pass);
                }
            }
            Some(index) => {
                let material = own.1.instances.get(&item.main_entity());
                let group = material.and_then(|it| merged.into_inner().groups.get(&it.asset_id));
                let Some(group) = group.and_then(|group| group.merged.as_ref()) else {
                    return RenderCommandResult::Skip;
                };
                pass.set_bind_group(index, group, &[]);
                return RenderCommandResult::Success;
            }
        }
        SetMaterial::render(item, (), None, own, pass)
    }
}
