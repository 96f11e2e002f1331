//! What a run did.

use std::fmt;
use std::time::Duration;

use ccd::response::Stats;

use crate::common::Result;
use crate::solver::Solver;
use crate::stage::Show;

#[derive(Default)]
pub struct Summary {
    steps: u32,
    /// In contacts, in the solver and in the guard.
    times: [Duration; 3],
    /// In contacts and the guard, for each step.
    pub collision_times: Vec<Duration>,
    pub response: Stats,
    /// The frames that have an intersection.
    pub tangled: Vec<u32>,
    /// The frames in which the guard has let go of a pair.
    pub let_go: Vec<u32>,
    /// In the frame where it is largest.
    pub stretch: f32,
    /// Of any edge, in any frame.
    pub most_stretch: f32,
    /// A root mean square.
    pub final_speed: f32,
}

impl Summary {
    /// Takes a step of a show, and counts it.
    pub fn step(&mut self, show: &mut dyn Show) -> Result<()> {
        self.steps += 1;
        if let Some(report) = show.step()? {
            self.response += report.stats();
            self.let_go
                .extend(report.let_go().first().map(|_| self.steps));
        }
        self.tangled
            .extend(show.is_tangled()?.then_some(self.steps));

        let (engine, [in_contacts, _, in_guard]) = (&show.stage().engine, self.times);
        self.times = [engine.contact_time, engine.solver_time, engine.guard_time];
        self.collision_times
            .push(engine.contact_time - in_contacts + engine.guard_time - in_guard);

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
        let count = |frames: &[u32]| match frames.first().zip(frames.last()) {
            None => "none".to_owned(),
            Some((first, last)) => format!("{}, from {first} to {last}", frames.len()),
        };
        row("tangled frames", count(&self.tangled))?;
        row("frames that let go", count(&self.let_go))?;
        for (stage, time) in ["contacts", "solver", "guard"].into_iter().zip(self.times) {
            let each = 1e3 * time.as_secs_f64() / f64::from(self.steps.max(1));
            row(&format!("time in {stage}"), format!("{each:.1} ms a step"))?;
        }
        let worst = self.collision_times.iter().max().unwrap_or(&Duration::ZERO);
        let worst = 1e3 * worst.as_secs_f64();
        row("worst step", format!("{worst:.1} ms in contacts and guard"))?;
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
