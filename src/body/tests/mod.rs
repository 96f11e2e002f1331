//! The shortcuts and the invariants of bodies.

mod stars;
mod store;
