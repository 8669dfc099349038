//! What each lamp sees: a small map of how far its light goes in each direction.

mod atlas;
mod casters;
mod cell;
mod changes;
mod chart;
mod foreground;
mod lag;
mod live;
mod moving;
mod newcomers;
mod penumbra;
mod plan;
mod plane;
mod raster;
mod sample;
mod scene;
mod settings;
mod standpoint;
mod survey;
mod sweep;
mod tile;
mod tracing;
mod workers;

use bevy::{camera::visibility::RenderLayers, platform::time::Instant, prelude::*};

pub use settings::LampShadows;
pub(crate) use {
    casters::{CASTER_CELLS, Caster},
    cell::OUTLINE_REACH,
    changes::few,
    chart::ZOOM_STEPS,
    plane::{Link, Plane},
    scene::Scene,
    tile::{GRAIN, LIVE, Live, PENDING, Tile},
};

use crate::{
    blocker::{self, Blockers, LampBlocker, NotLampBlocker, TakeBlockers, part_way_to},
    index::{self, Displacement, LampIndex, RebuildIndex},
    packing::{Patch, Table, Texel},
    quality::Quality,
    schedule::LamplighterSystems,
};

/// Makes lamp light stop at whatever casts the sun's shadow.
#[derive(Default)]
pub struct LampShadowPlugin;

impl Plugin for LampShadowPlugin {
    fn build(&self, app: &mut App) {
        require(app);
        app.register_type::<(LampBlocker, NotLampBlocker)>();
        if app.world().contains_resource::<Assets<Mesh>>() {
            let systems =
                (set_budget.before(TakeBlockers), trace.after(TakeBlockers)).in_set(TraceShadows);
            app.add_plugins(blocker::plugin).add_systems(
                PostUpdate,
                systems.after(RebuildIndex).in_set(LamplighterSystems::Index),
            );
        }
    }
}

/// Takes the blockers that are wanted, and traces the lamps' shadows.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TraceShadows;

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
    work: Option<Work>,
}

#[derive(Default)]
struct Work {
    /// Those of the cameras that look at the world.
    layers: RenderLayers,
    /// How many far lamps have come since every lamp last had a map.
    far_newcomers: usize,
    fixed: plan::Plan,
    moving: moving::Moving,
    casters: casters::Casters,
    live: live::LiveLamps,
}

impl Work {
    /// Has every lamp traced again. The tiles serve until then.
    fn begin_again(&mut self, layers: &RenderLayers, tiles: &mut atlas::Atlas) {
        (self.layers, self.fixed) = (layers.clone(), default());
        self.moving.outdate();
        tiles.outdate();
    }
}

impl Shadows {
    pub fn is_drawn(&self) -> bool {
        self.work.is_some()
    }

    pub fn is_settled(&self) -> bool {
        let is_done = |it: &Work| it.fixed.is_done(&self.tiles) && it.moving.is_done();
        self.work.as_ref().is_none_or(is_done) && !self.tiles.is_fading()
    }

    /// Starts tracing, for a texture of `capacity` texels.
    pub fn upload_up_to(&mut self, capacity: u32) {
        self.tiles.table.upload_up_to(capacity);
        self.tiles.device_capacity = self.tiles.device_capacity.min(capacity);
    }

    pub fn table(&self) -> &Table<Texel> {
        &self.tiles.table
    }

    pub fn take_patches(&mut self) -> Vec<Patch<Texel>> {
        self.tiles.table.take_patches()
    }

    /// The address of the first lamp's [`Tile`], and for how many lamps there is one.
    pub fn directory(&self) -> (u32, u32) {
        self.tiles.directory()
    }

    /// The address of the first [`Live`].
    pub fn live(&self) -> u32 {
        self.work.as_ref().map_or(0, |it| it.live.address())
    }

    /// Forgets every tile. They are traced again if there are blockers.
    pub fn clear(&mut self) {
        self.tiles.clear();
        self.work = None;
    }
}

fn set_budget(
    (mut blockers, index): (ResMut<Blockers>, Res<LampIndex>),
    (settings, quality): (Res<LampShadows>, Res<Quality>),
) {
    // A game's only lamp may be a flash that comes and goes.
    blockers.stop_lamps = settings.enabled && (index.len() > 0 || blockers.stop_lamps);
    blockers.deadline =
        (blockers.stop_lamps || blockers.hide_sky).then(|| Instant::now() + settings.frame_time());
    blockers.max_bytes = settings.at(*quality).bytes().1;
}

fn trace(
    mut shadows: ResMut<Shadows>,
    scene: Scene,
    settings: Res<LampShadows>,
    quality: Res<Quality>,
    time: Res<Time<Real>>,
) {
    let (settings, layers) = (settings.at(*quality), scene.world_cameras.layers());
    let is_wanted = scene.blockers.stop_lamps && (shadows.is_drawn() || !scene.blockers.is_empty());
    let deadline = scene.blockers.deadline.filter(|_| shadows.tiles.table.is_uploaded && is_wanted);
    let fits = |shadows: &mut Shadows| {
        shadows.tiles.cover(scene.index.tables().0.len());
        shadows.tiles.flush()
    };
    let is_resized = shadows.tiles.set_max_bytes(settings.bytes().0);
    if shadows.tiles.is_overfull() || deadline.is_none() || !fits(&mut shadows) {
        shadows.clear();
    }
    let Some(deadline) = deadline.filter(|_| fits(&mut shadows)) else { return };
    // However long the blockers have taken, lamps must not be left waiting.
    let deadline = deadline.max(Instant::now() + settings.frame_time() / 2);
    let Shadows { tiles, work } = &mut *shadows;
    let is_first = work.is_none();
    let work = work.get_or_insert_with(|| Work { layers: layers.clone(), ..default() });
    if is_resized || work.layers != *layers {
        work.begin_again(layers, tiles);
    }
    let Work { far_newcomers, fixed, moving, casters, live, .. } = work;

    casters.list(&scene, quality.pick(settings::CASTER_LAMPS));
    if !fixed.has_coarse_work() {
        *far_newcomers = 0;
    }
    // Lamps that were there before the level are as new to it as any.
    let new = match is_first {
        true => {
            let all = scene.index.all_fixed().map(|slot| (slot, Displacement::Came));
            newcomers::displace(all, &scene, tiles, far_newcomers)
        }
        false => newcomers::displace(scene.index.displaced(), &scene, tiles, far_newcomers),
    };
    newcomers::greet(new, &scene, tiles);
    fixed.invalidate(&scene, tiles, part_way_to(deadline, 4));
    moving.trace(&scene, tiles, settings.moving_lamps, part_way_to(deadline, 2));
    if !scene.blockers.has_backlog() {
        fixed.trace(&scene, tiles, deadline);
    }
    live.write(moving.lives(&scene), casters, &scene, tiles, time.delta_secs());
    tiles.flush();
}
