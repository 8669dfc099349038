//! The desktop's commands, and how they fail.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, anyhow, ensure};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{almanac, bench, options::View, render, window};

/// Day, night and every lamp in town. With no command, it opens a window.
#[derive(Parser)]
#[command(name = "lamplighter", version, args_conflicts_with_subcommands = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: View,
    // Only so that its message can name the command that was left out.
    #[arg(long, hide = true)]
    out: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Draws a scene to a PNG, without a window
    Render(Box<render::Render>),
    /// Prints where the sun and moon are, and when the sun rises and sets
    Almanac(almanac::Almanac),
    /// Times our lighting against Bevy's own, for the same picture
    Bench(bench::Bench),
}

pub fn main() -> ExitCode {
    explain_missing_devices();
    let command =
        accept_negative_values(CommandLine::command()).mut_subcommands(accept_negative_values);
    let line =
        CommandLine::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit());
    let result = match line.command {
        Some(Command::Render(render)) => render.run(),
        Some(Command::Almanac(almanac)) => almanac.run(),
        Some(Command::Bench(bench)) => bench.run(),
        None if line.out.is_some() => Err(anyhow!("--out belongs to `lamplighter render`")),
        None => open_window(line.view),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn open_window(view: View) -> Result<()> {
    ensure!(
        window::run(view.setup()?, ()).is_success(),
        "the window closed because of the error above"
    );
    Ok(())
}

/// Bevy panics when there is no adapter or no display, and offers no way to ask first.
fn explain_missing_devices() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let message = panic.payload_as_str().unwrap_or_default();
        if message.contains("Unable to find a GPU") {
            eprintln!(
                "error: there is no graphics adapter. Without a GPU, install Mesa's software Vulkan (mesa-vulkan-drivers)"
            );
        } else if message.contains("Failed to build event loop") {
            eprintln!(
                "error: there is no display to open a window on. `lamplighter render --out FILE.png` needs none"
            );
        } else {
            return usual(panic);
        }
        std::process::exit(1);
    }));
}

/// Lets `--eye -1,2,3` through, which would otherwise be taken for an option.
fn accept_negative_values(command: clap::Command) -> clap::Command {
    command.mut_args(|arg| {
        let takes_value = arg.get_long().is_some() && arg.get_action().takes_values();
        arg.allow_hyphen_values(takes_value)
    })
}
