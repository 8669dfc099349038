//! Changing a game's own component for the renderer's eyes only.
//!
//! The change lasts only while the renderer extracts, and the component's change tick is given back
//! with its value. So the game sees neither, and nothing compounds from frame to frame.
//!
//! Test: `host_daylight::dimming_and_switching_change_nothing_that_a_game_watches`

use bevy::{
    ecs::{change_detection::Tick, component::Mutable},
    prelude::*,
};

use super::extraction::{self, AfterExtraction, BeforeExtraction};
use crate::schedule::LamplighterSystems;

/// For systems of [`LamplighterSystems::Dim`] in [`BeforeExtraction`].
#[derive(Resource)]
pub(crate) struct Overlay<C: Component> {
    /// What to give back, oldest first.
    own: Vec<(Entity, C, Tick)>,
    /// Those of which the renderer has a changed value.
    edited: Vec<Entity>,
}

impl<C: Component<Mutability = Mutable> + Clone> Overlay<C> {
    pub fn plugin(app: &mut App) {
        extraction::require(app);
        app.insert_resource(Self { own: Vec::new(), edited: Vec::new() })
            .add_systems(BeforeExtraction, Self::release.before(LamplighterSystems::Dim))
            .add_systems(AfterExtraction, Self::undo);
    }

    /// The component, to be changed for this frame.
    pub fn edit<'a>(&mut self, entity: Entity, component: Mut<'a, C>) -> &'a mut C {
        self.edited.push(entity);
        self.own.push((entity, component.clone(), component.last_changed()));
        component.into_inner()
    }

    /// Has the renderer read again what was changed in the last frame, in case it no longer is.
    fn release(mut overlay: ResMut<Self>, mut components: Query<&mut C>) {
        let Self { own, edited } = &mut *overlay;
        for entity in edited.drain(..) {
            if let Ok(mut component) = components.get_mut(entity) {
                own.push((entity, component.clone(), component.last_changed()));
                component.set_changed();
            }
        }
    }

    fn undo(mut overlay: ResMut<Self>, mut components: Query<&mut C>) {
        for (entity, own, changed) in overlay.own.drain(..).rev() {
            if let Ok(mut component) = components.get_mut(entity) {
                *component = own;
                component.set_last_changed(changed);
            }
        }
    }
}
