//! The polygon that is the difference of two primitives, its features, and its exact first contact
//! with the origin. See `docs/method.md`.

pub(crate) mod exact;
mod feature;
mod shape;

pub(crate) use feature::Feature;
#[cfg(any(feature = "std", test))]
pub(crate) use feature::StartsWithin;
pub(crate) use shape::{MovingPair, Polygon};
