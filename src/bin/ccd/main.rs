//! The `ccd` program: exact collision queries on files.

mod check;
mod output;
mod queries;
mod sweep;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use ccd::io::MeshFile;
use ccd::mesh::Mesh;
use clap::{Args, Parser};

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
    /// Find the impacts between two frames of a mesh
    Sweep(sweep::Arguments),
    /// List the self-intersections of one frame
    Check(check::Arguments),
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

fn topology(file: &MeshFile) -> Result<Mesh> {
    let vertex_count = file.positions().len();
    Ok(Mesh::with_edges(
        vertex_count,
        file.triangles(),
        file.edges(),
    )?)
}

fn run(command: &Command) -> Result<bool> {
    let report = match command {
        Command::Queries(arguments) => queries::run(arguments),
        Command::Sweep(arguments) => sweep::run(arguments),
        Command::Check(arguments) => check::run(arguments),
    }?;
    output::write_text(io::stdout(), &report.text)
        .map_err(|error| format!("standard output: {error}"))?;
    Ok(report.is_clear)
}

fn main() -> ExitCode {
    match run(&Command::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            // If this fails too, the status still tells.
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::from(2)
        }
    }
}
