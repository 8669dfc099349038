//! Lights that fade from lamp to lamp, and never outnumber their budget.

use bevy::{platform::collections::HashMap, prelude::*};

use crate::index::Slot;

pub(super) struct Member {
    pub light: Entity,
    pub share: f32,
}

#[derive(Default)]
pub(super) struct Pool {
    pub members: HashMap<Slot, Member>,
    /// Whether a lamp had to go without in the last frame.
    was_full: bool,
}

impl Pool {
    /// Fades towards `wanted`. While there are lights to spare, a lamp is lit at once.
    pub fn follow(
        &mut self,
        wanted: &[Slot],
        budget: usize,
        step: f32,
        is_lit: impl Fn(Slot) -> bool,
    ) -> Vec<Entity> {
        let chosen = &wanted[..wanted.len().min(budget)];
        let mut sorted = chosen.to_vec();
        sorted.sort_unstable();
        let mut dropped = Vec::new();
        self.members.retain(|slot, member| {
            let step = if sorted.binary_search(slot).is_ok() { step } else { -step };
            member.share = (member.share + step).min(1.0);
            let keep = is_lit(*slot) && budget > 0 && member.share >= 0.0;
            dropped.extend((!keep).then_some(member.light));
            keep
        });
        let share = if self.was_full { 0.0 } else { 1.0 };
        for &slot in chosen {
            if self.members.len() < budget {
                self.members.entry(slot).or_insert(Member { light: Entity::PLACEHOLDER, share });
            }
        }
        self.was_full = wanted.len() > budget;
        dropped
    }
}
