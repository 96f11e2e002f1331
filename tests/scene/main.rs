//! Scenes as an engine uses them, by example. Comparisons with brute force are in `properties`.
#![cfg(feature = "std")]

mod allocations;
mod bodies;
mod capsules;
mod contact_set;
mod errors;
mod flight;
mod probes;
mod recovery;
mod resolve;
mod resting;
mod rigid;
mod shapes;
mod steps;
mod stretch;
mod tangles;
mod untangling;
mod zones;
