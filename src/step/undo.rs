//! Puts a step back as it was when a call fails, or when the caller's filter panics.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::world::World;

/// Runs `work`, and then `undo` unless it has succeeded. A panic goes on after that.
pub(crate) fn or_undo<S, R, E>(
    mut state: S,
    work: impl FnOnce(&mut S) -> Result<R, E>,
    undo: impl FnOnce(&mut S),
) -> Result<R, E> {
    let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut state)));
    if !matches!(outcome, Ok(Ok(_))) {
        undo(&mut state);
    }
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

impl World {
    /// Runs a query on the step from the targets back to the positions, so that what it asks of the
    /// start frame is answered for the end. The step is turned forward again however the query ends.
    pub(crate) fn reversed<R, E>(
        &mut self,
        query: impl FnOnce(&mut Self) -> Result<R, E>,
    ) -> Result<R, E> {
        let reverse = |world: &mut &mut Self| world.bodies.reverse_step();
        self.bodies.reverse_step();
        or_undo(
            self,
            |world| query(world).inspect(|_| reverse(world)),
            reverse,
        )
    }
}
