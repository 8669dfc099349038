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

use super::cutout::{Cutout, Cutouts};

/// How a mesh is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Drawn {
    Opaque,
    Masked(Cutout),
    /// Or with a material that casts no shadows, or whose holes cannot be known.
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
    cutouts: Option<Res<Cutouts>>,
) {
    let Some((meshes, materials)) = drawn else { return };
    let asked = std::mem::take(&mut main.resource_mut::<Inquiry>().asked);
    let answers = asked.into_iter().filter_map(|mesh| {
        main.get::<ViewVisibility>(mesh).filter(|it| it.get())?;
        let Some(instance) = meshes.instances.get(&MainEntity::from(mesh)) else {
            return Some((mesh, Drawn::Never));
        };
        let it = &materials.get(instance.asset_id)?.properties;
        let drawn = match cutouts.as_ref().and_then(|it| it.get(&instance.asset_id)) {
            _ if !it.shadows_enabled || it.reads_view_transmission_texture => Drawn::SeeThrough,
            Some(&cutout) => Drawn::Masked(cutout),
            None if it.alpha_mode == AlphaMode::Opaque => Drawn::Opaque,
            None => Drawn::SeeThrough,
        };
        Some((mesh, drawn))
    });
    let answers = answers.collect();
    main.resource_mut::<Inquiry>().answers = answers;
}
