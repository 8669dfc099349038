//! A Bevy app without a window, stepped by hand. The tests use this file too.

use std::{
    sync::{Once, mpsc},
    time::{Duration, Instant},
};

// By this name it hides the trait of Bevy's prelude.
use anyhow::{Context as ContextExt, Result, bail, ensure};
use bevy::{
    app::PluginGroupBuilder,
    asset::UnapprovedPathMode,
    ecs::system::RunSystemOnce,
    log::{Level, LogPlugin},
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{
            CachedPipeline, CachedPipelineState, PipelineCache, PipelineDescriptor, PollType,
        },
        renderer::{RenderDevice, RenderGraph, RenderGraphSystems},
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    shader::ShaderCacheError,
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_lamplighter::prelude::*;
use image::RgbImage;

/// Each frame is this long, however long it takes.
pub const FRAME: Duration = Duration::from_millis(40);
/// A frame waits so long for indirect light, since nobody is watching.
pub const BUDGET: Duration = Duration::from_secs(30);
const PATIENCE: Duration = Duration::from_secs(900);

/// Logs errors, such as the cause of a render error. The log can be set up only once in a process.
fn log_errors(app: &mut App) {
    static ONCE: Once = Once::new();
    let log = LogPlugin { level: Level::ERROR, filter: "bevy_asset=off".into(), ..default() };
    ONCE.call_once(|| _ = app.add_plugins(log));
}

/// Bevy's plugins, less the window and the render thread.
pub fn plugins() -> PluginGroupBuilder {
    DefaultPlugins
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() })
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>()
        .add_before::<LogPlugin>(log_errors)
        .disable::<PipelinedRenderingPlugin>()
        .disable::<bevy::app::TerminalCtrlCHandlerPlugin>()
}

/// When the last frame was ready to be submitted. A software renderer makes the submission wait.
#[derive(Resource)]
struct Recorded(Instant);

#[derive(Deref, DerefMut)]
pub struct Headless(pub App);

impl Headless {
    /// Takes an app that has [`plugins`]. Its virtual time stands still, except in [`Self::play`].
    pub fn new(mut app: App) -> Self {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        if let Some(mut shadows) = app.world_mut().get_resource_mut::<LampShadows>() {
            shadows.frame_budget = Duration::from_secs(2);
        }
        if let Some(mut indirect) = app.world_mut().get_resource_mut::<IndirectLight>() {
            indirect.frame_budget = BUDGET;
        }
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            let note = |mut recorded: ResMut<Recorded>| recorded.0 = Instant::now();
            let note = note.after(RenderGraphSystems::Render).before(RenderGraphSystems::Submit);
            render_app.insert_resource(Recorded(Instant::now())).add_systems(RenderGraph, note);
        }
        app.finish();
        app.cleanup();
        Self(app)
    }

    /// Draws a frame, to the end.
    pub fn frame(&mut self) -> Result<()> {
        self.update();
        self.finish_drawing()
    }

    /// Waits for the GPU. After a render error Bevy would go on drawing nothing.
    pub fn finish_drawing(&mut self) -> Result<()> {
        self.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
        ensure!(self.should_exit().is_none(), "the renderer stopped with an error");
        Ok(())
    }

    /// Draws a frame in which time passes.
    pub fn play(&mut self) -> Result<()> {
        self.split_play().map(drop)
    }

    /// The same, with the time until its commands were recorded and the time until it was drawn.
    pub fn split_play(&mut self) -> Result<(Duration, Duration)> {
        self.world_mut().resource_mut::<Time<Virtual>>().unpause();
        let start = Instant::now();
        self.update();
        let recorded = self.sub_app(RenderApp).world().get_resource::<Recorded>();
        let recorded = recorded.map_or(Duration::ZERO, |at| at.0.duration_since(start));
        self.world_mut().resource_mut::<Time<Virtual>>().pause();
        self.finish_drawing().map(|()| (recorded, start.elapsed()))
    }

    /// Draws frames until shaders are compiled, shadows are traced and `is_ready` says so.
    pub fn settle(&mut self, mut is_ready: impl FnMut(&mut World) -> Result<bool>) -> Result<()> {
        let (start, mut calm) = (Instant::now(), 0);
        while calm < 3 {
            ensure!(start.elapsed() < PATIENCE, "the picture did not settle in {PATIENCE:?}");
            self.frame()?;
            let ready = is_ready(self.world_mut())? & self.has_caught_up()?;
            calm = if ready { calm + 1 } else { 0 };
        }
        Ok(())
    }

    /// Whether the last frame had all its shaders and shadows.
    pub fn has_caught_up(&mut self) -> Result<bool> {
        let traced = self
            .world_mut()
            .run_system_once(|lamps: Lamps| lamps.shadows_settled() && lamps.indirect_settled());
        Ok(self.pipelines_ready()? && traced.unwrap_or(true))
    }

    /// Draws a frame, and reads a camera's target back.
    pub fn capture(&mut self, target: &Handle<Image>) -> Result<RgbImage> {
        let shot = self.shoot(target);
        self.develop(&shot)
    }

    /// Asks for the next frame's picture, which arrives a frame or two later.
    pub fn shoot(&mut self, target: &Handle<Image>) -> mpsc::Receiver<Image> {
        let (sender, receiver) = mpsc::channel();
        let deliver = move |shot: On<ScreenshotCaptured>| _ = sender.send(shot.image.clone());
        self.world_mut().spawn(Screenshot::image(target.clone())).observe(deliver);
        receiver
    }

    /// Draws frames until that picture is there.
    pub fn develop(&mut self, shot: &mpsc::Receiver<Image>) -> Result<RgbImage> {
        for _ in 0..1000 {
            if let Ok(image) = shot.try_recv() {
                return Ok(image
                    .try_into_dynamic()
                    .context("the picture's format is unknown")?
                    .into_rgb8());
            }
            self.frame()?;
        }
        bail!("the picture did not come back from the GPU")
    }

    fn pipelines_ready(&self) -> Result<bool> {
        use ShaderCacheError::{ShaderImportNotYetAvailable, ShaderNotLoaded};
        let cache = self.sub_app(RenderApp).world().resource::<PipelineCache>();
        for pipeline in cache.pipelines() {
            if let CachedPipelineState::Err(error) = &pipeline.state
                && !matches!(error, ShaderNotLoaded(_) | ShaderImportNotYetAvailable)
            {
                bail!("a shader did not compile: {error}");
            }
        }
        // Under WebGL2's limits Bevy queues a compute pipeline that never gets its shader.
        let computes =
            self.world().resource::<RenderDevice>().limits().max_compute_workgroup_size_x > 0;
        let is_ready = |pipeline: &CachedPipeline| {
            matches!(pipeline.state, CachedPipelineState::Ok(_))
                || (!computes
                    && matches!(
                        pipeline.descriptor,
                        PipelineDescriptor::ComputePipelineDescriptor(_)
                    ))
        };
        Ok(cache.pipelines().all(is_ready))
    }
}
