//! A sun and an ambient light for one camera, in place of the world's.
//!
//! Bevy picks a camera's directional lights by render layers. So the camera is on a layer of its own,
//! but only while Bevy prepares the lights: gizmos and all else still go by the game's layers.
//!
//! Test: `sky_light::a_camera_with_fixed_daylight_shows_the_same_at_noon_and_midnight`

use bevy::{
    camera::visibility::RenderLayers,
    pbr::{ExtractedDirectionalLight, prepare_lights},
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        camera::ExtractedCamera,
        extract_resource::{ExtractResource, ExtractResourcePlugin},
        sync_world::MainEntity,
    },
};

/// Beyond those that a game uses.
const FIRST_LAYER: usize = 1000;

#[derive(Clone)]
pub(crate) struct PrivateLight {
    pub camera: Entity,
    /// A directional light that the camera sees.
    pub sun: Entity,
    pub ambient: AmbientLight,
}

#[derive(Resource, Clone, Default, ExtractResource)]
#[extract_app(RenderApp)]
pub(crate) struct PrivateLights(pub Vec<PrivateLight>);

/// On a camera of the render world: its own.
#[derive(Component)]
struct SetAside(RenderLayers);

pub(crate) fn plugin(app: &mut App) {
    let systems = (set_apart.before(prepare_lights), bring_back.after(prepare_lights));
    let is_used = |lights: Option<Res<PrivateLights>>| lights.is_some_and(|it| !it.0.is_empty());
    app.init_resource::<PrivateLights>()
        .add_plugins(ExtractResourcePlugin::<PrivateLights>::default())
        .sub_app_mut(RenderApp)
        .add_systems(Render, systems.run_if(is_used).in_set(RenderSystems::CreateViews));
}

fn set_apart(
    mut commands: Commands,
    lights: Res<PrivateLights>,
    all: Query<
        (Entity, &MainEntity, Option<&RenderLayers>),
        Or<(With<ExtractedCamera>, With<ExtractedDirectionalLight>)>,
    >,
) {
    for (layer, light) in (FIRST_LAYER..).map(|it| RenderLayers::none().with(it)).zip(&lights.0) {
        for (entity, main, own) in &all {
            if main.id() == light.sun {
                commands.entity(entity).insert(layer.clone());
            } else if main.id() == light.camera {
                let own = SetAside(own.cloned().unwrap_or_default());
                commands.entity(entity).insert((own, layer.clone(), light.ambient.clone()));
            }
        }
    }
}

fn bring_back(mut commands: Commands, cameras: Query<(Entity, &SetAside)>) {
    for (camera, own) in &cameras {
        commands.entity(camera).insert(own.0.clone()).remove::<(SetAside, AmbientLight)>();
    }
}
