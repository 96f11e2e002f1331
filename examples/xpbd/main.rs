//! Cloth, hair and beads as a game engine would run them: `f32`, glam and 60 steps a second.
//!
//! ```text
//! cargo run --release --example xpbd -- drape --out out/drape
//! ```
//!
//! The recipe is in `engine.rs`, and the solver that it serves in `solver.rs`. Those two are the
//! files to copy.

mod character;
#[path = "../common/mod.rs"]
mod common;
mod engine;
mod garments;
mod rig;
mod scenes;
mod solver;
mod stage;
mod summary;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use clap::{Parser, ValueEnum, value_parser};
use indicatif::ProgressIterator;

use character::{Character, Limbs};
use common::Result;
use common::output::{Destination, Output};
use engine::STEPS_PER_SECOND;
use stage::Show;
use summary::Summary;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Name {
    /// A figure in a cape and a skirt runs, jumps, crouches, teleports and sits
    Character,
    /// Two cloths fall on a floor and on a ball that moves and spins
    Drape,
    /// A cloth is wrung by its corners
    Twist,
    /// A ball is pressed 1 cm into the floor, with cloth between, and lifts again
    Pinch,
    /// 200 strands on a head that shakes
    Hair,
    /// Beads are poured into a bowl
    Beads,
}

/// Simulates by position-based dynamics, and writes PLY frames, a GIF and a PNG.
#[derive(Parser)]
#[command(name = "xpbd")]
struct Arguments {
    /// What to simulate
    scene: Name,
    #[command(flatten)]
    destination: Destination,
    /// How many frames to write, at 60 a second [default: 960 for the character, and 300 for the rest]
    #[arg(long, value_parser = value_parser!(u32).range(1..=10_000))]
    frames: Option<u32>,
    /// What the character's clothes collide with
    #[arg(long, default_value = "capsules")]
    limbs: Limbs,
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

fn show(arguments: &Arguments) -> Result<Box<dyn Show>> {
    let count = |full: u32| if arguments.small { full / 2 } else { full };
    let mut show: Box<dyn Show> = match arguments.scene {
        Name::Character => Box::new(Character::new(arguments.limbs, arguments.small)?),
        Name::Drape => Box::new(scenes::drape(count(64))?),
        Name::Twist => Box::new(scenes::twist(count(64))?),
        Name::Pinch => Box::new(scenes::pinch(count(64))?),
        Name::Hair => Box::new(scenes::hair(count(200))?),
        Name::Beads => Box::new(scenes::beads(count(40))?),
    };
    if let Some(ratio) = arguments.max_stretch {
        show.stage().limit_stretch(ratio)?;
    }
    Ok(show)
}

fn run(arguments: &Arguments) -> Result<Summary> {
    let (mut show, mut summary) = (show(arguments)?, Summary::default());
    let (destination, stage) = (&arguments.destination, show.stage());
    let mut output = Output::create(destination, stage.camera, STEPS_PER_SECOND, &stage.frame)?;
    output.add_frame(&stage.frame)?;
    let whole = match arguments.scene {
        Name::Character => rig::FRAMES,
        _ => 300,
    };
    for _ in (1..arguments.frames.unwrap_or(whole)).progress() {
        summary.step(&mut *show)?;
        output.renderer.camera = show.stage().camera;
        output.add_frame(&show.stage().frame)?;
    }
    output.finish()?;
    Ok(summary)
}
