//! Scenes and contacts, against every pair tried in turn.

mod contacts;
mod floors;
mod kept;
pub mod model;
pub mod pair;
mod probes;
mod queries;
mod resolve;
mod rigid;
pub mod rules;
pub mod spec;
mod still;
