//! Bevy's ways of copying entities.

use bevy::{ecs::entity::EntityHashMap, prelude::*, world_serialization::serde::WorldDeserializer};
use serde::de::DeserializeSeed;

/// The entities and all below them, as the text of a scene.
pub fn save(world: &World, roots: &[Entity]) -> String {
    let (mut entities, mut next) = (roots.to_vec(), 0);
    while let Some(&entity) = entities.get(next) {
        entities.extend(world.get::<Children>(entity).into_iter().flatten());
        next += 1;
    }
    let registry = world.resource::<AppTypeRegistry>().read();
    // Bevy cannot write this one out, and makes it again.
    let scene = DynamicWorldBuilder::from_world(world, &registry)
        .deny_component::<bevy::camera::visibility::VisibilityClass>();
    scene.extract_entities(entities.into_iter()).build().serialize(&registry).unwrap()
}

/// Returns the new entities.
pub fn load(world: &mut World, text: &str) -> Vec<Entity> {
    let registry = world.resource::<AppTypeRegistry>().clone();
    let mut assets = world.resource::<AssetServer>().clone();
    let scene = WorldDeserializer { type_registry: &registry.read(), load_from_path: &mut assets }
        .deserialize(&mut ron::Deserializer::from_str(text).unwrap())
        .unwrap();
    let mut entities = EntityHashMap::new();
    scene.write_to_world(world, &mut entities).unwrap();
    entities.values().copied().collect()
}
