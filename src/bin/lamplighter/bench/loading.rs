//! What shadows cost the CPU in a large level: as it loads, and as a lantern is carried through it.

use std::time::{Duration, Instant};

// By this name it hides the trait of Bevy's prelude.
use anyhow::{Context as ContextExt, Result};
use bevy::{ecs::system::RunSystemOnce, prelude::*, time::TimeUpdateStrategy};
use bevy_lamplighter::prelude::*;

use super::{
    case::Case,
    layouts::lattice,
    likeness::psnr,
    rig::{Rig, Way},
    stopwatch::Stopwatch,
    table::{ms, table},
    tuning::Tuning,
};
use crate::scene::InScene;

pub const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// Metres a second.
const WALK: f32 = 1.4;

/// Of the maps and of the blockers.
pub fn megabytes(rig: &mut Rig) -> Result<String> {
    let bytes =
        |lamps: Lamps| [lamps.shadow_bytes(), lamps.blocker_bytes()].map(|it| it / 1_000_000);
    let [maps, blockers] = rig.app.world_mut().run_system_once(bytes).ok().context("no lamps")?;
    Ok(format!("{maps} + {blockers}"))
}

/// The level, with its blockers about to be taken, and its triangles.
fn loaded(case: Case) -> Result<(Rig, usize)> {
    const STATUES: u32 = 14;
    let mut rig = Rig::with(case, Way::Shipped, Stopwatch::plugin)?;
    rig.app.insert_resource(LampShadows { enabled: false, ..default() });
    rig.app.insert_resource(IndirectLight { sky_visibility: false, ..default() });
    let (world, mut triangles) = (rig.app.world_mut(), 0);
    let stone = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE));
    // They line the streets round the camera, and no two share a mesh.
    for at in lattice(STATUES, 9.0) {
        let mesh = Sphere::new(0.8).mesh().ico(15)?;
        triangles += mesh.triangles()?.count();
        let place = case.camera(0).translation.with_y(0.8) + at;
        let mesh = Mesh3d(world.add_asset(mesh));
        world.spawn((InScene, mesh, stone.clone(), Transform::from_translation(place)));
    }
    rig.tune(Tuning::DEFAULT)?;
    rig.picture()?;
    rig.app.insert_resource(LampShadows::default()).insert_resource(IndirectLight::default());
    Ok((rig, triangles))
}

/// Plays a frame in its time, and does not draw it. Returns what lamps and shadows took of it.
pub fn play_frame(rig: &mut Rig) -> Duration {
    let end = Instant::now() + FRAME;
    rig.app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    Stopwatch::take(&mut rig.app);
    rig.app.main_mut().update();
    std::thread::sleep(end.saturating_duration_since(Instant::now()));
    Stopwatch::take(&mut rig.app)
}

/// Until the shadows have settled or the time is up. Returns that time, and the longest frame's.
fn play(rig: &mut Rig, limit: Duration) -> (Duration, Duration) {
    let (start, mut longest) = (Instant::now(), Duration::ZERO);
    loop {
        longest = longest.max(play_frame(rig));
        let is_settled = rig.app.world_mut().run_system_once(|it: Lamps| it.shadows_settled());
        if is_settled.unwrap_or(true) || start.elapsed() >= limit {
            return (start.elapsed(), longest);
        }
    }
}

/// Walks with one for three seconds. Returns the median frame's time, and the longest's.
fn carry_lantern(rig: &mut Rig, start: Transform) -> [Duration; 2] {
    let lantern = rig.app.world_mut().spawn((InScene, Lamp::new(1500.0, 12.0), start)).id();
    let mut times = Vec::from_iter((0..180).map(|frame| {
        let place = start.translation + start.forward() * WALK * (frame * FRAME).as_secs_f32();
        rig.app.world_mut().entity_mut(lantern).insert(Transform::from_translation(place));
        play_frame(rig)
    }));
    times.sort();
    [times[times.len() / 2], times[times.len() - 1]]
}

pub fn run(case: Case) -> Result<String> {
    let case = Case { lamps: 1000, ..case };
    let (mut rig, triangles) = loaded(case)?;
    let (time, longest) = play(&mut rig, Duration::from_secs(60));
    let (settled, memory) = (rig.picture()?, megabytes(&mut rig)?);
    let in_ms = |time: Duration| ms(time.as_secs_f64() * 1e3);
    let carried = carry_lantern(&mut rig, case.camera(0)).map(in_ms).join(" / ");
    rig = loaded(case)?.0;
    play(&mut rig, Duration::from_secs(2));
    let row = vec![
        format!("{triangles} triangles, {} lamps", case.lamps),
        format!("{:.0} dB", psnr(&rig.next_picture()?, &settled, None)),
        format!("{:.1} s", time.as_secs_f32()),
        in_ms(longest),
        memory,
        carried,
    ];
    let titles = [
        "level",
        "the view after 2 s",
        "all settles in",
        "most in a frame",
        "MB",
        "with a lantern, median / most",
    ];
    Ok(table(&titles, [row]))
}
