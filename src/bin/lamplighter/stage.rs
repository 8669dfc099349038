//! What the window and `render` share: the scenes, and a camera that draws them to an image.

use bevy::{
    camera::{CameraOutputMode, Hdr, RenderTarget},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    light::{DirectionalLightShadowMap, ShadowFilteringMethod},
    pbr::ScreenSpaceTransmission,
    post_process::bloom::Bloom,
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_lamplighter::prelude::*;

use crate::scene::{self, Choice, Scene};

/// The workbench's 0.7 grey, as WebGL shows it.
const GREY: Color = Color::srgb_u8(179, 179, 179);
const BEHIND_DISC: Color = Color::srgb_u8(24, 30, 46);

pub fn plugin(app: &mut App) {
    app.add_plugins(scene::plugin)
        .insert_resource(Resolution(1.0))
        .init_resource::<ShowObserver>()
        .add_systems(Update, (dress_cameras, dress_sun).after(scene::Rebuild));
    let world = app.world_mut();
    let canvas = new_canvas(world, UVec2::splat(64));
    world.spawn((MainCamera, SceneCamera, canvas));
}

/// A camera's target. The picture is never drawn to the window directly, so that it can have a
/// resolution of its own and be saved without the panel.
pub fn new_canvas(world: &mut World, size: UVec2) -> RenderTarget {
    world
        .add_asset(Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None))
        .into()
}

/// The camera that is tuned.
#[derive(Component)]
pub struct MainCamera;

impl MainCamera {
    pub fn find(world: &mut World) -> Entity {
        world
            .query_filtered::<Entity, With<Self>>()
            .single(world)
            .expect("the stage has spawned it")
    }
}

/// A camera that shows the scene.
#[derive(Component)]
#[require(Camera3d)]
pub struct SceneCamera;

#[derive(Resource, Default)]
pub struct ShowObserver(pub bool);

/// The picture's pixels for each of the window's, along a side.
#[derive(Resource)]
pub struct Resolution(pub f32);

impl Resolution {
    pub const LIMITS: std::ops::RangeInclusive<f32> = 0.25..=2.0;
}

/// Above the low quality, with bloom, MSAA, distant haze and soft shadows.
fn dress_cameras(
    mut commands: Commands,
    mut cameras: Query<(Entity, &mut Camera, Ref<SceneCamera>)>,
    (scene, shading, quality): (Res<Scene>, Res<Shading>, Res<Quality>),
) {
    let is_workbench = scene.choice == Choice::Workbench;
    // A model may have glass.
    let is_model = !Choice::BUILT_IN.contains(&scene.choice);
    let is_physical = *shading == Shading::Physical && !is_workbench;
    let background = match scene.choice {
        Choice::Workbench => Some(GREY),
        Choice::Disc if !is_physical => Some(BEHIND_DISC),
        _ => None,
    };
    for (entity, mut camera, marker) in &mut cameras {
        if !(scene.is_changed()
            || shading.is_changed()
            || quality.is_changed()
            || marker.is_added())
        {
            continue;
        }
        let bars = background.unwrap_or(Color::BLACK).into();
        camera.clear_color = bars;
        camera.output_mode = CameraOutputMode::Write { blend_state: None, clear_color: bars };

        let mut camera = commands.entity(entity);
        camera
            .remove::<(Bloom, Hdr, SkyHaze, DistanceFog, NoSky, ScreenSpaceTransmission)>()
            .insert_if(ScreenSpaceTransmission::default(), || is_model)
            .insert_if(NoSky, || background.is_some());
        camera.insert(match is_workbench {
            true => (Tonemapping::None, DebandDither::Disabled),
            false => (Tonemapping::TonyMcMapface, DebandDither::Enabled),
        });
        if *quality == Quality::Low {
            camera.insert((Msaa::Off, ShadowFilteringMethod::Hardware2x2));
            continue;
        }
        // The workbench's pixels are there to be measured, so its edges stay hard.
        camera.insert((
            if is_workbench { Msaa::Off } else { Msaa::Sample4 },
            ShadowFilteringMethod::Gaussian,
        ));
        // An HDR camera tonemaps the whole picture, which would spoil display values.
        camera
            .insert_if((Hdr, Bloom { intensity: 0.06, ..Bloom::NATURAL }, SkyHaze), || is_physical);
    }
}

/// Fits the sun's shadows to what the camera is looking at.
fn dress_sun(
    mut commands: Commands,
    sun: Single<(Entity, &mut DirectionalLight), With<Sun>>,
    viewpoint: Single<&Viewpoint, With<MainCamera>>,
    (scene, shading, quality): (Res<Scene>, Res<Shading>, Res<Quality>),
    mut shadow_map: ResMut<DirectionalLightShadowMap>,
) {
    let (entity, mut light) = sun.into_inner();
    let distance = viewpoint.eye.distance(viewpoint.at);
    let (cascades, map_size) = quality.pick([(1, 1024), (2, 2048), (3, 2048)]);
    light.shadow_maps_enabled = *shading == Shading::Physical && scene.choice != Choice::Workbench;
    // Steps of a quarter octave keep the cascades still while the camera orbits.
    let farthest = scene::up_to_quarter_octave(distance + scene.choice.shadow_reach()).min(3000.0);
    // WebGL2 has one cascade.
    let num_cascades = if cfg!(feature = "app") { cascades } else { 1 };
    let cascades = bevy::light::CascadeShadowConfigBuilder {
        num_cascades,
        maximum_distance: farthest,
        first_cascade_far_bound: farthest / 6.0,
        ..default()
    };
    commands.entity(entity).insert(cascades.build());
    if quality.is_changed() {
        shadow_map.size = map_size;
    }
}
