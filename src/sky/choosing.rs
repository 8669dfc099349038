//! Which directional light is the sun.

use bevy::{
    camera::visibility::RenderLayers, ecs::entity::EntityHashSet, math::FloatOrd, prelude::*,
};

use super::{Sun, Undimmed};
use crate::cameras::WorldCameras;

/// A light that is the sun although the game did not mark it.
#[derive(Clone, Copy)]
pub(super) enum Chosen {
    Spawned(Entity),
    /// With the values that it had.
    Adopted(Entity, DirectionalLight),
}

/// The lights that scenes have brought into a world that has a sun already. They are put out.
#[derive(Resource, Default)]
pub(super) struct SecondSuns(pub EntityHashSet);

pub(super) fn choose(
    mut commands: Commands,
    mut chosen: Local<Option<Chosen>>,
    mut second_suns: ResMut<SecondSuns>,
    mut lights: Query<(
        Entity,
        &mut DirectionalLight,
        Option<&mut RenderLayers>,
        Has<Sun>,
        Has<Undimmed>,
    )>,
    world_cameras: Res<WorldCameras>,
    (parents, visibilities): (Query<&ChildOf>, Query<&Visibility>),
    scenes: Query<(), With<WorldAssetRoot>>,
) {
    let scene_of = |light| parents.iter_ancestors(light).find(|&above| scenes.contains(above));
    let is_in_scene = |light| scene_of(light).is_some();
    // Bevy has yet to work this out for the frame.
    let is_visible = |light| {
        let own = visibilities
            .iter_many([light].into_iter().chain(parents.iter_ancestors(light)))
            .matched();
        own.copied().find(|&it| it != Visibility::Inherited) != Some(Visibility::Hidden)
    };

    let ours = chosen.map(|(Chosen::Spawned(light) | Chosen::Adopted(light, _))| light);
    let marked = lights.iter().find(|&(light, _, _, is_sun, _)| is_sun && ours != Some(light));
    let candidates = lights.iter().filter_map(|(entity, light, layers, _, is_undimmed)| {
        let own = match &*chosen {
            Some(Chosen::Adopted(adopted, own)) if *adopted == entity => own,
            _ if ours == Some(entity) => return None,
            _ => light,
        };
        let in_world = layers.unwrap_or_default().intersects(world_cameras.layers());
        let rank = (!is_in_scene(entity), own.shadow_maps_enabled, FloatOrd(own.illuminance));
        let may_be = !is_undimmed && in_world && is_visible(entity);
        may_be.then_some((rank, ours == Some(entity), entity))
    });
    let sun = marked.map(|it| it.0).or_else(|| candidates.max().map(|it| it.2));
    let is_second =
        |light| is_in_scene(light) && sun.is_some_and(|sun| scene_of(sun) != scene_of(light));
    second_suns.0 = lights.iter().map(|it| it.0).filter(|&light| is_second(light)).collect();

    match (chosen.take(), ours.and_then(|light| lights.get_mut(light).ok())) {
        (Some(Chosen::Spawned(entity)), Some(_)) if sun.is_some() => {
            commands.entity(entity).despawn()
        }
        (Some(Chosen::Adopted(entity, own)), Some((_, mut light, ..))) if sun != ours => {
            (light.color, light.illuminance) = (own.color, own.illuminance);
            light.shadow_maps_enabled &= own.shadow_maps_enabled || !is_in_scene(entity);
            let mut light = commands.entity(entity);
            light.remove::<Sun>().entry::<Transform>().and_modify(|mut own| own.set_changed());
        }
        (Some(still), Some((_, _, layers, ..))) => {
            if let (Chosen::Spawned(_), Some(mut layers)) = (still, layers) {
                layers.set_if_neq(world_cameras.layers().clone());
            }
            *chosen = Some(still);
            return;
        }
        _ => {}
    }
    match sun.and_then(|sun| lights.get_mut(sun).ok()) {
        Some((entity, mut light, _, false, _)) => {
            *chosen = Some(Chosen::Adopted(entity, *light));
            commands.entity(entity).insert(Sun::default());
            // A glTF file cannot say that its light casts shadows.
            light.shadow_maps_enabled |= is_in_scene(entity);
        }
        Some(_) => {}
        None => {
            let light = DirectionalLight { shadow_maps_enabled: true, ..default() };
            let sun = (Name::new("Sun"), Sun::default(), light, world_cameras.layers().clone());
            *chosen = Some(Chosen::Spawned(commands.spawn(sun).id()));
        }
    }
}
