//! The saved form of the clock.

use jiff::civil::DateTime;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{
    micros::{check_year, to_date_time, to_micros},
    time::{Glide, Pace, WorldClock},
};
use crate::problem::{InvalidValue, require};

const VERSION: u32 = 1;

/// Unknown fields are let through, so that a later version is refused for its version.
#[derive(Serialize, Deserialize)]
struct SavedClock {
    version: u32,
    time: DateTime,
    attoseconds: u64,
    play_nanoseconds: u64,
    speed: f64,
    paused: bool,
    running_since: DateTime,
    rate: f64,
    pace: Pace,
    glide: Option<Glide>,
}

impl Serialize for WorldClock {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedClock::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for WorldClock {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        SavedClock::deserialize(deserializer)?.try_into().map_err(D::Error::custom)
    }
}

impl From<&WorldClock> for SavedClock {
    fn from(clock: &WorldClock) -> Self {
        Self {
            version: VERSION,
            time: clock.date_time(),
            attoseconds: clock.carry,
            play_nanoseconds: clock.play,
            speed: clock.speed,
            paused: clock.paused,
            running_since: to_date_time(clock.run_start),
            rate: clock.rate,
            pace: clock.pace,
            glide: clock.glide,
        }
    }
}

impl TryFrom<SavedClock> for WorldClock {
    type Error = InvalidValue;

    fn try_from(saved: SavedClock) -> Result<Self, InvalidValue> {
        require(saved.version == VERSION, "the saved clock's version", saved.version, "1")?;
        require(saved.rate.is_finite(), "the saved clock's rate", saved.rate, "finite")?;
        if let Some(glide) = saved.glide {
            check_year(glide.from)?;
            check_year(glide.to)?;
        }
        let mut clock = WorldClock::new(saved.time)?;
        clock.set_pace(saved.pace)?;
        clock.set_speed(saved.speed)?;
        Ok(Self {
            carry: saved.attoseconds,
            play: saved.play_nanoseconds,
            paused: saved.paused,
            glide: saved.glide,
            run_start: to_micros(saved.running_since),
            rate: saved.rate,
            ..clock
        })
    }
}
