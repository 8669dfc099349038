//! What a block's probes know of the geometry alone: where they stand, and how much sky they see.

use std::sync::Arc;

use bevy::{math::Vec3A, prelude::*, tasks::futures_lite::future::yield_now};

use super::{
    lattice::{BLOCK, Key, Lattice, on_lattice},
    lobes::Openness,
    sampling::{SKY_SECTORS, integrate},
    station::Station,
};
use crate::blocker::{SKY_REACH, Scenery};

/// For [`integrate`].
const RAYS: [u32; 2] = [64, 256];

pub(super) struct Survey {
    pub key: Key,
    pub stations: [Station; BLOCK],
    pub sky: [Openness; BLOCK],
}

impl Survey {
    /// `None` if no surface is near.
    pub async fn of(key: Key, scenery: &Scenery) -> Option<Arc<Self>> {
        let (mut stations, mut sky) = ([Station::Vacant; BLOCK], [Openness::default(); BLOCK]);
        for (nth, station) in stations.iter_mut().enumerate() {
            *station = Station::find(scenery, (key.probe(nth), key.spacing()));
            yield_now().await;
        }
        let look = |_, place, direction| {
            let is_sky = scenery.is_clear(place, direction, SKY_REACH);
            (is_sky, is_sky)
        };
        let add = |nth: usize, is_sky: bool, direction, steradians: f32| {
            sky[nth].0 += Openness::of(direction).0 * steradians * f32::from(is_sky);
        };
        integrate(&stations, (SKY_SECTORS, RAYS), look, add).await;
        stations
            .iter()
            .any(|it| *it != Station::Vacant)
            .then(|| Arc::new(Self { key, stations, sky }))
    }
}

/// Those of one camera, by their slots. A clone is cheap, and stays as it is.
#[derive(Clone)]
pub(super) struct Surveys {
    pub lattice: Lattice,
    slots: Arc<Vec<Option<Arc<Survey>>>>,
}

impl Surveys {
    pub fn new(lattice: Lattice) -> Self {
        Self { lattice, slots: Arc::new(vec![None; lattice.len()]) }
    }

    pub fn get(&self, slot: usize) -> Option<&Arc<Survey>> {
        self.slots[slot].as_ref()
    }

    pub fn set(&mut self, slot: usize, survey: Option<Arc<Survey>>) {
        if survey.is_some() || self.slots[slot].is_some() {
            Arc::make_mut(&mut self.slots)[slot] = survey;
        }
    }

    /// How much sky a surface sees, by the nearest probe of a level that `is_in_view` of it.
    pub fn sky_on(
        &self,
        level: u32,
        point: Vec3A,
        normal: Vec3A,
        is_in_view: impl Fn(Vec3A) -> bool,
    ) -> Option<f32> {
        let at = on_lattice(point, level) + normal * 0.5;
        // Each bit chooses the further probe along an axis.
        [0, 1, 2, 4, 3, 5, 6, 7].into_iter().find_map(|further| {
            let further = (IVec3::splat(further) >> ivec3(0, 1, 2) & 1).as_vec3a();
            let probe = at.round() + further * (at - at.round()).signum();
            let (key, nth) = Key::of(level, probe.as_ivec3());
            let survey = self.get(self.lattice.slot(key)).filter(|it| it.key == key)?;
            let is_in_front =
                |&place: &Vec3A| (place - point).dot(normal) > 0.0 && is_in_view(place);
            survey.stations[nth].place().filter(is_in_front).map(|_| survey.sky[nth].facing(normal))
        })
    }
}
