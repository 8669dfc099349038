//! Each frame's work on the probes.

use bevy::{math::Vec3A, platform::time::Instant, prelude::*};

use super::{
    block::Stage,
    daylight::stepped,
    demand::Demand,
    lattice::spacing,
    lighting::Lighting,
    probes::{Probes, lattice_for},
    sources::LAMP_LEVELS,
    turn::Turn,
};
use crate::{
    blocker::part_way_to,
    clock::{Adaptation, LampGain},
    index::{Displacement, Record},
    problem::LastGood,
    quality::Quality,
    shadow::{Scene, few},
    sky::SkyLight,
};

/// The seconds in which new light takes the place of the old.
const FADE: f32 = 0.3;
/// About the seconds that a job takes.
const JOB: f32 = 0.004;

pub(super) fn update(
    mut probes: ResMut<Probes>,
    (scene, demand, quality): (Scene, Demand, Res<Quality>),
    (sky, gain, adaptation): (If<Res<SkyLight>>, LampGain, Res<LastGood<Adaptation>>),
    time: Res<Time<Real>>,
) {
    let (settings, blockers) = (*demand.settings, &scene.blockers);
    let deadline = Instant::now() + settings.frame_time();
    let is_wanted = blockers.deadline.is_some()
        && demand.has_camera()
        && (demand.hides_sky() || (settings.bounce && blockers.stop_lamps));
    let lattice = lattice_for(settings.bytes_at(*quality), probes.table.capacity);
    let Some(lattice) = lattice.filter(|_| is_wanted && probes.table.is_uploaded) else {
        return probes.clear();
    };
    probes.follow(scene.viewers.iter().filter(|it| demand.is_for(it.camera)), lattice);

    let Probes { table, volumes, columns, sources, lighting, suns, .. } = &mut *probes;
    let new = Lighting {
        surround: sky.surround(),
        lamp_gains: vec2(gain.at_night(), gain.now()) * f32::from(blockers.stop_lamps),
        is_adapted: **adaptation != Adaptation::Physical,
        hides_sky: demand.hides_sky(),
        bounces: settings.bounce,
    };
    let old = std::mem::replace(lighting, new);
    let stepped = (new.surround.sun != Vec3::ZERO)
        .then(|| std::array::from_fn(|level| stepped(sky.direction(), level as u32)));
    let may_be_due = std::mem::replace(suns, stepped) != stepped
        || old.bounced() != new.bounced()
        || scene.viewers.have_moved;
    let changes = few(blockers.scenery_changes());
    columns.forget(&changes);
    // Past the far corner of the last level in which lamps bounce.
    let lamp_reach = 4.0 * lattice.blocks as f32 * spacing(LAMP_LEVELS - 1);
    let is_near = |lamp: &Record| {
        volumes.iter().any(|it| it.centre.distance(lamp.position()) < lamp_reach + lamp.range())
    };
    let placed = new_lamps(&scene, is_near);
    let has_switched = sources.follow(&scene, &changes, is_near);

    let (batch, fade) = match settings.waits() {
        true => (256, 1.0),
        false => (
            (time.delta_secs() / JOB).clamp(8.0, 128.0) as usize,
            (time.delta_secs() / FADE).clamp(0.01, 0.99),
        ),
    };
    let mut turn = Turn {
        now: time.elapsed_secs_f64(),
        scene: &scene,
        table,
        columns,
        sources,
        lighting: new,
        sun: sky.direction(),
        deadline,
        waits: settings.waits(),
        batch,
        fade,
    };
    for (left, volume) in (1..=volumes.len() as u32).rev().zip(volumes) {
        volume.outdate(&changes);
        placed.iter().for_each(|&it| volume.outdate_within(it, Stage::Lamps));
        if may_be_due {
            volume.wake();
        }
        volume.is_stale |= old != new || has_switched;
        let end = part_way_to(deadline, left);
        turn.deadline = end - settings.frame_time() / (4 * left);
        volume.trace(&mut turn);
        turn.deadline = end;
        volume.show(&mut turn);
    }
}

/// Around the reach of the fixed lamps that are new in this frame.
fn new_lamps(scene: &Scene, is_near: impl Fn(&Record) -> bool) -> Vec<Aabb3d> {
    let new = scene
        .index
        .displaced()
        .filter(|it| !matches!(it.1, Displacement::Went | Displacement::SetOff));
    let near = new.filter_map(|it| scene.index.lamp(it.0)).filter(is_near);
    few(&Vec::from_iter(near.map(|it| Aabb3d::new(it.position(), Vec3A::splat(it.range())))))
}
