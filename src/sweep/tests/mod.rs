//! The shortcuts of a sweep, against the exact queries on the pairs that they pass over.

mod stars;
mod ties;
