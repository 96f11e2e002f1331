//! From the bodies' trees to candidates: the pairs of primitives that no cheap test can rule out.
//!
//! ```text
//! traversal ─► leaves ─► queues ─► a query's collector
//! node pairs   cell pairs   primitive pairs   candidates
//! ```
//!
//! `straight` and `turning` have the tests for the two ways in which bodies move. `workers` runs it all.

mod candidate;
mod collector;
mod combinations;
mod hit;
mod kept;
mod leaves;
mod overlap;
mod passage;
mod queues;
mod straight;
#[cfg(test)]
mod tests;
mod ties;
mod traversal;
mod turning;
mod workers;

pub(crate) use candidate::Candidate;
pub(crate) use collector::{Collector, Findings};
pub(crate) use hit::Hit;
pub(crate) use kept::{Coverage, Keep, Kept};
pub(crate) use leaves::Leaves;
pub(crate) use queues::PairQueues;
pub(crate) use ties::pair_loses;
pub(crate) use traversal::Scope;
pub(crate) use workers::{Job, Workers};
