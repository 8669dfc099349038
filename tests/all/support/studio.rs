//! A renderer with one camera whose pixels can be measured.

use bevy::{
    app::PluginGroupBuilder,
    camera::RenderTarget,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_lamplighter::{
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
    Lean,
    Extended,
    Untouched,
}

pub const WAYS: [Way; 3] = [Way::Lean, Way::Extended, Way::Untouched];

#[derive(Deref, DerefMut)]
pub struct Studio {
    #[deref]
    pub app: Headless,
    pub camera: Entity,
    pub target: RenderTarget,
}

impl Studio {
    /// At midnight, with the day held, looking straight down on 40 m of ground with north up.
    pub fn new(ours: PluginGroupBuilder, more: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        app.add_plugins((headless::plugins(), ours)).insert_resource(ClearColor(Color::BLACK));
        super::clock(&mut app).set_hour(0.0).unwrap();
        super::clock(&mut app).set_paused(true);
        app.world_mut().resource_mut::<LampShadows>().shadow_maps = 0;
        more(&mut app);
        let image = Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None);
        let target = RenderTarget::from(app.world_mut().add_asset(image));
        let mut studio = Self { app: Headless::new(app), camera: Entity::PLACEHOLDER, target };
        let above = Viewpoint::new(Vec3::Y * 30.0, Vec3::ZERO).with_up(Vec3::NEG_Z);
        studio.camera = studio.add_camera((above, Lens::orthographic(40.0, 0.1, 100.0)));
        studio
    }

    pub fn outdoors() -> Self {
        Self::new(LamplighterPlugins.build(), |_| {})
    }

    /// Lamps are the only light.
    pub fn dark() -> Self {
        Self::new(Self::only_lamps(), |app| _ = app.insert_resource(GlobalAmbientLight::NONE))
    }

    pub fn only_lamps() -> PluginGroupBuilder {
        LamplighterPlugins
            .build()
            .disable::<SunPlugin>()
            .disable::<SkyPlugin>()
            .disable::<HaloPlugin>()
    }

    pub fn add_camera(&mut self, bundle: impl Bundle) -> Entity {
        let plain = (
            Camera3d::default(),
            self.target.clone(),
            Msaa::Off,
            Tonemapping::None,
            DebandDither::Disabled,
        );
        self.world_mut().spawn(plain).insert(bundle).id()
    }

    pub fn camera(&mut self) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(self.camera)
    }

    pub fn look(&mut self, eye: Vec3, at: Vec3) {
        self.camera().insert((Viewpoint::new(eye, at), Lens::perspective(1.0, 0.1, 500.0)));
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

    /// A white box of perceptual roughness 0.8.
    pub fn block(&mut self, way: Way, centre: Vec3, size: Vec3) -> Entity {
        let block = self.spawn((Shape::Cube, Transform::from_translation(centre).with_scale(size)));
        let world = self.world_mut();
        let ours = LampMaterial { perceptual_roughness: 0.8, ..default() };
        let bevys = StandardMaterial { perceptual_roughness: 0.8, ..default() };
        let ours = MeshMaterial3d::<LampMaterial>(world.add_asset(ours));
        let bevys = MeshMaterial3d::<StandardMaterial>(world.add_asset(bevys));
        match way {
            Way::Lean => world.entity_mut(block).insert(ours).id(),
            Way::Extended => world.entity_mut(block).insert((bevys, ExtendMaterials)).id(),
            Way::Untouched => world.entity_mut(block).insert(bevys).id(),
        }
    }

    pub fn floor(&mut self, way: Way) -> Entity {
        self.block(way, Vec3::NEG_Y * 0.5, vec3(200.0, 1.0, 200.0))
    }

    pub fn set_hour(&mut self, hour: f32) {
        super::clock(self).set_hour(hour).unwrap();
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
}

/// In a picture from the studio's first view: the colour of the pixel whose corner is at a point.
pub fn on_ground(picture: &RgbImage, x: f32, z: f32) -> Vec3 {
    let [x, y] = [x, z].map(|metres| ((metres + 20.0) * 4.0) as u32);
    linear(picture.get_pixel(x, y))
}
