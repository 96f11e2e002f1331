//! Runs the cloth example's simulation, and writes 200 of the steps that it proposes to a file.

#![allow(
    dead_code,
    reason = "the example and the benchmark use the rest of their modules"
)]

#[path = "../../../examples/cloth/adapt.rs"]
mod adapt;
#[path = "../../../examples/common/mod.rs"]
mod common;
#[path = "../../../examples/cloth/dynamics.rs"]
mod dynamics;
#[path = "../../../examples/cloth/elements.rs"]
mod elements;
#[path = "../../../examples/cloth/matrix.rs"]
mod matrix;
#[path = "../../../examples/cloth/scenes.rs"]
mod scenes;
#[path = "../../../examples/cloth/simulation.rs"]
mod simulation;
mod step;
#[path = "../../../examples/cloth/summary.rs"]
mod summary;
#[path = "../../../examples/cloth/world.rs"]
mod world;

use std::path::PathBuf;

use ccd::mesh::Detection;
use clap::Parser;

use common::Result;
use scenes::{Name, Scene, Size};
use simulation::{FRAMES_PER_SECOND, Simulation};
use step::Step;

const STEPS: usize = 200;
/// After a second the cloth has landed and folded, and is still moving.
const SKIPPED_FRAMES: u32 = FRAMES_PER_SECOND;

#[derive(Parser)]
struct Arguments {
    scene: Name,
    file: PathBuf,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let scene = Scene::new(arguments.scene, Size::Default);
    let mut simulation = Simulation::new(scene, Detection::Parity)?;
    for _ in 0..SKIPPED_FRAMES {
        simulation.advance_frame()?;
    }
    let mut steps = Vec::new();
    while steps.len() < STEPS {
        simulation.advance_frame_watched(&mut |world, proposed| {
            steps.push(Step {
                start: world.positions.iter().map(|p| p.to_array()).collect(),
                end: proposed.iter().map(|p| p.to_array()).collect(),
                triangles: world.triangles.clone(),
                ..Step::default()
            });
        })?;
    }
    Ok(step::write(&arguments.file, &steps[..STEPS])?)
}
