//! One shape on a plain background, with every step of the pipeline open to change.

mod model;
mod paint;
mod pose;
mod preset;

use bevy::{camera::visibility::NoFrustumCulling, prelude::*};
use bevy_lamplighter::prelude::*;

pub use model::{Model, Subject};
pub use paint::{Filter, Paint, Texture, Winding, Wrap};
pub use pose::{Axis, Order, Pose};
pub use preset::Preset;

use super::{InScene, Rebuild};

pub fn plugin(app: &mut App) {
    app.init_resource::<Workbench>().init_resource::<Texture>().add_systems(
        Update,
        (model::rebuild, model::match_lines, paint::repaint, pose::advance, pose::place)
            .chain()
            .after(Rebuild)
            .run_if(any_with_component::<Exhibit>),
    );
}

#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub struct Workbench {
    pub model: Model,
    pub paint: Paint,
    pub pose: Pose,
}

/// The shape. It remembers what it was last made from.
#[derive(Component)]
pub struct Exhibit {
    model: Option<Model>,
    paint: Option<(Paint, Subject)>,
    /// The wireframe and the normals.
    lines: [Entity; 2],
}

/// The nth factor of the model matrix. Each is an entity, the child of the one before, so Bevy
/// multiplies them exactly, where one `Transform` could not hold the shear.
#[derive(Component)]
struct Factor(usize);

pub fn spawn(world: &mut World) {
    let outer = world.spawn((InScene, Factor(0))).id();
    let inner = (1..3).fold(outer, |parent, index| {
        world
            .spawn((Factor(index), ChildOf(parent), Transform::default(), Visibility::default()))
            .id()
    });
    let lines = [Color::BLACK, Color::srgb(0.1, 0.25, 0.9)].map(|color| {
        // Blending has them drawn after the faces.
        let material = MeshMaterial3d::<LampMaterial>(world.add_asset(LampMaterial {
            unlit: true,
            alpha_mode: AlphaMode::Blend,
            ..color.into()
        }));
        // A little outside the faces, which would otherwise hide half of each line.
        world
            .spawn((
                ChildOf(inner),
                material,
                Transform::from_scale(Vec3::splat(1.003)),
                NoFrustumCulling,
            ))
            .id()
    });
    world.entity_mut(inner).insert((Exhibit { model: None, paint: None, lines }, NoFrustumCulling));
}
