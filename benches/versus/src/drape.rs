//! What collisions cost an engine in each frame. Each library runs the recipe of its own example.

use std::convert::Infallible;
use std::process::{Command, Stdio};

use crate::drape_times::{self, METRICS};
use crate::engine::DT;
use crate::stage::Show;
use crate::stages::{CLOTH_RADIUS, drape};
use crate::summary::stretch;
use crate::{Arguments, Result};

pub fn measure(arguments: &Arguments) -> Result<()> {
    let meter = arguments.meter("drape");
    let report = |library: &str, times: [f64; METRICS.len()]| {
        for (metric, time) in METRICS.iter().zip(times) {
            meter.report(&format!("{metric}, {library}"), time, "ms");
        }
    };
    let mut show = drape(64)?;
    let step = || {
        show.step()?;
        let engine = &show.stage.engine;
        Ok([engine.contact_time, engine.guard_time, engine.solver_time])
    };
    report("today", drape_times::measure(step)?);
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
    let (mut show, mut worst) = (drape(64)?, 0.0_f32);
    let stage = &show.stage;
    let mut mesh = ccd::mesh::Mesh::new(stage.frame.looks.len(), &stage.frame.shape.triangles)?;
    let options = ccd::response::Options::new()
        .thickness(2.0 * CLOTH_RADIUS)
        .friction(0.3);
    let options = max_stretch.map_or(options, |ratio| options.max_stretch(ratio));
    mesh.set_rest(&stage.engine.solver.positions)?;
    for _ in 0..30 {
        let (scripted, solver) = (show.next_script(), &mut show.stage.engine.solver);
        let Ok(solution) = solver.solve(DT, &scripted, |_, _, _| Ok::<(), Infallible>(()));
        let (start, end) = (&solver.positions, &solution.positions);
        let step = ccd::response::resolve(&mut mesh, start, end, &solver.inverse_masses, options)?;
        let ends = step.into_positions();
        let corrections = Vec::from_iter(ends.iter().zip(end).map(|(end, target)| end - target));
        solver.accept(DT, solution, ends, corrections.into_iter().enumerate());
        worst = worst.max(stretch(solver));
    }
    Ok(worst.into())
}
