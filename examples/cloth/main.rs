//! Cloth that stays free of intersections while it is remeshed, on the crate's public API alone.
//!
//! ```text
//! cargo run --release --example cloth -- ball --out out/ball
//! ```
//!
//! Start reading at `simulation.rs`, the time loop, and `adapt.rs`, the remeshing.

mod adapt;
mod animation;
mod dynamics;
mod elements;
mod matrix;
mod output;
mod raster;
mod render;
mod scenes;
mod shapes;
mod simulation;
mod summary;
#[cfg(test)]
mod tests;
mod world;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use ccd::mesh::Detection;
use clap::{Parser, value_parser};
use indicatif::{ProgressBar, ProgressStyle};

use output::Output;
use render::Renderer;
use scenes::{Name, Scene, Size};
use simulation::{FRAMES_PER_SECOND, Simulation};
use summary::Summary;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Simulates cloth with exact collision detection, and writes PLY frames, a GIF and a PNG.
#[derive(Parser)]
#[command(name = "cloth")]
struct Arguments {
    /// What to simulate
    scene: Name,
    /// The folder for frame_0000.ply…, cloth.gif and cloth.png
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How fine the meshes are
    #[arg(long, default_value = "default")]
    size: Size,
    /// How many frames to write, at 25 a second [default: enough to come to rest]
    #[arg(long, value_parser = value_parser!(u32).range(1..=10_000))]
    frames: Option<u32>,
    /// The pictures' width in pixels
    #[arg(long, default_value_t = 640, value_parser = value_parser!(u16).range(16..=4096))]
    width: u16,
    /// Draw the cloth's edges
    #[arg(long)]
    wireframe: bool,
    /// Detect collisions by touch, not by root parity
    #[arg(long)]
    touch: bool,
    /// Delete an earlier run's frames and pictures from the folder
    #[arg(long)]
    overwrite: bool,
}

fn main() -> ExitCode {
    let outcome = run(&Arguments::parse());
    match outcome.and_then(|summary| Ok(write!(io::stdout(), "{summary}")?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result<Summary> {
    let scene = Scene::new(arguments.scene, arguments.size);
    let whole_scene = (scene.seconds * f64::from(FRAMES_PER_SECOND)) as u32 + 1;
    let frames = arguments.frames.unwrap_or(whole_scene);
    let width = usize::from(arguments.width);
    let renderer = Renderer {
        camera: scene.camera,
        size: [width, width * 3 / 4],
        wireframe: arguments.wireframe,
    };
    let detection = if arguments.touch {
        Detection::Touch
    } else {
        Detection::Parity
    };
    let mut output = Output::create(&arguments.out, arguments.overwrite, renderer, &scene.world)?;
    let mut simulation = Simulation::new(scene, detection)?;

    let style = ProgressStyle::with_template("{wide_bar} frame {pos}/{len}, {elapsed}")?;
    let progress = ProgressBar::new(frames.into()).with_style(style);
    for frame in 0..frames {
        if frame > 0 {
            simulation.advance_frame()?;
        }
        let began = Instant::now();
        output.add_frame(&simulation.world)?;
        simulation.summary.output_time += began.elapsed();
        progress.inc(1);
    }
    progress.finish_and_clear();
    output.finish()?;
    Ok(simulation.summary)
}
