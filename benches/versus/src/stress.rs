//! Scenes that are ordinary to users and hard for a broad phase. Each query gets a new mesh, so its
//! time includes building the tree.

use crate::libraries::{LIBRARIES, Library, Query, agreed};
use crate::meter::on_threads;
use crate::scenes::{self, ALIGNED_SHEETS};
use crate::step::{self, Step};
use crate::{Arguments, PER_FACE, Result};

/// Plain cloth, and two sheets of it that collide, for comparison.
const PLAIN: &[&str] = &["wavy", "layers"];
/// Many pairs meet at the same time.
const TIED: &[&str] = &[
    "land",
    "land+gap",
    "land+tilt",
    "land+tilt+gap",
    "boxes-drop",
    "aligned_sheets",
    "aligned_sheets+gap",
];
const IN_CONTACT_AT_THE_START: &[&str] = &["boxes-at-gap", "sheets-at-gap", "soup", "gap-all"];
const OVERLAPPING_BOXES: &[&str] = &[
    "fan",
    "hourglass+tilt",
    "star+tilt",
    "ngon",
    "tube+tilt",
    "cylinder+tilt",
    "hair-long",
];
/// Each is followed by the same bodies close together.
const FAR_APART: &[&str] = &["far-1e9", "far-near", "parked", "parked-near"];

pub fn measure(arguments: &Arguments) -> Result<()> {
    let all = [
        PLAIN,
        TIED,
        IN_CONTACT_AT_THE_START,
        OVERLAPPING_BOXES,
        FAR_APART,
    ]
    .concat();
    for name in arguments.scenes_or(&all) {
        let sizes = arguments.sizes_or(&[2_500, 10_000]);
        let has_one_size = name.starts_with(ALIGNED_SHEETS);
        for &faces in &sizes[..if has_one_size { 1 } else { sizes.len() }] {
            let step = scenes::build(name, faces)?;
            let size = if has_one_size { step.faces() } else { faces };
            on_threads(1, || measure_step(arguments, name, size, step))?;
        }
    }
    Ok(())
}

fn measure_step(arguments: &Arguments, name: &str, size: usize, step: Step) -> Result<()> {
    let meter = arguments.meter(name);
    let metric = |job: &str| format!("{job}, {size} faces");
    let report = |job: &str, library: &str, seconds: f64| {
        let per_face = seconds * 1e6 / step.faces() as f64;
        meter.report(&format!("{}, {library}", metric(job)), per_face, PER_FACE);
    };
    for library in &LIBRARIES[..if arguments.today_only { 1 } else { 2 }] {
        let (seconds, _) = meter.best(|| (), |()| (library.mesh)(&step));
        report("new mesh", library.name, seconds);
    }
    for query in Query::ALL {
        // There every pair is an impact, so the list itself is quadratic.
        if query == Query::AllImpacts && name.starts_with("gap-all") {
            continue;
        }
        let ask = |library: &Library| {
            let (seconds, answer) =
                meter.best(|| (library.mesh)(&step), |mesh| mesh.ask(query, &step));
            report(query.name(), library.name, seconds);
            answer()
        };
        let answer = match arguments.today_only {
            true => ask(&LIBRARIES[0]),
            false => agreed(LIBRARIES.each_ref().map(ask), name, &metric(query.name()))?,
        };
        if query == Query::AllImpacts {
            meter.count(&metric("impacts"), answer.impacts.len());
        }
    }
    if TIED.contains(&name) {
        let path = step::path(&format!("{name}-{size}"));
        step::write(&path, &[step])?;
        arguments.ask_peer(name, &metric(Query::FirstImpact.name()), &path, 1);
    }
    Ok(())
}
