//! Turns a scene into what a game without this plugin would have.

use bevy::{
    material::OpaqueRendererMethod, math::FloatOrd, platform::collections::HashMap, prelude::*,
};
use bevy_lamplighter::prelude::*;

use crate::scene::InScene;

pub fn use_standard_materials(world: &mut World) {
    let mut meshes = world.query::<(Entity, &MeshMaterial3d<LampMaterial>)>();
    let meshes: Vec<_> =
        meshes.iter(world).map(|(entity, material)| (entity, material.0.clone())).collect();
    let mut twins: HashMap<_, Handle<StandardMaterial>> = default();
    for (entity, ours) in meshes {
        let twin = twins.entry(ours.id()).or_insert_with(|| {
            let ours =
                world.resource::<Assets<LampMaterial>>().get(&ours).cloned().unwrap_or_default();
            world.add_asset(StandardMaterial {
                base_color: ours.base_color,
                base_color_texture: ours.base_color_texture,
                perceptual_roughness: ours.perceptual_roughness,
                metallic: ours.metallic,
                uv_transform: ours.uv_transform,
                ..default()
            })
        });
        world
            .entity_mut(entity)
            .remove::<(MeshMaterial3d<LampMaterial>, Switch)>()
            .insert(MeshMaterial3d(twin.clone()));
    }
}

/// A Bevy light for each lamp. By day a game would hide them, so then there are none.
pub fn use_bevy_lights(world: &mut World, is_night: bool) {
    let gain = Adaptation::default().lamp_gain(&Daylight::at(world.resource(), world.resource()));
    let light_up = |entity: &mut EntityWorldMut, lamp: Lamp| {
        let (color, intensity, range) = (lamp.color, lamp.lumens * gain, lamp.range);
        match lamp.beam {
            _ if !is_night => entity,
            Some(beam) => entity.insert(SpotLight {
                color,
                intensity,
                range,
                inner_angle: beam.inner,
                outer_angle: beam.outer,
                ..default()
            }),
            None => entity.insert(PointLight { color, intensity, range, ..default() }),
        };
    };
    let lamps: Vec<_> = world
        .query::<(Entity, &Lamp)>()
        .iter(world)
        .map(|(entity, lamp)| (entity, *lamp))
        .collect();
    for (entity, lamp) in lamps {
        light_up(world.entity_mut(entity).remove::<(Lamp, Switch)>(), lamp);
    }
    let mut sets = world.query::<(Entity, &LampSet, &Transform)>();
    let sets: Vec<_> =
        sets.iter(world).map(|(entity, set, origin)| (entity, set.clone(), *origin)).collect();
    for (entity, set, origin) in sets {
        world.entity_mut(entity).remove::<LampSet>();
        for (lamp, _, place) in set.iter().filter(|_| is_night) {
            light_up(&mut world.spawn((InScene, origin * place)), lamp);
        }
    }
}

pub fn put_out_lights(world: &mut World) {
    let mut lights = world.query_filtered::<Entity, Or<(With<PointLight>, With<SpotLight>)>>();
    for light in lights.iter(world).collect::<Vec<_>>() {
        world.despawn(light);
    }
}

pub fn set_deferred(world: &mut World, deferred: bool) {
    let method =
        if deferred { OpaqueRendererMethod::Deferred } else { OpaqueRendererMethod::Forward };
    let mut materials = world.resource_mut::<Assets<StandardMaterial>>();
    if materials.iter().any(|(_, material)| material.opaque_render_method != method) {
        materials.iter_mut().for_each(|(_, material)| material.opaque_render_method = method);
    }
}

/// Gives shadow maps to the lights nearest to a point.
pub fn shadow_nearest(world: &mut World, eye: Vec3, count: usize) {
    let mut lights = world.query::<(&GlobalTransform, AnyOf<(&mut PointLight, &mut SpotLight)>)>();
    let mut lights: Vec<_> = lights.iter_mut(world).collect();
    lights.sort_by_key(|(place, _)| FloatOrd(place.translation().distance(eye)));
    for (_, (point, spot)) in lights.into_iter().take(count) {
        point.into_iter().for_each(|mut light| light.shadow_maps_enabled = true);
        spot.into_iter().for_each(|mut light| light.shadow_maps_enabled = true);
    }
}
