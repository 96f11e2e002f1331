//! From a close pair to a contact for a solver: closest points, local minima, and the removal of duplicates.

mod closest_points;
mod contact_point;
mod contacts;
mod estimated;
mod estimates;
mod normal_cone;
mod thick_loose;
mod tracker;

pub(crate) use closest_points::ClosestPoints;
pub use contact_point::ContactPoint;
pub(crate) use contacts::{ContactChoice, ForSolver, RawContact, raw_contact, remove_duplicates};
pub(crate) use estimated::Estimated;
pub(crate) use estimates::CLOSE_ENOUGH;
pub(crate) use tracker::Tracker;
