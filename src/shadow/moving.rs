//! The maps of moving lamps. Each is traced again when it lags enough to show, the worst first.

use bevy::{
    math::FloatOrd,
    platform::{
        collections::{HashMap, HashSet},
        time::Instant,
    },
    shape::IntersectsVolume,
};

use super::{
    atlas::Atlas,
    changes::few,
    chart::{Chart, ZOOM_STEPS},
    lag::Traced,
    newcomers::{greet, is_near},
    scene::Scene,
    tile::{Live, Tile, usual_texels},
    tracing::Tracing,
    workers::Workers,
};
use crate::index::{Displacement, Record, Slot, Wanted};

/// The largest tile sizes, for how many lamps at most, and up to how many of their ranges from a camera.
const DETAIL: [(u32, usize, f32); 2] = [(512, 2, 1.5), (32, 8, 1.5)];
const LEAST: u32 = 16;
/// The share of the table that one map may take, while it and the next are both there.
const SHARE: f32 = 0.025;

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

    pub fn lives(&self, scene: &Scene) -> impl Iterator<Item = (Slot, Live)> {
        self.lamps.iter().filter_map(|(&slot, it)| {
            Some((slot, it.as_ref()?.live(&scene.index.lamp(slot)?, scene)))
        })
    }

    /// Traces until the deadline. `count` is for how many lamps: those that matter most.
    pub fn trace(&mut self, scene: &Scene, tiles: &mut Atlas, count: usize, deadline: Instant) {
        self.is_behind = false;
        self.note_changes(scene);
        let chosen = self.choose(scene, tiles, count);
        let untraced = chosen
            .iter()
            .copied()
            .filter(|it| self.lamps[&it.0].is_none() && is_near(&it.1, scene));
        for tracing in greet(untraced.collect(), scene, tiles) {
            self.lamps.insert(tracing.slot, Some(Traced::of(&tracing, None, scene)));
        }
        let finished = self.workers.finished();
        self.store(finished, scene, tiles);
        let mut due = self.due(&chosen, scene, tiles.room());
        loop {
            while self.workers.has_room_for_coarse()
                && let Some((_, slot, lamp, size)) = due.pop()
            {
                if !self.workers.is_tracing(slot) && !scene.blockers.awaits(lamp.bounds()) {
                    self.workers.add(Tracing::new(slot, lamp, scene, size));
                    self.lamps
                        .get_mut(&slot)
                        .into_iter()
                        .flatten()
                        .for_each(|it| it.begin_next(size));
                }
            }
            let finished = self.workers.run(deadline);
            self.store(finished, scene, tiles);
            if (due.is_empty() && self.workers.is_batch_empty()) || Instant::now() >= deadline {
                break;
            }
        }
        self.workers.hand_over();
        self.is_behind |= !(due.is_empty() && self.workers.is_idle());
    }

    fn note_changes(&mut self, scene: &Scene) {
        let changes = few(scene.blockers.changes());
        for (&slot, traced) in &mut self.lamps {
            let Some(traced) = traced else { continue };
            let reaches = |it: Record| changes.iter().any(|change| change.intersects(&it.bounds()));
            traced.is_outdated |=
                !changes.is_empty() && scene.index.lamp(slot).is_some_and(reaches);
            traced.grow_older();
        }
    }

    fn store(&mut self, finished: Vec<Tracing>, scene: &Scene, tiles: &mut Atlas) {
        for done in finished {
            // The old tile is from another place, and so must not fade out.
            tiles.spoil(done.slot);
            tiles.insert(&done);
            let traced = self.lamps.entry(done.slot).or_default();
            // It may be on its way to a finer one.
            self.is_behind |= traced.as_ref().is_some_and(|it| it.size != done.chart.size);
            *traced = Some(Traced::of(&done, traced.as_ref(), scene));
        }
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
        for (slot, traced) in self.lamps.extract_if(|slot, _| !kept.contains(slot)) {
            // A lamp that has come to rest keeps its tile: for good, or until it is traced as a fixed one.
            if !scene.index.is_fixed(slot) {
                tiles.remove(slot, Tile::default());
            } else if !self.workers.is_tracing(slot)
                && traced.is_some_and(|it| it.is_exact_for(&scene.index.fixed_lamp(slot)))
            {
                tiles.vouch_for(slot);
            }
        }
        self.workers.cancel(|it| !self.lamps.contains_key(&it));
        let chosen = chosen.into_iter().filter_map(|slot| Some((slot, scene.index.lamp(slot)?)));
        let chosen: Vec<_> = chosen.collect();
        for &(slot, lamp) in &chosen {
            let entry = self.lamps.entry(slot).or_default();
            let Some(traced) = entry else { continue };
            if scene.viewers.is_origin_shift(lamp.position() - traced.lamp.position()) {
                traced.shift_to(lamp);
            } else if traced.is_useless_for(&lamp, scene) {
                *entry = None;
                tiles.remove(slot, Tile::default());
            } else if !traced.gives_up_next(&lamp, scene) {
                continue;
            }
            self.workers.cancel(|it| it == slot);
        }
        chosen
    }

    /// With their lags and sizes, the worst last.
    fn due(
        &self,
        chosen: &[(Slot, Record)],
        scene: &Scene,
        room: f32,
    ) -> Vec<(FloatOrd, Slot, Record, u32)> {
        let due = chosen.iter().enumerate().filter_map(|(rank, &(slot, lamp))| {
            let Some(traced) = self.lamps.get(&slot)? else {
                return Some((FloatOrd(1e30 / (rank + 1) as f32), slot, lamp, LEAST));
            };
            let detail = DETAIL.iter().find(|it| rank < it.1 && scene.distance(&lamp) < it.2);
            let size =
                detail.map_or(LEAST, |it| size_for(&lamp, it.0.min(traced.affordable), room));
            let lag = traced.lag(&lamp, size, scene);
            (lag > 1.0).then_some((FloatOrd(lag), slot, lamp, size))
        });
        let mut due: Vec<_> = due.collect();
        due.sort_unstable_by_key(|it| it.0);
        due
    }
}

/// Up to `most`. A beam has the detail of any other lamp with fewer cells, and so keeps up as it turns.
fn size_for(lamp: &Record, most: u32, room: f32) -> u32 {
    let needed = DETAIL[0].0 * ZOOM_STEPS / Chart::new(lamp, most).zoom;
    let sizes =
        std::iter::successors(Some(most.min(needed.next_power_of_two())), |it| Some(it / 2));
    sizes.take_while(|&it| it > LEAST).find(|&it| usual_texels(it) < SHARE * room).unwrap_or(LEAST)
}
