//! `libexact_ccd`: the library for C and C++.
//!
//! The doc comments of the public items become those of `include/exact_ccd.h`. The rules for pointers, lists and
//! threads are at the top of that file, and come from `cbindgen.toml`.

// The header has the modules in this order, which the blank lines keep.
pub mod status;

pub mod arrays;

pub mod results;

pub mod pairs;

pub mod rigid;

pub mod options;

pub mod mesh;

pub mod queries;

pub mod response;

pub mod points;

pub mod scene;

pub mod untangle;

mod growing;
mod handle;
mod pointers;
/// cbindgen:ignore
mod threads;
