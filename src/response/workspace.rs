//! Takes a step through the phases of the response, for a mesh and for a scene alike.

use super::attempt::{Attempt, Progress};
use super::detector::Detector;
use super::distances::Clearance;
use super::error::Failure;
use super::memory::Memory;
use super::outcome::{Impulse, Stats};
use super::phase::{Phase, PhaseResult, Try};
use super::plan::Plan;
use super::solver::{Proposal, Solver};
use crate::Scalar;
use crate::body::PrimitivePair;
use crate::body::Rules;
use crate::step::or_undo;
use crate::world::World;

/// The response's buffers. They carry nothing from one step to the next but their capacity.
#[derive(Clone, Default)]
pub(crate) struct Workspace {
    proposal: Proposal,
    solver: Solver,
    detector: Detector,
    /// Those of the last step.
    pub(crate) impulses: Vec<Impulse<PrimitivePair>>,
}

impl Workspace {
    /// Changes the world's targets, which are of type `T`, until the step is clear. After a failure or a
    /// panic they are as they were.
    ///
    /// It also returns the pairs whose cores meet in the step that it has left, in order. They are looked
    /// for under `audit`, which has the pairs that the plan's own rules pass over because they are tangled.
    pub(crate) fn resolve<T: Scalar>(
        &mut self,
        world: &mut World,
        plan: &Plan,
        audit: Option<Rules>,
    ) -> Result<(Stats, Vec<PrimitivePair>), Failure> {
        self.proposal.load::<T>(&world.bodies, plan.materials);
        self.detector.load(&world.bodies, plan.materials);
        let run = |(own, world): &mut (&mut Self, &mut World)| {
            let (stats, has_lost) = own.run_phases(world, plan)?;
            let Some(rules) = audit.or(has_lost.then_some(plan.rules)) else {
                return Ok((stats, Vec::new()));
            };
            let plan = &Plan { rules, ..*plan };
            own.detector
                .sweep(world, plan, &mut own.proposal, Clearance::Core, false)?;
            Ok((stats, own.detector.pairs_where(|_| true)))
        };
        or_undo((self, world), run, |(own, world)| {
            own.proposal.rollback(&mut world.bodies)
        })
    }

    /// Notes the last step's resting contacts.
    pub(crate) fn remember(&self, memory: &mut Memory) {
        memory.remember(&self.solver.constraints, &self.proposal);
    }

    /// Also returns whether it had to let go of any pair.
    fn run_phases(&mut self, world: &mut World, plan: &Plan) -> Result<(Stats, bool), Failure> {
        let mut attempt = Attempt {
            world,
            plan: *plan,
            proposal: &mut self.proposal,
            solver: &mut self.solver,
            detector: &mut self.detector,
            progress: Progress::default(),
        };
        let (mut phase, mut is_retry) = (Phase::Start(Try::First), false);
        loop {
            let has_changed = match phase {
                Phase::Start(kind) => {
                    is_retry = kind != Try::First;
                    if is_retry {
                        attempt
                            .proposal
                            .restart(&mut attempt.world.bodies, plan.materials);
                    }
                    attempt.plan.cores_only |= kind == Try::CoresOnly;
                    attempt.start()?;
                    true
                }
                Phase::Done => {
                    self.impulses.clear();
                    self.impulses.extend(attempt.impulses());
                    return Ok((attempt.stats(), !attempt.progress.let_go.is_empty()));
                }
                Phase::Refused => {
                    let mut let_go = Vec::from_iter(attempt.progress.let_go);
                    PrimitivePair::sort(&mut let_go);
                    return Err(Failure::Unresolved(let_go));
                }
                _ => attempt.round(phase)?,
            };
            let is_stuck = !plan.may_let_go && !attempt.progress.let_go.is_empty();
            let outcome = match has_changed && !is_stuck {
                true => PhaseResult::Changed,
                false => PhaseResult::Ended {
                    is_stuck,
                    froze_for_thickness: !is_retry
                        && attempt.progress.rigid.frozen_count() > 0
                        && attempt.proposal.has_squeezed(),
                    had_thickness: attempt.plan.has_thickness(&attempt.world.bodies),
                },
            };
            phase = phase.next(
                outcome,
                plan.max_sweeps.saturating_sub(attempt.detector.sweeps),
            );
        }
    }
}
