//! Ready-made things with lamps, as hierarchies of shapes.

mod car;
mod lamp_post;
mod parts;

use bevy::{camera::visibility::RenderLayers, prelude::*};

pub use car::Car;
pub use lamp_post::LampPost;

use crate::{
    schedule::{self, LamplighterSystems},
    shape::BuildShapes,
};

/// Builds each [`LampPost`] and [`Car`], and builds it again when it changes.
#[derive(Default)]
pub struct PropPlugin;

impl Plugin for PropPlugin {
    fn build(&self, app: &mut App) {
        schedule::configure(app);
        app.register_type::<(LampPost, Car, parts::IsPart)>()
            .init_resource::<parts::Paints>()
            .add_observer(parts::on_losing::<LampPost>(|part| part.try_despawn()))
            .add_observer(parts::on_losing::<Car>(|part| part.try_despawn()))
            .add_observer(parts::on_losing::<RenderLayers>(|part| {
                _ = part.try_remove::<RenderLayers>()
            }))
            .add_systems(
                PostUpdate,
                (parts::assemble::<LampPost>, parts::assemble::<Car>)
                    .chain()
                    .before(BuildShapes)
                    .in_set(LamplighterSystems::Build),
            );
    }
}
