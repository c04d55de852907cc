//! The `hypso` command: MapLibre styles on 3D terrain.

mod args;
mod camera_args;
mod commands;
mod flight;
mod jobs;
mod numbers;
mod output;
mod plot;
mod progress;
mod seen_ground;
mod window;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Draws MapLibre styles on 3D terrain, and answers questions about the ground.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  hypso render --out sample.png
  hypso render --dem tiles.json --center 11.40,47.265 --zoom 12 --pitch 78 --out inn.png
  hypso height --dem tiles.json 11.46061,47.20884";

#[derive(Debug, Subcommand)]
enum Command {
    /// Draws the settled picture to a file
    Render(commands::render::Args),
    /// Opens a window
    View(commands::view::Args),
    /// Flies a path, as a benchmark or for a film
    Fly(commands::fly::Args),
    /// Prints the true height of places
    Height(commands::height::Args),
    /// Prints the ground under pixels
    Pick(commands::pick::Args),
    /// Prints the heights along a track
    Profile(commands::profile::Args),
    /// Finds what an observer sees
    Viewshed(commands::viewshed::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse_from(std::env::args_os().map(numbers::shield_negative)).command {
        Command::Render(args) => args.run(),
        Command::View(args) => args.run(),
        Command::Fly(args) => args.run(),
        Command::Height(args) => args.run(),
        Command::Pick(args) => args.run(),
        Command::Profile(args) => args.run(),
        Command::Viewshed(args) => args.run(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(if error.is::<args::Usage>() { 2 } else { 1 })
        }
    }
}
