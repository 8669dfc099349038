//! Giving a game's own material every lamp, in the render world alone.
//!
//! Bevy prepares the material as it always does. What it has prepared is then told to be
//! specialised and drawn by us, so there is no second material to keep in step, or to wait for.

use std::{hash::Hash, marker::PhantomData, sync::Arc};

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
    WithLamps,
    drawing::{self, LampDraws, MergedGroups},
    opting, specializing,
    twins::{self, MakeTwins},
    unjoined::Joined,
    with_lamps::add_material,
};
use crate::{schedule::has_renderer, tables::GpuTables};

/// Gives the material `M` every lamp. Add it beside `M`'s `MaterialPlugin`.
///
/// That is all for an `ExtendedMaterial<StandardMaterial, _>` with no fragment shader of its own. A
/// shader that calls Bevy's `apply_pbr_lighting` changes one import:
///
/// ```wgsl
/// #import bevy_lamplighter::pbr::apply_pbr_lighting
/// ```
///
/// One that does its own lighting can ask for the lamps' light alone:
///
/// ```wgsl
/// #import bevy_lamplighter::lamps::lamp_illuminance
///
/// let lux = lamp_illuminance(in.world_position.xyz, normalize(in.world_normal));
/// return vec4(albedo / PI * lux * view.exposure, 1.0);
/// ```
///
/// For highlights too, pass `bevy_lamplighter::surface::new_surface(..)` to `lamp_luminance`.
pub struct WithLampsPlugin<M>(PhantomData<fn() -> M>);

impl<M> Default for WithLampsPlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: Material<Data: Copy + Eq + Hash>> Plugin for WithLampsPlugin<M> {
    fn build(&self, app: &mut App) {
        if has_renderer(app) && !app.is_plugin_added::<MaterialPlugin<WithLamps<M>>>() {
            add_material::<WithLamps<M>>(app);
            if !app.is_plugin_added::<SharedPlugin>() {
                app.add_plugins(SharedPlugin);
            }
        }
    }

    fn finish(&self, app: &mut App) {
        let is_built = app.is_plugin_added::<MaterialPlugin<WithLamps<M>>>();
        if !is_built
            || app.sub_app(RenderApp).world().contains_resource::<Unprepared<WithLamps<M>>>()
        {
            return;
        }
        follow::<WithLamps<M>, _>(app, restore::<M>);
        if app.is_plugin_added::<MaterialPlugin<M>>() {
            Joined::add::<M>(app);
            follow::<M, _>(app, take_over::<M>);
            twins::add::<M>(app);
        }
    }

    /// A game and a crate that it uses may both join a material.
    fn is_unique(&self) -> bool {
        false
    }
}

/// What all materials that join have in common.
struct SharedPlugin;

impl Plugin for SharedPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((opting::plugin, drawing::plugin, specializing::plugin, twins::plugin));
    }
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
        .insert_resource(Unprepared::<M>(default()))
        .add_systems(ExtractSchedule, note::<M>.after(MakeTwins))
        .add_systems(Render, adjust);
}

fn note<M: Material<Data: Clone + Eq + Hash>>(
    extracted: Res<ExtractedAssets<MeshMaterial3d<M>>>,
    mut unprepared: ResMut<Unprepared<M>>,
    mut groups: ResMut<MergedGroups>,
) {
    for id in &extracted.removed {
        unprepared.0.remove(id);
        groups.remove(id.untyped());
    }
    let joining = extracted.extracted.iter().filter(|(id, _)| !twins::is_left_to_bevy(*id));
    unprepared.0.extend(joining.cloned());
}

fn take_over<M: Material<Data: Copy + Eq + Hash>>(
    mut unprepared: ResMut<Unprepared<M>>,
    mut prepared: ResMut<ErasedRenderAssets<PreparedMaterial>>,
    mut groups: ResMut<MergedGroups>,
    (tables, draws, device): (Res<GpuTables>, Res<LampDraws>, Res<RenderDevice>),
    mut param: StaticSystemParam<M::Param>,
) {
    unprepared.drain(&mut prepared, |id, material, properties| {
        draws.take_over(properties);
        let can_bind = tables.binding.has_spare_group
            || groups.insert(id.untyped(), material, properties, &device, &tables, &mut param);
        if can_bind {
            properties.base_specialize = Some(specializing::specialize::<M>);
        }
    });
}

/// Gives `WithLamps<M>` the settings of `M` that an `ExtendedMaterial` forgets, and meshlets our shader.
fn restore<M: Material>(
    mut unprepared: ResMut<Unprepared<WithLamps<M>>>,
    mut prepared: ResMut<ErasedRenderAssets<PreparedMaterial>>,
) {
    unprepared.drain(&mut prepared, |_, _, properties| {
        properties.prepass_enabled = M::enable_prepass();
        properties.shadows_enabled = M::enable_shadows();
        for (label, shader) in &mut properties.shaders {
            if *label == MeshletFragmentShader.intern() {
                specializing::replace_standard(shader);
            }
        }
    });
}
