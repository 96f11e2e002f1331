//! Exact crossing parity of a ray with triangles and bilinear patches, and with closed surfaces.
//!
//! A ray that would meet an edge or a vertex is tilted by an infinitesimal angle, the same way for
//! every face: its direction is `direction + (ε, ε², ε³)`. So the parities of faces that share
//! edges always add up, and no ray has to be cast again.

mod surface;
#[cfg(test)]
mod tests;

pub use surface::{ClosedSurface, Location};

pub use crate::ray_patch::ray_patch;
pub use crate::ray_triangle::{Crossing, ray_triangle};
