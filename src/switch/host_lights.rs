//! Switching the game's own point and spot lights.

use bevy::{ecs::component::Mutable, prelude::*};

use super::{gains::Gains, wiring::Wirings};
use crate::{
    engine::{BeforeExtraction, Overlay},
    schedule::LamplighterSystems,
};

pub(super) fn plugin(app: &mut App) {
    switch::<PointLight>(app, |light| (&mut light.color, &mut light.shadow_maps_enabled));
    switch::<SpotLight>(app, |light| (&mut light.color, &mut light.shadow_maps_enabled));
}

fn switch<L: Component<Mutability = Mutable> + Clone>(
    app: &mut App,
    parts: fn(&mut L) -> (&mut Color, &mut bool),
) {
    let system = move |mut lights: Query<(Entity, &mut L)>,
                       mut overlay: ResMut<Overlay<L>>,
                       (wirings, gains): (Res<Wirings>, Res<Gains>)| {
        for (entity, light) in &mut lights {
            let Some(gain) = wirings.get(&entity).map(|it| gains.get(it.channel)) else { continue };
            let (color, has_shadows) = parts(overlay.edit(entity, light));
            *color = LinearRgba::from_vec3(color.to_linear().to_vec3() * gain).into();
            *has_shadows &= gain != Vec3::ZERO;
        }
    };
    app.add_plugins(Overlay::<L>::plugin)
        .add_systems(BeforeExtraction, system.in_set(LamplighterSystems::Dim));
}
