//! Which lamps matter most to the cameras.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::{camera::primitives::Sphere, math::FloatOrd, prelude::*};

use super::{LampStore, index::Layer, record::Slot};
use crate::cameras::Viewers;

/// A lamp that lights nothing in view still counts a little, in case the camera turns.
const OUT_OF_VIEW: f32 = 0.02;
/// A lamp that was chosen before keeps its place until another beats it by this factor.
const LOYALTY: f32 = 1.3;
/// Lamps nearer than about this many metres matter alike.
const NEAR: f32 = 10.0;

/// Up to `count` lit lamps of the given layers and audiences, the most important first. Chunks are
/// searched best first, so the cost hardly depends on how many lamps there are elsewhere.
pub(super) fn most_important(
    store: &LampStore,
    layers: &[&Layer],
    viewers: &Viewers,
    (count, audiences): (usize, u32),
    chosen_before: impl Fn(Slot) -> bool,
) -> Vec<Slot> {
    let views: Vec<_> = viewers.iter().collect();
    if count == 0 || audiences == 0 || views.is_empty() || !store.board.any_on() {
        return Vec::new();
    }
    // The square root keeps one floodlight far away from beating the lamps at the player's feet.
    let weight = |candela: f32, distance: f32| candela.sqrt() / (distance * distance + NEAR * NEAR);

    let chunks: Vec<_> = layers.iter().flat_map(|layer| &layer.chunks).collect();
    let bounds = chunks.iter().enumerate().map(|(index, (key, chunk))| {
        let distance = views.iter().map(|view| key.distance(view.eye)).fold(f32::MAX, f32::min);
        (FloatOrd(weight(chunk.brightest, distance) * LOYALTY), index)
    });
    let mut bounds: BinaryHeap<_> = bounds.collect();

    let mut best = BinaryHeap::new();
    while let Some((bound, index)) = bounds.pop() {
        if best.len() == count && best.peek().is_some_and(|&Reverse((worst, _))| worst >= bound) {
            break;
        }
        let (key, chunk) = chunks[index];
        for &slot in &chunk.slots {
            let lamp = store.record(slot);
            if !key.is_home_of(&lamp) || audiences >> lamp.audience() & 1 == 0 {
                continue;
            }
            let candela = store.candela(&lamp).max_element();
            let reach = Sphere { center: lamp.position(), radius: lamp.range() };
            let scores = views.iter().map(|view| {
                let seen =
                    if view.frustum.intersects_sphere(&reach, true) { 1.0 } else { OUT_OF_VIEW };
                seen * weight(candela, view.eye.distance(reach.center))
            });
            let score =
                scores.fold(0.0, f32::max) * if chosen_before(slot) { LOYALTY } else { 1.0 };
            if score > 0.0 {
                best.push(Reverse((FloatOrd(score), slot)));
                if best.len() > count {
                    best.pop();
                }
            }
        }
    }
    best.into_sorted_vec().into_iter().map(|Reverse((_, slot))| slot).collect()
}
