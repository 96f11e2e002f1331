//! The `ccd` program: exact collision queries on files.

mod assembly;
mod check;
mod destination;
mod fixing;
mod frames;
mod journal;
mod notes;
mod output;
mod parts;
mod picture;
mod queries;
mod regions;
mod repair;
mod step;
mod still;
mod sweep;
mod untangle;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Args, Parser};

use crate::notes::Notes;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Exact continuous collision detection on files.
#[derive(Parser)]
#[command(name = "ccd", version)]
#[command(
    after_help = "Exit status: 0 when clear, 1 on a collision or a wrong answer, 2 on an error."
)]
enum Command {
    /// Run files of pair queries, and compare with the answers that they hold
    Queries(queries::Arguments),
    /// Find the impacts between two frames of a mesh, or in a whole animation
    Sweep(sweep::Arguments),
    /// List the self-intersections of one frame, or count those of each frame of an animation
    Check(check::Arguments),
    /// Move the vertices of layers, such as a body and its clothes, until nothing intersects
    Untangle(untangle::Arguments),
}

#[derive(Args)]
struct Threads {
    /// Threads to use [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    fn start(&self) -> Result<()> {
        let count = self.threads.map_or(0, usize::from);
        Ok(rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .build_global()?)
    }
}

/// What a command found.
struct Report {
    text: String,
    is_clear: bool,
}

fn run(command: &Command, notes: &mut Notes) -> Result<bool> {
    let report = match command {
        Command::Queries(arguments) => queries::run(arguments, notes),
        Command::Sweep(arguments) => sweep::run(arguments, notes),
        Command::Check(arguments) => check::run(arguments, notes),
        Command::Untangle(arguments) => untangle::run(arguments, notes),
    }?;
    output::print(&report.text)?;
    Ok(report.is_clear)
}

fn main() -> ExitCode {
    let mut notes = Notes::default();
    let outcome = run(&Command::parse(), &mut notes);
    // If these fail too, the status still tells.
    for note in notes.texts() {
        let _ = writeln!(io::stderr(), "note: {note}");
    }
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::from(2)
        }
    }
}
