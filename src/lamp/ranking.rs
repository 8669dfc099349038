//! Which lamps matter most to the cameras.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::{
    camera::primitives::{Frustum, Sphere},
    ecs::system::SystemParam,
    math::{FloatOrd, Vec3A},
    prelude::*,
};

use super::{LampStore, index::Layer, record::Slot};

/// A lamp that lights nothing in view still counts a little, in case the camera turns.
const OUT_OF_VIEW: f32 = 0.02;
/// A lamp that was chosen before keeps its place until another beats it by this factor.
const LOYALTY: f32 = 1.3;
/// Lamps nearer than about this many metres matter alike.
const NEAR: f32 = 10.0;

/// The active 3D cameras.
#[derive(SystemParam)]
pub(super) struct Viewers<'w, 's> {
    cameras: Query<
        'w,
        's,
        (&'static Camera, &'static GlobalTransform, &'static Frustum),
        With<Camera3d>,
    >,
}

impl Viewers<'_, '_> {
    pub fn iter(&self) -> impl Iterator<Item = (Vec3A, &Frustum)> {
        let active = self.cameras.iter().filter(|(camera, ..)| camera.is_active);
        let views = active.map(|(_, transform, frustum)| (transform.translation_vec3a(), frustum));
        views.filter(|(eye, _)| eye.is_finite())
    }
}

/// Up to `count` lit lamps of the given layers, the most important first. Chunks are searched best
/// first, so the cost hardly depends on how many lamps there are elsewhere.
pub(super) fn most_important(
    store: &LampStore,
    layers: &[&Layer],
    viewers: &Viewers,
    count: usize,
    chosen_before: impl Fn(Slot) -> bool,
) -> Vec<Slot> {
    let views: Vec<_> = viewers.iter().collect();
    if count == 0 || views.is_empty() || !store.board.any_on() {
        return Vec::new();
    }
    // The square root keeps one floodlight far away from beating the lamps at the player's feet.
    let weight = |candela: f32, distance: f32| candela.sqrt() / (distance * distance + NEAR * NEAR);

    let chunks: Vec<_> = layers.iter().flat_map(|layer| &layer.chunks).collect();
    let bounds = chunks.iter().enumerate().map(|(index, (key, chunk))| {
        let distance = views.iter().map(|view| key.distance(view.0)).fold(f32::MAX, f32::min);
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
            if !key.is_home_of(&lamp) {
                continue;
            }
            let candela = store.candela(&lamp).max_element();
            let reach = Sphere { center: lamp.position(), radius: lamp.range() };
            let scores = views.iter().map(|(eye, frustum)| {
                let seen = if frustum.intersects_sphere(&reach, true) { 1.0 } else { OUT_OF_VIEW };
                seen * weight(candela, eye.distance(reach.center))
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
