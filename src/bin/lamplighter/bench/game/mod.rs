//! The main case: an ordinary game with the one line, against the same game on Bevy's lights.

mod inspect;

use std::{collections::BTreeSet, path::Path};

// By this name it hides the trait of Bevy's prelude.
use anyhow::{Context as ContextExt, Result, ensure};
use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use image::RgbImage;
use serde::Serialize;

use super::{
    case::Case,
    likeness::psnr,
    rig::{CUT_OFF, Rig, Way, median},
    search::search,
    stock,
    table::{against, ms, table},
    tuning::Tuning,
    view::View,
};
use crate::picture;
use inspect::Inspection;

/// How many frames of each contender are timed.
const ROUNDS: u32 = 11;

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub lamps: u64,
    pub view: View,
    /// With no sky, halos or lamp shadows, which the rival has not either.
    pub ours: Side,
    /// With every default on.
    pub shipped_ms: f64,
    pub stock: Option<Side>,
    pub stock_tuning: Option<String>,
    pub psnr: Option<f64>,
}

#[derive(Serialize)]
pub struct Side {
    pub frame_ms: f64,
    /// Until the frame is ready to be submitted.
    pub cpu_ms: f64,
    pub lamps_off_ms: f64,
    #[serde(flatten)]
    pub inspection: Inspection,
}

/// The median frame and CPU time of each. They take turns, so that a busy moment slows all alike.
pub fn race(rigs: &mut [&mut Rig]) -> Result<Vec<(f64, f64)>> {
    let mut times = vec![(Vec::new(), Vec::new()); rigs.len()];
    for frame in 0..ROUNDS {
        for (rig, (whole, cpu)) in rigs.iter_mut().zip(&mut times) {
            let (submitted, finished) = rig.split_frame(frame)?;
            cpu.push(submitted);
            whole.push(finished);
        }
    }
    Ok(times.into_iter().map(|(whole, cpu)| (median(whole), median(cpu))).collect())
}

pub fn run(case: &Case, rivals: bool, folder: Option<&Path>, step: &dyn Fn(&str)) -> Result<Row> {
    let shoot = |rig: &mut Rig, name: &str| -> Result<RgbImage> {
        let picture = rig.picture()?;
        folder.map_or(Ok(()), |folder| picture::write(&folder.join(name), &picture))?;
        Ok(picture)
    };
    step("the one line");
    let [ours, shipped] = [Way::Standard, Way::Shipped].map(|way| {
        Rig::new(*case, way).and_then(|mut rig| rig.tune(Tuning::DEFAULT).map(|()| rig))
    });
    let (mut ours, mut shipped) = (ours?, shipped?);
    let our_picture = shoot(&mut ours, "ours.png")?;
    shoot(&mut shipped, "shipped.png")?;
    shipped.app.world_mut().resource_mut::<LampShadows>().frame_budget =
        LampShadows::default().frame_budget;

    step("searching for Bevy's best");
    let mut rival = None;
    if rivals {
        let mut rig = Rig::new(*case, Way::Stock)?;
        let best = search(&mut rig, Tuning::for_lights(case.view), true)?;
        let tuning = best.with_context(|| format!("Bevy's frame takes over {CUT_OFF:?}"))?.tuning;
        let picture = shoot(&mut rig, "stock_tuned.png")?;
        rival = Some((rig, tuning, picture));
    }

    step("timing");
    let mut rigs = vec![&mut ours, &mut shipped];
    rigs.extend(rival.as_mut().map(|(rig, ..)| rig));
    let lit = race(&mut rigs)?;
    drop(shipped);
    ours.app.insert_resource(LampOverride::Off);
    let unlit_picture = shoot(&mut ours, "lamps_off.png")?;
    ensure!(!case.is_night() || unlit_picture != our_picture, "the lamps light nothing");
    let mut rigs = vec![&mut ours];
    if let Some((rig, ..)) = &mut rival {
        stock::put_out_lights(rig.app.world_mut());
        rig.picture()?;
        rigs.push(rig);
    }
    let unlit = race(&mut rigs)?;

    step("counting");
    let side = |way, tuning, (frame_ms, cpu_ms), (lamps_off_ms, _)| {
        inspect::run(case, way, tuning).map(|inspection| Side {
            frame_ms,
            cpu_ms,
            lamps_off_ms,
            inspection,
        })
    };
    let rival = rival.map(|(_, tuning, picture)| (tuning, picture));
    let unlit_picture = case.is_night().then_some(&unlit_picture);
    Ok(Row {
        name: case.name(),
        lamps: case.lamps,
        view: case.view,
        ours: side(Way::Standard, Tuning::DEFAULT, lit[0], unlit[0])?,
        shipped_ms: lit[1].0,
        stock: rival.as_ref().map(|it| side(Way::Stock, it.0, lit[2], unlit[1])).transpose()?,
        stock_tuning: rival.as_ref().map(|it| it.0.to_string()),
        psnr: rival.as_ref().map(|it| psnr(&our_picture, &it.1, unlit_picture)),
    })
}

pub fn tables(rows: &[Row]) -> String {
    let or_dash = |text: Option<String>| text.unwrap_or("-".into());
    let frames = rows.iter().map(|row| {
        let stock = row.stock.as_ref().map(|stock| stock.frame_ms);
        vec![
            row.name.clone(),
            against(row.ours.frame_ms, stock),
            against(row.shipped_ms, stock),
            or_dash(stock.map(ms)),
            or_dash(row.psnr.map(|psnr| format!("{psnr:.0}"))),
            or_dash(row.stock_tuning.clone()),
        ]
    });
    let both = |row: &Row, of: &dyn Fn(&Side) -> Option<f64>| {
        let [ours, stock] =
            [Some(&row.ours), row.stock.as_ref()].map(|it| or_dash(it.and_then(of).map(ms)));
        format!("{ours} / {stock}")
    };
    let parts = rows.iter().map(|row| {
        vec![
            row.name.clone(),
            both(row, &|side| Some(side.frame_ms - side.lamps_off_ms)),
            both(row, &|side| Some(side.cpu_ms)),
            both(row, &|side| Some(side.inspection.lights_per_pixel)),
        ]
    });
    let passes = rows.iter().flat_map(|row| {
        let sides = [&row.ours].into_iter().chain(&row.stock);
        let names: BTreeSet<_> = sides.flat_map(|side| side.inspection.passes_ms.keys()).collect();
        names.into_iter().map(move |pass| {
            let times = both(row, &|side| side.inspection.passes_ms.get(pass).copied());
            vec![row.name.clone(), pass.clone(), times]
        })
    });
    table(&["case", "like for like", "as shipped", "stock, tuned", "PSNR", "Bevy's best"], frames)
        + &table(&["ours / stock", "the lamps' share", "CPU time", "lights a pixel"], parts)
        + &table(&["case", "pass", "GPU time, ours / stock"], passes)
}
