//! The fixed lamps whose light bounces near a camera.

use std::sync::Arc;

use bevy::{math::FloatOrd, platform::collections::HashMap, prelude::*};

use super::{lattice::Key, patches::Patches};
use crate::{
    index::{Record, Slot},
    shadow::Scene,
};

/// Lamps bounce in so many levels, and so many of them in a block: those that matter most to it.
pub(super) const LAMP_LEVELS: u32 = 3;
pub(super) const LAMPS_A_BLOCK: usize = 12;

/// The patches of about so many lamps are kept, which is 2 MB.
const MOST_KEPT: usize = 256;

/// A lamp, for as long as it stays where it is. Its slot may be another's after that.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SourceId(Slot, u32);

struct Source {
    id: SourceId,
    lamp: Record,
    candela: Vec3,
    /// `None` since what it shines on has changed.
    patches: Option<Arc<Patches>>,
}

#[derive(Default)]
pub(super) struct Sources {
    all: HashMap<Slot, Source>,
    count: u32,
    /// For how many lamps patches have been traced since all were dropped.
    kept: usize,
}

fn candela(lamp: &Record, scene: &Scene) -> Vec3 {
    let layers = scene.audiences.get(lamp.audience).layers.as_ref();
    // All cameras share the bounce, so a lamp that is meant for one has none.
    let is_for_all = layers.is_none_or(|it| it.intersects(&default()));
    lamp.candela() * scene.gains.get(lamp.channel) * f32::from(is_for_all)
}

impl Sources {
    /// Begins a frame. Returns whether any has other light than in the last.
    pub fn follow(
        &mut self,
        scene: &Scene,
        changes: &[Aabb3d],
        is_near: impl Fn(&Record) -> bool,
    ) -> bool {
        let mut has_changed = false;
        if self.kept > MOST_KEPT {
            self.all.values_mut().for_each(|it| it.patches = None);
            self.kept = 0;
        }
        self.all.retain(|&slot, source| {
            let lamp = scene
                .index
                .lamp(slot)
                .filter(|it| it.reach() == source.lamp.reach() && is_near(it));
            let now = lamp.map_or(Vec3::ZERO, |it| candela(&it, scene));
            has_changed |= std::mem::replace(&mut source.candela, now) != now;
            source
                .patches
                .take_if(|_| changes.iter().any(|it| it.intersects(&source.lamp.bounds())));
            lamp.is_some()
        });
        has_changed
    }

    /// After its switch.
    pub fn candela(&self, id: SourceId) -> Vec3 {
        self.all.get(&id.0).filter(|it| it.id == id).map_or(Vec3::ZERO, |it| it.candela)
    }

    pub fn of_block(&mut self, key: Key, scene: &Scene) -> Vec<(SourceId, Arc<Patches>)> {
        let (fixed, bounds) = (scene.index.fixed(), key.bounds());
        let chunks = fixed.chunks_touching(&[bounds]);
        let listed = chunks.iter().flat_map(|chunk| fixed.chunks()[chunk].slots());
        let reaching = listed.filter_map(|&slot| {
            let lamp = scene.index.fixed_lamp(slot);
            let reaches =
                bounds.closest_point(lamp.position()).distance(lamp.position()) < lamp.range();
            let squared = key.centre().distance_squared(lamp.position())
                + bounds.half_size().length_squared();
            reaches.then(|| (FloatOrd(-lamp.candela().element_sum() / squared), slot))
        });
        let mut ranked = Vec::from_iter(reaching);
        ranked.sort_unstable();
        ranked.dedup();
        ranked.iter().take(LAMPS_A_BLOCK).map(|it| self.take(it.1, scene)).collect()
    }

    fn take(&mut self, slot: Slot, scene: &Scene) -> (SourceId, Arc<Patches>) {
        self.kept += usize::from(self.all.get(&slot).is_none_or(|it| it.patches.is_none()));
        let source = self.all.entry(slot).or_insert_with(|| {
            self.count = self.count.wrapping_add(1);
            let lamp = scene.index.fixed_lamp(slot);
            Source {
                id: SourceId(slot, self.count),
                lamp,
                candela: candela(&lamp, scene),
                patches: None,
            }
        });
        (
            source.id,
            source.patches.get_or_insert_with(|| Arc::new(Patches::of(source.lamp, scene))).clone(),
        )
    }
}
