//! Impact zones: groups of vertices that collide among themselves, and then move as one.

mod crush;
mod growth;
mod motion;
mod rigid;
mod sets;
mod twist;

pub(crate) use crush::crushed_patches;
pub(crate) use rigid::{RigidZone, Setting};
pub(crate) use sets::Zones;
