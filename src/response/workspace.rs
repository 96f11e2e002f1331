//! Runs the response on a world, for a mesh and for a scene alike.

use std::time::Duration;

use super::attempt::{Attempt, Progress, sites};
use super::breach::Standard;
use super::detector::Detector;
use super::error::Failure;
use super::memory::Memory;
use super::outcome::{Impulse, Stats};
use super::plan::Plan;
use super::proposal::Proposal;
use super::solver::Solver;
use crate::Scalar;
use crate::sweep::{Site, World};

/// Buffers that carry nothing from one step to the next but their capacity.
#[derive(Clone, Default)]
pub(crate) struct Workspace {
    proposal: Proposal,
    solver: Solver,
    detector: Detector,
    /// Those of the last step.
    pub(crate) impulses: Vec<Impulse<Site>>,
}

impl Workspace {
    /// Changes the ends of the world's tracks, which are of type `T`, until the step is clear. Gives
    /// also whether it has let go of more than the plan's tangles. After a failure the tracks are as
    /// they were.
    pub(crate) fn resolve<T: Scalar>(
        &mut self,
        world: &mut World,
        plan: &Plan,
    ) -> Result<(Stats, bool), Failure> {
        self.proposal.load::<T>(&world.bodies, plan.materials);
        (self.detector.sweeps, self.detector.time) = (0, Duration::ZERO);
        self.attempt_all(world, plan)
            .inspect_err(|_| self.revert(world))
    }

    pub(crate) fn revert(&mut self, world: &mut World) {
        self.proposal.revert(world);
    }

    /// Notes the last step's resting contacts.
    pub(crate) fn remember(&self, memory: &mut Memory) {
        memory.remember(&self.solver.constraints, &self.proposal);
    }

    /// The pairs whose cores meet in the last step, in order.
    pub(crate) fn unguarded(
        &mut self,
        world: &mut World,
        plan: &Plan,
    ) -> Result<Vec<Site>, crate::Error> {
        self.detector
            .sweep(world, plan, &mut self.proposal, Standard::Core, false)?;
        Ok(sites(self.detector.breaches.iter()))
    }

    /// Thickness must never be the cause of a failure. So a step that ends badly is tried again without
    /// the thickness that was found to be in the way and, before it is refused, without any.
    fn attempt_all(&mut self, world: &mut World, plan: &Plan) -> Result<(Stats, bool), Failure> {
        let (mut plan, mut is_first) = (*plan, true);
        loop {
            let mut attempt = Attempt {
                world,
                plan: &plan,
                proposal: &mut self.proposal,
                solver: &mut self.solver,
                detector: &mut self.detector,
                progress: Progress::default(),
            };
            attempt.run()?;
            let stats = attempt.stats();
            self.impulses.clear();
            self.impulses.extend(attempt.impulses());
            let mut lost = Vec::from_iter(attempt.progress.lost);
            let is_refused = plan.tangles.is_none() && !lost.is_empty();
            let may_retry = stats.sweeps < plan.max_sweeps && !plan.cores_only;
            let has_thickness = plan.rules.gaps.added > 0.0 || world.bodies.has_radii();
            if may_retry && is_first && stats.frozen_zones > 0 && self.proposal.has_squeezed() {
                is_first = false;
            } else if may_retry && is_refused && has_thickness {
                plan.cores_only = true;
            } else if is_refused {
                lost.sort_unstable_by_key(Site::order);
                return Err(Failure::Unresolved(lost));
            } else {
                return Ok((stats, !lost.is_empty()));
            }
            self.revert(world);
        }
    }
}
