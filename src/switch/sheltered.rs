//! The switches whose sensors see little sky. `indirect` fills this in.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

#[derive(Resource, Default)]
pub(crate) struct Sheltered {
    all: EntityHashSet,
    /// Those that have come or gone, until they are wired again.
    pub(super) changed: Vec<Entity>,
}

impl Sheltered {
    pub fn contains(&self, switch: Entity) -> bool {
        self.all.contains(&switch)
    }

    pub fn set(&mut self, switch: Entity, is_sheltered: bool) {
        let is_news = if is_sheltered { self.all.insert(switch) } else { self.all.remove(&switch) };
        self.changed.extend(is_news.then_some(switch));
    }
}
