//! The shader variants that depend on the whole scene rather than on one material.

use bevy::{
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems,
        render_resource::{CachedRenderPipelineId, PipelineCache},
        renderer::RenderAdapterInfo,
    },
};

use super::specializing::STANDARD_SHADER;
use crate::{
    engine::Hidden,
    lamp::{STAND_IN_TAG, Shadows, StandIn},
    shaders::wgsl,
    tables::{self, is_software},
};

/// How every [`LampMaterial`](super::LampMaterial) is shaded. Changing it recompiles the shader.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Shading {
    /// Physically based, as Bevy's own materials are.
    #[default]
    Physical,
    /// The colour times a weight, on sRGB values. By day the weight is 0.3 + max(N·L, 0). At night it
    /// is 0.3, and 1 within a lamp's reach. Whatever glows has weight 1.
    Classic,
    /// The number of lamps that each pixel has to look at: black for none; blue, green, yellow and
    /// red at 2, 4, 8 and 16; white from 32. Every material that sees all lamps shows it.
    HeatMap,
}

/// The defs that the shaders were last installed with.
#[derive(Resource, Default)]
struct Installed(Option<Vec<&'static str>>);

/// In the render world: whether meshes in view have been given other shaders in this frame.
#[derive(Resource, Default)]
pub(super) struct Replaced(pub bool);

/// Sets up the WGSL that lights a surface.
pub(super) fn require(app: &mut App) {
    if app.world().contains_resource::<Installed>() {
        return;
    }
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    for shader in [
        wgsl!("bevy_lights.wgsl"),
        wgsl!("lighting.wgsl"),
        wgsl!("sun_shadow.wgsl"),
        wgsl!("pbr.wgsl"),
        STANDARD_SHADER,
    ] {
        shader.install(&mut shaders);
    }
    app.init_resource::<Shading>().init_resource::<Installed>().add_systems(Last, specialise);
    app.sub_app_mut(RenderApp)
        .init_resource::<Replaced>()
        .add_systems(
            ExtractSchedule,
            |installed: Extract<Res<Installed>>, mut replaced: ResMut<Replaced>| {
                replaced.0 |= installed.is_changed() && !installed.is_added();
            },
        )
        .add_systems(Render, await_pipelines.in_set(RenderSystems::PrepareBindGroups));
}

/// A GPU skips a branch that no pixel takes, but a software renderer pays for it. There, a feature
/// is left out until the scene first needs it.
fn specialise(
    shading: Res<Shading>,
    adapter: Res<RenderAdapterInfo>,
    suns: Query<&DirectionalLight>,
    host_lights: Query<(), Or<(With<PointLight>, With<SpotLight>)>>,
    stand_ins: Query<(Option<&PointLight>, Option<&SpotLight>), (With<StandIn>, With<Hidden>)>,
    shadows: Res<Shadows>,
    mut installed: ResMut<Installed>,
    mut shaders: ResMut<Assets<Shader>>,
    mut events: MessageWriter<AssetEvent<Shader>>,
) {
    let is_tagged = |(point, spot): (Option<&PointLight>, Option<&SpotLight>)| {
        point.map(|light| light.shadow_map_near_z).or(spot.map(|light| light.shadow_map_near_z))
            == Some(STAND_IN_TAG)
    };
    let is_software = is_software(&adapter);
    let unneeded = [
        ("NO_SUN_SHADOWS", !suns.iter().any(|sun| sun.shadow_maps_enabled)),
        ("NO_HOST_LIGHTS", host_lights.is_empty() && stand_ins.iter().all(is_tagged)),
        ("NO_STAND_INS", !stand_ins.iter().any(is_tagged)),
        ("NO_LAMP_SHADOWS", !shadows.is_drawn()),
    ];
    let left_out = unneeded.into_iter().filter(|&(def, unneeded)| {
        is_software && unneeded && installed.0.as_ref().is_none_or(|defs| defs.contains(&def))
    });
    let mode = match *shading {
        Shading::Physical => None,
        Shading::Classic => Some("LAMPS_CLASSIC"),
        Shading::HeatMap => Some("LAMPS_HEAT_MAP"),
    };
    let defs: Vec<_> = left_out.map(|(def, _)| def).chain(mode).collect();
    if installed.0.as_ref() != Some(&defs) {
        // Every shader that reads the tables takes its defs from them.
        events.write(tables::SHADER.redefine(&mut shaders, &defs));
        installed.0 = Some(defs);
    }
}

/// One long frame is better than several in which the world is missing.
fn await_pipelines(mut replaced: ResMut<Replaced>, mut cache: ResMut<PipelineCache>) {
    if std::mem::take(&mut replaced.0) {
        cache.process_queue();
        for id in cache.waiting_pipelines().collect::<Vec<_>>() {
            cache.block_on_render_pipeline(CachedRenderPipelineId::new(id));
        }
    }
}
