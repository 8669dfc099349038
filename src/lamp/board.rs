//! The switchboard: equal switches are evaluated once, however many lamps hang on them.
//!
//! Each distinct switch has a bank of gains in the word table, one for each variation that a seed
//! can pick. A lamp's record holds the address of its gain, so dusk rewrites a few banks and no lamp.

use std::collections::BTreeMap;

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    LampOverride, Rule, Switch,
    switch::bucket,
    table::{Span, Table},
};
use crate::{
    clock::{Daylight, WorldClock},
    problem::InvalidValue,
};

/// How many variations of delay and flicker a switch has.
pub(crate) const BUCKETS: u32 = u128::BITS;
/// A gain has ten bits for each of red, green and blue, and is zero exactly while it is off.
const FULL: u32 = (1 << 30) - 1;

/// Where a lamp finds its gain. The default, address 0, is always fully on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Channel {
    pub address: u32,
    /// The start of its bank.
    pub bank: u32,
    /// Whether the bank has [`BUCKETS`] gains rather than one.
    pub varied: bool,
}

struct Bank {
    switch: Switch,
    gains: Vec<u32>,
    /// A bit for each gain that is read.
    used: u128,
    users: u32,
}

pub(crate) struct Switchboard {
    banks: BTreeMap<u32, Bank>,
    by_switch: HashMap<[u32; 7], u32>,
    any_on: bool,
    /// Whether a gain is read that has not been evaluated yet.
    new_channels: bool,
}

impl Switchboard {
    /// Takes the first word of an empty table, which also keeps 0 from being a list's address.
    pub fn new(words: &mut Table<u32>) -> Self {
        let start = words.allocate(1).unwrap_or_default().start;
        let always = Bank { switch: Switch::ON, gains: vec![0], used: 0, users: 1 };
        Self {
            banks: [(start, always)].into(),
            by_switch: default(),
            any_on: false,
            new_channels: false,
        }
    }

    /// Adds a user to the switch's bank, and returns the bank.
    pub fn connect(
        &mut self,
        switch: &Switch,
        words: &mut Table<u32>,
    ) -> Result<u32, InvalidValue> {
        switch.validate()?;
        if let Some(&start) = self.by_switch.get(&key(switch)) {
            self.banks.entry(start).and_modify(|bank| bank.users += 1);
            return Ok(start);
        }
        let gains = vec![0; if switch.is_varied() { BUCKETS as usize } else { 1 }];
        let start = words.insert(&gains)?.start;
        self.banks.insert(start, Bank { switch: *switch, gains, used: 0, users: 1 });
        self.by_switch.insert(key(switch), start);
        Ok(start)
    }

    pub fn disconnect(&mut self, start: u32, words: &mut Table<u32>) {
        let Some(bank) = self.banks.get_mut(&start).filter(|_| start != 0) else { return };
        bank.users -= 1;
        if bank.users == 0 {
            words.free(Span { start, len: bank.gains.len() as u32 });
            self.by_switch.remove(&key(&bank.switch));
            self.banks.remove(&start);
        }
    }

    /// A switch that acts as those of a bank do.
    pub fn switch(&self, start: u32) -> Option<Switch> {
        self.banks.get(&start).map(|bank| bank.switch)
    }

    /// The channel that `seed` picks in a bank, which is kept up to date from now on.
    pub fn channel(&mut self, start: u32, seed: u32) -> Channel {
        let Some(bank) = self.banks.get_mut(&start) else { return default() };
        let index = bucket(seed) % bank.gains.len() as u32;
        self.new_channels |= bank.used >> index & 1 == 0;
        bank.used |= 1 << index;
        Channel { address: start + index, bank: start, varied: bank.gains.len() > 1 }
    }

    /// Keeps a whole bank up to date, for a shader that picks among its gains.
    pub fn use_all(&mut self, start: u32) {
        self.banks.entry(start).and_modify(|bank| bank.used = u128::MAX);
        self.new_channels = true;
    }

    /// What the light on a channel is multiplied by.
    pub fn gain(&self, address: u32) -> Vec3 {
        let bank = self.banks.range(..=address).next_back();
        let word = bank.and_then(|(start, bank)| bank.gains.get((address - start) as usize));
        let word = word.copied().unwrap_or_default();
        (UVec3::new(word, word >> 10, word >> 20) & 1023).as_vec3() / 1023.0
    }

    pub fn has_new_channels(&self) -> bool {
        self.new_channels
    }

    pub fn any_on(&self) -> bool {
        self.any_on
    }

    pub fn evaluate(
        &mut self,
        clock: &WorldClock,
        daylight: &Daylight,
        overrule: LampOverride,
        words: &mut Table<u32>,
    ) {
        (self.any_on, self.new_channels) = (false, false);
        for (&start, bank) in &mut self.banks {
            let mut changed = false;
            for (bucket, gain) in (0..).zip(&mut bank.gains) {
                if bank.used >> bucket & 1 == 1 {
                    let new = bank.switch.glow(bucket, clock, daylight, overrule).map_or(0, pack);
                    changed |= std::mem::replace(gain, new) != new;
                    self.any_on |= new != 0;
                }
            }
            if changed {
                words.write(start, &bank.gains);
            }
        }
    }

    pub fn rewrite(&self, words: &mut Table<u32>) {
        self.banks.iter().for_each(|(&start, bank)| words.write(start, &bank.gains));
    }
}

fn pack(glow: Vec3) -> u32 {
    let UVec3 { x, y, z } = (glow * 1023.0).round().as_uvec3();
    (x | y << 10 | z << 20).clamp(1, FULL)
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
