//! The game's own point and spot lights: switching them, and turning them into lamps.

use bevy::prelude::*;

use super::{Beam, Lamp, Lamps, Switch};
use crate::{
    clock::Gains,
    inherited::{self, Under},
    overlay::Overlay,
    schedule::LamplighterSystems,
};

/// Replaces each `PointLight` and `SpotLight` on and below this entity by a [`Lamp`] that is as
/// bright at night, also in a scene that loads later. A [`Switch`] on this entity is given to them.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct LightsAsLamps;

pub(super) fn plugin(app: &mut App) {
    app.register_type::<LightsAsLamps>()
        .add_plugins(inherited::plugin::<LightsAsLamps>)
        .add_plugins((Overlay::<PointLight>::plugin, Overlay::<SpotLight>::plugin))
        .add_systems(PostUpdate, convert.in_set(LamplighterSystems::Build))
        .add_systems(Last, switch.in_set(LamplighterSystems::Dim));
}

fn convert(
    mut commands: Commands,
    lights: Query<(Entity, AnyOf<(&PointLight, &SpotLight)>), With<Under<LightsAsLamps>>>,
    roots: Query<Option<&Switch>, With<LightsAsLamps>>,
    parents: Query<&ChildOf>,
    gains: Gains,
) {
    for (entity, light) in &lights {
        let (lumens, color, range, beam) = match light {
            (_, Some(spot)) => {
                let outer = spot.outer_angle.min(std::f32::consts::FRAC_PI_2);
                let beam = Beam { inner: spot.inner_angle.min(outer), outer };
                (spot.intensity, spot.color, spot.range, Some(beam))
            }
            (Some(point), _) => (point.intensity, point.color, point.range, None),
            (None, None) => continue,
        };
        let lamp = Lamp { color, beam, ..Lamp::new(lumens / gains.lamps_at_night(), range) };
        let switch =
            parents.iter_ancestors(entity).find_map(|above| roots.get(above).ok()).flatten();
        let switch = Switch { seed: None, ..switch.copied().unwrap_or_default() };
        commands.entity(entity).remove::<(PointLight, SpotLight)>().insert_if_new((lamp, switch));
    }
}

fn switch(
    lamps: Lamps,
    mut points: Query<(Entity, &mut PointLight), With<Switch>>,
    mut spots: Query<(Entity, &mut SpotLight), With<Switch>>,
    mut point_overlay: ResMut<Overlay<PointLight>>,
    mut spot_overlay: ResMut<Overlay<SpotLight>>,
) {
    let apply = |entity, color: &mut Color, shadows: &mut bool| {
        *color = LinearRgba::from_vec3(color.to_linear().to_vec3() * lamps.glow(entity).to_vec3())
            .into();
        *shadows &= lamps.is_on(entity);
    };
    for (entity, light) in &mut points {
        let light = point_overlay.edit(entity, light);
        apply(entity, &mut light.color, &mut light.shadow_maps_enabled);
    }
    for (entity, light) in &mut spots {
        let light = spot_overlay.edit(entity, light);
        apply(entity, &mut light.color, &mut light.shadow_maps_enabled);
    }
}
