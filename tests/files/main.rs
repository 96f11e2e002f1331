//! The readers and the `ccd` program.

mod obj;
mod ply;
mod query_files;
mod support;
