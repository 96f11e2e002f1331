//! Editing a step: the commit and the rollback that all edits share, and the two edits that only
//! shorten it.

mod edit;
mod local;
mod safe;
mod undo;

pub(crate) use edit::Edit;
pub(crate) use safe::{Blockers, StepPolicy};
pub(crate) use undo::or_undo;
