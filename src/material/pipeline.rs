//! A `LampMaterial`'s shaders and pipeline.

use bevy::{
    asset::uuid_handle,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::render_resource::*,
    shader::ShaderRef,
};

use super::lamp_material::{Cull, DEFS, LampMaterial, Variant};
use crate::assets::add_shaders;

const SHADER: Handle<Shader> = uuid_handle!("a6f29c58-1d7b-4e30-85a4-9b0e3d6c7f12");
const PREPASS_SHADER: Handle<Shader> = uuid_handle!("48c1e0b3-f5a9-4267-b3d6-2e7f9a5c1d08");

pub(super) fn plugin(app: &mut App) {
    add_shaders!(app, "material" as SHADER);
    add_shaders!(app, "material_prepass" as PREPASS_SHADER);
    add_shaders!(app, "material_bindings");
    app.add_plugins(MaterialPlugin::<LampMaterial>::default())
        .register_asset_reflect::<LampMaterial>();
}

impl Material for LampMaterial {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        PREPASS_SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        self.alpha_mode
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let Variant { defs, cull, clockwise, depth_test } = key.bind_group_data;
        // A mirrored camera has already turned the front face round.
        if clockwise {
            let mirrored = descriptor.primitive.front_face == FrontFace::Cw;
            descriptor.primitive.front_face = if mirrored { FrontFace::Ccw } else { FrontFace::Cw };
        }
        descriptor.primitive.cull_mode = match cull {
            Cull::None | Cull::Both => None,
            Cull::Back => Some(Face::Back),
            Cull::Front => Some(Face::Front),
        };
        // wgpu cannot cull both sides, but it can fail every fragment.
        if let Some(depth) = &mut descriptor.depth_stencil {
            if cull == Cull::Both {
                depth.depth_compare = Some(CompareFunction::Never);
            } else if !depth_test {
                depth.depth_compare = Some(CompareFunction::Always);
            }
        }
        if let Some(fragment) = &mut descriptor.fragment {
            let active = DEFS.iter().zip(defs).filter(|&(_, applies)| applies);
            fragment.shader_defs.extend(active.map(|(&(name, _), _)| name.into()));
        }
        Ok(())
    }
}
