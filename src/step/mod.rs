//! Editing a step, with one commit and one rollback, and the two edits that only shorten it.

mod edit;
mod local;
mod safe;

pub(crate) use edit::Edit;
pub(crate) use safe::{Blockers, StepPolicy};
