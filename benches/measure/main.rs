//! Measures the library on the public data sets, in the folder that `CCD_DATA` names.
//!
//! ```sh
//! cargo bench --features io,internals --bench measure -- touch toi --scene rod-twist
//! ```
//!
//! `compare.py` runs this program beside ipctk.

mod candidates;
mod cubic;
mod data;
mod hard_pairs;
mod memory;
mod meshes;
mod meter;
mod scene_pairs;
mod workload;

use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use data::{SCENES, Scene};
use meter::{Meter, on_threads};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// Candidate pairs: single calls, batches, and merely reading a batch's input
    Touch,
    /// Candidate pairs: parity with culling
    Parity,
    /// Candidate pairs: parity without culling
    Unculled,
    /// Candidate pairs: time of impact, with and without a gap
    Toi,
    /// The floating-point cubic solver: its time, misses and false alarms
    Cubic,
    /// The share of queries that each stage settles
    Stages,
    /// Time of impact of pairs that touch
    Touching,
    /// The handcrafted queries
    Handcrafted,
    /// The slowest row of each file of hard cases
    Slowest,
    /// Whole meshes on 1 and 2 threads
    Mesh,
    /// Peak memory (Linux only)
    Memory,
    /// Ten copies of cloth-ball
    Tiled,
}

#[derive(Parser)]
struct Arguments {
    /// What to measure [default: everything]
    sections: Vec<Section>,
    /// Limit the run to this scene; may be repeated [default: all four, and the query files]
    #[arg(long, value_parser = SCENES)]
    scene: Vec<String>,
    /// Leave out the scenes, and measure on the query files alone
    #[arg(long, conflicts_with = "scene")]
    no_scenes: bool,
    /// Report the best of at least this many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Print one JSON object per figure
    #[arg(long)]
    json: bool,
    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
    /// How the memory section starts a fresh process.
    #[arg(long, hide = true)]
    peak_of: Option<memory::Case>,
}

impl Arguments {
    fn wants(&self, section: Section) -> bool {
        self.sections.is_empty() || self.sections.contains(&section)
    }

    fn meter<'a>(&self, subject: &'a str) -> Meter<'a> {
        Meter::new(subject, self.repeats, self.json)
    }
}

fn measure_scene(arguments: &Arguments, name: &str) -> Result<()> {
    use Section::{Cubic, Mesh, Parity, Stages, Toi, Touch, Unculled};
    let wants = |section| arguments.wants(section);
    let wants_pairs = [Touch, Parity, Unculled, Toi, Cubic, Stages]
        .map(wants)
        .contains(&true);
    if !wants_pairs && !wants(Mesh) {
        return Ok(());
    }
    let (scene, meter) = (Scene::load(name)?, arguments.meter(name));
    if wants_pairs {
        let sample = candidates::cached_sample(&scene)?;
        meter.count("candidates", sample.total);
        let pairs = scene_pairs::ScenePairs::new(&scene, sample);
        type Measure = fn(&scene_pairs::ScenePairs, &Meter) -> Result<()>;
        let sections: [(Section, Measure); 6] = [
            (Touch, scene_pairs::touch),
            (Parity, scene_pairs::parity),
            (Unculled, scene_pairs::unculled),
            (Toi, scene_pairs::toi),
            (Cubic, scene_pairs::cubic),
            (Stages, scene_pairs::stages),
        ];
        for (_, measure) in sections.into_iter().filter(|&(section, _)| wants(section)) {
            on_threads(1, || measure(&pairs, &meter))?;
        }
    }
    if wants(Mesh) {
        meshes::measure(&scene, &meter)?;
    }
    Ok(())
}

fn measure_query_files(arguments: &Arguments) -> Result<()> {
    if arguments.wants(Section::Touching) {
        hard_pairs::touching(&arguments.meter("touching"))?;
    }
    if arguments.wants(Section::Handcrafted) {
        hard_pairs::handcrafted(&arguments.meter("handcrafted"))?;
    }
    for folder in ["handcrafted", "simulation"] {
        if arguments.wants(Section::Cubic) {
            hard_pairs::workload(folder)?.report_cubic_errors(&arguments.meter(folder));
        }
        if arguments.wants(Section::Stages) {
            hard_pairs::workload(folder)?.report_stages(&arguments.meter(folder));
        }
    }
    if arguments.wants(Section::Slowest) {
        for file in ["reported.csv", "generated.csv"] {
            hard_pairs::slowest(file, &arguments.meter(file))?;
        }
    }
    Ok(())
}

fn run(arguments: &Arguments) -> Result<()> {
    if let Some(case) = arguments.peak_of {
        return memory::run_and_print_peak(case);
    }
    let is_limited = !arguments.scene.is_empty();
    for name in SCENES.into_iter().filter(|_| !arguments.no_scenes) {
        if !is_limited || arguments.scene.iter().any(|scene| scene == name) {
            measure_scene(arguments, name)?;
        }
    }
    if is_limited {
        return Ok(());
    }
    measure_query_files(arguments)?;
    if arguments.wants(Section::Tiled) {
        meshes::measure_tiled(&arguments.meter("cloth-ball x10"))?;
    }
    if arguments.wants(Section::Memory) {
        for &case in memory::Case::value_variants() {
            memory::measure(case, &arguments.meter(case.subject()))?;
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    // `cargo test --all-targets` starts every benchmark without arguments.
    if std::env::args_os().len() == 1 {
        eprintln!("nothing measured: name a section, or use `cargo bench`");
        return ExitCode::SUCCESS;
    }
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
