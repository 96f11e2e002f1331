//! Whole meshes.

pub(crate) mod intersect;
