//! When the sun passes a given height.

use bevy::prelude::*;
use jiff::civil::DateTime;

use super::{
    Daylight, Site,
    micros::{DAY, HOUR, Micros, to_date_time, to_micros},
};

/// A moment at which one [`Phase`](super::Phase) of the day gives way to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
pub enum Crossing {
    /// The sun climbs past [`Daylight::DUSK`]. Night ends, and lamps go out.
    Dawn,
    /// The sun climbs past [`Daylight::SUNSET`]. Day begins.
    Sunrise,
    /// The sun sinks past [`Daylight::SUNSET`]. Day ends.
    Sunset,
    /// The sun sinks past [`Daylight::DUSK`]. Night begins, and lamps come on.
    Dusk,
}

impl Crossing {
    fn elevation(self) -> f32 {
        match self {
            Self::Dawn | Self::Dusk => Daylight::DUSK,
            Self::Sunrise | Self::Sunset => Daylight::SUNSET,
        }
    }
}

impl Site {
    /// The first such crossing after a wall-clock time. Near the poles that may be months away.
    /// `None` if there is none within a year, or the site is not valid.
    pub fn next(&self, crossing: Crossing, after: DateTime) -> Option<DateTime> {
        self.validate().ok()?;
        let from = to_micros(after);
        let rising = matches!(crossing, Crossing::Dawn | Crossing::Sunrise);
        let mut crossings = self.crossings(crossing.elevation(), from, from + 367 * DAY);
        crossings.find(|&(_, rises)| rises == rising).map(|(at, _)| to_date_time(at))
    }

    /// Each time in `(from, to]` at which the sun passes `elevation`, and whether it is rising.
    pub(super) fn crossings(
        &self,
        elevation: f32,
        from: Micros,
        to: Micros,
    ) -> impl Iterator<Item = (Micros, bool)> {
        let above = move |time| self.sun_elevation(time) >= elevation;
        let mut last = (from, above(from));
        let inner = self.checkpoints(from).skip_while(move |&time| time <= from);
        inner.take_while(move |&time| time < to).chain([to]).filter_map(move |time| {
            let ((mut early, was_above), mut late) = (last, time);
            last = (time, above(time));
            if last.1 == was_above {
                return None;
            }
            while late - early > 1 {
                let middle = early.midpoint(late);
                *if above(middle) == was_above { &mut early } else { &mut late } = middle;
            }
            Some((late, !was_above))
        })
    }

    /// Times between which the sun only climbs or only sinks: its highest and lowest, and every two
    /// hours besides, because close to a pole the season shifts those.
    fn checkpoints(&self, from: Micros) -> impl Iterator<Item = Micros> {
        (from.div_euclid(DAY) - 3..).flat_map(move |day| {
            let noon = self.noon(day * DAY);
            (0..12).map(move |step| noon + step * 2 * HOUR)
        })
    }
}
