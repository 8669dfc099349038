//! The `lamplighter` app: scenes to orbit by day and night, pictures of them, and the benchmark.

#[cfg(feature = "app")]
mod almanac;
#[cfg(feature = "app")]
mod bench;
#[cfg(feature = "app")]
mod command_line;
#[cfg(feature = "app")]
mod files;
#[cfg(feature = "app")]
mod headless;
mod notice;
mod options;
#[cfg(not(feature = "app"))]
mod page;
mod picture;
#[cfg(feature = "app")]
mod render;
mod scene;
mod setup;
mod stage;
#[cfg(not(feature = "app"))]
mod web;
mod window;

#[cfg(feature = "app")]
use {command_line::main as run, files as platform};
#[cfg(not(feature = "app"))]
use {page as platform, web::main as run};

fn main() -> std::process::ExitCode {
    run()
}
