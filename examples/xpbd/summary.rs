//! What a run did.

use std::fmt;
use std::time::Duration;

use ccd::response::Stats;
use ccd::scene::Report;

use crate::common::Result;
use crate::engine::Engine;
use crate::solver::Solver;

#[derive(Default)]
pub struct Summary {
    steps: u32,
    /// In contacts, in the solver and in the guard.
    times: [Duration; 3],
    pub response: Stats,
    /// The frames that have an intersection.
    pub tangled: Vec<u32>,
    pub pairs_let_go: usize,
    /// In the frame where it is largest.
    pub stretch: f32,
    /// Of any edge, in any frame.
    pub most_stretch: f32,
    /// A root mean square.
    pub final_speed: f32,
}

impl Summary {
    pub fn count(&mut self, engine: &mut Engine, report: &Report) -> Result<()> {
        self.steps += 1;
        self.times = [engine.contact_time, engine.solver_time, engine.guard_time];
        self.response += report.stats();
        self.pairs_let_go += report.let_go().len();
        self.tangled
            .extend(engine.scene.is_tangled()?.then_some(self.steps));

        let solver = &engine.solver;
        self.stretch = self.stretch.max(stretch(solver));
        self.most_stretch = stretches(solver).fold(self.most_stretch, f32::max);
        let squares: f32 = solver
            .velocities
            .iter()
            .map(|velocity| velocity.length_squared())
            .sum();
        self.final_speed = (squares / solver.velocities.len() as f32).sqrt();
        Ok(())
    }
}

fn stretches(solver: &Solver) -> impl Iterator<Item = f32> {
    let length = |[a, b]: [usize; 2]| solver.positions[a].distance(solver.positions[b]);
    let edges = solver.links.iter().filter(|link| link.compliance[1] == 0.0);
    edges.map(move |edge| length(edge.ends) / edge.length - 1.0)
}

/// The 99th percentile over the edges.
pub fn stretch(solver: &Solver) -> f32 {
    let mut stretches = Vec::from_iter(stretches(solver));
    stretches.sort_unstable_by(f32::total_cmp);
    *stretches.get(stretches.len() * 99 / 100).unwrap_or(&0.0)
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |name: &str, value: String| writeln!(f, "{name:<20}{value}");
        row("steps", self.steps.to_string())?;
        row(
            "tangled frames",
            match self.tangled[..] {
                [] => "none".to_owned(),
                [first, ..] => format!(
                    "{}, from {first} to {}",
                    self.tangled.len(),
                    self.tangled[self.tangled.len() - 1]
                ),
            },
        )?;
        row("pairs let go", self.pairs_let_go.to_string())?;
        for (stage, time) in ["contacts", "solver", "guard"].into_iter().zip(self.times) {
            let each = 1e3 * time.as_secs_f64() / f64::from(self.steps.max(1));
            row(&format!("time in {stage}"), format!("{each:.1} ms a step"))?;
        }
        let Stats {
            sweeps,
            impulses,
            rigid_zones,
            ..
        } = self.response;
        row(
            "guard",
            format!("{sweeps} sweeps, {impulses} impulses, {rigid_zones} rigid zones"),
        )?;
        row(
            "edge stretch",
            format!(
                "{:.1}% (99th percentile, worst frame), {:.1}% (worst edge)",
                100.0 * self.stretch,
                100.0 * self.most_stretch
            ),
        )?;
        row(
            "final speed",
            format!("{:.4} m/s (root mean square)", self.final_speed),
        )
    }
}
