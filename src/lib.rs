//! Exact continuous collision detection for deforming triangle meshes.

#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

pub mod batch;
#[cfg(feature = "std")]
pub mod contact;
mod error;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
#[cfg(feature = "io")]
pub mod io;
mod kind;
#[cfg(feature = "std")]
pub mod mesh;
mod number;
mod pair;
pub mod parity;
mod point;
pub mod predicates;
pub mod ray;
#[cfg(feature = "std")]
pub mod remesh;
#[cfg(feature = "std")]
pub mod response;
mod threads;
pub mod toi;
mod touch;

pub use error::{Error, Frame};
pub use kind::Kind;
pub use parity::{point_triangle, segment_segment};
pub use point::{Point, Scalar};
pub use touch::{edge_edge, vertex_face};
