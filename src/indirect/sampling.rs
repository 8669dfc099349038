//! Which rays a block's probes cast.
//!
//! Even rays would mostly miss a window or a patch of sun. So the block first finds out in which
//! sectors such a thing shows, and each probe spends its rays on those.

use std::f32::consts::TAU;

use bevy::{math::Vec3A, prelude::*, tasks::futures_lite::future::yield_now};

use super::station::Station;
use crate::noise::random;

/// Of equal solid angle: rings of eight, from the zenith down.
pub(super) const SKY_SECTORS: u32 = 32;
pub(super) const ALL_SECTORS: u32 = 2 * SKY_SECTORS;
/// In steradians.
pub(super) const SECTOR: f32 = TAU / SKY_SECTORS as f32;
const MOST_IN_A_SECTOR: u32 = 48;
/// A block's trial rays for each sector, outdoors and indoors.
const TRIALS: [u32; 2] = [12, 48];

/// `within` goes from 0 to 1.
fn direction(sector: u32, within: Vec2) -> Vec3A {
    let y = 1.0 - ((sector / 8) as f32 + within.y) / 4.0;
    let round = Vec2::from_angle(((sector % 8) as f32 + within.x) * TAU / 8.0)
        * (1.0 - y * y).max(0.0).sqrt();
    vec3a(round.x, y, round.y)
}

/// So many, evenly spread. They are the same for all probes, so a plain wall is lit evenly.
pub(super) fn directions(sector: u32, count: u32) -> impl Iterator<Item = Vec3A> {
    const GOLDEN: f32 = 0.618_034;
    (0..count).map(move |nth| {
        let across = (0.25 + 0.5 * (sector / 8 % 2) as f32 + nth as f32 * GOLDEN).fract();
        direction(sector, vec2(across, (nth as f32 + 0.5) / count as f32))
    })
}

/// `rays` is how many each probe has for the mixed sectors, outdoors and indoors.
/// `look` says what a place sees in a direction, and whether that is the bright thing. `add` is given
/// that with the probe, the direction, and the steradians that it stands for.
pub(super) async fn integrate<S>(
    stations: &[Station],
    (sectors, rays): (u32, [u32; 2]),
    look: impl Fn(usize, Vec3A, Vec3A) -> (S, bool),
    mut add: impl FnMut(usize, S, Vec3A, f32),
) {
    for ((indoors, trials), rays) in [false, true].into_iter().zip(TRIALS).zip(rays) {
        let probes = stations.iter().enumerate().filter_map(|(nth, station)| match *station {
            Station::InAir { place, is_indoors, .. } if is_indoors == indoors => Some((nth, place)),
            _ => None,
        });
        let probes = Vec::from_iter(probes);
        if probes.is_empty() {
            continue;
        }
        let trials = trials.min(2 * probes.len() as u32 + 4);
        // `None` for a sector that is mixed.
        let mut verdicts = Vec::new();
        for sector in 0..sectors {
            let mut found = (0..trials).map(|trial| {
                let draw = |nth| random(sector, 3 * trial + nth);
                let (nth, place) = probes[(draw(0) * probes.len() as f32) as usize];
                look(nth, place, direction(sector, vec2(draw(1), draw(2)))).1
            });
            verdicts.push(found.next().filter(|&first| found.all(|it| it == first)));
            yield_now().await;
        }
        let mixed = verdicts.iter().filter(|it| it.is_none()).count() as u32;
        let count = (rays / mixed.max(1)).clamp(1, MOST_IN_A_SECTOR);
        let fine = Vec::from_iter((0..sectors).flat_map(|it| directions(it, count)));
        let coarse = Vec::from_iter((0..sectors).flat_map(|it| directions(it, 1)));
        for (nth, place) in probes {
            for ((&verdict, &middle), fine) in
                verdicts.iter().zip(&coarse).zip(fine.chunks(count as usize))
            {
                match verdict.map(|_| look(nth, place, middle)) {
                    Some((seen, is_bright)) if Some(is_bright) == verdict => {
                        add(nth, seen, middle, SECTOR)
                    }
                    _ => fine.iter().for_each(|&way| {
                        add(nth, look(nth, place, way).0, way, SECTOR / count as f32)
                    }),
                }
            }
            yield_now().await;
        }
    }
}
