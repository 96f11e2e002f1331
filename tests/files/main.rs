//! The readers and the `ccd` program.

#[cfg(feature = "cli")]
mod animations;
#[cfg(feature = "cli")]
mod cleaning;
#[cfg(feature = "cli")]
mod data_sets;
mod dialects;
#[cfg(feature = "cli")]
mod flips;
mod frames;
mod obj;
mod off_and_stl;
#[cfg(feature = "cli")]
mod pictures;
mod ply;
mod polygons;
#[cfg(feature = "cli")]
mod program;
mod query_files;
#[cfg(feature = "cli")]
mod regions;
mod rewriting;
mod support;
#[cfg(feature = "cli")]
mod together;
#[cfg(feature = "cli")]
mod untangling;
