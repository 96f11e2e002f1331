//! From cells to the pairs that collide: topology, candidates and collectors.

mod candidates;
pub(crate) mod collect;
mod combinations;
mod impact;
mod rules;
mod step;
mod topology;

pub use impact::{Impact, Pair};
pub use rules::Detection;
pub(crate) use rules::{Rules, any_flagged};
pub(crate) use step::{Sweep, Worker, gather};
pub(crate) use topology::{Cell, Topology};
