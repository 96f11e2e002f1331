//! Consecutive steps of the cloth example, as its dynamics proposed them.
//!
//! A mesh is kept until remeshing changes the triangles, as a simulator keeps it. Obstacles are
//! tested like the cloth, so that the libraries and ipctk have the same pairs to rule out.

use std::process::Command;
use std::time::Instant;

use crate::libraries::{Answer, LIBRARIES, Library, Query, agreed};
use crate::meter::on_threads;
use crate::step::{self, Step};
use crate::{Arguments, PER_FACE, Result};

pub fn measure(arguments: &Arguments) -> Result<()> {
    for name in arguments.scenes_or(&["ball", "layers"]) {
        let path = step::path(&format!("recorded-{name}"));
        if !path.exists() {
            eprintln!("recording {}", path.display());
            let mut record = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/cargo"));
            record.args(["run", "--release", "--bin", "record", "--", name]);
            if !record.arg(&path).status()?.success() {
                return Err(format!("recording {name} failed").into());
            }
        }
        let steps = step::read(&path)?;
        let (meter, faces) = (
            arguments.meter(name),
            steps.iter().map(Step::faces).sum::<usize>(),
        );
        meter.count("steps", steps.len());
        meter.count("meshes", steps.chunk_by(share_a_mesh).count());
        meter.count("mean faces", faces / steps.len());

        for (threads, label) in [(1, "1 thread"), (2, "2 threads")] {
            let report = |job: &str, library: &Library, seconds: f64| {
                let metric = format!("{job}, {label}, {}", library.name);
                meter.report(&metric, seconds * 1e6 / faces as f64, PER_FACE);
            };
            on_threads(threads, || {
                for query in Query::ALL {
                    let answers = LIBRARIES.map(|library| {
                        let runs = (0..arguments.repeats).map(|_| replay(&library, query, &steps));
                        let best = runs.min_by(|a, b| a.asking.total_cmp(&b.asking));
                        let best = best.expect("there is at least one repeat");
                        if query == Query::FirstImpact {
                            report("new meshes", &library, best.making);
                        }
                        report(query.name(), &library, best.asking);
                        best.answers
                    });
                    let answers = agreed(answers, name, query.name())?;
                    if query == Query::AllImpacts && threads == 1 {
                        meter.count("impacts", answers.iter().map(|a| a.impacts.len()).sum());
                    }
                }
                Ok(())
            })?;
            let metric = format!("{}, {label}", Query::FirstImpact.name());
            arguments.ask_peer(name, &metric, &path, threads);
        }
    }
    Ok(())
}

fn share_a_mesh(a: &Step, b: &Step) -> bool {
    a.start.len() == b.start.len() && a.triangles == b.triangles
}

#[derive(Default)]
struct Replay {
    /// The seconds spent in making meshes.
    making: f64,
    /// The seconds spent in queries, which build and update the trees.
    asking: f64,
    answers: Vec<Answer>,
}

fn replay(library: &Library, query: Query, steps: &[Step]) -> Replay {
    let mut replay = Replay::default();
    for run in steps.chunk_by(share_a_mesh) {
        let clock = Instant::now();
        let mut mesh = (library.mesh)(&run[0]);
        replay.making += clock.elapsed().as_secs_f64();
        for step in run {
            let clock = Instant::now();
            let answer = mesh.ask(query, step);
            replay.asking += clock.elapsed().as_secs_f64();
            replay.answers.push(answer());
        }
    }
    replay
}
