//! The alpha mask of a material that extends `StandardMaterial`. Its type hides the base from us, so
//! that is read from what it binds.
//!
//! Test: `blockers::a_joined_extension_of_the_standard_material_passes_light_through_its_holes`

use bevy::{
    asset::UntypedAssetId,
    ecs::system::{SystemParam, SystemParamItem},
    math::Affine2,
    pbr::StandardMaterialUniform,
    platform::collections::HashMap,
    prelude::*,
    render::{
        render_asset::RenderAssets, render_resource::*, renderer::RenderDevice, texture::GpuImage,
    },
};

use super::drawing::plain_bindings;

// `StandardMaterial`'s bindings.
const UNIFORM: u32 = 0;
const BASE_COLOR_TEXTURE: u32 = 1;

/// What decides where a material is solid.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cutout {
    pub mode: AlphaMode,
    pub alpha: f32,
    pub texture: Option<AssetId<Image>>,
    pub uv_transform: Affine2,
}

#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct Cutouts(HashMap<UntypedAssetId, Cutout>);

#[derive(SystemParam)]
pub(super) struct CutoutReader<'w> {
    cutouts: ResMut<'w, Cutouts>,
    device: Res<'w, RenderDevice>,
    images: Res<'w, RenderAssets<GpuImage>>,
}

impl CutoutReader<'_> {
    pub fn note<M: Material>(
        &mut self,
        id: AssetId<M>,
        material: &M,
        param: &mut SystemParamItem<M::Param>,
    ) {
        match self.read(material, param) {
            Some(cutout) => self.cutouts.insert(id.untyped(), cutout),
            None => self.cutouts.remove(&id.untyped()),
        };
    }

    fn read<M: Material>(
        &self,
        material: &M,
        param: &mut SystemParamItem<M::Param>,
    ) -> Option<Cutout> {
        let mode = material.alpha_mode();
        matches!(mode, AlphaMode::Mask(_) | AlphaMode::AlphaToCoverage).then_some(())?;
        let built = plain_bindings(material, &self.device, param)?;
        let bound = |at| built.binding_resources.0.iter().find(|it| it.0 == at).map(|it| &it.1);
        let (
            UnpreparedBindingResource::Data(range),
            UnpreparedBindingResource::TextureView(_, view),
        ) = (bound(UNIFORM)?, bound(BASE_COLOR_TEXTURE)?)
        else {
            return None;
        };
        (range.len() as u64 == StandardMaterialUniform::min_size().get()).then_some(())?;
        let bytes = &built.data_buffer[range.start as usize..range.end as usize];
        let base: StandardMaterialUniform = encase::UniformBuffer::new(bytes).create().ok()?;
        let image = self.images.iter().find(|it| it.1.texture_view.id() == view.id());
        let (alpha, uv_transform) = (base.base_color.w, Affine2::from_mat3(base.uv_transform));
        Some(Cutout { mode, alpha, texture: image.map(|it| it.0), uv_transform })
    }
}
