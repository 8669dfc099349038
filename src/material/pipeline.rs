//! How a `LampMaterial` is bound, and which variant of its shader it gets.

use bevy::{
    ecs::system::SystemParamItem,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MATERIAL_BIND_GROUP_INDEX, MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::{render_resource::*, renderer::RenderDevice},
    shader::ShaderRef,
};

use super::{Cull, LampBindings, LampMaterial, specializing::add_lamps};
use crate::shaders::{Wgsl, wgsl};

const SHADER: Wgsl = wgsl!("material.wgsl");
const PREPASS_SHADER: Wgsl = wgsl!("material_prepass.wgsl");

pub(super) fn plugin(app: &mut App) {
    for shader in [wgsl!("material_bindings.wgsl"), PREPASS_SHADER, SHADER] {
        shader.install(&mut app.world_mut().resource_mut());
    }
}

/// The shader defs that a material may turn on, and when.
const DEFS: [(&str, fn(&LampMaterial) -> bool); 8] = [
    ("BASE_COLOR_TEXTURE", |material| material.base_color_texture.is_some()),
    ("EMISSIVE", |material| material.emissive.to_vec3() != Vec3::ZERO),
    ("EMISSIVE_TEXTURE", |material| material.emissive_texture.is_some()),
    ("PANES", |material| material.lit_panes.is_some()),
    ("UNLIT", |material| material.unlit),
    ("SRGB_VERTEX_COLORS", |material| material.srgb_vertex_colors),
    ("TRANSLUCENT", |material| {
        !matches!(material.alpha_mode, AlphaMode::Opaque | AlphaMode::Mask(_))
    }),
    ("ADDITIVE", |material| material.alpha_mode == AlphaMode::Add),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    defs: [bool; DEFS.len()],
    cull: Cull,
    front_face: FrontFace,
    depth_test: bool,
}

#[derive(Clone, ShaderType)]
struct Values {
    base_color: Vec4,
    emissive: Vec3,
    lit_panes: f32,
    uv_axes: Vec4,
    uv_offset: Vec2,
    perceptual_roughness: f32,
    metallic: f32,
    alpha_cutoff: f32,
}

#[derive(AsBindGroup)]
struct OwnBindings {
    #[uniform(0)]
    values: Values,
    #[texture(1)]
    #[sampler(2)]
    base_color_texture: Option<Handle<Image>>,
    #[texture(3)]
    #[sampler(4)]
    emissive_texture: Option<Handle<Image>>,
}

impl From<&LampMaterial> for OwnBindings {
    fn from(material: &LampMaterial) -> Self {
        let plain = LampMaterial::default();
        let numbers = if material.validate().is_ok() { material } else { &plain };
        let values = Values {
            base_color: numbers.base_color.to_linear().to_vec4(),
            emissive: numbers.emissive.to_vec3(),
            lit_panes: numbers.lit_panes.unwrap_or(1.0),
            uv_axes: numbers.uv_transform.matrix2.to_cols_array().into(),
            uv_offset: numbers.uv_transform.translation,
            perceptual_roughness: numbers.perceptual_roughness,
            metallic: numbers.metallic,
            alpha_cutoff: match material.alpha_mode {
                AlphaMode::Mask(cutoff) => cutoff,
                AlphaMode::AlphaToCoverage => 0.5,
                // Only shadow maps ask, and what is all but clear should cast none.
                _ => 0.05,
            },
        };
        let LampMaterial { base_color_texture, emissive_texture, .. } = material.clone();
        Self { values, base_color_texture, emissive_texture }
    }
}

/// Written out because the derive cannot add the shared tables, which are in no field.
impl AsBindGroup for LampMaterial {
    type Data = Variant;
    type Param = (<StandardMaterial as AsBindGroup>::Param, <LampBindings as AsBindGroup>::Param);

    fn label() -> &'static str {
        "lamp_material"
    }

    fn bind_group_data(&self) -> Variant {
        let defs = DEFS.map(|(_, applies)| applies(self));
        Variant {
            defs,
            cull: self.cull,
            front_face: self.front_face(),
            depth_test: self.depth_test,
        }
    }

    fn unprepared_bind_group(
        &self,
        layout: &BindGroupLayout,
        device: &RenderDevice,
        (own, shared): &mut SystemParamItem<Self::Param>,
        _: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        let mut group = OwnBindings::from(self).unprepared_bind_group(layout, device, own, true)?;
        group
            .bindings
            .extend(LampBindings.unprepared_bind_group(layout, device, shared, true)?.bindings.0);
        Ok(group)
    }

    fn bind_group_layout_entries(device: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let shared = LampBindings::bind_group_layout_entries(device, true);
        [OwnBindings::bind_group_layout_entries(device, true), shared].concat()
    }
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
        let Variant { defs, cull, front_face, depth_test } = key.bind_group_data;
        // A mirrored camera has already turned the front face round.
        if front_face == FrontFace::Cw {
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
        add_lamps(descriptor, MATERIAL_BIND_GROUP_INDEX);
        if let Some(fragment) = &mut descriptor.fragment {
            let active = DEFS.iter().zip(defs).filter(|&(_, applies)| applies);
            fragment.shader_defs.extend(active.map(|(&(name, _), _)| name.into()));
        }
        Ok(())
    }
}
