//! `lamplighter bench`: the same meshes, lamps and camera, drawn our ways and Bevy's, in one run.

mod case;
mod compare;
mod cpu;
mod crowd;
mod game;
mod layouts;
mod level;
mod likeness;
mod loading;
mod overhead;
mod report;
mod rig;
mod search;
mod shadows;
mod sky_light;
mod small;
mod stock;
mod stopwatch;
mod table;
mod tuning;
mod view;

use std::{io::Write, path::PathBuf};

// By this name it hides the trait of Bevy's prelude.
use anyhow::{Context as ContextExt, Result, ensure};
use bevy::prelude::*;
use clap::{Args, ValueEnum};

use crate::{
    files,
    options::values::{count, size},
    render::progress_bar,
    scene::city,
};
use case::Case;
use layouts::Layout;
use view::View;

#[derive(Args)]
pub struct Bench {
    /// What to time
    #[arg(long, value_enum, ignore_case = true, default_value = "game")]
    suite: Suite,
    /// The fixed lamps [default: 200 to 20,000 in the game, and 100 to 1,000,000 in the city]
    #[arg(long, value_name = "N", value_parser = count(1, city::MOST_LAMPS))]
    lamps: Option<u64>,
    /// The city's cars [default: one for ten lamps]
    #[arg(long, value_name = "N", value_parser = count(0, city::MOST_CARS))]
    cars: Option<u64>,
    /// Picks the city
    #[arg(long, value_name = "N", value_parser = count(0, i64::MAX as u64), default_value = "1")]
    seed: u64,
    /// The size of the picture
    #[arg(long, value_name = "WxH", value_parser = size, default_value = "640x360")]
    size: UVec2,
    /// Where the camera is [default: both]
    #[arg(long, value_enum, ignore_case = true)]
    view: Option<View>,
    /// Only this one of the layouts suite
    #[arg(long, value_enum, ignore_case = true)]
    layout: Option<Layout>,
    /// Also times the city's lamp shadows, against Bevy's on its nearest 16 lights
    #[arg(long)]
    shadows: bool,
    /// Leaves out Bevy's lights, which take most of the time
    #[arg(long)]
    no_rivals: bool,
    /// Prints the cases as a JSON array, and the rest to standard error
    #[arg(long)]
    json: bool,
    /// Keeps the pictures. With several cases, each gets a folder
    #[arg(long, value_name = "DIR")]
    save_frames: Option<PathBuf>,
    /// Where to draw the plot of the game's times [default: lamplighter-bench.svg, unless --json]
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Suite {
    /// An ordinary game with the one line, at midnight
    Game,
    /// The app's city at midnight
    City,
    /// The city at noon, and ten lamps at midnight
    Light,
    /// Layouts that are unlike a city
    Layouts,
    /// The lamps' shadows in the game, with cars and a crowd, and as a large level loads
    Shadows,
    /// CPU time and memory
    Cpu,
    /// What our materials cost the CPU in a game without lamps
    Overhead,
    /// Icospheres
    Mesh,
    /// The sky, against Bevy's atmosphere
    Sky,
    /// The sky's light on the game's surfaces, against flat ambient light
    SkyLight,
    /// Every one of them
    All,
}

impl Bench {
    fn runs(&self, suite: Suite) -> bool {
        let only_city = self.shadows || self.cars.is_some();
        let chosen = match self.suite {
            _ if self.layout.is_some() => Suite::Layouts,
            Suite::Game if only_city => Suite::City,
            suite => suite,
        };
        chosen == suite || chosen == Suite::All
    }

    fn case(&self, layout: Layout, lamps: u64, view: View, hour: f32) -> Case {
        let cars = self.cars.unwrap_or(city::usual_cars(lamps));
        Case { layout, lamps, cars, view, hour, seed: self.seed, size: self.size }
    }

    fn cases(&self) -> Vec<Case> {
        let case = |layout, lamps, view, hour| self.case(layout, lamps, view, hour);
        let views = self.view.map_or(vec![View::Street, View::Aerial], |view| vec![view]);
        let sizes =
            self.lamps.map_or(vec![100, 1000, 10_000, 100_000, 1_000_000], |lamps| vec![lamps]);
        let mut cases = Vec::new();
        for &view in &views {
            if self.runs(Suite::Game) {
                let sizes = self.lamps.map_or(vec![200, 2000, 20_000], |lamps| vec![lamps]);
                let game = |lamps| Case { cars: 0, ..case(Layout::Game, lamps, view, 0.0) };
                cases.extend(sizes.into_iter().map(game));
            }
            if self.runs(Suite::City) {
                cases.extend(sizes.iter().map(|&lamps| case(Layout::City, lamps, view, 0.0)));
            }
        }
        if self.runs(Suite::Light) {
            let lamps = self.lamps.unwrap_or(1000);
            cases.extend([
                case(Layout::City, lamps, views[0], 12.0),
                case(Layout::City, 10, views[0], 0.0),
            ]);
        }
        if self.runs(Suite::Layouts) {
            let all =
                Layout::value_variants().iter().copied().filter(|&layout| layout != Layout::City);
            let layouts = self.layout.map_or(all.collect(), |layout| vec![layout]);
            cases.extend(layouts.into_iter().map(|layout| case(layout, 10_000, views[0], 0.0)));
        }
        cases
    }

    pub fn run(self) -> Result<()> {
        let cases = self.cases();
        let plot = self.plot.clone().or((!self.json).then(|| "lamplighter-bench.svg".into()));
        let plot = plot.filter(|_| self.runs(Suite::Game));
        if let Some(path) = &plot {
            ensure!(
                path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg")),
                "--plot must end in .svg"
            );
            files::check_writable(path)?;
        }
        let mut out: Box<dyn Write> =
            if self.json { Box::new(std::io::stderr()) } else { Box::new(std::io::stdout()) };
        let adapter = rig::adapter()?;
        writeln!(
            out,
            "Adapter: {adapter}. Pictures of {}x{}. Times are median milliseconds.",
            self.size.x, self.size.y
        )?;

        let (bar, mut games, mut rows) = (progress_bar(cases.len()), Vec::new(), Vec::new());
        for case in bar.wrap_iter(cases.iter()) {
            let folder = self
                .save_frames
                .as_ref()
                .map(|dir| if cases.len() > 1 { dir.join(case.name()) } else { dir.clone() });
            if let Some(folder) = &folder {
                std::fs::create_dir_all(folder)
                    .with_context(|| format!("cannot make {}", folder.display()))?;
            }
            let step = |doing: &str| bar.set_message(format!("{}: {doing}", case.name()));
            let extent = compare::Extent { shadows: self.shadows, rivals: !self.no_rivals };
            let done = match case.layout {
                Layout::Game => game::run(case, extent.rivals, folder.as_deref(), &step)
                    .map(|row| games.push(row)),
                _ => compare::run(case, extent, folder.as_deref(), &step).map(|row| rows.push(row)),
            };
            done.with_context(|| case.name())?;
            if bar.is_hidden() {
                eprintln!("{} is done", case.name());
            }
        }
        bar.finish_and_clear();
        write!(out, "{}{}", game::tables(&games), report::tables(&rows))?;
        if let Some(path) = plot {
            files::write(&path, report::plot(&games, &adapter)?.as_bytes())?;
            writeln!(out, "\nThe plot is in {}.", path.display())?;
        }
        let street = Case {
            cars: 0,
            ..self.case(Layout::Game, self.lamps.unwrap_or(10_000), View::Street, 0.0)
        };
        let others: [(Suite, &dyn Fn() -> Result<String>); 6] = [
            (Suite::Shadows, &|| {
                shadows::run(street, !self.no_rivals, self.save_frames.as_deref())
            }),
            (Suite::SkyLight, &|| sky_light::run(street)),
            (Suite::Cpu, &cpu::run),
            (Suite::Overhead, &overhead::run),
            (Suite::Mesh, &small::meshes),
            (Suite::Sky, &|| small::sky(self.size)),
        ];
        for (_, suite) in others.into_iter().filter(|&(suite, _)| self.runs(suite)) {
            write!(out, "{}", suite()?)?;
        }
        if self.json {
            let games = games.iter().map(serde_json::to_value);
            let all: Result<Vec<_>, _> =
                games.chain(rows.iter().map(serde_json::to_value)).collect();
            writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(&all?)?)?;
        }
        Ok(())
    }
}
