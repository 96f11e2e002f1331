//! What a body is: its shape, settings and place, and the store that holds all bodies of a world.

mod cell;
mod cluster;
mod geometry;
mod lists;
mod lookup;
mod neighbours;
mod pair;
mod patches;
mod pose;
mod rings;
mod rules;
mod shape;
mod smoothness;
mod star;
mod stars;
mod state;
mod store;
mod survey;
#[cfg(test)]
mod tests;
mod topology;
mod vicinity;

pub use cell::Element;
pub(crate) use cell::{CELL_EDGES, Cell, Ownership};
pub(crate) use cluster::Cluster;
pub(crate) use geometry::{BodyType, Geometry, Settings};
pub(crate) use lists::Lists;
pub(crate) use neighbours::Neighbours;
pub use pair::Pair;
pub(crate) use pair::PrimitivePair;
pub(crate) use pose::Aabb;
pub(crate) use rules::{AWAKE, EDGE, FACE, Gaps, Rules, SmoothPatches, check_radius};
pub use rules::{Detection, Groups};
pub(crate) use shape::Shape;
pub(crate) use stars::Stars;
pub(crate) use state::BodyState;
pub(crate) use store::Bodies;
pub(crate) use topology::Topology;
