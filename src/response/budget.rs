//! Counts a response's work, in units that depend on the step alone: not on a clock, the threads or the
//! trees. One unit is what a sweep spends on a vertex.

use super::solver::Proposal;
use super::tuning::{RELAXATIONS_PER_WORK, SWEEP_OVERHEAD, WORK_PER_BODY, WORK_PER_PAIR};

/// The caller's limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Budget {
    pub sweeps: usize,
    /// In plain sweeps.
    pub work: usize,
}

impl Budget {
    pub const NONE: Self = Self {
        sweeps: usize::MAX,
        work: usize::MAX,
    };
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    pub sweeps: usize,

    spent: usize,
    dofs: usize,
    /// The cost of a full sweep that finds nothing.
    full: usize,
    /// The cost of a plain sweep, which finds as many pairs as the resting contacts and the first sweep have.
    plain: usize,
}

impl Work {
    pub fn new(proposal: &Proposal) -> Self {
        let dofs = proposal.len() as usize;
        let full = dofs + WORK_PER_BODY * proposal.body_count();
        Self {
            dofs,
            full,
            plain: full,
            ..Self::default()
        }
    }

    /// Counts a query that has found some pairs. It has looked at those of the dofs that have `changed`, or at all.
    pub fn add_query(&mut self, changed: Option<usize>, found: usize) {
        // A changed vertex brings in the pairs of its neighbours too.
        let looked_at = changed.map_or(self.full, |changed| {
            self.full / SWEEP_OVERHEAD + (2 * changed).saturating_mul(self.full) / self.dofs
        });
        let cost = looked_at.min(self.full) + WORK_PER_PAIR * found;
        if self.sweeps == 0 {
            self.plain += WORK_PER_PAIR * found;
        }
        self.spent += cost;
    }

    pub fn add_relaxations(&mut self, count: usize) {
        self.spent += count / RELAXATIONS_PER_WORK;
    }

    /// What has been spent, in plain sweeps and rounded up.
    pub fn total(&self) -> usize {
        self.spent.div_ceil(self.plain)
    }

    /// The relaxations that a solve may take: half of what is left, and at least half a plain sweep's worth.
    pub fn relaxations_left(&self, budget: Budget) -> usize {
        let left = budget
            .work
            .saturating_mul(self.plain)
            .saturating_sub(self.spent);
        (left.max(self.plain) / 2).saturating_mul(RELAXATIONS_PER_WORK)
    }

    pub fn has_spent(&self, budget: Budget) -> bool {
        self.sweeps >= budget.sweeps || self.total() > budget.work
    }

    /// Whether holding back has taken as much work again as the budget, and two plain sweeps more. With a budget
    /// of no sweeps it gets none either.
    pub fn has_overspent(&self, budget: Budget) -> bool {
        budget.sweeps == 0 || self.total() > budget.work.saturating_mul(2).saturating_add(2)
    }
}
