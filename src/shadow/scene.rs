//! The lamps and the blockers together.

use bevy::{camera::primitives::Sphere, ecs::system::SystemParam, prelude::*};

use crate::{
    blocker::{Blockers, Light},
    cameras::WorldCameras,
    index::{Audiences, Key, LampIndex, Record},
    switch::Gains,
    viewers::Viewers,
};

#[derive(SystemParam)]
pub(crate) struct Scene<'w> {
    pub index: Res<'w, LampIndex>,
    pub blockers: Res<'w, Blockers>,
    pub gains: Res<'w, Gains>,
    pub viewers: Res<'w, Viewers>,
    pub audiences: Res<'w, Audiences>,
    pub world_cameras: Res<'w, WorldCameras>,
}

impl Scene<'_> {
    /// A lamp with no layers of its own is on those of the cameras that look at the world.
    pub fn light(&self, lamp: &Record) -> Light<'_> {
        let own = self.audiences.get(lamp.audience).layers.as_ref();
        let layers = own.unwrap_or(self.world_cameras.layers());
        Light { position: lamp.position(), range: lamp.range(), layers }
    }

    /// Whether a camera may see anything that the lamp lights.
    pub(super) fn is_seen(&self, lamp: &Record) -> bool {
        self.sees(Sphere { center: lamp.position(), radius: lamp.range() })
    }

    /// The same, roughly, for the lamps of a fixed chunk.
    pub(super) fn may_see(&self, key: Key) -> bool {
        let first =
            self.index.fixed().chunks().get(&key).map(|it| self.index.fixed_lamp(it.slots()[0]));
        self.sees(Sphere { center: first.unwrap_or_default().position(), radius: key.width() })
    }

    fn sees(&self, reach: Sphere) -> bool {
        self.viewers.iter().any(|it| it.frustum.intersects_sphere(&reach, false))
    }

    /// From the nearest camera, in the lamp's ranges.
    pub(super) fn distance(&self, lamp: &Record) -> f32 {
        let distances = self.viewers.iter().map(|it| it.eye.distance(lamp.position()));
        distances.fold(f32::MAX, f32::min) / lamp.range()
    }
}
