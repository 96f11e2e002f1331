//! From bodies to the pairs that collide: topology, candidates and collectors.

mod bodies;
mod candidates;
mod cell;
mod cluster;
mod collect;
mod combinations;
mod cone;
mod contact_point;
mod contacts;
mod crew;
mod descent;
mod impact;
mod instance;
mod intersections;
mod kept;
mod leaves;
mod lists;
mod neighbours;
mod part;
mod rules;
mod shorten;
mod star;
mod survey;
#[cfg(test)]
mod tests;
mod ties;
mod topology;
mod world;

pub(crate) use collect::Event;
pub use contact_point::ContactPoint;
pub(crate) use impact::{Hit, Site};
pub use impact::{Impact, Pair};
pub(crate) use instance::{Instance, Settings};
pub(crate) use intersections::Crossing;
pub use intersections::{Element, Intersection};
pub(crate) use neighbours::Neighbours;
pub(crate) use part::Part;
pub use rules::{Detection, Groups};
pub(crate) use rules::{Gaps, Rules, check_radius};
pub(crate) use shorten::{Shortened, check_fraction};
pub(crate) use topology::Topology;
pub(crate) use world::World;
