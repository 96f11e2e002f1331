//! What queries ask of the candidates, and their results: impacts, intersections and points against a body.

mod clearance;
mod collectors;
mod impact;
mod intersections;
mod point;
mod probe;
mod settled;

pub(crate) use clearance::first_time_within;
pub(crate) use collectors::{All, Any, Event, FilterMap, First};
pub use impact::Impact;
pub use intersections::Intersection;
pub(crate) use intersections::{ElementPair, find_intersections};
pub(crate) use probe::{Found, Probe};
pub(crate) use settled::Settled;
