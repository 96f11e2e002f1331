//! How much of a large step is serial, and how much memory it takes.
//!
//! The serial share is given in two ways, since each has a blind spot.
//!
//! - **By CPU time.** A thread outside rayon's pool sleeps while the pool works for it. So the
//!   calling thread's share of the process's CPU time is the share outside parallel regions. Other
//!   load on the machine hardly moves it, but it misses a region in which only one worker is busy.
//! - **By wall time.** If a share `s` is serial, Amdahl's law gives `T₂ = T₁ (s + (1 − s) / 2)` on
//!   two threads, so `s = 2 T₂ / T₁ − 1`. That misses nothing, but needs two idle cores, and counts
//!   waiting for memory too.

use std::process::{Command, Stdio};

use rustix::time::{ClockId, clock_gettime};

use crate::libraries::{Answer, LIBRARIES, Library, Query, agreed};
use crate::meter::{on_threads, peak_bytes};
use crate::step::Step;
use crate::{Arguments, PER_FACE, Result, scenes};

/// The first step builds the tree. The second goes back again, and finds the tree built.
const PHASES: [&str; 3] = ["new mesh", "first step", "second step"];

pub fn measure(arguments: &Arguments) -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build_global()?;
    for name in arguments.scenes_or(&["wavy"]) {
        for faces in arguments.sizes_or(&[1_000_000]) {
            let step = scenes::build(name, faces)?;
            if let Some(library) = &arguments.peak_of {
                return print_peaks(library, &step);
            }
            let subject = format!("{name} {faces}");
            measure_times(arguments, &subject, step)?;
            for library in LIBRARIES {
                let [whole, added] = peaks_per_face(&library, name, faces)?;
                for (metric, bytes) in [("peak memory", whole), ("peak above the input", added)] {
                    let metric = format!("{metric}, {}", library.name);
                    arguments
                        .meter(&subject)
                        .report(&metric, bytes, "bytes/face");
                }
            }
        }
    }
    Ok(())
}

/// The seconds that one phase took.
#[derive(Clone, Copy)]
struct Times {
    wall: f64,
    calling_thread: f64,
    process: f64,
}

fn timed<T>(job: impl FnOnce() -> T) -> (Times, T) {
    let clocks = [
        ClockId::Monotonic,
        ClockId::ThreadCPUTime,
        ClockId::ProcessCPUTime,
    ];
    let now = || {
        clocks
            .map(clock_gettime)
            .map(|t| t.tv_sec as f64 + t.tv_nsec as f64 * 1e-9)
    };
    let (before, result, after) = (now(), job(), now());
    let [wall, calling_thread, process] = [0, 1, 2].map(|clock| after[clock] - before[clock]);
    (
        Times {
            wall,
            calling_thread,
            process,
        },
        result,
    )
}

/// The fastest run of each phase, and the answers.
fn run_phases(library: &Library, steps: &[Step; 2], repeats: u32) -> ([Times; 3], [Answer; 2]) {
    let run = || {
        let (making, mut mesh) = timed(|| (library.mesh)(&steps[0]));
        let [(first, there), (second, back)] = steps
            .each_ref()
            .map(|step| timed(|| mesh.ask(Query::AllImpacts, step)));
        ([making, first, second], [there(), back()])
    };
    let (mut best, answers) = run();
    for _ in 1..repeats {
        for (best, times) in best.iter_mut().zip(run().0) {
            if times.wall < best.wall {
                *best = times;
            }
        }
    }
    (best, answers)
}

fn measure_times(arguments: &Arguments, subject: &str, step: Step) -> Result<()> {
    let (meter, faces) = (arguments.meter(subject), step.faces() as f64);
    let mut back = step.clone();
    std::mem::swap(&mut back.start, &mut back.end);
    let steps = [step, back];
    // A share is a ratio of two times, so each of them has to be a good one.
    let repeats = arguments.repeats.max(5);

    let [today, release] = LIBRARIES.map(|library| -> Result<_> {
        let (alone, _) = on_threads(1, || Ok(run_phases(&library, &steps, repeats)))?;
        let (shared, answers) = run_phases(&library, &steps, repeats);
        for ((phase, alone), shared) in PHASES.iter().zip(alone).zip(shared) {
            for (metric, value, unit) in [
                ("1 thread", alone.wall * 1e6 / faces, PER_FACE),
                ("2 threads", shared.wall * 1e6 / faces, PER_FACE),
                (
                    "serial by CPU time",
                    100.0 * shared.calling_thread / shared.process,
                    "%",
                ),
                (
                    "serial by wall time",
                    100.0 * (2.0 * shared.wall / alone.wall - 1.0),
                    "%",
                ),
            ] {
                meter.report(&format!("{phase}, {metric}, {}", library.name), value, unit);
            }
        }
        Ok(answers)
    });
    agreed([today?, release?], subject, Query::AllImpacts.name())?;
    Ok(())
}

/// The whole process's peak, and what the library added to it. A peak never falls, so each library
/// gets a process of its own.
fn peaks_per_face(library: &Library, scene: &str, faces: usize) -> Result<[f64; 2]> {
    let output = Command::new(std::env::current_exe()?)
        .args(["large", "--scene", scene, "--faces", &faces.to_string()])
        .args(["--peak-of", library.name])
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("measuring the memory of {scene} failed").into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn print_peaks(library: &str, step: &Step) -> Result<()> {
    let library = LIBRARIES.into_iter().find(|known| known.name == library);
    let before = peak_bytes()?;
    drop((library.ok_or("no such library")?.mesh)(step).ask(Query::AllImpacts, step));
    let after = peak_bytes()?;
    println!(
        "{:?}",
        [after, after - before].map(|bytes| bytes / step.faces() as f64)
    );
    Ok(())
}
