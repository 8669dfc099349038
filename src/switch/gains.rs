//! What each switch multiplies its light by in this frame.
//!
//! Equal switches share a circuit, which has a gain for each variation that a seed can pick. A lamp
//! holds the channel of its gain, so dusk rewrites a few circuits and no lamp.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};

use super::rule::{LampOverride, Rule, Switch, VARIATIONS, variation};
use crate::{
    clock::{Daylight, WorldClock},
    packing::{Mirror, layout},
    problem::{InvalidValue, require},
};

/// The address of a gain. 0 is that of whatever has no switch.
pub(crate) type Channel = u32;
pub(crate) const CHANNEL_BITS: u32 = 25;

layout! {
    /// It is zero exactly while the switch is off.
    pub(crate) struct Gain: [u32; 1] {
        red: f32 = Unorm(10),
        green: f32 = Unorm(10),
        blue: f32 = Unorm(10),
    }
}

/// What equal switches share. It is evaluated for as long as something holds on to it.
#[derive(Clone, PartialEq)]
pub(crate) struct Circuit {
    first: Channel,
    pub(super) switch: Arc<Switch>,
}

/// A circuit's bit in a mask. With more than 64 circuits, some share one.
pub(crate) fn circuit_bit(channel: Channel) -> u64 {
    1 << (channel / VARIATIONS % u64::BITS)
}

#[derive(Resource)]
pub(crate) struct Gains {
    circuits: HashMap<[u32; 7], Circuit>,
    /// For each run of [`VARIATIONS`] channels, a bit for each that is read.
    in_use: Vec<u128>,
    vacant: Vec<Channel>,
    words: Mirror<u32>,
    lit_circuits: u64,
    has_new_channels: bool,
}

impl Default for Gains {
    fn default() -> Self {
        let (circuits, vacant, mut words): (_, _, Mirror<u32>) = default();
        words.grow_to(VARIATIONS);
        Self { circuits, in_use: vec![0], vacant, words, lit_circuits: 0, has_new_channels: false }
    }
}

impl Gains {
    pub fn connect(&mut self, switch: &Switch) -> Result<Circuit, InvalidValue> {
        switch.validate()?;
        if let Some(circuit) = self.circuits.get(&key(switch)) {
            return Ok(circuit.clone());
        }
        let first = self.vacant.pop().unwrap_or(self.in_use.len() as u32 * VARIATIONS);
        let (what, runs) = ("the number of different switches", first / VARIATIONS + 1);
        require(first < 1 << CHANNEL_BITS, what, runs - 1, "at most 262,143")?;
        self.in_use.resize(self.in_use.len().max(runs as usize), 0);
        self.words.grow_to(first + VARIATIONS);
        let circuit = Circuit { first, switch: Arc::new(*switch) };
        self.circuits.insert(key(switch), circuit.clone());
        Ok(circuit)
    }

    /// The channel that `seed` picks, which is kept up to date from now on.
    pub fn channel(&mut self, circuit: &Circuit, seed: u32) -> Channel {
        let variation = if circuit.switch.is_varied() { variation(seed) } else { 0 };
        self.read(circuit.first, 1 << variation) + variation
    }

    /// The first of all the circuit's channels, for a shader that picks among them.
    pub fn all_channels(&mut self, circuit: &Circuit) -> Channel {
        self.read(circuit.first, u128::MAX)
    }

    /// The channel that only the [`LampOverride`] turns off.
    pub fn unswitched(&mut self) -> Channel {
        self.read(0, 1)
    }

    fn read(&mut self, first: Channel, variations: u128) -> Channel {
        let in_use = &mut self.in_use[(first / VARIATIONS) as usize];
        self.has_new_channels |= variations & !*in_use != 0;
        *in_use |= variations;
        first
    }

    pub fn get(&self, channel: Channel) -> Vec3 {
        let Gain { red, green, blue } = Gain::unpack([self.words.get(channel)]);
        vec3(red, green, blue)
    }

    /// The [`circuit_bit`]s of all that is on.
    pub fn lit_circuits(&self) -> u64 {
        self.lit_circuits
    }

    pub fn any_on(&self) -> bool {
        self.lit_circuits != 0
    }

    /// Every [`Gain`], by its channel.
    pub fn words(&mut self) -> &mut Mirror<u32> {
        &mut self.words
    }
}

pub(super) fn has_new_channels(gains: Res<Gains>) -> bool {
    gains.has_new_channels
}

pub(super) fn evaluate(
    mut gains: ResMut<Gains>,
    (clock, daylight, overrule): (Res<WorldClock>, Res<Daylight>, Res<LampOverride>),
) {
    let Gains { circuits, in_use, vacant, words, lit_circuits, has_new_channels } = &mut *gains;
    for (_, idle) in circuits.extract_if(|_, circuit| Arc::strong_count(&circuit.switch) == 1) {
        in_use[(idle.first / VARIATIONS) as usize] = 0;
        vacant.push(idle.first);
    }
    (*lit_circuits, *has_new_channels) = (0, false);
    for (first, switch) in
        circuits.values().map(|it| (it.first, *it.switch)).chain([(0, Switch::ON)])
    {
        let mut left = in_use[(first / VARIATIONS) as usize];
        while left != 0 {
            let variation = left.trailing_zeros();
            left &= left - 1;
            let word = switch.glow(variation, &clock, &daylight, *overrule).map_or(0, |glow| {
                *lit_circuits |= circuit_bit(first);
                Gain { red: glow.x, green: glow.y, blue: glow.z }.pack()[0].max(1)
            });
            if words.get(first + variation) != word {
                words.set(first + variation, word);
            }
        }
    }
}

/// Everything about a switch but its seed. Validation has ruled out NaN, which stands for "none".
fn key(switch: &Switch) -> [u32; 7] {
    let (kind, a, b, c) = match switch.rule {
        Rule::Auto { below, hours } => {
            let (from, to) = hours.unwrap_or((f32::NAN, f32::NAN));
            (0, below.unwrap_or(f32::NAN).to_bits(), from.to_bits(), to.to_bits())
        }
        Rule::OnSince(since) if switch.warm_up > 0.0 => {
            (1, (since.as_secs() >> 32) as u32, since.as_secs() as u32, since.subsec_nanos())
        }
        Rule::On | Rule::OnSince(_) => (2, 0, 0, 0),
        Rule::Off => (3, 0, 0, 0),
    };
    [kind, a, b, c, switch.stagger.to_bits(), switch.warm_up.to_bits(), switch.flicker.to_bits()]
}
