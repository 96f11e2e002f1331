//! Impact zones: groups of vertices that collide among themselves, and then move as one.

mod crush;
mod rigid;
mod sets;
mod twist;

pub(crate) use crush::{crushed_patches, spread_zones};
pub(crate) use rigid::RigidZone;
pub(crate) use sets::Zones;
