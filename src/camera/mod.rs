//! A lens whose four values all act, and a camera placed by eye, target and up.

mod apply;
mod far_plane;
mod lens;
mod viewpoint;

use bevy::prelude::*;

pub use lens::{Aspect, Lens, Optics};
pub use viewpoint::Viewpoint;

use crate::{
    engine::DrawnWith,
    schedule::{self, LamplighterSystems},
};

/// Applies each [`Lens`] and [`Viewpoint`] to its camera.
#[derive(Default)]
pub struct LensPlugin;

impl Plugin for LensPlugin {
    fn build(&self, app: &mut App) {
        schedule::configure(app);
        app.register_type::<(Lens, Viewpoint)>()
            .add_plugins(DrawnWith::plugin)
            .init_resource::<apply::Lenses>()
            .add_observer(apply::release)
            .add_systems(
                PostUpdate,
                (
                    (viewpoint::place, apply::accept, apply::letterbox)
                        .chain()
                        .in_set(LamplighterSystems::Cameras),
                    apply::project.in_set(LamplighterSystems::Lens),
                    apply::fit_frusta.in_set(LamplighterSystems::Frusta),
                ),
            );
    }
}
