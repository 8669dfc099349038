//! The weather and style of the sky.

use bevy::prelude::*;

use crate::problem::{Checked, InvalidValue, require};

/// The weather and style of the sky. A bad value is reported once, and the last good look stays.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_lamplighter::prelude::*;
/// App::new().insert_resource(Look { cloud_cover: 0.6, ..Look::MISTY });
/// ```
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Look {
    /// Dust and mist, from 0 to 1. It pales the sky, reddens the sun, and gives lamps their halos
    /// and beams. Each 2% step of a change recomputes the sky's tables, in some milliseconds.
    pub haze: f32,
    /// How much of the sky is cloud, from 0 to 1. Heavy cover also dims the sun and the moon.
    pub cloud_cover: f32,
    /// The clouds' drift along X and Z, in metres per second of play.
    pub wind: Vec2,
    /// How strongly the air scatters red, green and blue, against the Earth's: each from 0.1 to 10.
    pub air: Vec3,
    /// How much larger than life the sun and moon are drawn, from 0 to 40.
    pub disc_scale: f32,
    /// The stars' brightness, from 0 to 10.
    pub stars: f32,
}

impl Look {
    /// A fine day with a few clouds. The default.
    pub const FAIR: Self = Self {
        haze: 0.25,
        cloud_cover: 0.35,
        wind: vec2(24.0, 9.0),
        air: Vec3::ONE,
        disc_scale: 4.0,
        stars: 1.0,
    };
    /// Mountain air, no cloud, and the sun and moon at their true size.
    pub const CLEAR: Self =
        Self { haze: 0.05, cloud_cover: 0.0, disc_scale: 1.0, stars: 1.4, ..Self::FAIR };
    /// A pale sky, wide halos and strong beams.
    pub const MISTY: Self = Self { haze: 0.8, cloud_cover: 0.2, stars: 0.4, ..Self::FAIR };
    /// Grey and nearly shadowless.
    pub const OVERCAST: Self = Self { haze: 0.5, cloud_cover: 0.95, ..Self::FAIR };
    /// A rose sky, a teal sunset and a huge moon.
    pub const ALIEN: Self =
        Self { air: vec3(5.0, 0.8, 0.55), disc_scale: 14.0, stars: 2.0, ..Self::FAIR };

    /// The presets, with their names.
    pub const PRESETS: [(&'static str, Self); 5] = [
        ("fair", Self::FAIR),
        ("clear", Self::CLEAR),
        ("misty", Self::MISTY),
        ("overcast", Self::OVERCAST),
        ("alien", Self::ALIEN),
    ];

    /// Names the first value that is out of range.
    pub fn validate(&self) -> Result<(), InvalidValue> {
        let Self { haze, cloud_cover, wind, air, disc_scale, stars } = *self;
        require((0.0..=1.0).contains(&haze), "haze", haze, "from 0 to 1")?;
        require((0.0..=1.0).contains(&cloud_cover), "cloud cover", cloud_cover, "from 0 to 1")?;
        require(wind.length() <= 1e4, "wind", wind, "at most 10000 m/s")?;
        let breathable = air.to_array().iter().all(|part| (0.1..=10.0).contains(part));
        require(breathable, "air", air, "from 0.1 to 10 in each channel")?;
        require((0.0..=40.0).contains(&disc_scale), "the disc scale", disc_scale, "from 0 to 40")?;
        require((0.0..=10.0).contains(&stars), "the stars' brightness", stars, "from 0 to 10")
    }
}

impl Default for Look {
    fn default() -> Self {
        Self::FAIR
    }
}

impl Checked for Look {
    fn check(&self) -> Result<(), InvalidValue> {
        self.validate()
    }
}
