//! What the lamps' shadows cost in the ordinary game: in a busy street.

use std::path::Path;

// By this name it hides the trait of Bevy's prelude.
use anyhow::{Context as ContextExt, Result};
use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

use super::{
    case::Case,
    crowd,
    game::race,
    level,
    loading::{self, megabytes},
    rig::{CUT_OFF, Rig, Way},
    search::search,
    stock,
    table::{against, ms, table},
    tuning::Tuning,
};
use crate::picture;

const FIGURES: usize = 50;
/// So many of the rival's lights have shadow maps.
const SHADOW_MAPS: usize = 16;

pub fn run(case: Case, rivals: bool, folder: Option<&Path>) -> Result<String> {
    folder
        .map_or(Ok(()), std::fs::create_dir_all)
        .context("cannot make the folder for the frames")?;
    Ok(street(case, rivals, folder)? + &loading::run(case)?)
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
