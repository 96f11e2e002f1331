//! What collisions cost an engine in each frame. The release has no scenes, so it gets the best recipe
//! known for it: impacts at 1.5 thicknesses, a contact for each, and a response with no thickness.

use std::hint::black_box;
use std::time::{Duration, Instant};

use released::mesh::{Mesh, Options};
use released::response;

use crate::engine::DT;
use crate::stages::{CLOTH_RADIUS, Name, Stage};
use crate::summary::stretch;
use crate::{Arguments, Result};

const FRAMES: usize = 300;

pub fn measure(arguments: &Arguments) -> Result<()> {
    let mut stage = Stage::new(Name::Drape, false)?;
    let weights = stage.engine.solver.inverse_masses.clone();
    let mut mesh = Mesh::new(weights.len(), &stage.frame.shape.triangles)?;
    mesh.set_obstacles(
        (0..weights.len() as u32).filter(|&vertex| weights[vertex as usize] == 0.0),
    )?;
    let guard = response::Options::new()
        .friction(stage.engine.friction.into())
        .check_start(false);

    let (mut today, mut release, mut so_far) = (Vec::new(), Vec::new(), Duration::ZERO);
    for _ in 0..FRAMES {
        let start = stage.engine.solver.positions.clone();
        stage.step()?;
        let engine = &stage.engine;
        today.push(engine.contact_time + engine.guard_time - so_far);
        so_far = engine.contact_time + engine.guard_time;

        let (began, end) = (Instant::now(), &engine.predicted);
        for impact in mesh.impacts(&start, end, Options::new().gap(3.0 * CLOTH_RADIUS))? {
            black_box(impact.contact(&start, end)?);
        }
        let _ = black_box(response::resolve(
            &mut mesh,
            &start,
            &engine.solved,
            &weights,
            guard,
        )?);
        release.push(began.elapsed());
    }
    let meter = arguments.meter("drape");
    let mean = |total: Duration| total.as_secs_f64() * 1e3 / FRAMES as f64;
    for (library, times) in [("today", today), ("release", release)] {
        let worst = times.iter().max().map_or(0.0, Duration::as_secs_f64);
        meter.report(
            &format!("collisions, mean, {library}"),
            mean(times.iter().sum()),
            "ms",
        );
        meter.report(&format!("collisions, worst, {library}"), worst * 1e3, "ms");
    }
    meter.report("solver, mean, today", mean(stage.engine.solver_time), "ms");
    meter.report(
        "stretch with resolve alone, today",
        100.0 * stretch_with_no_contacts()?,
        "%",
    );
    Ok(())
}

/// The worst of the first half second, when the solver knows of no contact.
fn stretch_with_no_contacts() -> Result<f64> {
    let (mut stage, mut worst) = (Stage::new(Name::Drape, false)?, 0.0_f32);
    let mut mesh = ccd::mesh::Mesh::new(stage.frame.looks.len(), &stage.frame.shape.triangles)?;
    let options = ccd::response::Options::new()
        .thickness(2.0 * CLOTH_RADIUS)
        .friction(0.3);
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
