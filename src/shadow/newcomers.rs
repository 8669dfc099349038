//! New lamps. They stay dark until they have been traced, and the nearest are traced at once.

use bevy::{math::FloatOrd, platform::collections::HashMap};

use super::{atlas::Atlas, scene::Scene, tile::Tile, tracing::Tracing, workers::trace};
use crate::index::{Displacement, Record, Slot};

/// So many of a frame's new lamps have a shadow in that frame, whatever the budget.
const AT_ONCE: usize = 4;
const SIZE: u32 = 16;
/// Within so many of their ranges from a camera, lamps always wait.
const NEAR: f32 = 24.0;
/// So many more may wait at a time. That is a district; a whole city would be dark for too long.
const MOST_FAR: usize = 8192;

/// Drops the tiles of the lamps that have gone. Returns the lamps that have come and are to wait. One
/// that takes over such a tile, as in an edited set, does not. `far` counts those that are not near.
pub(super) fn displace(
    displaced: impl Iterator<Item = (Slot, Displacement)>,
    scene: &Scene,
    tiles: &mut Atlas,
    far: &mut usize,
) -> Vec<(Slot, Record)> {
    let (mut new, mut orphans) = (HashMap::new(), HashMap::new());
    for (slot, how) in displaced {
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
                    None => {
                        let is_near = is_near(&lamp, scene);
                        *far += usize::from(!is_near);
                        new.extend((is_near || *far <= MOST_FAR).then_some((slot, lamp)));
                    }
                }
            }
            Displacement::SetOff | Displacement::Altered => {}
        }
    }
    orphans.into_values().for_each(|it| tiles.free(it));
    new.into_iter().filter(|it| *far <= MOST_FAR || is_near(&it.1, scene)).collect()
}

pub(super) fn is_near(lamp: &Record, scene: &Scene) -> bool {
    scene.distance(lamp) < NEAR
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
