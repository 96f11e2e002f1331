//! Cloth that stays free of intersections while it is remeshed, on the crate's public API alone.
//!
//! ```text
//! cargo run --release --example cloth -- ball --out out/ball
//! ```
//!
//! Start reading at `simulation.rs`, the time loop, and `adapt.rs`, the remeshing.

mod adapt;
#[path = "../common/mod.rs"]
mod common;
mod dynamics;
mod elements;
mod matrix;
mod scenes;
mod simulation;
mod summary;
#[cfg(test)]
mod tests;
mod world;

use std::process::ExitCode;
use std::time::Instant;

use ccd::mesh::Detection;
use clap::{Parser, value_parser};
use indicatif::{ProgressBar, ProgressStyle};

use common::Result;
use common::output::{Destination, Output};
use scenes::{Name, Scene, Size};
use simulation::{FRAMES_PER_SECOND, Simulation};
use summary::Summary;

/// Simulates cloth with exact collision detection, and writes PLY frames, a GIF and a PNG.
#[derive(Parser)]
#[command(name = "cloth")]
struct Arguments {
    /// What to simulate
    scene: Name,
    #[command(flatten)]
    destination: Destination,
    /// How fine the meshes are
    #[arg(long, default_value = "default")]
    size: Size,
    /// How many frames to write, at 25 a second [default: enough to come to rest]
    #[arg(long, value_parser = value_parser!(u32).range(1..=10_000))]
    frames: Option<u32>,
    /// Draw the cloth's edges
    #[arg(long)]
    wireframe: bool,
    /// Detect collisions by touch, not by root parity
    #[arg(long)]
    touch: bool,
}

fn main() -> ExitCode {
    common::exit_with(run(&Arguments::parse()))
}

fn run(arguments: &Arguments) -> Result<Summary> {
    let scene = Scene::new(arguments.scene, arguments.size);
    let whole_scene = (scene.seconds * f64::from(FRAMES_PER_SECOND)) as u32 + 1;
    let frames = arguments.frames.unwrap_or(whole_scene);
    let detection = if arguments.touch {
        Detection::Touch
    } else {
        Detection::Parity
    };
    let first_frame = &scene.world.frame(arguments.wireframe);
    let mut output = Output::create(
        &arguments.destination,
        scene.camera,
        FRAMES_PER_SECOND,
        first_frame,
    )?;
    let mut simulation = Simulation::new(scene, detection)?;

    let style = ProgressStyle::with_template("{wide_bar} frame {pos}/{len}, {elapsed}")?;
    let progress = ProgressBar::new(frames.into()).with_style(style);
    for frame in 0..frames {
        if frame > 0 {
            simulation.advance_frame()?;
        }
        let began = Instant::now();
        output.add_frame(&simulation.world.frame(arguments.wireframe))?;
        simulation.summary.output_time += began.elapsed();
        progress.inc(1);
    }
    progress.finish_and_clear();
    output.finish()?;
    Ok(simulation.summary)
}
