//! Cloth, hair and beads as a game engine would run them: `f32`, glam and 60 steps a second.
//!
//! ```text
//! cargo run --release --example xpbd -- drape --out out/drape
//! ```
//!
//! The recipe is in `engine.rs`, and the solver that it serves in `solver.rs`. Those two are the
//! files to copy.

#[path = "../common/mod.rs"]
mod common;
mod engine;
mod scenes;
mod solver;
mod summary;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use clap::{Parser, value_parser};
use indicatif::ProgressIterator;

use common::Result;
use common::output::{Destination, Output};
use engine::STEPS_PER_SECOND;
use scenes::{Name, Stage};
use summary::Summary;

/// Simulates by position-based dynamics, and writes PLY frames, a GIF and a PNG.
#[derive(Parser)]
#[command(name = "xpbd")]
struct Arguments {
    /// What to simulate
    scene: Name,
    #[command(flatten)]
    destination: Destination,
    /// How many frames to write, at 60 a second
    #[arg(long, default_value_t = 300, value_parser = value_parser!(u32).range(1..=10_000))]
    frames: u32,
    /// Use coarse meshes, for a quick look
    #[arg(long)]
    small: bool,
    /// Keep the guard from stretching edges beyond this multiple of their length, such as 1.1
    #[arg(long)]
    max_stretch: Option<f32>,
}

fn main() -> ExitCode {
    common::exit_with(run(&Arguments::parse()))
}

fn run(arguments: &Arguments) -> Result<Summary> {
    let mut stage = Stage::new(arguments.scene, arguments.small)?;
    if let Some(ratio) = arguments.max_stretch {
        stage.limit_stretch(ratio)?;
    }
    let mut output = Output::create(
        &arguments.destination,
        stage.camera,
        STEPS_PER_SECOND,
        &stage.frame,
    )?;
    let mut summary = Summary::default();
    output.add_frame(&stage.frame)?;
    for _ in (1..arguments.frames).progress() {
        let report = stage.step()?;
        summary.count(&mut stage.engine, &report)?;
        output.add_frame(&stage.frame)?;
    }
    output.finish()?;
    Ok(summary)
}
