//! The readers and the `ccd` program.

#[cfg(feature = "cli")]
mod data_sets;
mod obj;
mod ply;
#[cfg(feature = "cli")]
mod program;
mod query_files;
mod support;
