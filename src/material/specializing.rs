//! The main pass's pipeline for a material that has joined: its own, with the tables added.

use std::{any::Any, hash::Hash, sync::Arc};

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
    shader::ShaderRef,
};

use super::lean;
use crate::{
    shaders::{Wgsl, wgsl},
    tables::{self, Binding, GpuTables},
};

/// The bind group after the material's.
pub(super) const SPARE_GROUP: usize = MATERIAL_BIND_GROUP_INDEX + 1;
/// Takes the place of `StandardMaterial`'s fragment shader.
pub(super) const STANDARD_SHADER: Wgsl = wgsl!("standard.wgsl");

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
    let ours = (asked.0.material_key.to_key::<M::Data>(), world.resource::<GpuTables>().binding);
    let key =
        ErasedMaterialPipelineKey { material_key: ErasedMaterialKey::new(ours), ..asked.0.clone() };
    let properties = Arc::new(MaterialProperties {
        shaders: properties.shaders.clone(),
        material_layout: properties.material_layout.clone(),
        bindless: properties.bindless,
        user_specialize: Some(add_tables::<M>),
        ..default()
    });
    let pipeline = base_specialize(world, key, layout, &properties)?;
    world.resource_mut::<Pipelines>().0.insert(asked, pipeline);
    Ok(pipeline)
}

/// Where the tables would pass a limit of the device, the pipeline stays the material's own.
fn add_tables<M: Material<Data: Copy>>(
    pipeline: &dyn Any,
    descriptor: &mut RenderPipelineDescriptor,
    layout: &MeshVertexBufferLayoutRef,
    key: ErasedMaterialPipelineKey,
) -> Result<(), SpecializedMeshPipelineError> {
    let (bind_group_data, binding) = key.material_key.to_key::<(M::Data, Binding)>();
    if let Some(pipeline) = pipeline.downcast_ref() {
        let key = MaterialPipelineKey { mesh_key: key.mesh_key.downcast(), bind_group_data };
        M::specialize(pipeline, descriptor, layout, key)?;
    }
    if binding.fits_beside(&descriptor.layout) {
        if binding.has_spare_group {
            descriptor.layout.push(binding.layout());
        } else {
            descriptor.layout[MATERIAL_BIND_GROUP_INDEX].entries.extend(binding.entries());
        }
        add_lamps(descriptor, descriptor.layout.len() - 1);
    }
    Ok(())
}

/// Has the shaders of a pipeline read the tables in this bind group.
pub(super) fn add_lamps(descriptor: &mut RenderPipelineDescriptor, group: usize) {
    descriptor.vertex.shader_defs.push(tables::shader_def(group));
    let Some(fragment) = &mut descriptor.fragment else { return };
    // The prepass that fills the G-buffer has the same shader as the main pass, and lights nothing.
    if fragment.shader_defs.contains(&"MESH_PIPELINE".into()) {
        replace_standard(&mut fragment.shader);
    }
    if fragment.shader_defs.iter().all(lean::knows) {
        fragment.shader_defs.push("LAMPS_LEAN".into());
    }
    fragment.shader_defs.push(tables::shader_def(group));
}

pub(super) fn replace_standard(shader: &mut Handle<Shader>) {
    if let ShaderRef::Path(standard) = StandardMaterial::fragment_shader()
        && shader.path() == Some(&standard)
    {
        *shader = STANDARD_SHADER.handle();
    }
}
