//! New lamps. They stay dark until they have been traced, and the nearest are traced at once.

use bevy::{math::FloatOrd, platform::collections::HashMap};

use super::{atlas::Atlas, scene::Scene, tile::Tile, tracing::Tracing, workers::trace};
use crate::index::{Displacement, Record, Slot};

/// So many of a frame's new lamps have a shadow in that frame, whatever the budget.
const AT_ONCE: usize = 4;
const SIZE: u32 = 16;
/// Beyond so many of their ranges from a camera, lamps do not wait, or a city would be dark for long.
const FARTHEST: f32 = 24.0;

/// Drops the tiles of the lamps that have gone. Returns the lamps that have come, but for those that
/// take over such a tile, as the lamps of an edited set do.
pub(super) fn displace(scene: &Scene, tiles: &mut Atlas) -> Vec<(Slot, Record)> {
    let (mut new, mut orphans) = (HashMap::new(), HashMap::new());
    for (slot, how) in scene.index.displaced() {
        match how {
            // If the walls have come along, the old tile is right. But it may have been a teleport.
            Displacement::Shifted => tiles.spoil(slot),
            Displacement::Went => {
                let old = tiles.detach(slot, Tile::default());
                let spare =
                    if let Some(key) = old.key { orphans.insert(key, old) } else { Some(old) };
                spare.into_iter().for_each(|it| tiles.free(it));
                new.remove(&slot);
            }
            Displacement::Came => {
                let Some(lamp) = scene.index.lamp(slot) else { continue };
                match (!orphans.is_empty()).then(|| orphans.remove(&lamp.shadow_key())).flatten() {
                    Some(old) => tiles.attach(slot, old),
                    None => new.extend(waits(&lamp, scene).then_some((slot, lamp))),
                }
            }
            Displacement::SetOff | Displacement::Altered => {}
        }
    }
    orphans.into_values().for_each(|it| tiles.free(it));
    new.into_iter().collect()
}

/// Whether a lamp stays dark while it has no tile.
pub(super) fn waits(lamp: &Record, scene: &Scene) -> bool {
    scene.distance(lamp) < FARTHEST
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
