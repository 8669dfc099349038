//! Moving the clock by a frame, in integers, so that the result does not depend on the frame steps.

use bevy::prelude::*;
use jiff::Timestamp;

use super::{
    Daylight, Pace, Site, WorldClock,
    micros::{DAY, EARLIEST, LATEST, Micros, SECOND},
};
use crate::problem::LastGood;

const ATTOS_PER_MICRO: i128 = 1_000_000_000_000;
/// A frame that spans more days and nights than this takes the rest at their mean pace.
const MOST_STRETCHES: usize = 64;

/// One day or one night, cut off a day either side of where it was asked for.
#[derive(Clone)]
pub(super) struct Stretch {
    site: Site,
    span: std::ops::Range<Micros>,
    is_day: bool,
}

impl Stretch {
    fn around(time: Micros, site: &Site) -> Self {
        let crossings = |from, to| site.crossings(Daylight::SUNSET, from, to).map(|(at, _)| at);
        let start = crossings(time - DAY, time).last().unwrap_or(time - DAY);
        let end = crossings(time, time + DAY).next().unwrap_or(time + DAY);
        Self { site: *site, span: start..end, is_day: site.sun_elevation(time) >= Daylight::SUNSET }
    }
}

pub(super) fn advance(
    time: Res<Time<Virtual>>,
    site: Res<LastGood<Site>>,
    mut clock: ResMut<WorldClock>,
    mut stretch: Local<Option<Stretch>>,
) {
    // A clock that is new or loaded chooses where the game begins; nothing is passed on the way.
    if clock.unannounced.0.is_none() {
        if clock.pace == Pace::SystemClock && !clock.paused {
            clock.follow_system(&site);
        }
        clock.unannounced.0 = Some(0);
    }
    let nanos = time.delta().as_nanos() as u64;
    if nanos == 0 {
        return;
    }
    clock.play = clock.play.saturating_add(nanos);
    let before = clock.attos();
    let left = clock.glide_by(nanos);
    if left > 0 && !clock.paused {
        match clock.pace {
            Pace::DayLength(length) => {
                let rate = clock.attos_per_nano(DAY, length);
                clock.run(left, rate);
            }
            Pace::DayAndNight { day, night } => {
                clock.run_day_and_night(left, [night, day], &site, &mut stretch);
            }
            Pace::SystemClock => clock.follow_system(&site),
        }
    }
    clock.rate = (clock.attos() - before) as f64 / (nanos as f64 * 1e9);
    if clock.rate <= 0.0 {
        clock.run_start = clock.now;
    }
}

impl WorldClock {
    fn attos(&self) -> i128 {
        i128::from(self.now) * ATTOS_PER_MICRO + i128::from(self.carry)
    }

    fn follow_system(&mut self, site: &Site) {
        let now = Timestamp::now().as_microsecond() + site.offset();
        self.move_to(now.clamp(EARLIEST, LATEST), 0);
    }

    /// The rate at which `world` passes in `seconds` of play, at the clock's speed.
    fn attos_per_nano(&self, world: Micros, seconds: f64) -> i128 {
        (world as f64 / SECOND as f64 / seconds * self.speed * 1e9).round() as i128
    }

    fn run(&mut self, nanos: u64, attos_per_nano: i128) {
        let limit = |time: Micros| i128::from(time) * ATTOS_PER_MICRO;
        let step = attos_per_nano.saturating_mul(nanos.into());
        let attos = self.attos().saturating_add(step).clamp(limit(EARLIEST), limit(LATEST));
        let carry = attos.rem_euclid(ATTOS_PER_MICRO) as u64;
        self.move_to(attos.div_euclid(ATTOS_PER_MICRO) as Micros, carry);
    }

    /// Advances the glide, if any, and returns the nanoseconds that it did not need.
    fn glide_by(&mut self, nanos: u64) -> u64 {
        let Some(mut glide) = self.glide else { return nanos };
        let used = nanos.min(glide.duration.saturating_sub(glide.elapsed));
        glide.elapsed += used;
        self.glide = (glide.elapsed < glide.duration).then_some(glide);
        let t = self.glide.map_or(1.0, |glide| glide.elapsed as f64 / glide.duration as f64);
        let way = (glide.to - glide.from) as f64 * t * t * (3.0 - 2.0 * t);
        self.move_to(glide.from + way as Micros, 0);
        nanos - used
    }

    /// Changes rate exactly at each sunrise and sunset. `lengths` are of night and day.
    fn run_day_and_night(
        &mut self,
        mut nanos: u64,
        lengths: [f64; 2],
        site: &Site,
        known: &mut Option<Stretch>,
    ) {
        for _ in 0..MOST_STRETCHES {
            known.take_if(|known| known.site != *site || !known.span.contains(&self.now));
            let Stretch { span, is_day, .. } =
                known.get_or_insert_with(|| Stretch::around(self.now, site));
            let world = (span.end - span.start).min(DAY);
            let rate = self.attos_per_nano(world, lengths[usize::from(*is_day)]);
            let exit = match rate.signum() {
                0 => return,
                1 => i128::from(span.end) * ATTOS_PER_MICRO,
                _ => i128::from(span.start) * ATTOS_PER_MICRO - 1,
            };
            let to_exit = exit.abs_diff(self.attos()).div_ceil(rate.unsigned_abs());
            let step = to_exit.min(nanos.into()) as u64;
            self.run(step, rate);
            nanos -= step;
            if nanos == 0 {
                return;
            }
        }
        self.run(nanos, self.attos_per_nano(DAY, lengths[0] + lengths[1]));
    }
}
