//! The polygon that is the difference of two primitives, its features, and its exact first contact
//! with the origin. See `docs/method.md`.

mod approach;
pub(crate) mod exact;
mod feature;
mod incidence;
mod lattice;
mod shape;
mod start;
#[cfg(test)]
mod tests;

pub(crate) use feature::Feature;
pub(crate) use shape::{MovingPair, Polygon};
pub(crate) use start::{StartsWithin, holds_projection, is_still_within};
