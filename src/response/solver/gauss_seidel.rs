//! Satisfies all constraints together, by relaxing them in turn.
//!
//! The result tends to the motion that is nearest to the proposed one, in kinetic energy. Nothing
//! relies on its getting there: the sweeps decide whether a step is clear.

use super::constraint::Constraint;
use super::proposal::Proposal;
use super::stretch::{Edges, StretchRows};
use crate::response::tuning::{
    MOST_PASSES, OVER_RELAXATION, PLAIN_PASSES, RELAXATIONS_EACH, RELAXATIONS_EACH_EDGE,
    RELAXATIONS_MORE, SKIPS_PER_RELAXATION,
};

/// A constraint is relaxed again only when one of its degrees of freedom has moved since. So the work goes
/// where the solution is still changing.
#[derive(Clone, Default)]
pub(crate) struct Solver {
    pub constraints: Vec<Constraint>,
    pub stretch: StretchRows,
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
        self.relax(self.constraints.len() - 1, 1.0, proposal);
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

    /// Takes back some of the constraints' impulses, and retires those constraints. `kept` gives the share that
    /// each keeps. Returns whether that has moved anything.
    pub fn take_back(&mut self, kept: impl Fn([u32; 4]) -> f64, proposal: &mut Proposal) -> bool {
        let mut has_moved = false;
        for (constraint, (dofs, tick)) in self.constraints.iter_mut().zip(&mut self.relaxed) {
            let share = kept(*dofs);
            if share < 1.0 {
                has_moved |= constraint.is_pushing();
                let (normal, tangent) = (constraint.normal_impulse, constraint.tangent_impulse);
                constraint.set(share * normal, share * tangent, proposal);
                *tick = u64::MAX;
            }
        }
        has_moved
    }

    /// Stops pushing things out of overlaps, and takes back what that has done to each pair by itself. A solve
    /// then passes the change on, and no other.
    pub fn drop_recovery(&mut self, proposal: &mut Proposal) {
        self.moved.fill(0);
        self.tick += 1;

        for constraint in &mut self.constraints {
            let recovery = constraint.row.rhs.drop_recovery();
            if recovery > 0.0 && constraint.is_pushing() {
                let normal = (constraint.normal_impulse - recovery).max(0.0);
                constraint.set(normal, constraint.tangent_impulse, proposal);
                constraint.note_move(&mut self.moved, self.tick);
            }
        }
    }

    /// Spends about `most` relaxations at most, and returns how many. The stretch limit takes part if there
    /// are `edges`.
    pub fn solve(&mut self, proposal: &mut Proposal, edges: Option<Edges>, most: usize) -> usize {
        let first_tick = self.tick;
        if let Some(edges) = edges {
            self.stretch.update(proposal, edges);
        }
        let is_settled = self.run_passes(proposal, edges, most);
        // Where the two cannot agree, contacts have the last word, and the edges give.
        if !is_settled && edges.is_some() && !self.stretch.rows.is_empty() {
            self.run_passes(proposal, None, most / 4);
        }
        if cfg!(debug_assertions) {
            self.assert_well_formed(proposal);
        }

        (self.tick - first_tick) as usize
    }

    /// Returns whether the last pass has changed nothing.
    fn run_passes(&mut self, proposal: &mut Proposal, edges: Option<Edges>, most: usize) -> bool {
        let first_tick = self.tick;
        for pass in 0..MOST_PASSES {
            let factor = if pass < PLAIN_PASSES {
                1.0
            } else {
                OVER_RELAXATION
            };
            let (mut is_settled, mut count) = (true, self.constraints.len());
            for index in 0..count {
                let (dofs, tick) = self.relaxed[index];
                if dofs.iter().any(|&dof| self.moved[dof as usize] > tick)
                    && self.relax(index, factor, proposal)
                {
                    is_settled = false;
                    if let Some(edges) = edges {
                        dofs.into_iter()
                            .for_each(|dof| self.stretch.add_edges_of(dof, proposal, edges));
                    }
                }
            }
            if let Some(edges) = edges {
                is_settled &= !self.relax_stretch(factor, proposal, edges);
                count += self.stretch.rows.len();
            }
            self.tick += (count / SKIPS_PER_RELAXATION) as u64;
            let each = RELAXATIONS_EACH * self.constraints.len()
                + RELAXATIONS_EACH_EDGE * (count - self.constraints.len());
            let allowed = most.min(each + RELAXATIONS_MORE);
            if is_settled || self.tick - first_tick >= allowed as u64 {
                return is_settled;
            }
        }
        false
    }

    /// One pass over the stretch rows, and over those that it adds. Returns whether it has moved anything.
    fn relax_stretch(&mut self, factor: f64, proposal: &mut Proposal, edges: Edges) -> bool {
        let (mut index, mut has_moved) = (0, false);
        while let Some(row) = self.stretch.rows.get_mut(index) {
            index += 1;
            if row
                .dofs
                .iter()
                .all(|&dof| self.moved[dof as usize] <= row.tick)
            {
                continue;
            }
            self.tick += 1;
            row.tick = self.tick;
            for (dof, is_moved) in row.dofs.into_iter().zip(row.relax(factor, proposal)) {
                if is_moved {
                    self.moved[dof as usize] = self.tick;
                    self.stretch.add_edges_of(dof, proposal, edges);
                    has_moved = true;
                }
            }
        }
        has_moved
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
    fn relax(&mut self, index: usize, factor: f64, proposal: &mut Proposal) -> bool {
        self.tick += 1;
        self.relaxed[index].1 = self.tick;
        let constraint = &mut self.constraints[index];
        let has_moved = constraint.relax(factor, proposal);
        if has_moved {
            constraint.note_move(&mut self.moved, self.tick);
        }
        has_moved
    }
}
