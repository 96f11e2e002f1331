//! The readers and the `ccd` program.

#[cfg(feature = "cli")]
mod animations;
#[cfg(feature = "cli")]
mod cleaning;
#[cfg(feature = "cli")]
mod data_sets;
mod dialects;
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
mod support;
