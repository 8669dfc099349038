//! An app that shows one case one way, and the timing of its frames.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bevy::{
    camera::RenderTarget,
    light::cluster::{GlobalClusterGpuSettings, GlobalClusterSettings},
    prelude::*,
    render::renderer::RenderAdapterInfo,
};
use bevy_lamplighter::{
    lamp::StandInPlugin,
    material::{HaloPlugin, LampMaterialPlugin},
    prelude::*,
    sky::SkyPlugin,
};
use image::RgbImage;

use super::{case::Case, layouts::Layout, level, stock, tuning::Tuning};
use crate::{
    headless::{self, Headless},
    render,
    scene::{self, city::BuildBudget},
    stage::new_canvas,
};

/// A frame that takes longer than this ends that contender's timing.
pub const CUT_OFF: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    LampMaterial,
    /// `StandardMaterial`, with lamps.
    Standard,
    /// The same, with the sky, halos and every other default on.
    Shipped,
    /// `StandardMaterial`, with a Bevy light for each lamp.
    Stock,
}

pub fn adapter() -> Result<String> {
    let app = Headless::new(new_app(LamplighterPlugins.build()));
    let info = app.world().resource::<RenderAdapterInfo>();
    let software = if is_software(&app) { ", software rendering" } else { "" };
    Ok(format!("{} ({}{software})", info.name, info.backend))
}

pub fn is_software(app: &App) -> bool {
    app.world().resource::<RenderAdapterInfo>().device_type == wgpu_types::DeviceType::Cpu
}

pub fn new_app(ours: bevy::app::PluginGroupBuilder) -> App {
    let mut app = App::new();
    app.add_plugins((headless::plugins(), ours));
    app
}

/// The median of at least `least` runs of `step`, and of more for as long as that is quick.
pub fn median_ms(least: usize, mut step: impl FnMut(u32) -> Result<Duration>) -> Result<f64> {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < least
        || (times.len() < 12 * least && start.elapsed().as_secs_f32() < 0.16 * least as f32)
    {
        times.push(step(times.len() as u32)?);
    }
    Ok(median(times))
}

/// In milliseconds.
pub fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[(times.len() - 1) / 2].as_secs_f64() * 1e3
}

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|_| start.elapsed())
}

pub struct Rig {
    pub app: Headless,
    pub case: Case,
    way: Way,
    indirect: Option<bool>,
    target: RenderTarget,
    cameras: Vec<Entity>,
    gpu_clustering: Option<GlobalClusterGpuSettings>,
}

impl Rig {
    /// No sky, halos, emission or lamp shadows, unless it is as shipped. It has no camera until it
    /// is tuned.
    pub fn new(case: Case, way: Way) -> Result<Self> {
        Self::with(case, way, |_| {})
    }

    pub fn with(case: Case, way: Way, more: impl FnOnce(&mut App)) -> Result<Self> {
        let all = LamplighterPlugins.build();
        let plain = || LamplighterPlugins.build().disable::<SkyPlugin>().disable::<HaloPlugin>();
        let mut app = new_app(match way {
            Way::Shipped => all,
            Way::LampMaterial | Way::Standard => plain(),
            // The rival keeps only what gives it the same sun and ambient light.
            Way::Stock => plain().disable::<LampMaterialPlugin>().disable::<StandInPlugin>(),
        });
        if way == Way::Stock {
            app.init_asset::<LampMaterial>();
        }
        if way != Way::Shipped {
            app.insert_resource(LampShadows { enabled: false, ..default() });
        }
        app.add_plugins(scene::plugin)
            .insert_resource(case.clock())
            .insert_resource(ClearColor(Color::BLACK))
            .insert_resource(BuildBudget(Duration::MAX))
            .insert_resource(case.city());
        more(&mut app);
        let mut app = Headless::new(app);
        let world = app.world_mut();
        world.run_schedule(Update);
        if case.layout == Layout::Game {
            scene::clear(world);
            level::spawn(world, case.lamps);
        } else {
            world.spawn(Sun::default());
            case.layout.replace_city(world);
        }
        for (_, material) in world.resource_mut::<Assets<LampMaterial>>().iter_mut() {
            (material.emissive, material.emissive_texture, material.lit_panes) =
                (LinearRgba::BLACK, None, None);
        }
        if way != Way::LampMaterial {
            stock::use_standard_materials(world);
        }
        if way == Way::Stock {
            stock::use_bevy_lights(world, case.is_night());
        }
        let gpu_clustering = world.resource::<GlobalClusterSettings>().gpu_clustering;
        let target = new_canvas(world, case.size);
        Ok(Self { app, case, way, indirect: None, target, cameras: Vec::new(), gpu_clustering })
    }

    /// Replaces the cameras, since Bevy does not let every setting change on a live one.
    pub fn tune(&mut self, tuning: Tuning) -> Result<()> {
        // Bevy can panic if indirect drawing is turned on after meshes were drawn without it.
        if self.indirect.is_some_and(|was| was != tuning.indirect) {
            *self = Self::new(self.case, self.way)?;
        }
        self.indirect = Some(tuning.indirect);
        for camera in self.cameras.drain(..) {
            self.app.world_mut().despawn(camera);
        }
        let world = self.app.world_mut();
        world.resource_mut::<GlobalClusterSettings>().gpu_clustering =
            self.gpu_clustering.filter(|_| tuning.gpu_clustering);
        stock::set_deferred(world, tuning.deferred);
        let side = if self.case.layout == Layout::Cameras { 2 } else { 1 };
        for index in 0..side * side {
            let physical_size = (self.case.size / side).max(UVec2::ONE);
            let physical_position = uvec2(index % side, index / side) * (self.case.size / side);
            let viewport =
                Some(bevy::camera::Viewport { physical_position, physical_size, ..default() });
            let camera = Camera { order: index as isize, viewport, ..default() };
            let usual = PerspectiveProjection { far: self.case.far(), ..default() };
            let (lens, msaa) = match self.case.layout {
                Layout::Game => (usual, Msaa::default()),
                _ => (PerspectiveProjection { fov: 1.0, near: 0.5, ..usual }, Msaa::Off),
            };
            let target = self.target.clone();
            let mut camera =
                world.spawn((Camera3d::default(), camera, Projection::from(lens), msaa, target));
            tuning.apply(&mut camera, &self.case);
            self.cameras.push(camera.id());
        }
        Ok(())
    }

    /// Draws the nth frame of the camera's path, with the cars moving.
    pub fn frame(&mut self, frame: u32) -> Result<Duration> {
        Ok(self.split_frame(frame)?.1)
    }

    /// The same, with the time until it was submitted first.
    pub fn split_frame(&mut self, frame: u32) -> Result<(Duration, Duration)> {
        self.place_cameras(frame);
        self.set_indirect_budget(IndirectLight::default().frame_budget);
        self.app.split_play()
    }

    /// Times frames, unless they take longer than `limit`.
    pub fn time(&mut self, least: usize, limit: Duration) -> Result<Option<f64>> {
        // The first may include compiling shaders.
        if self.frame(0)? > limit + Duration::from_secs(5) || self.frame(0)? > limit {
            return Ok(None);
        }
        self.app.insert_resource(self.case.clock());
        median_ms(least, |frame| self.frame(frame % 24)).map(Some)
    }

    /// The first frame of the path.
    pub fn picture(&mut self) -> Result<RgbImage> {
        self.app.insert_resource(self.case.clock());
        self.place_cameras(0);
        self.set_indirect_budget(headless::BUDGET);
        self.app.settle(render::is_ready)?;
        self.next_picture()
    }

    /// Whether or not everything has caught up.
    pub fn next_picture(&mut self) -> Result<RgbImage> {
        let picture = self.app.capture(&self.target.as_image().cloned().unwrap_or_default())?;
        ensure!(picture.iter().any(|&value| value > 1), "the picture is empty");
        Ok(picture)
    }

    fn set_indirect_budget(&mut self, budget: Duration) {
        self.app.world_mut().resource_mut::<IndirectLight>().frame_budget = budget;
    }

    fn place_cameras(&mut self, frame: u32) {
        for (index, &camera) in self.cameras.iter().enumerate() {
            let mut place = self.case.camera(frame);
            // Each further player is a quarter of the way round the city.
            place.rotate_around(
                Vec3::ZERO,
                Quat::from_rotation_y(std::f32::consts::FRAC_PI_2 * index as f32),
            );
            self.app.world_mut().entity_mut(camera).insert(place);
        }
    }
}
