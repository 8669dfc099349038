//! Which lamps matter most to the cameras.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::{
    camera::primitives::Sphere,
    math::{FloatOrd, Vec3A},
};

use super::{
    key::Key,
    lamps::{LampIndex, MOVING},
    record::Record,
    texels::Slot,
};
use crate::{switch::Gains, viewers::Viewers};

/// A lamp that lights nothing in view still counts a little, in case the camera turns.
const OUT_OF_VIEW: f32 = 0.02;
/// A lamp that was chosen before keeps its place until another beats it by this factor.
const HYSTERESIS: f32 = 1.3;
/// Lamps nearer than about this many metres matter alike.
const NEAR: f32 = 10.0;

/// The square root keeps one floodlight far away from beating the lamps at the player's feet.
fn weight(candela: f32, distance: f32) -> f32 {
    candela.sqrt() / (distance * distance + NEAR * NEAR)
}

/// Which lit lamps are asked for.
pub(crate) struct Wanted {
    pub count: usize,
    pub only_moving: bool,
    /// A bit for each audience.
    pub audiences: u32,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Chunk(Key),
    District(Key),
}

impl LampIndex {
    /// The most important first. Districts are searched best first, and dark ones not at all, so the
    /// cost hardly depends on how many lamps there are elsewhere.
    pub fn most_important(
        &self,
        Wanted { count, only_moving, audiences }: Wanted,
        (gains, viewers): (&Gains, &Viewers),
        mut was_chosen: impl FnMut(Slot) -> bool,
    ) -> Vec<Slot> {
        if count == 0 || audiences == 0 || viewers.is_empty() || !gains.any_on() {
            return Vec::new();
        }
        let layers = if only_moving { MOVING } else { 0 }..self.layers.len();
        let world = |layer| (FloatOrd(f32::MAX), layer, Place::District(Key::WORLD));
        let (mut places, mut best): (BinaryHeap<_>, _) =
            (layers.map(world).collect(), BinaryHeap::new());
        while let Some((bound, number, place)) = places.pop() {
            if best.len() == count && best.peek().is_some_and(|&Reverse((worst, _))| worst >= bound)
            {
                break;
            }
            let layer = &self.layers[number];
            let mut note = |place, candela, distance: &dyn Fn(Vec3A) -> f32| {
                let eyes = viewers.iter().map(|it| layer.pose().inverse_transform_point(it.eye));
                let nearest = eyes.map(distance).fold(f32::MAX, f32::min);
                places.push((FloatOrd(weight(candela, nearest) * HYSTERESIS), number, place));
            };
            match place {
                Place::District(key) => {
                    let Some(district) = layer.districts.get(&key) else { continue };
                    let (own, is_lit) =
                        (district.own, |circuits| circuits & gains.lit_circuits() != 0);
                    for &chunk in district.chunks.iter().filter(|_| is_lit(own.circuits)) {
                        note(Place::Chunk(chunk), own.brightest, &|eye| {
                            chunk.distance(eye).max(own.distance(eye))
                        });
                    }
                    let children =
                        district.children.iter().map(|key| (*key, layer.districts[key].all));
                    for (child, all) in children.filter(|(_, all)| is_lit(all.circuits)) {
                        note(Place::District(child), all.brightest, &|eye| all.distance(eye));
                    }
                }
                Place::Chunk(key) => {
                    let lamps = self.residents(layer, key).into_iter();
                    let lamps = lamps.map(|slot| (slot, self.records.lamp(slot)));
                    for (slot, lamp) in
                        lamps.filter(|(_, lamp)| audiences >> lamp.audience & 1 == 1)
                    {
                        let bonus = if was_chosen(slot) { HYSTERESIS } else { 1.0 };
                        let score = score(&layer.to_world(lamp), gains, viewers) * bonus;
                        best.extend((score > 0.0).then_some(Reverse((FloatOrd(score), slot))));
                        if best.len() > count {
                            best.pop();
                        }
                    }
                }
            }
        }
        best.into_sorted_vec().into_iter().map(|Reverse((_, slot))| slot).collect()
    }
}

fn score(lamp: &Record, gains: &Gains, viewers: &Viewers) -> f32 {
    let candela = (lamp.candela() * gains.get(lamp.channel)).max_element();
    let reach = Sphere { center: lamp.position(), radius: lamp.range() };
    let scores = viewers.iter().map(|view| {
        let seen = if view.frustum.intersects_sphere(&reach, true) { 1.0 } else { OUT_OF_VIEW };
        seen * weight(candela, view.eye.distance(reach.center))
    });
    scores.fold(0.0, f32::max)
}
