//! Times the xpbd example's drape. It is compiled once with today's example and once with the release's.

use std::time::Duration;

use crate::common::Result;
use crate::stages::{Name, Stage};

const FRAMES: u32 = 300;

/// The names of the figures that [`measure`] gives, in milliseconds a frame.
pub const METRICS: [&str; 5] = [
    "contacts, mean",
    "guard, mean",
    "collisions, mean",
    "collisions, worst",
    "solver, mean",
];

pub fn measure() -> Result<[f64; METRICS.len()]> {
    let mut stage = Stage::new(Name::Drape, false)?;
    let (mut so_far, mut worst) = (Duration::ZERO, Duration::ZERO);
    for _ in 0..FRAMES {
        stage.step()?;
        let total = stage.engine.contact_time + stage.engine.guard_time;
        (so_far, worst) = (total, worst.max(total - so_far));
    }
    let engine = &stage.engine;
    let times = [
        engine.contact_time / FRAMES,
        engine.guard_time / FRAMES,
        so_far / FRAMES,
        worst,
        engine.solver_time / FRAMES,
    ];
    Ok(times.map(|time| time.as_secs_f64() * 1e3))
}
