//! Boxes and trees. This layer knows ids and boxes, not meshes.

mod boxes;
mod build;
mod children;
#[cfg(test)]
mod tests;
mod traverse;
mod tree;

pub(crate) use boxes::{Box8, Horizon, Vertices};
pub(crate) use children::Item;
pub(crate) use traverse::{Cursor, Tasks};
pub(crate) use tree::Tree;
