//! Changing a game's own component for the renderer's eyes only.
//!
//! The change is made in `Last` and undone in `First`, so the game's systems always read and write
//! their own values, and nothing compounds from frame to frame.

use bevy::{ecs::component::Mutable, prelude::*};

/// The values to give back.
#[derive(Resource)]
pub(crate) struct Overlay<C: Component>(Vec<(Entity, C)>);

impl<C: Component<Mutability = Mutable> + Clone> Overlay<C> {
    pub fn plugin(app: &mut App) {
        app.insert_resource(Self(Vec::new())).add_systems(First, Self::undo);
    }

    /// The component, to be changed until the next frame begins.
    pub fn edit<'a>(&mut self, entity: Entity, component: Mut<'a, C>) -> &'a mut C {
        self.0.push((entity, component.clone()));
        component.into_inner()
    }

    fn undo(mut overlay: ResMut<Self>, mut components: Query<&mut C>) {
        for (entity, own) in overlay.0.drain(..) {
            if let Ok(mut component) = components.get_mut(entity) {
                *component = own;
            }
        }
    }
}
