//! Scenes, their bodies and their contact sets.

mod body;
mod contact_set;
mod precision;
mod records;
mod world;

pub use body::{Body, BodyHandle};
pub use contact_set::ContactSet;
pub use world::Scene;
