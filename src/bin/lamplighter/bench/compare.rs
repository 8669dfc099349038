//! Runs one case every way.

use std::{path::Path, time::Duration};

// By this name it hides the trait of Bevy's prelude.
use anyhow::{Context as ContextExt, Result, ensure};
use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_lamplighter::prelude::*;
use image::RgbImage;
use serde::Serialize;

use super::{
    case::Case,
    layouts::Layout,
    likeness::psnr,
    rig::{self, CUT_OFF, Rig, Way, median_ms, timed},
    search::{Best, search},
    stock,
    tuning::Tuning,
    view::View,
};
use crate::{picture, render, setup::Setup};

/// Beyond this a single frame of Bevy's lights takes a software renderer minutes.
const MOST_SOFTWARE_LIGHTS: u64 = 200_000;

#[derive(Clone, Copy)]
pub struct Extent {
    pub shadows: bool,
    pub rivals: bool,
}

/// A rival's time is `None` if it was cut off or left out.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub lamps: u64,
    pub cars: u64,
    pub view: View,
    pub lamp_material_ms: f64,
    pub standard_ms: f64,
    pub lamps_off_ms: f64,
    /// With sky, halos, windows, bloom, MSAA and all shadows.
    pub everything_ms: Option<f64>,
    pub stock_ms: Option<f64>,
    pub stock_tuned_ms: Option<f64>,
    pub stock_tuning: Option<String>,
    pub psnr: Option<f64>,
    pub standard_psnr: Option<f64>,
    pub bytes_per_lamp: f64,
    #[serde(flatten)]
    pub shadows: Option<ShadowRow>,
    pub rivals_ran: bool,
}

#[derive(Serialize)]
pub struct ShadowRow {
    pub shadowed_ms: f64,
    pub stock_shadowed_ms: Option<f64>,
    /// With no limit on a frame's time for tracing.
    pub settle_seconds: f64,
    pub shadow_megabytes: f64,
}

pub fn run(case: &Case, extent: Extent, folder: Option<&Path>, step: &dyn Fn(&str)) -> Result<Row> {
    let keep = |name: &str, picture: &RgbImage| {
        folder.map_or(Ok(()), |folder| picture::write(&folder.join(name), picture))
    };
    let tuned = |way, start, with_lights| {
        let mut rig = Rig::new(*case, way)?;
        let best =
            search(&mut rig, start, with_lights)?.context("our own frame is too slow to time")?;
        anyhow::Ok((rig, best))
    };

    step("LampMaterial");
    let (mut rig, ours) = tuned(Way::LampMaterial, Tuning::PLAIN, false)?;
    keep("lamp_material.png", &ours.picture)?;
    let (bytes, count) = rig
        .app
        .world_mut()
        .run_system_once(|lamps: Lamps| (lamps.bytes(), lamps.count()))
        .unwrap_or_default();
    rig.app.insert_resource(LampOverride::Off);
    let unlit = rig.picture()?;
    let lamps_off_ms = rig.time(9, Duration::from_secs(600))?.unwrap_or_default();
    keep("lamps_off.png", &unlit)?;
    ensure!(!case.is_night() || unlit != ours.picture, "the lamps light nothing");
    rig.app.insert_resource(LampOverride::Auto);
    let mut shadows = extent.shadows.then(|| shadowed(&mut rig, &keep)).transpose()?;
    let too_many = rig::is_software(&rig.app) && case.lamps > MOST_SOFTWARE_LIGHTS;
    drop(rig);

    step("StandardMaterial");
    let (_, standard) = tuned(Way::Standard, Tuning::PLAIN, false)?;
    keep("standard.png", &standard.picture)?;
    step("everything on");
    let everything_ms = (case.layout == Layout::City).then(|| everything(case)).transpose()?;

    let (mut stock_ms, mut rival) = (None, None::<Best>);
    let rivals_ran = extent.rivals && !too_many;
    if rivals_ran {
        step("searching for Bevy's best");
        let mut rig = Rig::new(*case, Way::Stock)?;
        rival = search(&mut rig, Tuning::for_lights(case.view), true)?;
        step("Bevy at its defaults");
        if rival.as_ref().is_some_and(|best| best.ms < CUT_OFF.as_millis() as f64 / 6.0) {
            rig.tune(Tuning::DEFAULT)?;
            // Its clusters take some frames to adapt, which the picture waits out.
            if rig.time(1, CUT_OFF / 2)?.is_some() {
                rig.picture()?;
                stock_ms = rig.time(3, CUT_OFF)?;
            }
        }
        if let Some((shadows, best)) = shadows.as_mut().zip(rival.as_ref()) {
            step("Bevy with shadows");
            rig.tune(best.tuning)?;
            rig.frame(0)?;
            stock::shadow_nearest(rig.app.world_mut(), case.camera(0).translation, 16);
            keep("stock_shadowed.png", &rig.picture()?)?;
            shadows.stock_shadowed_ms = rig.time(3, CUT_OFF)?;
        }
    }
    rival.iter().try_for_each(|best| keep("stock_tuned.png", &best.picture))?;
    let likeness = |ours: &Best| {
        Some(psnr(&ours.picture, &rival.as_ref()?.picture, case.is_night().then_some(&unlit)))
    };

    Ok(Row {
        name: case.name(),
        lamps: if case.layout == Layout::City { case.lamps } else { count as u64 },
        cars: if matches!(case.layout, Layout::City | Layout::Cameras) { case.cars } else { 0 },
        view: case.view,
        lamp_material_ms: ours.ms,
        standard_ms: standard.ms,
        lamps_off_ms,
        everything_ms,
        stock_ms,
        stock_tuned_ms: rival.as_ref().map(|best| best.ms),
        stock_tuning: rival.as_ref().map(|best| best.tuning.to_string()),
        psnr: likeness(&ours),
        standard_psnr: likeness(&standard),
        bytes_per_lamp: bytes as f64 / count as f64,
        shadows,
        rivals_ran,
    })
}

fn shadowed(rig: &mut Rig, keep: &dyn Fn(&str, &RgbImage) -> Result<()>) -> Result<ShadowRow> {
    let set = |rig: &mut Rig, frame_budget| {
        _ = rig.app.insert_resource(LampShadows { frame_budget, ..default() })
    };
    set(rig, Duration::from_secs(60));
    let settle_seconds = timed(|| rig.app.settle(render::is_ready))?.as_secs_f64();
    keep("shadowed.png", &rig.picture()?)?;
    set(rig, LampShadows::default().frame_budget);
    let shadowed_ms = rig.time(9, CUT_OFF)?.context("the shadowed frame is too slow to time")?;
    let bytes = rig
        .app
        .world_mut()
        .run_system_once(|lamps: Lamps| lamps.shadow_bytes())
        .unwrap_or_default();
    Ok(ShadowRow {
        shadowed_ms,
        stock_shadowed_ms: None,
        settle_seconds,
        shadow_megabytes: bytes as f64 / 1e6,
    })
}

/// The frame as the app shows it on a GPU, once the lamps' shadows are traced.
fn everything(case: &Case) -> Result<f64> {
    let place = case.camera(0);
    let reach = place.translation.length().min(10.0 * place.translation.y);
    let setup = Setup {
        clock: case.clock(),
        lens: Lens::perspective(1.0, 0.5, case.far()),
        viewpoint: Viewpoint::new(place.translation, place * (Vec3::NEG_Z * reach)),
        ..Setup::of(case.city())
    };
    let (mut app, _) = render::start(setup, case.size)?;
    app.play().and_then(|()| app.play()).and_then(|()| app.settle(render::is_ready))?;
    app.world_mut().resource_mut::<LampShadows>().frame_budget =
        LampShadows::default().frame_budget;
    median_ms(3, |_| timed(|| app.play()))
}
