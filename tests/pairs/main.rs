//! Pair queries against known answers, with the stages that settle them.

mod allocations;
mod known_answers;
