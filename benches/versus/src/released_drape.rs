//! Times the release's own drape on the release's library, and prints the figures as JSON.

#![allow(dead_code, reason = "the example and the other program use the rest")]

extern crate released as ccd;

#[path = "../../../target/released-library/examples/common/mod.rs"]
mod common;
mod drape_times;
#[path = "../../../target/released-library/examples/xpbd/engine.rs"]
mod engine;
#[path = "../../../target/released-library/examples/xpbd/solver.rs"]
mod solver;
#[path = "../../../target/released-library/examples/xpbd/scenes.rs"]
mod stages;

fn main() -> common::Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let mut stage = stages::Stage::new(stages::Name::Drape, false)?;
    let step = || {
        stage.step()?;
        let engine = &stage.engine;
        Ok([engine.contact_time, engine.guard_time, engine.solver_time])
    };
    println!(
        "{}",
        serde_json::json!(pool.install(|| drape_times::measure(step))?)
    );
    Ok(())
}
