//! Times today's library beside the last release, and fails if an answer differs.
//!
//! ```sh
//! benches/versus/cargo run --release -- stress --scene land+gap --faces 5000
//! ```
//!
//! `benches/versus.py` runs this program beside ipctk. It makes tables of any figures whose metric
//! ends in `, today` or `, release`, so a new section needs no Python.

mod bodies;
#[path = "../../../examples/xpbd/character.rs"]
mod character;
#[allow(dead_code, reason = "the examples use the rest")]
#[path = "../../../examples/common/mod.rs"]
mod common;
mod drape;
mod drape_times;
mod dressed;
#[allow(dead_code, reason = "the example uses the rest")]
#[path = "../../../examples/xpbd/engine.rs"]
mod engine;
#[path = "../../../examples/xpbd/garments.rs"]
mod garments;
mod large;
mod libraries;
#[allow(dead_code, reason = "the other benchmark uses the rest")]
#[path = "../../measure/meter.rs"]
mod meter;
mod replay;
mod response;
#[path = "../../../examples/xpbd/rig.rs"]
mod rig;
mod rigid;
mod scenes;
#[path = "../../../examples/xpbd/solver.rs"]
mod solver;
#[allow(dead_code, reason = "the example uses the rest")]
#[path = "../../../examples/xpbd/stage.rs"]
mod stage;
#[allow(dead_code, reason = "the example uses the rest")]
#[path = "../../../examples/xpbd/scenes.rs"]
mod stages;
mod step;
mod stress;
#[allow(dead_code, reason = "the example uses the rest")]
#[path = "../../../examples/xpbd/summary.rs"]
mod summary;

use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use serde_json::json;

use common::Result;
use meter::Meter;

const PER_FACE: &str = "µs/face";

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// Generated scenes that are ordinary to users and hard for a broad phase, on 1 thread
    Stress,
    /// 200 consecutive steps of the cloth example's `ball` and `layers`, on 1 and 2 threads
    Replay,
    /// The serial share of a step, and the peak memory, of a million faces (Linux only)
    Large,
    /// What scenes, contacts and kept candidates save, on 1 thread
    Bodies,
    /// The response to violent steps, on 1 thread
    Response,
    /// The collisions of the xpbd example's `drape`, today's and the release's, on 1 thread
    Drape,
    /// The collisions of its `character`, beside plain capsule tests, on 1 thread
    Character,
    /// Rigid bodies beside parry, and tetrahedra, on 1 thread
    Rigid,
}

#[derive(Parser)]
struct Arguments {
    /// What to measure
    section: Section,
    /// Measure this scene in place of the section's own; may be repeated
    #[arg(long)]
    scene: Vec<String>,
    /// Generate about this many faces in place of the section's own sizes; may be repeated
    #[arg(long, value_parser = clap::value_parser!(u32).range(100..))]
    faces: Vec<u32>,
    /// Report the best of at least this many runs
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Leave out the slow contestant: the release in stress, response and drape, and parry's cast in rigid
    #[arg(long)]
    today_only: bool,
    /// Print one JSON object per figure, and one per job that ipctk should be timed on
    #[arg(long)]
    json: bool,
    /// How the large section starts a fresh process for one library.
    #[arg(long, hide = true)]
    peak_of: Option<String>,
}

impl Arguments {
    fn scenes_or<'a>(&'a self, own: &[&'a str]) -> Vec<&'a str> {
        match self.scene.is_empty() {
            true => own.to_vec(),
            false => self.scene.iter().map(String::as_str).collect(),
        }
    }

    fn sizes_or(&self, own: &[usize]) -> Vec<usize> {
        match self.faces.is_empty() {
            true => own.to_vec(),
            false => self.faces.iter().map(|&faces| faces as usize).collect(),
        }
    }

    fn meter<'a>(&self, subject: &'a str) -> Meter<'a> {
        Meter::new(subject, self.repeats, self.json)
    }

    /// Asks `versus.py` to time ipctk's first impact on a file of steps.
    fn ask_peer(&self, subject: &str, metric: &str, steps: &Path, threads: usize) {
        if self.json {
            let job = json!({
                "subject": subject, "metric": metric, "unit": PER_FACE,
                "steps": steps, "threads": threads,
            });
            println!("{job}");
        }
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match arguments.section {
        Section::Stress => stress::measure(&arguments),
        Section::Replay => replay::measure(&arguments),
        Section::Bodies => bodies::measure(&arguments),
        Section::Response => response::measure(&arguments),
        Section::Drape => meter::on_threads(1, || drape::measure(&arguments)),
        Section::Character => meter::on_threads(1, || dressed::measure(&arguments)),
        Section::Rigid => meter::on_threads(1, || rigid::measure(&arguments)),
        Section::Large => large::measure(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
