//! New lamps. They stay dark until they have been traced, and the nearest are traced at once.

use bevy::math::FloatOrd;

use super::{atlas::Atlas, scene::Scene, tile::Tile, tracing::Tracing, workers::trace};
use crate::index::{Displacement, Record, Slot};

/// So many of a frame's new lamps have a shadow in that frame, whatever the budget.
const AT_ONCE: usize = 4;
const SIZE: u32 = 16;
/// Beyond so many of their ranges from a camera, lamps do not wait, or a city would be dark for long.
const FARTHEST: f32 = 24.0;

/// Drops the tiles of the lamps that have been displaced. Returns the new ones.
pub(super) fn displace(scene: &Scene, tiles: &mut Atlas) -> Vec<(Slot, Record)> {
    let mut new = Vec::new();
    for (slot, how) in scene.index.displaced() {
        match how {
            // If the walls have come along, the old tile is right. But it may have been a teleport.
            Displacement::Shifted => tiles.spoil(slot),
            Displacement::Went => tiles.remove(slot, Tile::default()),
            Displacement::Came => {
                new.extend(
                    scene
                        .index
                        .lamp(slot)
                        .filter(|it| scene.distance(it) < FARTHEST)
                        .map(|it| (slot, it)),
                );
            }
        }
    }
    new
}

/// Of lamps that have no tile, traces a few and darkens the rest. Returns those few.
pub(super) fn greet(
    mut lamps: Vec<(Slot, Record)>,
    scene: &Scene,
    tiles: &mut Atlas,
) -> Vec<Tracing> {
    lamps.iter().for_each(|&(slot, _)| tiles.remove(slot, Tile::PENDING));
    lamps.retain(|(_, lamp)| scene.gains.get(lamp.channel).max_element() > 0.0);
    if lamps.len() > AT_ONCE {
        lamps.select_nth_unstable_by_key(AT_ONCE, |(_, lamp)| {
            FloatOrd(scene.distance(lamp) * lamp.range())
        });
    }
    let nearest =
        lamps.into_iter().take(AT_ONCE).filter(|it| !scene.blockers.awaits(it.1.bounds()));
    let mut tracings: Vec<_> =
        nearest.map(|(slot, lamp)| Tracing::new(slot, lamp, scene, SIZE)).collect();
    trace(&mut tracings, None);
    tracings.iter().for_each(|tracing| _ = tiles.insert(tracing));
    tracings
}
