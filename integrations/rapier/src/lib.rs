#![doc = include_str!("../README.md")]

mod cores;
mod error;
mod events;
mod geometry;
mod guard;
mod mirror;
mod model;
mod motions;
mod nearby;
mod parting;
mod path;
mod report;
mod sets;
mod settings;
mod sleep;
mod stretch;
mod surface;
mod suspects;
mod sweep;
mod tears;
mod velocities;

pub use error::{Error, Object};
pub use guard::Guard;
pub use report::Report;
pub use sets::Sets;
