//! Boxes and trees. This layer knows ids, boxes and cells of three points, not meshes.

mod apart;
mod build;
mod capsule;
mod cells;
mod leaf_pair;
mod node;
mod open;
mod slabs;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use build::{Order, WIDTH};
pub(crate) use cells::{Cells, Corners};
pub(crate) use leaf_pair::{CellPairs, LeafPair, all_cell_pairs};
pub(crate) use node::{Horizon, Node, Tags};
pub(crate) use open::{Open, Parts};
pub(crate) use slabs::Slabs;
pub(crate) use tree::capsules::Rims;
pub(crate) use tree::{NodeId, Tree};
