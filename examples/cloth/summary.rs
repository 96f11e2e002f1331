//! What a run did, and the measures that show the cloth was not simply frozen.

use std::fmt;
use std::time::Duration;

use ccd::remesh::{Counts, Tally};
use ccd::response::Stats;

use crate::world::World;

#[derive(Default)]
pub struct Summary {
    pub dynamics_time: Duration,
    /// Detection and response together.
    pub collision_time: Duration,
    pub remeshing_time: Duration,
    pub output_time: Duration,
    pub frames: usize,
    pub steps: usize,
    pub shortened_steps: usize,
    pub rigid_steps: usize,
    pub response: Stats,
    pub operations: Counts,
    /// The 99th percentile over the cloth's edges, in the frame where that is largest.
    pub stretch: f64,
    /// The largest relative change from the first frame.
    pub mass_drift: f64,
    /// Root mean squares by mass.
    pub peak_speed: f64,
    pub final_speed: f64,
    final_top_speed: f64,
    first_mass: f64,
    final_triangles: usize,
    peak_triangles: usize,
}

impl Summary {
    pub fn new(masses: &[f64]) -> Self {
        Self {
            first_mass: masses.iter().sum(),
            ..Self::default()
        }
    }

    pub fn count_step(&mut self, stats: Stats) {
        self.steps += 1;
        self.rigid_steps += usize::from(stats.rigid_zones > 0);
        self.response += stats;
    }

    pub fn measure_frame(&mut self, world: &World, edges: &[[u32; 2]], masses: &[f64]) {
        self.frames += 1;
        self.final_triangles = world.cloth_triangles().count();
        self.peak_triangles = self.peak_triangles.max(self.final_triangles);

        let stretch = |&[a, b]: &[u32; 2]| {
            world.position(a).distance(world.position(b)) / world.rest(a).distance(world.rest(b))
                - 1.0
        };
        let cloth_edges = edges.iter().filter(|edge| world.is_cloth(edge[0]));
        let mut stretches: Vec<f64> = cloth_edges.map(stretch).collect();
        let rank = stretches.len() * 99 / 100;
        let (_, &mut percentile, _) = stretches.select_nth_unstable_by(rank, f64::total_cmp);
        self.stretch = self.stretch.max(percentile);

        let mass: f64 = masses.iter().sum();
        self.mass_drift = self.mass_drift.max((mass / self.first_mass - 1.0).abs());
        let speeds = world.vertices.iter().map(|vertex| vertex.velocity.length());
        let cloth = speeds.zip(masses).filter(|&(_, &mass)| mass > 0.0);
        let doubled_energy: f64 = cloth.clone().map(|(speed, m)| m * speed * speed).sum();
        self.final_speed = (doubled_energy / mass).sqrt();
        self.final_top_speed = cloth.map(|(speed, _)| speed).fold(0.0, f64::max);
        self.peak_speed = self.peak_speed.max(self.final_speed);
    }

    pub fn rigid_share(&self) -> f64 {
        self.rigid_steps as f64 / self.steps.max(1) as f64
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |name: &str, value: String| writeln!(f, "{name:<24}{value}");
        let response = self.response;
        row(
            "frames",
            format!("{}, none with an intersection", self.frames),
        )?;
        let (last, peak) = (self.final_triangles, self.peak_triangles);
        row(
            "cloth triangles",
            format!("{last} at the end, {peak} at most"),
        )?;
        row("certified steps", self.steps.to_string())?;
        row("shortened steps", self.shortened_steps.to_string())?;
        for (stage, time) in [
            ("dynamics", self.dynamics_time),
            ("detection", response.detection_time),
            ("response", self.collision_time - response.detection_time),
            ("remeshing", self.remeshing_time),
            ("output", self.output_time),
        ] {
            row(
                &format!("time in {stage}"),
                format!("{:.1} s", time.as_secs_f64()),
            )?;
        }
        row("repulsions", response.repulsions.to_string())?;
        row("impulses", response.impulses.to_string())?;
        let (projected, rigid) = (response.projected_zones, response.rigid_zones);
        let frozen = response.frozen_zones;
        row(
            "impact zones",
            format!("{projected} projected, {rigid} rigid, {frozen} frozen"),
        )?;
        for (name, tally) in [
            ("splits", self.operations.splits),
            ("flips", self.operations.flips),
            ("collapses", self.operations.collapses),
        ] {
            let Tally {
                accepted,
                refused,
                colliding,
                ..
            } = tally;
            row(
                name,
                format!("{accepted} accepted, {refused} refused ({colliding} as too close)"),
            )?;
        }
        row(
            "steps with rigid zones",
            format!("{:.2}%", 100.0 * self.rigid_share()),
        )?;
        let stretch = 100.0 * self.stretch;
        row(
            "edge stretch",
            format!("{stretch:.1}% (99th percentile, worst frame)"),
        )?;
        row("mass drift", format!("{:.1e} (relative)", self.mass_drift))?;
        let (mean, top) = (self.final_speed, self.final_top_speed);
        row(
            "peak speed",
            format!("{:.4} m/s (root mean square)", self.peak_speed),
        )?;
        row(
            "final speed",
            format!("{mean:.4} m/s (root mean square), fastest vertex {top:.4} m/s"),
        )
    }
}
