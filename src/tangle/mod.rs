//! Tangles that a step starts with: which pairs may pass, and the rows that push things out.

mod curves;
mod depenetration;
mod sides;
mod tangles;

pub(crate) use curves::{Escape, escapes, unit};
pub(crate) use tangles::Tangles;
