//! Times the xpbd example's drape. It is compiled once with today's example and once with the release's.

use std::time::Duration;

use crate::common::Result;

const FRAMES: u32 = 300;

/// The names of the figures that [`measure`] gives, in milliseconds a frame.
pub const METRICS: [&str; 5] = [
    "contacts, mean",
    "guard, mean",
    "collisions, mean",
    "collisions, worst",
    "solver, mean",
];

/// `step` takes one, and gives the time so far in contacts, in the guard and in the solver.
pub fn measure(mut step: impl FnMut() -> Result<[Duration; 3]>) -> Result<[f64; METRICS.len()]> {
    let ([mut contacts, mut guard, mut solver], mut worst) = <([Duration; 3], Duration)>::default();
    for _ in 0..FRAMES {
        let before = contacts + guard;
        [contacts, guard, solver] = step()?;
        worst = worst.max(contacts + guard - before);
    }
    let [contacts, guard, solver] = [contacts, guard, solver].map(|total| total / FRAMES);
    Ok([contacts, guard, contacts + guard, worst, solver].map(|time| time.as_secs_f64() * 1e3))
}
