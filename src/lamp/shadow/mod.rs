//! Lamp light stops at walls: each lamp keeps a small map of how far it can see.

mod blockers;
mod plan;
mod tile;
mod tiles;
mod tracking;

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};

pub(super) use blockers::clearance;
pub(crate) use tile::{ADDRESS_SHIFT, GRAIN, SIZE_SHIFT, ZOOM_STEPS};

use super::{LampStore, require_store, store::update_index};
use crate::{cameras::Viewers, schedule::LamplighterSystems};

/// Makes lamp light stop at each [`LampBlocker`].
#[derive(Default)]
pub struct LampShadowPlugin;

impl Plugin for LampShadowPlugin {
    fn build(&self, app: &mut App) {
        require_store(app);
        app.register_type::<(LampBlocker, NotLampBlocker)>();
        if app.world().contains_resource::<Assets<Mesh>>() {
            let systems = (tracking::track, update).chain().after(update_index);
            app.add_systems(PostUpdate, systems.in_set(LamplighterSystems::Index));
        }
    }
}

/// The visible meshes on and below this entity stop lamp light, from both sides.
///
/// It is meant for things that seldom move. A mesh must keep its data in the main world, as meshes
/// do by default. Skinned meshes are passed over, and so are a lamp's own housing and post: the
/// triangles that pass within half a metre of it and lie that close to its vertical line.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct LampBlocker;

/// Lets lamp light through the meshes on and below this entity, although a [`LampBlocker`] is above.
/// The [shadow maps](LampShadows::shadow_maps) are Bevy's, and obey `NotShadowCaster` instead.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct NotLampBlocker;

/// Settings for the shadows of lamps. They cost nothing until there is a [`LampBlocker`].
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct LampShadows {
    /// Whether blockers stop light.
    pub enabled: bool,
    /// The most GPU memory for shadows, 128 MB by default. When it runs short, detail falls, and in
    /// the end the farthest lamps go without.
    pub max_bytes: usize,
    /// About how long each frame may spend on blockers and fixed lamps. 3 ms by default.
    pub frame_budget: Duration,
    /// How many moving lamps stop at blockers: those that matter most. 64 by default.
    pub moving_lamps: usize,
    /// How many lamps use Bevy's shadow maps, which show moving things too and work on every
    /// material. Each draws the scene up to six more times. 2 by default; WebGL2 has none.
    pub shadow_maps: usize,
}

impl Default for LampShadows {
    fn default() -> Self {
        Self {
            enabled: true,
            max_bytes: 128_000_000,
            frame_budget: Duration::from_millis(3),
            moving_lamps: 64,
            shadow_maps: 2,
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Shadows {
    pub blockers: blockers::Blockers,
    pub tiles: tiles::Tiles,
    plan: plan::Plan,
}

impl Shadows {
    pub fn is_settled(&self) -> bool {
        self.blockers.is_built() && (!self.is_drawn() || self.plan.is_done())
    }

    /// Whether the shaders have any shadows to look up.
    pub fn is_drawn(&self) -> bool {
        self.tiles.table.uploaded && !self.blockers.is_empty()
    }

    /// Forgets every tile. They are traced again if there are blockers.
    pub fn clear(&mut self) {
        self.tiles.clear();
        self.plan = default();
    }
}

fn update(
    mut shadows: ResMut<Shadows>,
    mut store: ResMut<LampStore>,
    settings: Res<LampShadows>,
    meshes: Res<Assets<Mesh>>,
    viewers: Viewers,
) {
    let deadline = Instant::now() + settings.frame_budget.min(Duration::from_secs(60));
    let changes = shadows.blockers.build(&meshes, deadline);
    if shadows.tiles.set_max_bytes(settings.max_bytes) || !shadows.is_drawn() {
        shadows.clear();
    }
    let displaced = std::mem::replace(&mut store.displaced, shadows.is_drawn().then(Vec::new));
    if !shadows.is_drawn() {
        return;
    }
    let Shadows { blockers, tiles, plan } = &mut *shadows;
    plan.invalidate(&displaced.unwrap_or_default(), &changes, &store, tiles);
    plan.trace_fixed(&store, blockers, tiles, &viewers, deadline);
    plan.trace_moving(&store, blockers, tiles, &viewers, settings.moving_lamps);
    tiles.flush();
}
