//! Exact continuous collision detection for deforming triangle meshes.

#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

#[cfg(feature = "std")]
pub mod contact;
mod error;
#[cfg(feature = "io")]
pub mod io;
mod kind;
mod point;

pub use error::{Error, Frame};
pub use kind::Kind;
pub use point::{Point, Scalar};
