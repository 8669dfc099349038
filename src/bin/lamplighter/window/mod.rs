//! The window: the picture, the panel beside it, and the orbit.

mod canvas;
#[cfg(feature = "app")]
mod dropped;
mod history;
mod matrices;
mod observer;
mod orbit;
mod saving;
mod scene_section;
mod sidebar;
mod workbench_section;

use bevy::{
    app::Plugins,
    asset::{AssetMetaCheck, UnapprovedPathMode},
    camera::visibility::RenderLayers,
    log::{Level, LogPlugin},
    prelude::*,
    render::renderer::RenderAdapterInfo,
};
use bevy_egui::{EguiGlobalSettings, EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext};
use bevy_lamplighter::{lamp::LampDiagnosticsPlugin, prelude::*};

use crate::{
    setup::Setup,
    stage::{self, Resolution},
};

pub fn run<M>(setup: Setup, more: impl Plugins<M>) -> AppExit {
    let window = Window {
        title: "lamplighter".into(),
        canvas: Some("#lamplighter".into()),
        fit_canvas_to_parent: true,
        ..default()
    };
    let assets = AssetPlugin {
        unapproved_path_mode: UnapprovedPathMode::Allow,
        meta_check: AssetMetaCheck::Never,
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(WindowPlugin { primary_window: Some(window), ..default() })
            .set(LogPlugin { level: Level::WARN, ..default() })
            .set(assets),
    )
    .add_plugins((LamplighterPlugins, LampDiagnosticsPlugin, EguiPlugin::default(), stage::plugin))
    .add_plugins((canvas::plugin, orbit::plugin, observer::plugin, history::plugin))
    .add_systems(Startup, suit_the_adapter.with_input((setup.quality, setup.resolution)))
    .add_systems(EguiPrimaryContextPass, sidebar::show);
    #[cfg(feature = "app")]
    app.add_plugins(dropped::plugin);
    app.add_plugins(more);

    let world = app.world_mut();
    // Bevy would cut a frame of over a quarter second short, and the day would then run slow.
    world.resource_mut::<Time<Virtual>>().set_max_delta(std::time::Duration::from_secs(5));
    world.resource_mut::<EguiGlobalSettings>().auto_create_primary_context = false;
    world.spawn((
        Camera2d,
        Camera { order: 1, ..default() },
        Msaa::Off,
        RenderLayers::none(),
        PrimaryEguiContext,
    ));
    setup.install(world);
    app.run()
}

/// A software renderer gets fewer and cheaper pixels, so that orbiting stays usable.
fn suit_the_adapter(
    InMut(asked): InMut<(Option<Quality>, Option<f32>)>,
    adapter: Res<RenderAdapterInfo>,
    mut quality: ResMut<Quality>,
    mut resolution: ResMut<Resolution>,
    (mut shadows, mut indirect): (ResMut<LampShadows>, ResMut<IndirectLight>),
) {
    if adapter.device_type == wgpu_types::DeviceType::Cpu {
        *quality = asked.0.unwrap_or(Quality::Low);
        resolution.0 = asked.1.unwrap_or(0.5);
        // Its frames are long, so a longer budget is no more felt, and shadows come sooner.
        shadows.frame_budget *= 6;
        indirect.frame_budget *= 20;
    }
}
