//! How much sky is over a single point, for queries and for switches with a sensor.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    math::Vec3A,
    platform::time::Instant,
    prelude::*,
};

use super::{
    IndirectLight,
    lobes::Openness,
    sampling::{SECTOR, SKY_SECTORS, directions},
};
use crate::{
    shadow::Scene,
    switch::{Sheltered, Switch},
};

/// A sensor is sheltered with less of the sky than the first, until it has the second.
const LIMITS: (f32, f32) = (0.15, 0.3);
/// Of the frame's budget.
const SHARE: f32 = 0.1;

/// The share of the sky's light that level ground would get, by so many rays in each sector.
pub(crate) fn sky_over(point: Vec3A, scene: &Scene, rays: u32) -> f32 {
    let all = (0..SKY_SECTORS).flat_map(|sector| directions(sector, rays));
    let open = all.filter(|&it| scene.blockers.shows_sky(point, it, scene.world_cameras.layers()));
    let sum: Vec4 = open.map(|it| Openness::of(it).0).sum();
    Openness(sum * SECTOR / rays as f32).facing(Vec3A::Y).min(1.0)
}

/// The switches that have one.
#[derive(Resource, Default)]
pub(super) struct Sensors {
    pub all: EntityHashSet,
    /// Those that are yet to be read in this round.
    round: Vec<Entity>,
}

pub(super) fn find(
    mut sensors: ResMut<Sensors>,
    switches: Query<(Entity, &Switch), (Changed<Switch>, Allow<Disabled>)>,
) {
    sensors.all.extend(switches.iter().filter(|it| it.1.sensor).map(|it| it.0));
}

pub(super) fn read(
    (mut sensors, mut sheltered): (ResMut<Sensors>, ResMut<Sheltered>),
    switches: Query<(&Switch, &GlobalTransform), Allow<Disabled>>,
    (scene, settings): (Scene, Res<IndirectLight>),
) {
    let Sensors { all, round } = &mut *sensors;
    let deadline = Instant::now() + settings.frame_time().mul_f32(SHARE);
    if round.is_empty() {
        round.extend(all.iter());
    }
    while let Some(entity) = round.pop() {
        let place =
            switches.get(entity).ok().filter(|it| it.0.sensor).map(|it| it.1.translation_vec3a());
        if place.is_none() {
            all.remove(&entity);
        }
        let limit = if sheltered.contains(entity) { LIMITS.1 } else { LIMITS.0 };
        sheltered.set(
            entity,
            place.is_some_and(|it| settings.sky_visibility && sky_over(it, &scene, 1) < limit),
        );
        if Instant::now() >= deadline {
            break;
        }
    }
}
