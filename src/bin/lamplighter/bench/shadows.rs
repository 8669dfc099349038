//! What the lamps' shadows cost in the ordinary game: in a busy street, and as a large level loads.

use std::{
    path::Path,
    time::{Duration, Instant},
};

// By this name it hides the trait of Bevy's prelude.
use anyhow::{Context as ContextExt, Result};
use bevy::{ecs::system::RunSystemOnce, prelude::*, time::TimeUpdateStrategy};
use bevy_lamplighter::prelude::*;

use super::{
    case::Case,
    crowd,
    game::race,
    layouts::lattice,
    level,
    likeness::psnr,
    rig::{CUT_OFF, Rig, Way},
    search::search,
    stock,
    stopwatch::Stopwatch,
    table::{against, ms, table},
    tuning::Tuning,
};
use crate::{picture, scene::InScene};

const FIGURES: usize = 50;
/// So many of the rival's lights have shadow maps.
const SHADOW_MAPS: usize = 16;

pub fn run(case: Case, rivals: bool, folder: Option<&Path>) -> Result<String> {
    folder
        .map_or(Ok(()), std::fs::create_dir_all)
        .context("cannot make the folder for the frames")?;
    Ok(street(case, rivals, folder)? + &loading(case)?)
}

fn with_default_budget(rig: &mut Rig) {
    let frame_budget = LampShadows::default().frame_budget;
    rig.app.world_mut().resource_mut::<LampShadows>().frame_budget = frame_budget;
}

fn street(case: Case, rivals: bool, folder: Option<&Path>) -> Result<String> {
    let eye = case.camera(0).translation;
    let ready = |way, tuning, name: &str, adjust: &dyn Fn(&mut World)| -> Result<Rig> {
        let mut rig = Rig::with(case, way, |app| _ = app.add_systems(Update, crowd::swing))?;
        crowd::spawn(rig.app.world_mut(), FIGURES, eye);
        rig.tune(tuning)?;
        rig.frame(0)?;
        adjust(rig.app.world_mut());
        // Nothing counts as moving until it has.
        (0..3).try_for_each(|_| rig.frame(0).map(drop))?;
        let picture = rig.picture()?;
        folder.map_or(Ok(()), |it| picture::write(&it.join(name), &picture))?;
        with_default_budget(&mut rig);
        Ok(rig)
    };
    let switch =
        |enabled| move |world: &mut World| world.resource_mut::<LampShadows>().enabled = enabled;
    let mut rigs = vec![
        ready(Way::Shipped, Tuning::DEFAULT, "shadowed.png", &switch(true))?,
        ready(Way::Shipped, Tuning::DEFAULT, "unshadowed.png", &switch(false))?,
    ];
    if rivals {
        let best = search(&mut Rig::new(case, Way::Stock)?, Tuning::for_lights(case.view), true)?;
        let tuning = best.with_context(|| format!("Bevy's frame takes over {CUT_OFF:?}"))?.tuning;
        let shadow = |world: &mut World| stock::shadow_nearest(world, eye, SHADOW_MAPS);
        rigs.push(ready(Way::Stock, tuning, "stock_shadowed.png", &shadow)?);
    }
    let times = race(&mut rigs.iter_mut().collect::<Vec<_>>())?;
    let stock = times.get(2).map(|it| it.0);
    let row = vec![
        format!("{} lamps, {} cars, {FIGURES} figures", case.lamps, level::cars(case.lamps)),
        against(times[0].0, stock),
        format!("{:.2}", times[0].0 / times[1].0),
        stock.map_or("-".into(), ms),
        format!("{} / {}", ms(times[0].1), ms(times[1].1)),
        megabytes(&mut rigs[0])?,
    ];
    let titles = [
        "case",
        "all shadowed",
        "of unshadowed",
        "stock, 16 shadows",
        "CPU time, with / without",
        "MB",
    ];
    Ok(table(&titles, [row]))
}

/// Of the maps and of the blockers.
fn megabytes(rig: &mut Rig) -> Result<String> {
    let bytes =
        |lamps: Lamps| [lamps.shadow_bytes(), lamps.blocker_bytes()].map(|it| it / 1_000_000);
    let [maps, blockers] = rig.app.world_mut().run_system_once(bytes).ok().context("no lamps")?;
    Ok(format!("{maps} + {blockers}"))
}

/// The level, with shadows about to be turned on, and its triangles.
fn loaded(case: Case) -> Result<(Rig, usize)> {
    const STATUES: u32 = 14;
    let mut rig = Rig::with(case, Way::Shipped, Stopwatch::plugin)?;
    rig.app.insert_resource(LampShadows { enabled: false, ..default() });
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
    rig.app.insert_resource(LampShadows::default());
    Ok((rig, triangles))
}

/// Plays sixty frames a second, and draws none, until the shadows have settled or the time is up.
/// Returns the time that it took, and the most that lamps and shadows took of one frame.
fn play(rig: &mut Rig, limit: Duration) -> (Duration, Duration) {
    let (start, mut longest, frame) = (Instant::now(), Duration::ZERO, Duration::from_secs(1) / 60);
    rig.app.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    loop {
        let next = Instant::now() + frame;
        Stopwatch::take(&mut rig.app);
        rig.app.main_mut().update();
        longest = longest.max(Stopwatch::take(&mut rig.app));
        let is_settled = rig.app.world_mut().run_system_once(|it: Lamps| it.shadows_settled());
        if is_settled.unwrap_or(true) || start.elapsed() >= limit {
            return (start.elapsed(), longest);
        }
        std::thread::sleep(next.saturating_duration_since(Instant::now()));
    }
}

fn loading(case: Case) -> Result<String> {
    let case = Case { lamps: 1000, ..case };
    let (mut rig, triangles) = loaded(case)?;
    let (time, longest) = play(&mut rig, Duration::from_secs(60));
    let (settled, memory) = (rig.picture()?, megabytes(&mut rig)?);
    rig = loaded(case)?.0;
    play(&mut rig, Duration::from_secs(2));
    let row = vec![
        format!("{triangles} triangles, {} lamps", case.lamps),
        format!("{:.0} dB", psnr(&rig.next_picture()?, &settled, None)),
        format!("{:.1} s", time.as_secs_f32()),
        ms(longest.as_secs_f64() * 1e3),
        memory,
    ];
    Ok(table(&["level", "the view after 2 s", "all settles in", "most in a frame", "MB"], [row]))
}
