//! Seeded property tests of the public API, against an exact oracle that shares no code with it.
//!
//! `CCD_SEED` picks other cases, and `CCD_EFFORT` multiplies their number. The long run is
//! described in `stress.rs`.
#![cfg(feature = "std")]

mod batch;
mod generate;
mod laws;
mod mesh;
mod oracle;
mod pairs;
mod planar;
mod predicates;
mod query;
mod rays;
mod rigid;
mod runner;
mod scene;
#[cfg(feature = "internals")]
mod stress;
mod tetrahedra;
