//! Stops what crosses. Rigid pairs come first, so that cloth behind a wall is not swept against a bullet that the
//! wall stops. Whatever rigid body the soft ones then move goes through the rigid sweep again.

mod contacts;
mod cracks;
mod landing;
mod positions;
mod rigid;
mod soft;
mod step;

pub(crate) use rigid::RigidSweep;
pub(crate) use soft::SoftSweep;
pub(crate) use step::{Progress, Step};
