//! What the xpbd example's character pays for its collisions, beside plain capsule tests.

use std::time::Duration;

use crate::character::{Character, Limbs};
use crate::rig::FRAMES;
use crate::summary::Summary;
use crate::{Arguments, Result};

const LIMBS: [(Limbs, &str); 3] = [
    (Limbs::CapsuleTests, "capsule tests"),
    (Limbs::Capsules, "capsules"),
    (Limbs::Meshes, "meshes"),
];

pub fn measure(arguments: &Arguments) -> Result<()> {
    // Every run takes the same steps, so each frame's least time is its time with no interruption.
    let mut least = LIMBS.map(|_| vec![Duration::MAX; FRAMES as usize - 1]);
    let mut summaries = LIMBS.map(|_| Summary::default());
    for _ in 0..arguments.repeats {
        // The three take turns, so that a slow spell of the machine is shared.
        let mut shows = Vec::new();
        for (limbs, _) in LIMBS {
            shows.push(Character::new(limbs, false)?);
        }
        summaries = Default::default();
        for first in (1..FRAMES).step_by(60) {
            for (show, summary) in shows.iter_mut().zip(&mut summaries) {
                (first..FRAMES.min(first + 60)).try_for_each(|_| summary.step(show))?;
            }
        }
        for (least, summary) in least.iter_mut().zip(&summaries) {
            for (least, &time) in least.iter_mut().zip(&summary.collision_times) {
                *least = time.min(*least);
            }
        }
    }
    for (((_, name), times), summary) in LIMBS.iter().zip(&mut least).zip(&summaries) {
        let meter = arguments.meter(name);
        times.sort_unstable();
        let mean = times.iter().sum::<Duration>() / (FRAMES - 1);
        let [rare, worst] = [times.len() * 99 / 100, times.len() - 1].map(|rank| times[rank]);
        for (metric, time) in [("mean", mean), ("99th percentile", rare), ("worst", worst)] {
            meter.report(
                &format!("collisions, {metric}, today"),
                time.as_secs_f64() * 1e3,
                "ms",
            );
        }
        meter.count("tangled frames", summary.tangled.len());
        meter.count("frames that let go", summary.let_go.len());
    }
    Ok(())
}
