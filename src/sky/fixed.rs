//! Daylight that does not follow the clock, for one camera.

use bevy::{
    camera::{Exposure, visibility::RenderLayers},
    prelude::*,
};

use super::{
    choosing::choose,
    light::{NOON_AMBIENT, NOON_LUX},
};
use crate::{
    engine::{self, Hidden, PrivateLight, PrivateLights},
    schedule::LamplighterSystems,
};

/// On a camera: it sees the world in the light of a clear noon at any hour, as a minimap or a portrait should.
///
/// The light suits the camera's exposure, and casts no shadows. No sky or lamp shows. Lightmaps and
/// emission are the world's, and so still follow the clock.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct FixedDaylight {
    /// The direction of the sun. By default it is high in the south-west.
    pub sun: Dir3,
}

impl Default for FixedDaylight {
    fn default() -> Self {
        Self { sun: Dir3::new_unchecked(vec3(-0.36, 0.8, 0.48)) }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(engine::private_lights)
        .add_systems(PostUpdate, light.in_set(LamplighterSystems::Sun).after(choose));
}

fn light(
    mut commands: Commands,
    cameras: Query<
        (Entity, &FixedDaylight, Option<&Exposure>, Option<&RenderLayers>),
        With<Camera3d>,
    >,
    mut lights: ResMut<PrivateLights>,
) {
    if cameras.is_empty() && lights.0.is_empty() {
        return;
    }
    let mut spare = std::mem::take(&mut lights.0);
    for (camera, fixed, exposure, layers) in &cameras {
        let old =
            spare.pop().map(|it| it.sun).filter(|&it| commands.get_spawned_entity(it).is_ok());
        let sun =
            old.unwrap_or_else(|| commands.spawn((Hidden::default(), Name::new("Fixed sun"))).id());
        let scale =
            Exposure::default().exposure() / exposure.copied().unwrap_or_default().exposure();
        commands.entity(sun).try_insert((
            DirectionalLight { illuminance: NOON_LUX * scale, ..default() },
            GlobalTransform::from(Transform::IDENTITY.looking_to(-fixed.sun, Vec3::Y)),
            layers.cloned().unwrap_or_default(),
        ));
        let ambient = AmbientLight { brightness: NOON_AMBIENT * scale, ..default() };
        lights.0.push(PrivateLight { camera, sun, ambient });
    }
    spare.iter().for_each(|it| commands.entity(it.sun).try_despawn());
}
