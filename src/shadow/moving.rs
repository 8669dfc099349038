//! The maps of moving lamps. Each is traced again when it lags enough to show, the worst first.

use bevy::{
    math::{FloatOrd, Vec3A},
    platform::{
        collections::{HashMap, HashSet},
        time::Instant,
    },
    shape::IntersectsVolume,
};

use super::{
    atlas::Atlas,
    changes::few,
    newcomers::{greet, is_near},
    scene::Scene,
    tile::Tile,
    tracing::Tracing,
    workers::Workers,
};
use crate::index::{Displacement, Record, Slot, Wanted};

/// Tile sizes, for how many lamps at most, and up to how many of their ranges from a camera.
const DETAIL: [(u32, usize, f32); 2] = [(FINEST, 2, 0.5), (32, 8, 1.5)];
/// With a thread of its own, the larger takes no more frames than the smaller does without.
const FINEST: u32 = if bevy::tasks::cfg::multi_threaded!() { 128 } else { 64 };
const LEAST: u32 = 16;
/// The radians by which a shadow may lag, as a camera sees it.
const TOLERANCE: f32 = 0.01;
/// A lag counts double after so many frames, so that every lamp has its turn.
const PATIENCE: f32 = 16.0;

struct Traced {
    lamp: Record,
    size: u32,
    frames_ago: u32,
    is_outdated: bool,
}

impl Traced {
    fn new(lamp: Record, size: u32) -> Self {
        Self { lamp, size, frames_ago: 0, is_outdated: false }
    }

    /// In tolerances.
    fn lag(&self, lamp: &Record, size: u32, scene: &Scene) -> f32 {
        let moved = self.lamp.position().distance(lamp.position()) / lamp.range();
        let turned = 0.2 * self.lamp.direction().distance(lamp.direction());
        let widened = (self.lamp.range() / lamp.range() - 1.0).abs()
            + (self.lamp.outer().0 - lamp.outer().0).abs();
        let is_altered = (self.lamp.audience, self.lamp.radius()) != (lamp.audience, lamp.radius());
        let changed = if self.is_outdated || is_altered || self.size != size { 0.02 } else { 0.0 };
        let angle = (moved + turned + widened + changed) / scene.distance(lamp).max(0.1);
        angle / TOLERANCE
            * (1.0 + self.frames_ago as f32 / PATIENCE)
            * if scene.is_seen(lamp) { 1.0 } else { 0.2 }
    }
}

#[derive(Default)]
pub(super) struct Moving {
    /// `None` for one that has yet to be traced.
    lamps: HashMap<Slot, Option<Traced>>,
    workers: Workers,
    is_behind: bool,
}

impl Moving {
    pub fn is_done(&self) -> bool {
        !self.is_behind
    }

    pub fn outdate(&mut self) {
        self.workers.cancel(|_| true);
        self.lamps.values_mut().flatten().for_each(|it| it.is_outdated = true);
    }

    pub fn as_traced(&self) -> impl Iterator<Item = (Slot, Record)> {
        self.lamps.iter().filter_map(|(&slot, it)| Some((slot, it.as_ref()?.lamp)))
    }

    /// Traces until the deadline. `count` is for how many lamps: those that matter most.
    pub fn trace(&mut self, scene: &Scene, tiles: &mut Atlas, count: usize, deadline: Instant) {
        let chosen = self.choose(scene, tiles, count);
        let untraced = chosen
            .iter()
            .copied()
            .filter(|it| self.lamps[&it.0].is_none() && is_near(&it.1, scene));
        for tracing in greet(untraced.collect(), scene, tiles) {
            self.lamps.insert(tracing.slot, Some(Traced::new(tracing.lamp, tracing.chart.size)));
        }
        let mut due = self.due(&chosen, scene);
        loop {
            while self.workers.has_room_for_coarse()
                && let Some((_, slot, lamp, size)) = due.pop()
            {
                if !self.workers.is_tracing(slot) && !scene.blockers.awaits(lamp.bounds()) {
                    self.workers.add(Tracing::new(slot, lamp, scene, size));
                }
            }
            for done in self.workers.run(deadline) {
                // The old tile is from another place, and so must not fade out.
                tiles.spoil(done.slot);
                tiles.insert(&done);
                self.lamps.insert(done.slot, Some(Traced::new(done.lamp, done.chart.size)));
            }
            if (due.is_empty() && self.workers.is_batch_empty()) || Instant::now() >= deadline {
                break;
            }
        }
        self.workers.hand_over();
        self.is_behind = !(due.is_empty() && self.workers.is_idle());
    }

    /// The most important first.
    fn choose(&mut self, scene: &Scene, tiles: &mut Atlas, count: usize) -> Vec<(Slot, Record)> {
        for (slot, how) in scene.index.displaced() {
            if how == Displacement::SetOff {
                // The tile that it had at rest serves until it lags.
                let traced =
                    tiles.traced_as(slot).map(|it| Traced::new(it, tiles.tile(slot).size()));
                self.lamps.extend(
                    (traced.is_some() || tiles.tile(slot) == Tile::PENDING)
                        .then_some((slot, traced)),
                );
                tiles.note_traced(slot, 0);
            } else if !self.lamps.is_empty() {
                self.lamps.remove(&slot);
            }
            self.workers.cancel(|it| it == slot);
        }
        let wanted = Wanted { count, only_moving: true, audiences: u32::MAX };
        let chosen = scene.index.most_important(wanted, (&scene.gains, &scene.viewers), |it| {
            self.lamps.contains_key(&it)
        });
        let kept: HashSet<_> = chosen.iter().copied().collect();
        for (slot, _) in self.lamps.extract_if(|slot, _| !kept.contains(slot)) {
            // A lamp that has come to rest keeps its tile until it is traced as a fixed one.
            if !scene.index.is_fixed(slot) {
                tiles.remove(slot, Tile::default());
            }
        }
        self.workers.cancel(|it| !self.lamps.contains_key(&it));
        let chosen = chosen.into_iter().filter_map(|slot| Some((slot, scene.index.lamp(slot)?)));
        let chosen: Vec<_> = chosen.collect();
        for &(slot, lamp) in &chosen {
            let traced = self.lamps.entry(slot).or_default();
            let step =
                traced.as_ref().map_or(Vec3A::ZERO, |it| lamp.position() - it.lamp.position());
            // A map is of no use from afar, unless the walls have come along with the origin.
            let has_shifted = scene.viewers.is_origin_shift(step);
            if has_shifted || step.length() > lamp.range() {
                *traced =
                    has_shifted.then(|| Traced { is_outdated: true, ..Traced::new(lamp, LEAST) });
                self.workers.cancel(|it| it == slot);
                if !has_shifted {
                    tiles.remove(slot, Tile::default());
                }
            }
        }
        chosen
    }

    /// With their lags and sizes, the worst last.
    fn due(
        &mut self,
        chosen: &[(Slot, Record)],
        scene: &Scene,
    ) -> Vec<(FloatOrd, Slot, Record, u32)> {
        let changes = few(scene.blockers.changes());
        let due = chosen.iter().enumerate().filter_map(|(rank, &(slot, lamp))| {
            let Some(traced) = self.lamps.get_mut(&slot)? else {
                return Some((FloatOrd(1e30 / (rank + 1) as f32), slot, lamp, LEAST));
            };
            let detail = DETAIL.iter().find(|it| rank < it.1 && scene.distance(&lamp) < it.2);
            let size = detail.map_or(LEAST, |it| it.0);
            traced.frames_ago = traced.frames_ago.saturating_add(1);
            traced.is_outdated |= changes.iter().any(|it| it.intersects(&lamp.bounds()));
            let lag = traced.lag(&lamp, size, scene);
            (lag > 1.0).then_some((FloatOrd(lag), slot, lamp, size))
        });
        let mut due: Vec<_> = due.collect();
        due.sort_unstable_by_key(|it| it.0);
        due
    }
}
