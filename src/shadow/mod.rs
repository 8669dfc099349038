//! What each lamp sees: a small map of how far its light goes in each direction.

mod atlas;
mod plan;
mod settings;
mod tile;

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};

pub use settings::LampShadows;
pub(crate) use tile::{GRAIN, Tile, ZOOM_STEPS};

use crate::{
    blocker::{self, Blockers, LampBlocker, NotLampBlocker, TakeBlockers},
    index::{self, LampIndex, RebuildIndex},
    packing::{Patch, Table},
    quality::Quality,
    schedule::LamplighterSystems,
    switch::Gains,
    viewers::Viewers,
};

/// Makes lamp light stop at each [`LampBlocker`].
#[derive(Default)]
pub struct LampShadowPlugin;

impl Plugin for LampShadowPlugin {
    fn build(&self, app: &mut App) {
        require(app);
        app.register_type::<(LampBlocker, NotLampBlocker)>();
        if app.world().contains_resource::<Assets<Mesh>>() {
            let systems = (set_deadline.before(TakeBlockers), trace.after(TakeBlockers));
            app.add_plugins(blocker::plugin).add_systems(
                PostUpdate,
                systems.after(RebuildIndex).in_set(LamplighterSystems::Index),
            );
        }
    }
}

/// Sets up the resources that the other plugins read, so that each works without this one.
pub(crate) fn require(app: &mut App) {
    index::require(app);
    app.register_type::<LampShadows>()
        .init_resource::<LampShadows>()
        .init_resource::<Blockers>()
        .init_resource::<Shadows>();
}

#[derive(Resource, Default)]
pub(crate) struct Shadows {
    tiles: atlas::Atlas,
    /// `None` while the shaders have no shadows to look up.
    plan: Option<plan::Plan>,
}

impl Shadows {
    pub fn is_drawn(&self) -> bool {
        self.plan.is_some()
    }

    pub fn is_settled(&self) -> bool {
        self.plan.as_ref().is_none_or(plan::Plan::is_done)
    }

    /// Starts tracing, for a texture of `capacity` texels.
    pub fn upload_up_to(&mut self, capacity: u32) {
        self.tiles.table.upload_up_to(capacity);
        self.tiles.device_capacity = self.tiles.device_capacity.min(capacity);
    }

    pub fn table(&self) -> &Table<u32> {
        &self.tiles.table
    }

    pub fn take_patches(&mut self) -> Vec<Patch<u32>> {
        self.tiles.table.take_patches()
    }

    /// The address of the first lamp's [`Tile`], and for how many lamps there is one.
    pub fn directory(&self) -> (u32, u32) {
        (self.tiles.place.start, self.tiles.directory.len().min(self.tiles.place.len))
    }

    /// Forgets every tile. They are traced again if there are blockers.
    pub fn clear(&mut self) {
        self.tiles.clear();
        self.plan = None;
    }
}

fn set_deadline(mut blockers: ResMut<Blockers>, settings: Res<LampShadows>) {
    let budget = settings.frame_budget.min(Duration::from_secs(60));
    blockers.deadline = settings.enabled.then(|| Instant::now() + budget);
}

fn trace(
    mut shadows: ResMut<Shadows>,
    (index, blockers, gains, viewers): (Res<LampIndex>, Res<Blockers>, Res<Gains>, Res<Viewers>),
    (settings, quality): (Res<LampShadows>, Res<Quality>),
) {
    let settings = settings.at(*quality);
    let deadline =
        blockers.deadline.filter(|_| shadows.tiles.table.is_uploaded && !blockers.is_empty());
    let fits = |shadows: &mut Shadows| {
        shadows.tiles.cover(index.tables().0.len());
        shadows.tiles.flush()
    };
    if shadows.tiles.set_max_bytes(settings.max_bytes) || deadline.is_none() || !fits(&mut shadows)
    {
        shadows.clear();
    }
    let Some(deadline) = deadline.filter(|_| fits(&mut shadows)) else { return };
    let Shadows { tiles, plan } = &mut *shadows;
    let plan = plan.get_or_insert_default();
    plan.invalidate(blockers.changes(), &index, tiles);
    plan.trace_fixed(&index, &blockers, tiles, &viewers, deadline);
    plan.trace_moving(&index, &blockers, tiles, (&gains, &viewers), settings.moving_lamps);
    tiles.flush();
}
