//! A game with one camera, whose pixels can be measured. It starts from the defaults that ship.

use std::{sync::mpsc, time::Duration};

use bevy::{
    app::PluginGroupBuilder,
    camera::{RenderTarget, ScalingMode},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    diagnostic::DiagnosticsStore,
    prelude::*,
    render::{
        render_resource::TextureFormat,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
};
use bevy_lamplighter::{
    lamp::LampDiagnosticsPlugin,
    material::HaloPlugin,
    prelude::*,
    sky::{SkyPlugin, SunPlugin},
};
use image::RgbImage;

use super::linear;
use crate::headless::{self, Headless};

/// Bevy's default exposure, EV100 9.7, by the formula in Filament's documentation.
pub const EXPOSURE: f32 = 1.0 / (831.746 * 1.2);
/// The documented gain of lamps at night.
pub const NIGHT_GAIN: f32 = 64.0;
pub const SIDE: u32 = 160;

/// The three ways to receive lamp light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Standard,
    LampMaterial,
    /// `StandardMaterial` with Bevy's own shader, and so through stand-ins.
    NotExtended,
}

pub const WAYS: [Way; 3] = [Way::LampMaterial, Way::Standard, Way::NotExtended];

/// What a camera needs for its pixels to be in proportion to the light.
pub const METERED: (Tonemapping, DebandDither) = (Tonemapping::None, DebandDither::Disabled);

#[derive(Deref, DerefMut)]
pub struct Studio {
    #[deref]
    pub app: Headless,
    pub camera: Entity,
    pub target: RenderTarget,
}

impl Studio {
    pub fn new(ours: PluginGroupBuilder, more: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        app.add_plugins((headless::plugins(), ours, LampDiagnosticsPlugin));
        more(&mut app);
        Self::of(app)
    }

    /// At midnight, with the day held, looking straight down on 40 m of ground with north up.
    pub fn of(mut app: App) -> Self {
        if let Some(mut clock) = app.world_mut().get_resource_mut::<WorldClock>() {
            clock.set_hour(0.0).unwrap();
            clock.set_paused(true);
        }
        // Most tests are not about the probes, and fewer are traced sooner. See `with_all_probes`.
        if let Some(mut indirect) = app.world_mut().get_resource_mut::<IndirectLight>() {
            indirect.max_bytes /= 5;
        }
        let image = Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None);
        let target = RenderTarget::from(app.world_mut().add_asset(image));
        let mut studio = Self { app: Headless::new(app), camera: Entity::PLACEHOLDER, target };
        studio.camera = studio.add_camera(from_above(Vec3::ZERO));
        studio
    }

    /// The one line.
    pub fn outdoors() -> Self {
        Self::new(LamplighterPlugins.build(), |_| {})
    }

    /// Lamps are the only light, and the camera is [`METERED`].
    pub fn dark() -> Self {
        Self::dark_with(|_| {})
    }

    pub fn dark_with(more: impl FnOnce(&mut App)) -> Self {
        let mut studio = Self::new(Self::only_lamps(), more).metered();
        studio.insert_resource(GlobalAmbientLight::NONE).insert_resource(ClearColor(Color::BLACK));
        studio
    }

    /// Bevy with none of our plugins.
    pub fn stock(more: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        app.add_plugins(headless::plugins());
        more(&mut app);
        Self::of(app)
    }

    pub fn only_lamps() -> PluginGroupBuilder {
        LamplighterPlugins
            .build()
            .disable::<SunPlugin>()
            .disable::<SkyPlugin>()
            .disable::<HaloPlugin>()
    }

    pub fn resize(&mut self, UVec2 { x, y }: UVec2) {
        let image = Image::new_target_texture(x, y, TextureFormat::Rgba8UnormSrgb, None);
        let target = RenderTarget::from(self.world_mut().add_asset(image));
        self.camera().insert(target.clone());
        self.target = target;
    }

    /// As many as ship.
    pub fn with_all_probes(mut self) -> Self {
        self.world_mut().resource_mut::<IndirectLight>().max_bytes =
            IndirectLight::default().max_bytes;
        self
    }

    pub fn metered(mut self) -> Self {
        self.camera().insert(METERED);
        self
    }

    pub fn add_camera(&mut self, bundle: impl Bundle) -> Entity {
        let plain = (Camera3d::default(), self.target.clone());
        self.world_mut().spawn(plain).insert(bundle).id()
    }

    pub fn camera(&mut self) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(self.camera)
    }

    pub fn look(&mut self, eye: Vec3, at: Vec3) {
        let place = Transform::from_translation(eye).looking_at(at, Vec3::Y);
        let projection = Projection::from(PerspectiveProjection { fov: 1.0, ..default() });
        self.camera().remove::<(Viewpoint, Lens)>().insert((place, projection));
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn lamp(&mut self, lamp: Lamp, at: Vec3) -> Entity {
        self.spawn((lamp, Transform::from_translation(at)))
    }

    pub fn material<M: Material>(&mut self, material: M) -> MeshMaterial3d<M> {
        MeshMaterial3d(self.world_mut().add_asset(material))
    }

    /// The `StandardMaterial` of a mesh, to be edited.
    pub fn edit(&mut self, mesh: Entity, edit: impl FnOnce(&mut StandardMaterial)) {
        let id = self.entity(mesh).get::<MeshMaterial3d<StandardMaterial>>().unwrap().id();
        edit(&mut self.world_mut().resource_mut::<Assets<StandardMaterial>>().get_mut(id).unwrap());
    }

    /// A box with no material.
    pub fn cuboid(&mut self, centre: Vec3, size: Vec3) -> EntityWorldMut<'_> {
        let mesh = Mesh3d(self.world_mut().add_asset(Cuboid::default()));
        self.world_mut().spawn((mesh, Transform::from_translation(centre).with_scale(size)))
    }

    /// A white box of perceptual roughness 0.8.
    pub fn block(&mut self, way: Way, centre: Vec3, size: Vec3) -> Entity {
        if way == Way::LampMaterial {
            let ours = self.material(LampMaterial { perceptual_roughness: 0.8, ..default() });
            return self.cuboid(centre, size).insert(ours).id();
        }
        let bevys = self.material(StandardMaterial { perceptual_roughness: 0.8, ..default() });
        let mut block = self.cuboid(centre, size);
        if way == Way::NotExtended {
            block.insert(NotExtended);
        }
        block.insert(bevys).id()
    }

    /// A glTF file, from the folder that an environment variable names.
    pub fn load(&mut self, variable: &str, name: &str) -> Entity {
        let folder = std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set"));
        let file = std::path::Path::new(&folder).join(format!("{name}.glb"));
        let scene = self.world().load_asset(GltfAssetLabel::Scene(0).from_asset(file));
        let root = self.spawn(WorldAssetRoot(scene));
        self.settle(|world| Ok(world.get::<Children>(root).is_some())).unwrap();
        root
    }

    /// A sun that shines on nothing, so that the sky's light can be measured.
    pub fn shade_sun(&mut self) -> Entity {
        let light = DirectionalLight { shadow_maps_enabled: true, ..default() };
        self.spawn((Sun::default(), light, bevy::camera::visibility::RenderLayers::layer(7)))
    }

    pub fn floor(&mut self, way: Way) -> Entity {
        self.block(way, Vec3::NEG_Y * 0.5, vec3(200.0, 1.0, 200.0))
    }

    /// The time that each frame may spend on shadows.
    pub fn set_budget(&mut self, budget: Duration) {
        self.world_mut().resource_mut::<LampShadows>().frame_budget = budget;
    }

    pub fn set_hour(&mut self, hour: f32) {
        super::clock(self).set_hour(hour).unwrap();
    }

    /// How many Bevy lights stood in for lamps in the last frame but one.
    pub fn stand_ins(&self) -> usize {
        let diagnostics = self.world().resource::<DiagnosticsStore>();
        diagnostics.get_measurement(&LampDiagnosticsPlugin::STAND_INS).unwrap().value as usize
    }

    /// The picture, once everything has caught up.
    pub fn picture(&mut self) -> RgbImage {
        self.settle(|_| Ok(true)).unwrap();
        self.next_picture()
    }

    /// The very next frame.
    pub fn next_picture(&mut self) -> RgbImage {
        let image = self.target.as_image().unwrap().clone();
        self.capture(&image).unwrap()
    }

    /// So many frames in a row, each after a call to `before`.
    pub fn film(
        &mut self,
        frames: usize,
        mut before: impl FnMut(&mut Self, usize),
    ) -> Vec<RgbImage> {
        let (sender, receiver) = mpsc::channel();
        for frame in 0..frames {
            before(self, frame);
            let (sender, shot) =
                (sender.clone(), Screenshot::image(self.target.as_image().unwrap().clone()));
            self.world_mut().spawn(shot).observe(move |shot: On<ScreenshotCaptured>| {
                sender
                    .send((frame, shot.image.clone().try_into_dynamic().unwrap().into_rgb8()))
                    .unwrap();
            });
            self.frame().unwrap();
        }
        let mut shots = std::collections::BTreeMap::new();
        self.settle(|_| {
            shots.extend(receiver.try_iter());
            Ok(shots.len() == frames)
        })
        .unwrap();
        shots.into_values().collect()
    }
}

pub fn chalk() -> StandardMaterial {
    StandardMaterial { reflectance: 0.0, perceptual_roughness: 1.0, ..default() }
}

/// A camera's view of the 40 m of ground around a point.
pub fn from_above(centre: Vec3) -> (Transform, Projection) {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 40.0 };
    let projection =
        OrthographicProjection { scaling_mode, far: 100.0, ..OrthographicProjection::default_3d() };
    (
        Transform::from_translation(centre + Vec3::Y * 30.0).looking_at(centre, Vec3::NEG_Z),
        projection.into(),
    )
}

/// In a picture from the studio's first view: the colour of the pixel whose corner is at a point.
pub fn on_ground(picture: &RgbImage, x: f32, z: f32) -> Vec3 {
    let [x, y] = [x, z].map(|metres| ((metres + 20.0) * 4.0) as u32);
    linear(picture.get_pixel(x, y))
}
