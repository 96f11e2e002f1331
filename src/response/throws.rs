//! Runs the solver, and takes back the corrections that are [too large](super::islands).

use super::attempt::{Attempt, Progress};
use super::phase::Phase;
use super::solver::Edges;
use super::tuning::{TRIMMED, TRIMMINGS};

impl Attempt<'_> {
    /// Solves the constraints, and takes back the throws that this causes.
    pub fn solve(&mut self, phase: Phase) {
        let Progress {
            rigid, released, ..
        } = &*self.progress;
        let edges = Edges {
            bodies: &self.world.bodies,
            materials: self.plan.materials,
            is_held: &|dof| rigid.index_of(dof).is_some() || released.contains(&dof),
        };
        // With no limits the edges still spread the first corrections, but never fight the last ones.
        let is_early = matches!(phase, Phase::Start | Phase::Impulses(_));
        let limits_stretch =
            self.solver.stretch.is_on() && (is_early || !self.islands.is_unlimited);
        let work = &mut self.detector.work;
        let most = work.relaxations_left(self.plan.budget);
        work.add_relaxations(self.solver.solve(
            self.proposal,
            limits_stretch.then_some(edges),
            most,
        ));
        self.take_back_throws();
    }

    /// Scales down the impulses on whatever has too large a correction. That keeps momentum. A little too much
    /// is trimmed, and from twice the limit on all of it goes, but for what lets a tangle come undone.
    fn take_back_throws(&mut self) {
        let Self {
            world,
            proposal,
            islands,
            progress,
            solver,
            ..
        } = self;
        for pass in 0.. {
            let outside_zones = proposal
                .changed()
                .filter(|&dof| progress.rigid.index_of(dof).is_none());
            let thrown = Vec::from_iter(
                outside_zones
                    .filter_map(|dof| Some((dof, islands.excess(dof, proposal, &world.bodies)?))),
            );
            if thrown.is_empty() {
                return;
            }
            let mut shares = vec![1.0; proposal.len() as usize];
            for &(dof, excess) in &thrown {
                let share = (2.0 * excess.limit - 1.0).max(excess.pushes);
                shares[dof as usize] = if pass < TRIMMINGS {
                    share * TRIMMED
                } else {
                    0.0
                };
                if excess.limit <= 0.5 || pass >= TRIMMINGS {
                    progress.thrown.insert(dof);
                }
            }
            let kept = |dofs: [u32; 4]| match progress.rigid.has_any(dofs) {
                true => 1.0,
                false => dofs
                    .iter()
                    .fold(1.0, |least: f64, &dof| least.min(shares[dof as usize])),
            };
            if !solver.take_back(kept, proposal) {
                // What is left comes from edges, from zones or from rounding.
                return thrown
                    .into_iter()
                    .for_each(|(dof, _)| proposal.uncorrect(dof));
            }
        }
    }
}
