//! The game's own point and spot lights: switching them, and turning them into lamps.

use bevy::prelude::*;

use super::{Beam, Lamp, Lamps, Switch, Wiring};
use crate::{
    clock::Gains,
    inherited::{self, Under},
    overlay::Overlay,
    schedule::LamplighterSystems,
};

/// Replaces each `PointLight` and `SpotLight` on and below this entity by a [`Lamp`] that is as
/// bright at night, also in a scene that loads later. They follow a [`Switch`] on this entity, unless
/// they have their own.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct LightsAsLamps;

pub(super) fn plugin(app: &mut App) {
    app.register_type::<LightsAsLamps>()
        .add_plugins(inherited::plugin::<LightsAsLamps>)
        .add_plugins((Overlay::<PointLight>::plugin, Overlay::<SpotLight>::plugin))
        .add_systems(
            PostUpdate,
            (
                convert.in_set(LamplighterSystems::Build),
                pass_switches_down.before(super::wiring::wire).in_set(LamplighterSystems::Switches),
            ),
        )
        .add_systems(Last, switch.in_set(LamplighterSystems::Dim));
}

/// On a lamp that was a light, and had no switch of its own.
#[derive(Component)]
struct Converted;

fn convert(
    mut commands: Commands,
    lights: Query<
        (Entity, AnyOf<(&PointLight, &SpotLight)>, Has<Switch>),
        With<Under<LightsAsLamps>>,
    >,
    gains: Gains,
) {
    for (entity, light, has_switch) in &lights {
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
        let mut light = commands.entity(entity);
        light
            .remove::<(PointLight, SpotLight)>()
            .insert_if_new(lamp)
            .insert_if(Converted, || !has_switch);
    }
}

fn pass_switches_down(
    roots: Query<(Entity, Ref<Switch>), (With<LightsAsLamps>, Without<Converted>)>,
    children: Query<&Children>,
    new: Query<(), Added<Converted>>,
    mut lamps: Query<(Ref<Converted>, &mut Switch)>,
) {
    for (root, switch) in roots.iter().filter(|(_, it)| it.is_changed() || !new.is_empty()) {
        let mut below = lamps.iter_many_mut(children.iter_descendants(root));
        while let Some((converted, mut own)) = below.fetch_next() {
            if switch.is_changed() || converted.is_added() {
                *own = Switch { seed: own.seed, ..*switch };
            }
        }
    }
}

fn switch(
    lamps: Lamps,
    mut points: Query<(Entity, &Wiring, &mut PointLight)>,
    mut spots: Query<(Entity, &Wiring, &mut SpotLight)>,
    mut point_overlay: ResMut<Overlay<PointLight>>,
    mut spot_overlay: ResMut<Overlay<SpotLight>>,
) {
    let apply = |entity, color: &mut Color, shadows: &mut bool| {
        *color = LinearRgba::from_vec3(color.to_linear().to_vec3() * lamps.glow(entity).to_vec3())
            .into();
        *shadows &= lamps.is_on(entity);
    };
    for (entity, _, light) in points.iter_mut().filter(|it| it.1.channel.is_some()) {
        let light = point_overlay.edit(entity, light);
        apply(entity, &mut light.color, &mut light.shadow_maps_enabled);
    }
    for (entity, _, light) in spots.iter_mut().filter(|it| it.1.channel.is_some()) {
        let light = spot_overlay.edit(entity, light);
        apply(entity, &mut light.color, &mut light.shadow_maps_enabled);
    }
}
