//! When a lamp is on, as a function of the time and a seed.

use std::time::Duration;

use bevy::prelude::*;

use crate::{
    clock::{Daylight, WorldClock, check_hour, hours_since},
    noise::{hash, smoothstep, wander},
    problem::{InvalidValue, require},
};

/// How many variations of delay and flicker a switch has.
pub(crate) const VARIATIONS: u32 = u128::BITS;
/// The colour of a lamp that has only just been lit.
const COLD: Vec3 = Vec3::new(1.0, 0.35, 0.1);

/// When something shines. By default, from dusk to dawn.
///
/// It works on a [`Lamp`](crate::lamp::Lamp), on Bevy's `PointLight` and `SpotLight`, and on the emission
/// of a mesh. It reaches those below it too, down to the next switch that you have given.
///
/// ```
/// # use bevy_lamplighter::prelude::*;
/// // Within twenty minutes of sunset, slowly, and out again at 2 in the morning.
/// let porch = Switch::below(Daylight::SUNSET)
///     .with_hours(12.0, 2.0)
///     .with_stagger(20.0 * 60.0)
///     .with_warm_up(3.0);
/// let torch = Switch::ON.with_flicker(0.4);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[require(Transform)]
#[type_path = "bevy_lamplighter::lamp::switch"]
pub struct Switch {
    /// What turns it on and off.
    pub rule: Rule,
    /// An automatic rule acts late by a share of this that depends on the seed. In seconds on the
    /// world's clock, up to six hours.
    pub stagger: f32,
    /// Seconds of play that it takes to go from a dull red to full light. If the clock jumps or
    /// stops, an automatic switch is warm at once.
    pub warm_up: f32,
    /// How deeply it wavers, from 0 to 1. It does so in play time.
    pub flicker: f32,
    /// Picks the delay and the flicker. `None` becomes a hash of where the entity first stands.
    pub seed: Option<u32>,
    /// Whether it takes a place with little sky overhead, such as a tunnel, for one where the sun is down.
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "std::ops::Not::not"))]
    pub sensor: bool,
    /// While it is turned on or off by hand: the rule that [`turn_auto`](Self::turn_auto) brings back.
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub set_aside: Option<Rule>,
    /// Set on the switch that a lamp or prop gets when you give it none. For as long as its rule is
    /// the default, it takes that of the nearest switch above, and at least its stagger, warm-up and flicker.
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "std::ops::Not::not"))]
    pub implied: bool,
}

/// What turns a [`Switch`] on and off.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_lamplighter::lamp::switch"]
pub enum Rule {
    /// On while each condition that is given holds.
    Auto {
        /// The sun is lower than this, in radians.
        below: Option<f32>,
        /// The hour is from the first up to the second, across midnight if that is the smaller.
        hours: Option<(f32, f32)>,
    },
    /// Always on.
    On,
    /// On, and warming up from this [play time](WorldClock::play_time).
    OnSince(Duration),
    /// Always off.
    Off,
}

/// Overrules every [`Switch`], as in a blackout.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[type_path = "bevy_lamplighter::lamp::switch"]
pub enum LampOverride {
    /// Each switch follows its own rule.
    #[default]
    Auto,
    /// Everything is on.
    On,
    /// Everything is off.
    Off,
}

impl Default for Switch {
    fn default() -> Self {
        Self::below(Daylight::DUSK)
    }
}

impl Switch {
    /// Always on.
    pub const ON: Self = Self::new(Rule::On);
    /// Always off.
    pub const OFF: Self = Self::new(Rule::Off);
    pub(crate) const IMPLIED: Self = Self { implied: true, ..Self::below(Daylight::DUSK) };

    /// A switch that acts at once and burns steadily.
    pub const fn new(rule: Rule) -> Self {
        Self {
            rule,
            stagger: 0.0,
            warm_up: 0.0,
            flicker: 0.0,
            seed: None,
            sensor: false,
            set_aside: None,
            implied: false,
        }
    }

    /// On while the sun is lower than `elevation` radians.
    pub const fn below(elevation: f32) -> Self {
        Self::new(Rule::Auto { below: Some(elevation), hours: None })
    }

    /// On from one hour up to another, whatever the sun does.
    pub const fn between(from: f32, to: f32) -> Self {
        Self::ON.with_hours(from, to)
    }

    /// Limits it to these hours, keeping any condition on the sun.
    pub const fn with_hours(self, from: f32, to: f32) -> Self {
        let below = if let Rule::Auto { below, .. } = self.rule { below } else { None };
        Self { rule: Rule::Auto { below, hours: Some((from, to)) }, ..self }
    }

    /// Sets the longest delay, in seconds on the world's clock.
    pub const fn with_stagger(self, stagger: f32) -> Self {
        Self { stagger, ..self }
    }

    /// Sets the seconds of play that it takes to warm up.
    pub const fn with_warm_up(self, warm_up: f32) -> Self {
        Self { warm_up, ..self }
    }

    /// Sets how deeply it wavers, from 0 to 1.
    pub const fn with_flicker(self, flicker: f32) -> Self {
        Self { flicker, ..self }
    }

    /// Sets the seed. Equal switches with the same seed act as one.
    pub const fn with_seed(self, seed: u32) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Gives it a [`sensor`](Self::sensor), so that headlights come on in a tunnel.
    pub const fn with_sensor(self) -> Self {
        Self { sensor: true, ..self }
    }

    /// Turns it on by hand, to warm up from now. Does nothing if it is already on by hand.
    pub fn turn_on(&mut self, clock: &WorldClock) {
        if !matches!(self.rule, Rule::On | Rule::OnSince(_)) {
            self.turn(Rule::OnSince(clock.play_time()));
        }
    }

    /// Turns it off by hand.
    pub fn turn_off(&mut self) {
        self.turn(Rule::Off);
    }

    /// Brings back the rule that it had before it was turned on or off by hand.
    pub fn turn_auto(&mut self) {
        self.rule = self.set_aside.take().unwrap_or(self.rule);
    }

    fn turn(&mut self, by_hand: Rule) {
        let old = std::mem::replace(&mut self.rule, by_hand);
        if self.set_aside.is_none() || matches!(old, Rule::Auto { .. }) {
            self.set_aside = Some(old);
        }
    }

    /// Whether its rule has it on at any given time, apart from the [`LampOverride`] and its sensor. The stagger
    /// goes by the seed, so ask the entity's own switch, which has one from its first frame.
    pub fn is_on_at(&self, clock: &WorldClock, daylight: &Daylight) -> bool {
        let variation = variation(self.seed.unwrap_or_default());
        self.validate().is_ok() && self.warmth(variation, clock, daylight).is_some()
    }

    /// Names the first value that is out of range.
    pub fn validate(&self) -> Result<(), InvalidValue> {
        let Self { stagger, warm_up, flicker, .. } = *self;
        require((0.0..=21_600.0).contains(&stagger), "a stagger", stagger, "from 0 to 21600 s")?;
        require((0.0..=3600.0).contains(&warm_up), "a warm-up", warm_up, "from 0 to 3600 s")?;
        require((0.0..=1.0).contains(&flicker), "a flicker", flicker, "from 0 to 1")?;
        let Rule::Auto { below, hours } = self.rule else { return Ok(()) };
        let below = below.unwrap_or_default();
        let angle = below.abs() <= std::f32::consts::FRAC_PI_2;
        require(angle, "a switch's elevation", below, "from -π/2 to π/2 radians")?;
        let (from, to) = hours.unwrap_or_default();
        check_hour("a switch's hour", from).and(check_hour("a switch's hour", to))
    }

    pub(crate) fn has_default_rule(&self) -> bool {
        self.rule == Self::default().rule
    }

    /// Whether a switch above works this one.
    pub(super) fn inherits(&self) -> bool {
        self.implied && self.has_default_rule()
    }

    /// How it acts while `master` works it. It keeps its own seed, and any bad value.
    pub(crate) fn under(&self, master: &Self) -> Self {
        if self.validate().is_err() {
            return *self;
        }
        Self {
            rule: master.rule,
            stagger: self.stagger.max(master.stagger),
            warm_up: self.warm_up.max(master.warm_up),
            flicker: self.flicker.max(master.flicker),
            ..*self
        }
    }

    /// How it acts while its sensor sees little sky.
    pub(super) fn in_the_dark(self) -> Self {
        match self.rule {
            Rule::Auto { hours, .. } if self.validate().is_ok() => {
                Self { rule: Rule::Auto { below: None, hours }, ..self }
            }
            _ => self,
        }
    }

    /// Whether the seed makes any difference.
    pub(super) fn is_varied(&self) -> bool {
        self.flicker > 0.0 || (self.stagger > 0.0 && matches!(self.rule, Rule::Auto { .. }))
    }

    /// What the light is multiplied by, or `None` while it is off.
    pub(super) fn glow(
        &self,
        variation: u32,
        clock: &WorldClock,
        daylight: &Daylight,
        overrule: LampOverride,
    ) -> Option<Vec3> {
        let warmth = match overrule {
            LampOverride::Auto => smoothstep(0.0, 1.0, self.warmth(variation, clock, daylight)?),
            LampOverride::On => 1.0,
            LampOverride::Off => return None,
        };
        let seconds = clock.play_time().as_secs_f64();
        let waver =
            0.6 * wander(variation, seconds * 5.3) + 0.4 * wander(!variation, seconds * 13.7);
        Some(COLD.lerp(Vec3::ONE, warmth) * warmth * (1.0 - self.flicker * waver))
    }

    /// The share of the warm-up that has passed, or `None` while it is off.
    fn warmth(&self, variation: u32, clock: &WorldClock, daylight: &Daylight) -> Option<f32> {
        let (below, hours) = match self.rule {
            Rule::Auto { below, hours } => (below, hours),
            Rule::OnSince(since) if self.warm_up > 0.0 => {
                let age = clock.play_time().saturating_sub(since).as_secs_f32();
                return Some((age / self.warm_up).min(1.0));
            }
            Rule::On | Rule::OnSince(_) => return Some(1.0),
            Rule::Off => return None,
        };
        // All in seconds on the world's clock.
        let delay = f64::from(self.stagger) * f64::from(variation) / f64::from(VARIATIONS);
        let warm_up = (f64::from(self.warm_up) * clock.rate()).clamp(0.0, 3.0 * 3600.0);
        let mut age = f64::INFINITY;
        if let Some(threshold) = below {
            let now = Some(daylight.sun_elevation_before(delay)).filter(|&now| now < threshold)?;
            let earlier = daylight.sun_elevation_before(delay + warm_up);
            if earlier >= threshold {
                age = warm_up * f64::from((threshold - now) / (earlier - now));
            }
        }
        if let Some((from, to)) = hours {
            age = age.min(3600.0 * hours_since(from, to, clock.exact_hour() - delay / 3600.0)?);
        }
        Some(if age < warm_up.min(clock.run_seconds()) { (age / warm_up) as f32 } else { 1.0 })
    }
}

/// Which variation of a switch a seed picks.
pub(super) fn variation(seed: u32) -> u32 {
    hash(seed) % VARIATIONS
}

/// A seed from a position, to the centimetre so that rounding does not change it.
pub(crate) fn seed_at(position: Vec3) -> u32 {
    let centimetres = (position * 100.0).round().as_ivec3().to_array();
    centimetres.into_iter().fold(1, |seed, part| hash(seed ^ part as u32))
}
