//! `lamplighter render`: a picture, a time-lapse or a contact sheet.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    sync::mpsc::Receiver,
};

use anyhow::{Result, ensure};
use bevy::{camera::RenderTarget, prelude::*};
use bevy_lamplighter::{
    jiff::{SignedDuration, civil::DateTime},
    prelude::*,
};
use clap::Args;
use image::{RgbImage, imageops};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{
    files,
    headless::{self, Headless},
    notice::Notice,
    options::{View, time::midnight, values},
    picture::{self, MOST_PIXELS},
    scene,
    setup::Setup,
    stage::{self, MainCamera},
};

const IN_FLIGHT: usize = 4;

#[derive(Args)]
pub struct Render {
    /// The PNG to write. A time-lapse goes to FILE-0001.png and so on
    #[arg(long, value_name = "FILE.png")]
    out: PathBuf,
    /// The size of each picture, up to 8192 a side
    #[arg(long, value_name = "WxH", value_parser = values::size, default_value = "1280x720")]
    size: UVec2,
    /// A time-lapse of one day from --time on, in up to 10,000 pictures
    #[arg(long, value_name = "N", value_parser = values::count(1, 10_000))]
    frames: Option<u64>,
    /// Tiles the frames into one PNG. Without --frames: dawn, noon, dusk and midnight
    #[arg(long)]
    sheet: bool,
    #[command(flatten)]
    view: View,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let Self { out, size, frames, sheet, view } = self;
        let is_png = out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        ensure!(is_png, "--out is {}, but must end in .png", out.display());
        let setup = view.setup()?;
        let moments = moments(&setup, frames, sheet)?;
        let columns = (moments.len() as f32).sqrt().floor() as u32;
        let tiles = if sheet {
            uvec2(columns, (moments.len() as u32).div_ceil(columns))
        } else {
            UVec2::ZERO
        };
        let whole = tiles * size;
        ensure!(
            whole.max_element() <= 2 * MOST_PIXELS,
            "the sheet would be {}x{}, but may be at most {} a side",
            whole.x,
            whole.y,
            2 * MOST_PIXELS
        );
        files::check_writable(&out)?;

        let (mut app, canvas) = start(setup, size)?;
        let bar =
            if moments.len() > 1 { progress_bar(moments.len()) } else { ProgressBar::hidden() };
        let mut contact_sheet = RgbImage::new(whole.x, whole.y);
        for (index, shot) in (0..).zip(bar.wrap_iter(pictures(&mut app, &canvas, moments))) {
            let shot = shot?;
            if sheet {
                let corner = uvec2(index % columns, index / columns) * size;
                imageops::replace(&mut contact_sheet, &shot, corner.x.into(), corner.y.into());
            } else {
                picture::write(
                    &if frames.is_some() { numbered(&out, index + 1) } else { out.clone() },
                    &shot,
                )?;
            }
        }
        bar.finish_and_clear();
        if sheet { picture::write(&out, &contact_sheet) } else { Ok(()) }
    }
}

/// Later pictures are drawn while one comes back from the GPU.
fn pictures(
    app: &mut Headless,
    canvas: &Handle<Image>,
    moments: Vec<DateTime>,
) -> impl Iterator<Item = Result<RgbImage>> {
    let (mut moments, mut pending) = (moments.into_iter().enumerate(), VecDeque::new());
    let mut next = move || {
        for (index, moment) in moments.by_ref().take(IN_FLIGHT - pending.len()) {
            app.world_mut().resource_mut::<WorldClock>().set_date_time(moment)?;
            pending.push_back(if index == 0 { draw_settled } else { draw_next }(app, canvas)?);
        }
        pending.pop_front().map(|shot| app.develop(&shot)).transpose()
    };
    std::iter::from_fn(move || next().transpose())
}

fn draw_settled(app: &mut Headless, canvas: &Handle<Image>) -> Result<Receiver<Image>> {
    app.settle(is_ready)?;
    let shot = app.shoot(canvas);
    app.frame().map(|()| shot)
}

/// One frame will do, unless it finds shaders or shadows missing. Cars and clouds move on by it.
fn draw_next(app: &mut Headless, canvas: &Handle<Image>) -> Result<Receiver<Image>> {
    let shot = app.shoot(canvas);
    app.play()?;
    let is_whole = is_ready(app.world_mut())? && app.has_caught_up()?;
    if is_whole { Ok(shot) } else { draw_settled(app, canvas) }
}

pub fn progress_bar(steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {msg}");
    ProgressBar::new(steps as u64).with_style(style.expect("the template is valid"))
}

/// Starts the app as `render` has it, and returns the image that it draws to.
pub fn start(mut setup: Setup, size: UVec2) -> Result<(Headless, Handle<Image>)> {
    setup.clock.set_paused(true);
    (setup.workbench.pose.spin, setup.workbench.pose.animate) = (false, false);
    let mut app = App::new();
    app.add_plugins((headless::plugins(), LamplighterPlugins, stage::plugin));
    app.insert_resource(scene::city::BuildBudget(std::time::Duration::MAX));
    let world = app.world_mut();
    setup.install(world);
    let (camera, canvas) = (MainCamera::find(world), stage::new_canvas(world, size));
    let image = canvas.as_image().cloned().unwrap_or_default();
    world.entity_mut(camera).insert::<RenderTarget>(canvas);

    let app = Headless::new(app);
    let most = app
        .world()
        .resource::<bevy::render::renderer::RenderDevice>()
        .limits()
        .max_texture_dimension_2d;
    ensure!(
        size.max_element() <= most,
        "--size is {}x{}, but this device allows {most} a side",
        size.x,
        size.y
    );
    Ok((app, image))
}

/// Whether the scene is all there. Anything that it could not show is an error.
pub fn is_ready(world: &mut World) -> Result<bool> {
    if let Some(Notice(Err(error))) = world.remove_resource() {
        return Err(error);
    }
    if let Some(problem) = world.resource::<bevy_lamplighter::Problems>().iter().next() {
        return Err(problem.clone().into());
    }
    Ok(scene::is_built(world))
}

fn moments(setup: &Setup, frames: Option<u64>, sheet: bool) -> Result<Vec<DateTime>> {
    let (now, midnight) = (setup.clock.date_time(), midnight(&setup.clock));
    let hours = |hours: f64| SignedDuration::from_secs_f64(hours * 3600.0);
    let moments = match frames {
        Some(frames) => {
            (0..frames).map(|frame| now + hours(24.0 * frame as f64 / frames as f64)).collect()
        }
        None if sheet => {
            // Where the sun does not cross the horizon that day, the usual hours will do.
            let at = |crossing, usual| {
                let found =
                    setup.site.next(crossing, midnight).filter(|at| at.date() == now.date());
                found.unwrap_or(midnight + hours(usual))
            };
            let (dawn, dusk) =
                (at(Crossing::Sunrise, 6.0) + hours(0.3), at(Crossing::Sunset, 18.0) + hours(0.3));
            vec![dawn, midnight + hours(12.0), dusk, midnight + hours(24.0)]
        }
        None => vec![now],
    };
    moments.iter().try_for_each(|&moment| WorldClock::new(moment).map(drop))?;
    Ok(moments)
}

fn numbered(path: &Path, number: u32) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number:04}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Choice, Scene};

    #[test]
    fn a_time_lapse_draws_about_one_frame_for_each_picture() {
        let setup = Setup::of(Scene { choice: Choice::Disc, ..default() });
        let moments = moments(&setup, Some(100), false).unwrap();
        let (mut app, canvas) = start(setup, uvec2(32, 18)).unwrap();
        assert_eq!(pictures(&mut app, &canvas, moments).map(Result::unwrap).count(), 100);
        let frames = app.world().resource::<bevy::diagnostic::FrameCount>().0;
        assert!(frames < 150, "{frames}");
    }

    #[test]
    #[ignore = "takes minutes; run it with `make soak`"]
    fn soak_200_scene_switches_level_off() {
        let (mut app, _) = start(Setup::of(default()), uvec2(64, 36)).unwrap();
        let mut readings = Vec::new();
        for (switch, choice) in (1..=200).zip(Choice::BUILT_IN.into_iter().cycle()) {
            Setup::of(Scene { choice, lamps: 500, cars: 20, ..default() }).install(app.world_mut());
            (0..4).for_each(|_| app.play().unwrap());
            if switch % 100 == 0 {
                let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
                let world = app.world_mut();
                readings.push([
                    world.query::<Entity>().iter(world).count(),
                    world.resource::<Assets<Mesh>>().len(),
                    world.resource::<Assets<Image>>().len(),
                    world.resource::<Assets<LampMaterial>>().len(),
                    pages.split(' ').nth(1).unwrap().parse().unwrap(),
                ]);
            }
        }
        println!("entities, meshes, images, materials, resident pages: {readings:?}");
        assert!((0..5).all(|kind| readings[1][kind] as f64 <= 1.1 * readings[0][kind] as f64));
    }
}
