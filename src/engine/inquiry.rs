//! Asking the renderer about meshes whose type of material we do not know.
//!
//! Test: `blockers::a_games_own_material_blocks_unless_it_is_blended`

use bevy::{
    pbr::{MaterialExtractionSystems, PreparedMaterial, RenderMaterialInstances},
    prelude::*,
    render::{
        MainWorld, RenderApp, erased_render_asset::ErasedRenderAssets, sync_world::MainEntity,
    },
};

/// How a mesh is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Drawn {
    Opaque,
    /// Or with a material that casts no shadows.
    SeeThrough,
    /// It has no material.
    Never,
}

/// Only meshes that are in view get an answer, in the next frame.
#[derive(Resource, Default)]
pub(crate) struct Inquiry {
    pub asked: Vec<Entity>,
    pub answers: Vec<(Entity, Drawn)>,
}

impl Inquiry {
    pub fn plugin(app: &mut App) {
        if let Some(render) = app.init_resource::<Self>().get_sub_app_mut(RenderApp) {
            render.add_systems(ExtractSchedule, answer.after(MaterialExtractionSystems));
        }
    }
}

fn answer(
    mut main: ResMut<MainWorld>,
    drawn: Option<(Res<RenderMaterialInstances>, Res<ErasedRenderAssets<PreparedMaterial>>)>,
) {
    let Some((meshes, materials)) = drawn else { return };
    let asked = std::mem::take(&mut main.resource_mut::<Inquiry>().asked);
    let answers = asked.into_iter().filter_map(|mesh| {
        main.get::<ViewVisibility>(mesh).filter(|it| it.get())?;
        let Some(instance) = meshes.instances.get(&MainEntity::from(mesh)) else {
            return Some((mesh, Drawn::Never));
        };
        let it = &materials.get(instance.asset_id)?.properties;
        let is_opaque = it.alpha_mode == AlphaMode::Opaque
            && it.shadows_enabled
            && !it.reads_view_transmission_texture;
        Some((mesh, if is_opaque { Drawn::Opaque } else { Drawn::SeeThrough }))
    });
    let answers = answers.collect();
    main.resource_mut::<Inquiry>().answers = answers;
}
