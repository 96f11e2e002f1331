//! Whole-mesh queries, against every pair tried in turn.

mod edge_cases;
mod hard_shapes;
mod intersections;
mod large;
mod safe_steps;
mod settings;
pub mod shapes;
pub mod step;
mod sweeps;
