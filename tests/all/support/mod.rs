//! What the tests share.

mod exact;
mod pictures;
mod room;
mod saving;
mod studio;
pub mod window;

use std::{
    collections::HashMap,
    path::PathBuf,
    process::{Command, Output},
    time::Duration,
};

use bevy::{ecs::system::RunSystemOnce, prelude::*, time::TimeUpdateStrategy};
use bevy_lamplighter::prelude::*;
use image::RgbImage;

pub use exact::*;
pub use pictures::*;
pub use room::*;
pub use saving::*;
pub use studio::*;

/// The plugins without a renderer, as on a server. Time passes only in [`step`].
pub fn server() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, LamplighterPlugins));
    app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
    // A long step would otherwise be caught up with in millions of fixed ones.
    app.insert_resource(Time::<Fixed>::from_seconds(1e9));
    step(&mut app, 0.0);
    app
}

pub fn step(app: &mut App, seconds: f64) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)));
    app.update();
}

pub fn clock(app: &mut App) -> Mut<'_, WorldClock> {
    app.world_mut().resource_mut()
}

pub fn ask<T: 'static>(app: &mut App, question: impl Fn(Lamps) -> T + Send + Sync + 'static) -> T {
    app.world_mut().run_system_once(move |lamps: Lamps| question(lamps)).unwrap()
}

/// Their messages, less the entities.
pub fn problems(app: &App) -> Vec<String> {
    let all = app.world().resource::<Problems>().iter().map(ToString::to_string);
    all.map(|message| message.split(" (entity").next().unwrap().to_owned()).collect()
}

pub fn count<C: Component>(app: &mut App) -> usize {
    app.world_mut().query::<&C>().iter(app.world()).count()
}

/// The rows of a table in `tests/data`.
pub fn rows(name: &str) -> Vec<Row> {
    let path = format!("{}/tests/data/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    let mut table = csv::ReaderBuilder::new().comment(Some(b'#')).from_path(path).unwrap();
    let rows: Vec<_> = table.deserialize().map(|row| Row(row.unwrap())).collect();
    assert!(rows.len() >= 80);
    rows
}

#[derive(Debug, Deref)]
pub struct Row(HashMap<String, String>);

impl Row {
    pub fn number(&self, column: &str) -> f32 {
        self[column].parse().unwrap()
    }

    pub fn vector(&self, name: &str) -> Vec3 {
        ["x", "y", "z"].map(|axis| self.number(&format!("{name}_{axis}"))).into()
    }

    pub fn site(&self) -> Site {
        Site::new(self["latitude"].parse().unwrap(), self["longitude"].parse().unwrap())
    }
}

/// A scratch folder in which the app is run.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn files(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }

    /// The app, with arguments that are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lamplighter"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// The same, after some shell commands that set limits. The driver's cache would count against those.
    pub fn limited(&self, limits: &str, arguments: &str) -> Command {
        let mut command = Command::new("sh");
        command.args([
            "-c",
            &format!("{limits}; exec \"$0\" {arguments}"),
            env!("CARGO_BIN_EXE_lamplighter"),
        ]);
        command.current_dir(self.0.path()).env("MESA_SHADER_CACHE_DISABLE", "true");
        command
    }

    pub fn render(&self, arguments: &str) -> RgbImage {
        succeed(&mut self.command(&format!("render --out out.png {arguments}")));
        image::open(self.path("out.png")).unwrap().into_rgb8()
    }
}

pub fn render(arguments: &str) -> RgbImage {
    Folder::new().render(arguments)
}

/// Returns what it printed.
pub fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// Checks that it fails without a panic, and with a message that holds each of `words`.
pub fn fail(command: &mut Command, words: &[&str]) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        matches!(output.status.code(), Some(1 | 2)) && !message.contains("panicked"),
        "{command:?}: {message}"
    );
    assert!(
        words.iter().all(|word| message.contains(word)),
        "{command:?} should say {words:?}: {message}"
    );
}
