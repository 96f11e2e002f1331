//! The sweeps of a response, and the violations that the last one found.

use std::time::{Duration, Instant};

use super::budget::Work;
use super::distances::Clearance;
use super::material::Materials;
use super::plan::Plan;
use super::solver::Proposal;
use super::tuning::{GUARDED, TOLERATED};
use super::violation::{Nearest, Violation, ViolationTest};
use crate::Error;
use crate::body::{Bodies, PrimitivePair, Rules};
use crate::traverse::Workers;
use crate::world::World;

/// It keeps nothing from one step to the next but its buffers.
#[derive(Clone, Default)]
pub(super) struct Detector {
    /// Those of the last sweep, earliest first.
    pub violations: Vec<Violation>,
    /// One for each degree of freedom.
    pub nearest: Vec<Nearest>,
    pub work: Work,
    pub time: Duration,
    /// A share of the gap that covers the cores of every pair.
    core_share: f64,
    workers: Workers<Violation>,
}

impl Detector {
    /// Prepares for another step.
    pub fn load(&mut self, proposal: &Proposal, bodies: &Bodies, materials: &dyn Materials) {
        (self.work, self.time) = (Work::new(proposal), Duration::ZERO);
        let shares = bodies.iter().map(|(body, _)| materials.core(body).share());
        // The allowance is for the rounding of the sums of cores and radii, and of the product.
        self.core_share = shares.fold(0.0, f64::max) * (1.0 + 8.0 * f64::EPSILON);
    }

    /// Prepares for another attempt at the step.
    pub fn reset(&mut self, proposal: &Proposal) {
        self.violations.clear();
        self.nearest.clear();
        self.nearest
            .resize(proposal.len() as usize, Nearest::NOTHING);
    }

    /// Commits the proposal, and sweeps it.
    ///
    /// A sweep of `only_changed` pairs is as complete as a full one, as long as the clearance does not
    /// rise: a pair that was clear and has not changed is still clear, and the others are looked at.
    pub fn sweep(
        &mut self,
        world: &mut World,
        plan: &Plan,
        proposal: &mut Proposal,
        clearance: Clearance,
        only_changed: bool,
    ) -> Result<(), Error> {
        for violation in self.violations.drain(..) {
            // An earlier violation must be tested again even if nothing has moved it. Marking one of its
            // points is enough, and a free one usually has the fewest other pairs.
            let dofs = proposal.dofs(&violation.pair);
            let free = dofs.iter().find(|&&dof| proposal.is_free(dof));
            // With no free point all are marked, since marking a fixed one does nothing.
            for &dof in free.map_or(&dofs[..], core::slice::from_ref) {
                proposal.mark(dof);
            }
        }
        let changed = proposal.commit(&mut world.bodies);
        let thick = match clearance {
            // A pair with a rigid body may count as too close a little further out.
            Clearance::HalfGap => GUARDED * TOLERATED,
            Clearance::Core => 0.0,
        };
        let rules = Rules {
            only_changed,
            ..plan.rules_within(self.core_share.max(thick))
        };
        let test = ViolationTest {
            proposal,
            materials: plan.materials,
            nearest: &self.nearest,
            detection: plan.detection,
            clearance,
        };
        let found = timed(&mut self.time, || {
            world.filter_map(&rules, &mut self.workers, |candidate| test.run(candidate))
        })?;
        self.violations.append(found);
        crate::threads::sort_by_key(&mut self.violations, |violation| {
            (violation.time.to_bits(), violation.pair.order())
        });

        self.work
            .add_query(only_changed.then_some(changed), self.violations.len());
        self.work.sweeps += 1;
        Ok(())
    }

    /// The pairs of the violations that pass a test, in order.
    pub fn pairs_where(&self, is_wanted: impl Fn(&Violation) -> bool) -> Vec<PrimitivePair> {
        let wanted = self
            .violations
            .iter()
            .filter(|violation| is_wanted(violation));
        let mut pairs = Vec::from_iter(wanted.map(|violation| violation.pair));
        PrimitivePair::sort(&mut pairs);
        pairs
    }
}

/// Adds the time that a query takes, except on WebAssembly, which may have no clock.
pub(super) fn timed<R>(total: &mut Duration, query: impl FnOnce() -> R) -> R {
    let began = (!cfg!(target_family = "wasm")).then(Instant::now);
    let result = query();
    *total += began.map_or(Duration::ZERO, |began| began.elapsed());
    result
}
