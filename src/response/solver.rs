//! Satisfies all constraints together, by relaxing them in turn.
//!
//! The result tends to the motion that is nearest to the proposed one, in kinetic energy. Nothing
//! relies on its getting there: the sweeps decide whether a step is clear.

use super::constraint::{Constraint, Demand};
use super::proposal::Proposal;

/// A solve may relax each constraint this often on average, and a few constraints far more often.
const RELAXATIONS_EACH: usize = 12;
const RELAXATIONS_MORE: usize = 50_000;
const MOST_PASSES: usize = 256;

/// Looking at this many constraints costs as much as relaxing one.
const LOOKS_PER_RELAXATION: usize = 8;

/// A constraint is relaxed again only when one of its vertices has moved since. So the work goes
/// where the solution is still changing.
#[derive(Clone, Default)]
pub(super) struct Solver {
    pub constraints: Vec<Constraint>,
    /// For each constraint, its vertices and the tick at which it was last relaxed.
    relaxed: Vec<([u32; 4], u64)>,
    /// For each vertex, the tick at which it last moved.
    moved: Vec<u64>,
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
        self.relaxed.push((constraint.vertices, 0));
        self.constraints.push(constraint);
    }

    pub fn add_and_relax(&mut self, constraint: Constraint, proposal: &mut Proposal) {
        self.add(constraint);
        self.relax(self.constraints.len() - 1, proposal);
    }

    /// Leaves some constraints as they are from now on.
    pub fn retire(&mut self, is_retired: impl Fn([u32; 4]) -> bool) {
        for (vertices, tick) in &mut self.relaxed {
            if is_retired(*vertices) {
                *tick = u64::MAX;
            }
        }
    }

    /// Has some constraints stop pushing their points apart, and go halfway to their lowest demand.
    pub fn ask_less(&mut self, is_in_the_way: impl Fn([u32; 4]) -> bool) {
        for (constraint, (vertices, tick)) in self.constraints.iter_mut().zip(&mut self.relaxed) {
            let Demand { least, lowest, .. } = &mut constraint.demand;
            if *tick != u64::MAX && least > lowest && is_in_the_way(*vertices) {
                (*least, *tick) = (lowest.max(lowest.midpoint(least.min(0.0))), 0);
            }
        }
    }

    pub fn solve(&mut self, proposal: &mut Proposal) {
        let count = self.constraints.len();
        let last_tick = self.tick + (RELAXATIONS_EACH * count + RELAXATIONS_MORE) as u64;
        for _ in 0..MOST_PASSES {
            let mut is_settled = true;
            for index in 0..count {
                let (vertices, tick) = self.relaxed[index];
                if vertices
                    .iter()
                    .any(|&vertex| self.moved[vertex as usize] > tick)
                {
                    is_settled &= !self.relax(index, proposal);
                }
            }
            self.tick += (count / LOOKS_PER_RELAXATION) as u64;
            if is_settled || self.tick >= last_tick {
                break;
            }
        }
    }

    #[inline]
    fn relax(&mut self, index: usize, proposal: &mut Proposal) -> bool {
        self.tick += 1;
        self.relaxed[index].1 = self.tick;
        let constraint = &mut self.constraints[index];
        let has_moved = constraint.relax(proposal);
        if has_moved {
            for (vertex, share) in constraint.vertices.into_iter().zip(constraint.shares) {
                if share != 0.0 {
                    self.moved[vertex as usize] = self.tick;
                }
            }
        }
        has_moved
    }
}
