#![doc = include_str!("../README.md")]

mod error;
mod geometry;
mod guard;
mod mirror;
mod model;
mod motions;
mod nearby;
mod report;
mod role;
mod sets;
mod surface;
mod sweep;
mod tears;
mod tethers;
mod velocities;

pub use error::{Error, Object};
pub use guard::Guard;
pub use report::Report;
pub use sets::Sets;
