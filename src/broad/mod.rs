//! Boxes and trees. This layer knows ids, boxes and cells of three points, not meshes.

mod build;
mod capsule;
mod cells;
mod node;
mod slabs;
mod tree;

pub(crate) use build::{Order, WIDTH};
pub(crate) use cells::{Cells, Corners};
pub(crate) use node::{Horizon, Node, Tags};
pub(crate) use slabs::{LeafPair, Meetings, every_meeting};
pub(crate) use tree::{NodeId, Tree};
