//! The main pass's pipeline for a material that has joined: its own, with the tables added.
//!
//! Test: `own_materials::a_shader_of_its_own_joins_by_one_line_and_one_import_and_still_casts_no_shadow`

use std::{
    any::{Any, TypeId},
    hash::Hash,
    sync::Arc,
};

use bevy::{
    material::{
        MaterialProperties,
        key::{ErasedMaterialKey, ErasedMaterialPipelineKey},
    },
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MATERIAL_BIND_GROUP_INDEX, MaterialPipelineKey, base_specialize},
    platform::collections::HashMap,
    prelude::*,
    render::{GpuResourceAppExt, RenderApp, render_resource::*},
    shader::ShaderDefVal,
};

use super::{
    shader_defs::add_lamps,
    shared::{SPARE_GROUP, SharedBindings, SharedLayout},
    variants::Variants,
};

/// The pipelines so far, since each mesh asks for its own as it comes into view.
#[derive(Resource, Default)]
struct Pipelines(
    HashMap<(ErasedMaterialPipelineKey, MeshVertexBufferLayoutRef), CachedRenderPipelineId>,
);

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp).init_gpu_resource::<Pipelines>();
}

/// Has Bevy specialise under a key of ours, so that the pipelines without lamps stay as they are.
pub(super) fn specialize<M: Material<Data: Copy + Eq + Hash>>(
    world: &mut World,
    key: ErasedMaterialPipelineKey,
    layout: &MeshVertexBufferLayoutRef,
    properties: &Arc<MaterialProperties>,
) -> Result<CachedRenderPipelineId, SpecializedMeshPipelineError> {
    let asked = (key, layout.clone());
    if let Some(&pipeline) = world.resource::<Pipelines>().0.get(&asked) {
        return Ok(pipeline);
    }
    let ours = (
        asked.0.material_key.to_key::<M::Data>(),
        world.resource::<SharedBindings>().layout.clone(),
    );
    let key =
        ErasedMaterialPipelineKey { material_key: ErasedMaterialKey::new(ours), ..asked.0.clone() };
    let properties = Arc::new(MaterialProperties {
        shaders: properties.shaders.clone(),
        material_layout: properties.material_layout.clone(),
        bindless: properties.bindless,
        alpha_mode: properties.alpha_mode,
        oit_enabled: properties.oit_enabled,
        user_specialize: Some(add_tables::<M>),
        ..default()
    });
    let pipeline = base_specialize(world, key, layout, &properties)?;
    world.resource_mut::<Pipelines>().0.insert(asked, pipeline);
    world.resource_mut::<Variants>().add(pipeline);
    Ok(pipeline)
}

/// Where the tables would pass a limit of the device, the pipeline stays the material's own.
fn add_tables<M: Material<Data: Copy>>(
    pipeline: &dyn Any,
    descriptor: &mut RenderPipelineDescriptor,
    layout: &MeshVertexBufferLayoutRef,
    key: ErasedMaterialPipelineKey,
) -> Result<(), SpecializedMeshPipelineError> {
    let (bind_group_data, shared) = key.material_key.to_key::<(M::Data, SharedLayout)>();
    if let Some(pipeline) = pipeline.downcast_ref() {
        let key = MaterialPipelineKey { mesh_key: key.mesh_key.downcast(), bind_group_data };
        M::specialize(pipeline, descriptor, layout, key)?;
    }
    if !shared.fits_beside(&descriptor.layout) {
        return Ok(());
    }
    let mut group = MATERIAL_BIND_GROUP_INDEX;
    if !shared.has_spare_group {
        descriptor.layout[group].entries.extend(shared.group.entries);
    } else if TypeId::of::<M>() == TypeId::of::<StandardMaterial>() {
        // Setting a group has wgpu set each later one again, so the one that changes goes last.
        // A game's own shader may have its group's number written into it.
        descriptor.layout.insert(group, shared.group);
        let moved = ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), SPARE_GROUP as u32);
        descriptor.fragment.iter_mut().for_each(|it| it.shader_defs.push(moved.clone()));
    } else {
        descriptor.layout.push(shared.group);
        group = SPARE_GROUP;
    }
    add_lamps(descriptor, group);
    Ok(())
}
