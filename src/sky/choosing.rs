//! Which directional light is the sun.

use bevy::{camera::visibility::RenderLayers, math::FloatOrd, prelude::*};

use super::{Sun, Undimmed, steady::Steadiness};
use crate::cameras::WorldCameras;

/// How a light came to be the sun, where the game did not mark it.
#[derive(Component)]
pub(super) enum Chosen {
    Spawned,
    /// With the values that it had.
    Adopted(DirectionalLight),
}

/// On a light that a scene has brought into a world that has a sun already. It is put out.
#[derive(Component)]
pub(super) struct SecondSun;

type LightParts = (
    Entity,
    &'static mut DirectionalLight,
    Option<&'static Chosen>,
    Option<&'static mut RenderLayers>,
    (Has<Sun>, Has<Undimmed>, Has<SecondSun>),
);

pub(super) fn choose(
    mut commands: Commands,
    mut lights: Query<LightParts>,
    world_cameras: Res<WorldCameras>,
    (parents, visibilities): (Query<&ChildOf>, Query<&Visibility>),
    scenes: Query<(), With<WorldAssetRoot>>,
) {
    let scene_of = |light| parents.iter_ancestors(light).find(|&above| scenes.contains(above));
    let is_in_scene = |light| scene_of(light).is_some();
    // Bevy has yet to work this out for the frame.
    let is_visible = |light| {
        let own = visibilities.iter_many([light].into_iter().chain(parents.iter_ancestors(light)));
        own.copied().find(|&it| it != Visibility::Inherited) != Some(Visibility::Hidden)
    };

    let marked = lights.iter().find(|(_, _, chosen, _, (sun, ..))| *sun && chosen.is_none());
    let candidates =
        lights.iter().filter_map(|(entity, light, chosen, layers, (_, undimmed, _))| {
            let own = match chosen {
                Some(Chosen::Spawned) => return None,
                Some(Chosen::Adopted(own)) => own,
                None => light,
            };
            let in_world = layers.unwrap_or_default().intersects(world_cameras.layers());
            let rank = (!is_in_scene(entity), own.shadow_maps_enabled, FloatOrd(own.illuminance));
            (!undimmed && in_world && is_visible(entity)).then_some((
                rank,
                chosen.is_some(),
                entity,
            ))
        });
    let sun = marked.map(|it| it.0).or_else(|| candidates.max().map(|it| it.2));
    let is_second =
        |light| is_in_scene(light) && sun.is_some_and(|sun| scene_of(sun) != scene_of(light));

    let mut has_sun = sun.is_some();
    for (entity, mut light, chosen, layers, (is_sun, _, is_second_sun)) in &mut lights {
        let mut commands = commands.entity(entity);
        match chosen {
            Some(Chosen::Spawned) if sun.is_some() => commands.despawn(),
            Some(Chosen::Spawned) => {
                has_sun = true;
                layers.map(|mut layers| layers.set_if_neq(world_cameras.layers().clone()));
            }
            Some(Chosen::Adopted(own)) if sun != Some(entity) => {
                (light.color, light.illuminance) = (own.color, own.illuminance);
                light.shadow_maps_enabled &= own.shadow_maps_enabled || !is_in_scene(entity);
                commands.remove::<(Sun, Chosen, Steadiness)>();
                commands.entry::<Transform>().and_modify(|mut own| own.set_changed());
            }
            None if sun == Some(entity) && !is_sun => {
                commands.insert((Sun::default(), Chosen::Adopted(*light))).remove::<SecondSun>();
                // A glTF file cannot say that its light casts shadows.
                light.shadow_maps_enabled |= is_in_scene(entity);
            }
            None if !is_sun && is_second(entity) => {
                commands.insert_if(SecondSun, || !is_second_sun);
            }
            None if is_second_sun => _ = commands.remove::<SecondSun>(),
            _ => {}
        }
    }
    if !has_sun {
        let light = DirectionalLight { shadow_maps_enabled: true, ..default() };
        let layers = world_cameras.layers().clone();
        commands.spawn((Name::new("Sun"), Sun::default(), Chosen::Spawned, light, layers));
    }
}
