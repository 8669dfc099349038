//! How far a moving lamp's map is behind it, and how fine a map can keep up.

use bevy::{math::Affine3A, prelude::*};

use super::{scene::Scene, sweep::COARSE, tile::Live, tracing::Tracing};
use crate::{blocker::Movers, index::Record};

/// The radians by which a shadow may lag, as a camera sees it.
const TOLERANCE: f32 = 0.01;
/// A lag counts double after so many frames, so that every lamp has its turn.
const PATIENCE: u32 = 16;
/// How many times as long a map of twice the size takes. Edges are much of the work, so it is not four.
const FINER: f32 = 3.0;
/// In ranges. A lamp that gets further than this from its map needs a quicker one.
const MOST_DRIFT: f32 = 0.03;
/// Among things that move against each other, a finer map would have them shade themselves as it lags.
const FORGIVING: u32 = 128;

/// A moving lamp's map.
pub(super) struct Traced {
    pub lamp: Record,
    pub size: u32,
    movers: Movers,
    /// The size that the next may have.
    pub affordable: u32,
    /// The last size that was traced in time.
    proven: u32,
    frames_ago: u32,
    /// While the next is being traced: what that was when it was begun, and its size.
    next: Option<(u32, u32)>,
    pub is_outdated: bool,
}

impl Traced {
    pub fn new(lamp: Record, size: u32) -> Self {
        let (affordable, (movers, frames_ago, next, is_outdated)) =
            (size.max(FORGIVING), default());
        Self { lamp, size, movers, affordable, proven: COARSE, frames_ago, next, is_outdated }
    }

    /// For a tracing that has just ended, and takes over from the `last`.
    pub fn of(done: &Tracing, last: Option<&Self>, scene: &Scene) -> Self {
        let (size, movers) = (done.chart.size, done.movers);
        let new = Self { movers, ..Self::new(done.lamp, size) };
        let Some((last, lamp)) = last.zip(scene.index.lamp(done.slot)) else { return new };
        let frames = last.next.map_or(0, |(begun, _)| last.frames_ago - begun);
        let drift = new.drift(&lamp, scene);
        // One frame is as quick as another thread can be.
        let outrun = if frames > 1 { drift / MOST_DRIFT } else { 0.0 };
        let strain = |size| outrun.max(frames as f32 / most_frames(size));
        let affordable = match in_tolerances(drift, &lamp, scene) {
            lag if lag * FINER < 1.0 || strain(2 * size) * FINER <= 1.0 => {
                last.affordable.max(2 * size)
            }
            lag if lag > 1.0 && strain(size) > 1.0 => size / 2,
            _ => size,
        };
        let most = if movers.is_mixed { FORGIVING } else { u32::MAX };
        let proven = if strain(size) <= 1.0 { size } else { last.proven.min(size / 2) };
        Self { affordable: affordable.min(most), proven, is_outdated: last.is_outdated, ..new }
    }

    /// For a shift of the origin, with which the walls have come along.
    pub fn shift_to(&mut self, lamp: Record) {
        (self.lamp, self.movers, self.is_outdated) = (lamp, default(), true);
    }

    /// Whether the lamp has left all that the map holds behind.
    pub fn is_useless_for(&self, lamp: &Record, scene: &Scene) -> bool {
        let place = self.back(scene).transform_point3a(lamp.position());
        place.distance(self.lamp.position()) > lamp.range()
    }

    pub fn begin_next(&mut self, size: u32) {
        (self.next, self.is_outdated) = (Some((self.frames_ago, size)), false);
    }

    /// Returns true, and asks for a quick map, if a fine one is overdue and the lag shows. With no
    /// threads, one that is begun as a lamp sets off would take seconds.
    pub fn gives_up_next(&mut self, lamp: &Record, scene: &Scene) -> bool {
        let is_overdue = |&mut (begun, size): &mut (u32, u32)| {
            size > COARSE && (self.frames_ago - begun) as f32 > most_frames(size)
        };
        let shows =
            self.next.is_some() && in_tolerances(self.drift(lamp, scene), lamp, scene) > 1.0;
        let Some((_, size)) = self.next.take_if(|it| shows && is_overdue(it)) else { return false };
        (self.affordable, self.is_outdated) = (self.proven.clamp(COARSE, size / 2), true);
        true
    }

    pub fn grow_older(&mut self) {
        self.frames_ago = self.frames_ago.saturating_add(1);
    }

    /// Whether tracing it again would change nothing.
    pub fn is_exact_for(&self, lamp: &Record) -> bool {
        !self.is_outdated && self.lamp.shadow_key() == lamp.shadow_key()
    }

    /// In tolerances, for a map that should be of this size.
    pub fn lag(&self, lamp: &Record, size: u32, scene: &Scene) -> f32 {
        let is_altered = (self.lamp.audience, self.lamp.radius()) != (lamp.audience, lamp.radius());
        // A lamp that has stopped ends with the map that it can keep at rest.
        let has_stopped = self.frames_ago > 2 * PATIENCE && !self.is_exact_for(lamp);
        let is_due = self.is_outdated || is_altered || has_stopped || self.size != size;
        in_tolerances(self.drift(lamp, scene) + if is_due { 0.02 } else { 0.0 }, lamp, scene)
            * (1.0 + self.frames_ago as f32 / PATIENCE as f32)
            * if scene.is_seen(lamp) { 1.0 } else { 0.2 }
    }

    /// How far the lamp's shadows have moved since, in its ranges.
    fn drift(&self, lamp: &Record, scene: &Scene) -> f32 {
        let by_way_of = |back: Affine3A| {
            let moved = self.lamp.position().distance(back.transform_point3a(lamp.position()));
            let turned = self.lamp.direction().distance(back.transform_vector3a(lamp.direction()));
            moved / lamp.range() + 0.2 * turned
        };
        let past_the_rest = if self.movers.is_mixed { by_way_of(Affine3A::IDENTITY) } else { 0.0 };
        let widened = (self.lamp.range() / lamp.range() - 1.0).abs()
            + (self.lamp.outer().0 - lamp.outer().0).abs();
        by_way_of(self.back(scene)).max(past_the_rest) + widened
    }

    /// From the world as it is to the world of the map.
    fn back(&self, scene: &Scene) -> Affine3A {
        self.movers.anchor.and_then(|it| scene.blockers.back_to(&it)).unwrap_or_default()
    }

    /// What a shader needs to read the map for the lamp as it is now.
    pub fn live(&self, lamp: &Record, scene: &Scene) -> Live {
        Live::of(&self.lamp, lamp.position(), self.back(scene))
    }
}

fn in_tolerances(ranges: f32, lamp: &Record, scene: &Scene) -> f32 {
    ranges / scene.distance(lamp).max(0.1) / TOLERANCE
}

/// That a map may take. Below 256 cells the bars of a railing break up, which is worse than a lag.
fn most_frames(size: u32) -> f32 {
    match size {
        512.. => 4.0,
        256.. => 12.0,
        _ => 8.0,
    }
}
