//! Exact continuous collision detection for deforming triangle meshes.
//!
//! Vertices move on straight lines from `start` (t = 0) to `end` (t = 1). For every finite input
//! the answer is the one that real arithmetic gives: no miss, no false alarm, no tolerance.
//!
//! ```
//! let [a, b, c] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
//! let start = [[0.2, 0.2, 1.0], a, b, c];
//! let end = [[0.2, 0.2, -3.0], a, b, c];
//! assert!(ccd::vertex_face(start, end));
//! assert_eq!(ccd::toi::vertex_face(start, end, 0.0), Ok(Some(0.25)));
//! ```
//!
//! A [`Point`] is `[f64; 3]`, `[f32; 3]` or anything that converts into one, such as the vectors of
//! glam and nalgebra.
//!
//! | To ask | Use |
//! |---|---|
//! | Do two primitives touch? | [`vertex_face`], [`edge_edge`], [`touches`] |
//! | When, with or without a thickness? | [`toi`] |
//! | The same for bodies that turn | [`rigid`] |
//! | When does a tetrahedron invert? | [`toi::tetrahedron`], [`toi::first_inversion`] |
//! | All this in two dimensions | [`planar`] |
//! | The same for many pairs | [`batch`] |
//! | Do they cross an odd number of times? | [`parity`] |
//! | Where, and along which normal? | `contact` |
//! | What collides in a mesh, how far can it go, is it tangled? | `mesh` |
//! | The same for bodies that come and go, with radii and groups | `scene` |
//! | How do I resolve collisions, or refine a mesh safely? | `response`, `remesh` |
//! | How do I repair meshes that start tangled? | `untangle` |
//! | Orientations, rays, points in closed surfaces | [`predicates`], [`ray_triangle`], [`ray_patch`], [`ray`] |
//!
//! # Features
//!
//! - `std` (default): SIMD detection at run time, `contact`, `mesh`, `scene`, `response`, `remesh` and
//!   `untangle`. Without it the crate needs only `alloc`.
//! - `parallel` (default): batches and meshes use the current rayon pool.
//! - `io`: readers for meshes (PLY, OBJ, OFF, STL), animations and query files.
//! - `cli`: the `ccd` program.

#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

mod array;
pub mod batch;
#[cfg(feature = "std")]
mod body;
#[cfg(feature = "std")]
mod broad;
#[cfg(feature = "std")]
pub mod contact;
mod error;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod inversion;
#[cfg(feature = "io")]
pub mod io;
mod kind;
#[cfg(feature = "std")]
mod manifold;
#[cfg(feature = "std")]
pub mod mesh;
mod number;
mod pair;
mod pair_motion;
pub mod parity;
pub mod planar;
mod point;
mod polygon;
pub mod predicates;
#[cfg(feature = "std")]
mod query;
pub mod ray;
pub mod ray_patch;
pub mod ray_triangle;
#[cfg(feature = "std")]
pub mod remesh;
#[cfg(feature = "std")]
pub mod response;
pub mod rigid;
#[cfg(feature = "std")]
pub mod scene;
mod simd;
#[cfg(feature = "std")]
mod simplex;
#[cfg(feature = "std")]
mod step;
#[cfg(feature = "std")]
mod tangle;
#[cfg(test)]
mod testing;
mod threads;
pub mod toi;
mod touch;
#[cfg(feature = "std")]
mod traverse;
#[cfg(feature = "std")]
pub mod untangle;
#[cfg(feature = "std")]
mod world;

pub use error::{Error, Frame};
pub use kind::Kind;
pub use parity::{point_triangle, segment_segment};
pub use point::{Point, Scalar};
pub use touch::{edge_edge, touches, vertex_face};

/// Compiles and runs the README's code.
#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../README.md")]
struct Readme;

/// Compiles and runs the manual's code.
#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../docs/architecture.md")]
#[doc = include_str!("../docs/choosing.md")]
#[doc = include_str!("../docs/cli.md")]
#[doc = include_str!("../docs/method.md")]
#[doc = include_str!("../docs/performance.md")]
#[doc = include_str!("../docs/simulation.md")]
#[doc = include_str!("../docs/untangling.md")]
struct Manual;
