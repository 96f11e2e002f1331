//! Satisfies all constraints together, by relaxing them in turn.
//!
//! The result tends to the motion that is nearest to the proposed one, in kinetic energy. Nothing
//! relies on its getting there: the sweeps decide whether a step is clear.

use super::constraint::Constraint;
use super::proposal::Proposal;
use crate::response::tuning::{
    MOST_PASSES, RELAXATIONS_EACH, RELAXATIONS_MORE, SKIPS_PER_RELAXATION,
};

/// A constraint is relaxed again only when one of its degrees of freedom has moved since. So the work goes
/// where the solution is still changing.
#[derive(Clone, Default)]
pub(crate) struct Solver {
    pub constraints: Vec<Constraint>,
    /// For each constraint, its degrees of freedom and the tick at which it was last relaxed. A
    /// retired one has the largest tick, so nothing is ever newer.
    relaxed: Vec<([u32; 4], u64)>,
    /// For each degree of freedom, the tick at which it last moved.
    moved: Vec<u64>,
    /// Counts the work done, in relaxations.
    tick: u64,
}

impl Solver {
    pub fn reset(&mut self, proposal: &Proposal) {
        self.constraints.clear();
        self.relaxed.clear();
        self.moved.clear();
        self.moved.resize(proposal.len() as usize, 1);
        self.tick = 1;
    }

    pub fn add(&mut self, constraint: Constraint) {
        self.relaxed.push((constraint.dofs, 0));
        self.constraints.push(constraint);
    }

    pub fn add_and_relax(&mut self, constraint: Constraint, proposal: &mut Proposal) {
        self.add(constraint);
        self.relax(self.constraints.len() - 1, proposal);
    }

    /// Stops relaxing some constraints, such as those whose vertices a rigid zone now moves.
    pub fn retire(&mut self, is_retired: impl Fn([u32; 4]) -> bool) {
        for (dofs, tick) in &mut self.relaxed {
            if is_retired(*dofs) {
                *tick = u64::MAX;
            }
        }
    }

    /// [Loosens](super::super::distances::Rhs::loosen) the right-hand sides of some constraints.
    pub fn loosen_rows(&mut self, is_in_the_way: impl Fn([u32; 4]) -> bool) {
        for (constraint, (dofs, tick)) in self.constraints.iter_mut().zip(&mut self.relaxed) {
            let rhs = &mut constraint.row.rhs;
            if *tick != u64::MAX && rhs.wanted > rhs.lowest && is_in_the_way(*dofs) {
                rhs.loosen();
                *tick = 0;
            }
        }
    }

    pub fn solve(&mut self, proposal: &mut Proposal) {
        let count = self.constraints.len();
        let last_tick = self.tick + (RELAXATIONS_EACH * count + RELAXATIONS_MORE) as u64;
        for _ in 0..MOST_PASSES {
            let mut is_settled = true;
            for index in 0..count {
                let (dofs, tick) = self.relaxed[index];
                if dofs.iter().any(|&dof| self.moved[dof as usize] > tick) {
                    is_settled &= !self.relax(index, proposal);
                }
            }
            self.tick += (count / SKIPS_PER_RELAXATION) as u64;
            if is_settled || self.tick >= last_tick {
                break;
            }
        }
        if cfg!(debug_assertions) {
            self.assert_well_formed(proposal);
        }
    }

    /// Panics unless the bookkeeping agrees with the constraints, and each of those is well formed.
    pub fn assert_well_formed(&self, proposal: &Proposal) {
        assert_eq!(
            self.moved.len(),
            proposal.len() as usize,
            "the solver is for this proposal"
        );
        let dofs = self.constraints.iter().map(|constraint| constraint.dofs);
        assert!(
            dofs.eq(self.relaxed.iter().map(|own| own.0)),
            "each constraint has its tick"
        );
        self.constraints
            .iter()
            .for_each(|constraint| constraint.assert_well_formed(proposal));
    }

    #[inline]
    fn relax(&mut self, index: usize, proposal: &mut Proposal) -> bool {
        self.tick += 1;
        self.relaxed[index].1 = self.tick;
        let constraint = &mut self.constraints[index];
        let has_moved = constraint.relax(proposal);
        if has_moved {
            for (dof, share) in constraint.dofs.into_iter().zip(constraint.shares) {
                if share != 0.0 {
                    self.moved[dof as usize] = self.tick;
                }
            }
        }
        has_moved
    }
}
