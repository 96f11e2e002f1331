//! Keeps the state of a step that would let go of the least.
//!
//! A fall-back that fails can make things worse. Holding a whole cape rigid for the sake of a few pairs puts
//! every limb through it. So when a step cannot be clear, it ends as the best of the states that were swept.

use super::attempt::{Attempt, Progress};
use super::solver::{Solver, Vector};
use crate::body::PrimitivePair;

/// What a state lets go of. Fixed bodies win, so the fields are compared in their order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Loss {
    /// Pairs in islands where nothing is scripted to move. The last state keeps those clear, so a pinch elsewhere is
    /// no reason to go back to one that does not.
    undriven: usize,
    /// A state with a snagged edge is not to be used, if any other will do.
    is_snagged: bool,
    with_fixed: usize,
    /// Cloth through cloth is harder to undo than cloth in a limb, which has an inside.
    among_free: usize,
    others: usize,
}

struct State {
    loss: Loss,
    displacements: Vec<Vector>,
    solver: Solver,
    progress: Progress,
}

#[derive(Default)]
pub(super) struct Best(Option<State>);

impl Best {
    /// Looks at an attempt that has just been swept.
    pub fn offer(&mut self, attempt: &Attempt) {
        let Attempt {
            proposal,
            solver,
            progress,
            ..
        } = attempt;
        let violations = attempt
            .detector
            .violations
            .iter()
            .map(|violation| &violation.pair);
        let pairs: Vec<&PrimitivePair> = violations.chain(&progress.lost).collect();
        let mut loss = Loss {
            is_snagged: solver
                .stretch
                .rows
                .iter()
                .any(|row| row.is_snagged(proposal)),
            ..Loss::default()
        };
        for pair in &pairs {
            let mut free = proposal
                .dofs(pair)
                .into_iter()
                .filter(|&dof| proposal.is_free(dof));
            loss.undriven += usize::from(!free.any(|dof| attempt.islands.is_driven(dof, proposal)));
            if pair
                .bodies
                .iter()
                .any(|&body| attempt.world.bodies[body].settings.is_fixed())
            {
                loss.with_fixed += 1;
            } else if proposal.dofs(pair).iter().all(|&dof| proposal.is_free(dof)) {
                loss.among_free += 1;
            } else {
                loss.others += 1;
            }
        }
        // A clear state ends the response anyway.
        if !pairs.is_empty() && self.0.as_ref().is_none_or(|best| loss < best.loss) {
            let mut progress = Progress::clone(progress);
            progress.let_go.extend(pairs);
            self.0 = Some(State {
                loss,
                displacements: proposal.displacements().to_vec(),
                solver: Solver::clone(solver),
                progress,
            });
        }
    }

    /// Puts the attempt back into the best state. It is committed by the sweep that lists what is let go.
    pub fn restore(self, attempt: &mut Attempt) {
        if let Some(best) = self.0 {
            attempt.proposal.restore(&best.displacements);
            (*attempt.solver, *attempt.progress) = (best.solver, best.progress);
        }
    }
}
