//! What collisions cost an engine in each frame. Each library runs the recipe of its own example.

use std::process::{Command, Stdio};

use crate::drape_times::{self, METRICS};
use crate::engine::DT;
use crate::stages::{CLOTH_RADIUS, Name, Stage};
use crate::summary::stretch;
use crate::{Arguments, Result};

pub fn measure(arguments: &Arguments) -> Result<()> {
    let meter = arguments.meter("drape");
    let report = |library: &str, times: [f64; METRICS.len()]| {
        for (metric, time) in METRICS.iter().zip(times) {
            meter.report(&format!("{metric}, {library}"), time, "ms");
        }
    };
    report("today", drape_times::measure()?);
    if !arguments.today_only {
        let mut release = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/cargo"));
        release.args(["run", "--release", "--quiet", "--bin", "released-drape"]);
        let output = release.stderr(Stdio::inherit()).output()?;
        if !output.status.success() {
            return Err("the release's drape failed".into());
        }
        report("release", serde_json::from_slice(&output.stdout)?);
    }
    for (name, max_stretch) in [("", None), (" and max_stretch(1.1)", Some(1.1))] {
        let metric = format!("stretch with resolve alone{name}, today");
        meter.report(&metric, 100.0 * stretch_with_no_contacts(max_stretch)?, "%");
    }
    Ok(())
}

/// The worst of the first half second, when the solver knows of no contact.
fn stretch_with_no_contacts(max_stretch: Option<f64>) -> Result<f64> {
    let (mut stage, mut worst) = (Stage::new(Name::Drape, false)?, 0.0_f32);
    let mut mesh = ccd::mesh::Mesh::new(stage.frame.looks.len(), &stage.frame.shape.triangles)?;
    let options = ccd::response::Options::new()
        .thickness(2.0 * CLOTH_RADIUS)
        .friction(0.3);
    let options = max_stretch.map_or(options, |ratio| options.max_stretch(ratio));
    mesh.set_rest(&stage.engine.solver.positions)?;
    for _ in 0..30 {
        let (scripted, solver) = (stage.next_script(), &mut stage.engine.solver);
        let solution = solver.solve(DT, &scripted, &[]);
        let (start, end) = (&solver.positions, &solution.positions);
        let step = ccd::response::resolve(&mut mesh, start, end, &solver.inverse_masses, options)?;
        solver.accept(DT, &solution, step.into_positions());
        worst = worst.max(stretch(solver));
    }
    Ok(worst.into())
}
