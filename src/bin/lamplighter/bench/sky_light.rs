//! What the sky's light costs the ordinary game, against one flat ambient colour.

use std::time::{Duration, Instant};

use anyhow::Result;
use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_lamplighter::prelude::*;

use super::{
    case::Case,
    game::race,
    loading::{FRAME, play_frame},
    rig::{Rig, Way},
    stopwatch::Stopwatch,
    table::{ms, table},
    tuning::Tuning,
};

pub fn run(street: Case) -> Result<String> {
    let row = |(name, hour): (&str, f32)| -> Result<Vec<String>> {
        let ready = |is_flat: bool| -> Result<Rig> {
            let mut rig = Rig::new(Case { hour, ..street }, Way::Shipped)?;
            if is_flat {
                rig.app.insert_resource(FlatAmbient);
            }
            rig.tune(Tuning::DEFAULT)?;
            rig.picture()?;
            Ok(rig)
        };
        // The clouds drift, so the sky map is drawn again in each frame.
        let times = race(&mut [&mut ready(false)?, &mut ready(true)?])?;
        let ((whole, cpu), (flat, flat_cpu)) = (times[0], times[1]);
        let cpu = format!("{} / {}", ms(cpu), ms(flat_cpu));
        Ok(vec![name.into(), ms(whole), format!("{:.2}", whole / flat), cpu])
    };
    let rows = [row(("noon", 12.0))?, row(("midnight", 0.0))?];
    Ok(table(&["street at", "with the sky's light", "of flat", "CPU time, with / flat"], rows)
        + &run_through(Case { hour: 12.0, ..street })?)
}

/// What the probes cost the CPU from a cold start, and then at a run with the clock going. Nothing is drawn.
fn run_through(case: Case) -> Result<String> {
    /// Metres a second.
    const RUN: f32 = 5.0;
    let mut rig = Rig::with(case, Way::Shipped, Stopwatch::plugin)?;
    rig.app.insert_resource(FlatAmbient);
    rig.tune(Tuning::DEFAULT)?;
    rig.picture()?;
    rig.app.insert_resource(LampShadows::default()).insert_resource(IndirectLight::default());
    rig.app.world_mut().remove_resource::<FlatAmbient>();
    let ask = |rig: &mut Rig| {
        let question = |it: Lamps| (it.indirect_settled(), it.indirect_bytes());
        rig.app.world_mut().run_system_once(question).unwrap_or((true, 0))
    };
    let (start, mut settling) = (Instant::now(), vec![play_frame(&mut rig)]);
    while !ask(&mut rig).0 && start.elapsed().as_secs() < 120 {
        settling.push(play_frame(&mut rig));
    }
    let (settled, megabytes) = (start.elapsed(), ask(&mut rig).1 / 1_000_000);

    let world = rig.app.world_mut();
    world.resource_mut::<WorldClock>().set_paused(false);
    world.resource_mut::<Time<Virtual>>().unpause();
    let camera = world.query_filtered::<Entity, With<Camera3d>>().single(world)?;
    let running = (0..300).map(|frame| {
        let mut place = case.camera(0);
        place.translation += place.forward().with_y(0.0) * RUN * (frame * FRAME).as_secs_f32();
        rig.app.world_mut().entity_mut(camera).insert(place);
        play_frame(&mut rig)
    });
    let summary = |mut times: Vec<Duration>| {
        times.sort();
        [times.len() / 2, times.len() - 1].map(|it| ms(times[it].as_secs_f64() * 1e3)).join(" / ")
    };
    let row = vec![
        format!("{:.1} s", settled.as_secs_f32()),
        summary(settling),
        summary(running.collect()),
        megabytes.to_string(),
    ];
    Ok(table(&["the view settles in", "meanwhile, median / most", "at a run", "MB"], [row]))
}
