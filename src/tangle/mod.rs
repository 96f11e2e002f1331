//! The way out of an intersection, and the tangles that a step starts with: which pairs may pass, and the rows that
//! push things out.
//!
//! A scene takes one stride along the [escapes] in each step. `untangle` repeats the same stride until nothing is left.

mod curves;
mod deep;
mod depenetration;
mod field;
mod sides;
mod sunken;
mod tangles;

pub(crate) use curves::{Escape, Hints, escapes, unit};
pub(crate) use deep::DeepTangle;
pub(crate) use field::Field;
pub(crate) use tangles::Tangles;
