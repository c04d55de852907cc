//! The `hypso` command: MapLibre styles on 3D terrain.

mod allocator;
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

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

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
    #[command(
        after_help = "Example:\n  hypso render style.json --dem alps.pmtiles --time 2026-06-21T19:30:00+02:00 --out dusk.png"
    )]
    Render(commands::render::Args),
    /// Opens a window
    #[command(
        after_help = "Example:\n  hypso view style.json --dem srtm/ --center 7.66,45.98 --zoom 12.5 --pitch 70"
    )]
    View(commands::view::Args),
    /// Flies a path, as a benchmark or for a film
    #[command(
        after_help = "Example:\n  hypso fly --dem my.tif --track walk.gpx --settle --frames-out frames"
    )]
    Fly(commands::fly::Args),
    /// Prints the true height of places
    #[command(after_help = "Example:\n  hypso height --dem my.tif 7.6586,45.9763")]
    Height(commands::height::Args),
    /// Prints the ground under pixels
    #[command(after_help = "Example:\n  hypso pick style.json --at 640,360 --features")]
    Pick(commands::pick::Args),
    /// Prints the heights along a track
    #[command(after_help = "Example:\n  hypso profile --dem my.tif walk.gpx --out profile.png")]
    Profile(commands::profile::Args),
    /// Finds what an observer sees
    #[command(
        after_help = "Example:\n  hypso viewshed --dem my.tif --from 7.75,46.02 --to 7.6586,45.9763"
    )]
    Viewshed(commands::viewshed::Args),
    /// Prints completions for a shell
    #[command(
        after_help = "Example:\n  hypso completions fish > ~/.config/fish/completions/hypso.fish"
    )]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    allocator::tune();
    let result = match Cli::parse_from(std::env::args_os().map(numbers::shield_negative)).command {
        Command::Render(args) => args.run(),
        Command::View(args) => args.run(),
        Command::Fly(args) => args.run(),
        Command::Height(args) => args.run(),
        Command::Pick(args) => args.run(),
        Command::Profile(args) => args.run(),
        Command::Viewshed(args) => args.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hypso", &mut script);
            std::io::stdout().write_all(&script).map_err(Into::into)
        }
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
