//! Whole-mesh queries, against every pair tried in turn.

mod edge_cases;
mod intersections;
mod safe_steps;
mod step;
mod sweeps;
