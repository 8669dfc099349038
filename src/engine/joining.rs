//! Giving a material the shared bindings, in the render world alone.
//!
//! Bevy prepares the material as it always does. What it has prepared is then told to be
//! specialised and drawn by us, so there is no second material to keep in step, or to wait for.
//!
//! Test: `host_materials::swaps_edits_events_and_unloading_are_as_without_us_frame_by_frame`

use std::{hash::Hash, sync::Arc};

use bevy::{
    ecs::system::StaticSystemParam,
    material::{MaterialProperties, labels::ShaderLabel},
    pbr::{MeshletFragmentShader, PreparedMaterial},
    platform::collections::HashMap,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        erased_render_asset::{ErasedRenderAssets, ExtractedAssets, prepare_erased_assets},
        renderer::RenderDevice,
    },
};

use super::{
    cutout::{CutoutReader, Cutouts},
    drawing::{LampDraws, MergedGroups},
    shader_defs::replace_standard,
    shared::SharedBindings,
    specializing,
    substitution::{Substitute, is_left_to_bevy},
};

pub(crate) fn join<M: Material<Data: Copy + Eq + Hash>>(app: &mut App) {
    follow::<M, _>(app, take_over::<M>);
}

/// Has an `Inquiry` tell the alpha masks of a material that has joined.
pub(crate) fn read_cutouts<M: Material<Data: Copy + Eq + Hash>>(app: &mut App) {
    let read = |unprepared: Res<Unprepared<M>>,
                mut reader: CutoutReader,
                mut param: StaticSystemParam<M::Param>| {
        unprepared.0.iter().for_each(|(&id, material)| reader.note(id, material, &mut param));
    };
    let read = read.after(prepare_erased_assets::<MeshMaterial3d<M>>).before(take_over::<M>);
    app.sub_app_mut(RenderApp).add_systems(Render, read.in_set(RenderSystems::PrepareAssets));
}

/// Gives the material `E`, which extends `M`, the settings that an `ExtendedMaterial` forgets.
pub(crate) fn keep_settings<E: Material<Data: Clone + Eq + Hash>, M: Material>(app: &mut App) {
    follow::<E, _>(app, restore::<E, M>);
}

/// The materials that Bevy has extracted, and has yet to prepare. It waits for their textures.
#[derive(Resource)]
struct Unprepared<M: Material>(HashMap<AssetId<M>, M>);

impl<M: Material> Unprepared<M> {
    /// Hands over each that has been prepared since.
    fn drain(
        &mut self,
        prepared: &mut ErasedRenderAssets<PreparedMaterial>,
        mut adjust: impl FnMut(AssetId<M>, &M, &mut MaterialProperties),
    ) {
        self.0.retain(|&id, material| {
            let Some(prepared) = prepared.get_mut(id) else { return true };
            if let Some(properties) = Arc::get_mut(&mut prepared.properties) {
                adjust(id, material, properties);
            }
            false
        });
    }
}

/// Runs `adjust` as soon as Bevy has prepared materials of type `M`.
fn follow<M: Material<Data: Clone + Eq + Hash>, Marker>(
    app: &mut App,
    adjust: impl IntoSystem<(), (), Marker>,
) {
    let adjust = IntoSystem::into_system(adjust)
        .in_set(RenderSystems::PrepareAssets)
        .after(prepare_erased_assets::<MeshMaterial3d<M>>);
    app.sub_app_mut(RenderApp)
        .init_resource::<Cutouts>()
        .insert_resource(Unprepared::<M>(default()))
        .add_systems(ExtractSchedule, note::<M>.after(Substitute))
        .add_systems(Render, adjust);
}

fn note<M: Material<Data: Clone + Eq + Hash>>(
    extracted: Res<ExtractedAssets<MeshMaterial3d<M>>>,
    mut unprepared: ResMut<Unprepared<M>>,
    (mut groups, mut cutouts): (ResMut<MergedGroups>, ResMut<Cutouts>),
) {
    for id in &extracted.removed {
        cutouts.remove(&id.untyped());
        unprepared.0.remove(id);
        groups.remove(id.untyped());
    }
    let joining = extracted.extracted.iter().filter(|(id, _)| !is_left_to_bevy(*id));
    unprepared.0.extend(joining.cloned());
}

fn take_over<M: Material<Data: Copy + Eq + Hash>>(
    mut unprepared: ResMut<Unprepared<M>>,
    mut prepared: ResMut<ErasedRenderAssets<PreparedMaterial>>,
    mut groups: ResMut<MergedGroups>,
    (tables, draws, device): (Res<SharedBindings>, Res<LampDraws>, Res<RenderDevice>),
    mut param: StaticSystemParam<M::Param>,
) {
    unprepared.drain(&mut prepared, |id, material, properties| {
        draws.take_over(properties);
        let can_bind = tables.layout.has_spare_group
            || groups.insert(id.untyped(), material, properties, &device, &tables, &mut param);
        if can_bind {
            properties.base_specialize = Some(specializing::specialize::<M>);
        }
    });
}

/// Meshlets get our shader here too, since their pipelines are not specialised by the material.
fn restore<E: Material, M: Material>(
    mut unprepared: ResMut<Unprepared<E>>,
    mut prepared: ResMut<ErasedRenderAssets<PreparedMaterial>>,
) {
    unprepared.drain(&mut prepared, |_, _, properties| {
        properties.prepass_enabled = M::enable_prepass();
        properties.shadows_enabled = M::enable_shadows();
        properties.oit_enabled = M::enable_oit();
        for (label, shader) in &mut properties.shaders {
            if *label == MeshletFragmentShader.intern() {
                replace_standard(shader);
            }
        }
    });
}
