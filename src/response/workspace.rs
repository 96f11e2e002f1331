//! Takes a step through the phases of the response, for a mesh and for a scene alike.

use super::attempt::{Attempt, Progress};
use super::best::Best;
use super::budget::Budget;
use super::detector::Detector;
use super::distances::Clearance;
use super::error::Failure;
use super::islands::Islands;
use super::memory::Memory;
use super::outcome::{Impulse, Stats};
use super::phase::{Phase, PhaseResult};
use super::plan::Plan;
use super::solver::{Constraint, Proposal, Purpose, Solver, Vector};
use super::tuning::{CHEAP_WORK, FEW_VIOLATIONS};
use super::zones::Setting;
use crate::Scalar;
use crate::body::{Bodies, PrimitivePair, Rules};
use crate::step::or_undo;
use crate::world::World;

/// The response's buffers. They carry nothing from one step to the next but their capacity.
#[derive(Clone, Default)]
pub(crate) struct Workspace {
    proposal: Proposal,
    solver: Solver,
    detector: Detector,
    islands: Islands,
    progress: Progress,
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
        self.detector
            .load(&self.proposal, &world.bodies, plan.materials);
        self.islands.clear();
        let run = |(own, world): &mut (&mut Self, &mut World)| {
            own.run_phases(world, plan)?;
            let (stats, has_lost) = (own.stats(), !own.progress.let_go.is_empty());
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

    /// What each contact did in the last step.
    pub(crate) fn impulses(&self) -> impl Iterator<Item = Impulse<PrimitivePair>> {
        let of_constraints = self.pushing().map(Constraint::impulse);
        of_constraints.chain(self.progress.rigid.impulses())
    }

    /// Lists how far the last step has moved each vertex or rigid body only to get it out of an overlap: the body
    /// and the vertex, the displacement, and the turn. Call it last, since it uses up the solver's state.
    ///
    /// It solves the same constraints again without those pushes, and takes the difference.
    pub(crate) fn pushes(
        &mut self,
        bodies: &Bodies,
        budget: Budget,
        mut list: impl FnMut([u32; 2], Vector, Vector),
    ) {
        let proposal = &mut self.proposal;
        if !self.islands.has_pushes() {
            return;
        }
        self.solver.drop_recovery(proposal);
        let most = self.detector.work.relaxations_left(budget);
        self.solver.solve(proposal, None, most);
        self.progress.rigid.refit(&mut Setting {
            proposal,
            islands: &mut self.islands,
            bodies,
            may_let_go: true,
        });
        for dof in 1..proposal.len() {
            if !proposal.is_mover(dof) || !proposal.is_free(dof) {
                continue;
            }
            // Rows for turning bodies are only linear near the swept motion, so a push can leave a trace in them.
            if self.islands.exceeds_motion(dof, proposal, bodies) {
                proposal.uncorrect(dof);
            }
            let push = |dof: u32| proposal.committed(dof) - proposal.displacement(dof);
            let turn = proposal.turn_of(dof).map_or(Vector::zeros(), push);
            if [push(dof), turn] != [Vector::zeros(); 2]
                && push(dof).iter().chain(&turn).all(|x| x.is_finite())
            {
                list(proposal.owner(dof), push(dof), turn);
            }
        }
    }

    fn pushing(&self) -> impl Iterator<Item = &Constraint> {
        self.solver
            .constraints
            .iter()
            .filter(|constraint| constraint.is_pushing())
    }

    fn stats(&self) -> Stats {
        let count = |purpose: Purpose| self.pushing().filter(|own| own.purpose == purpose).count();
        let rigid = &self.progress.rigid;
        Stats {
            repulsions: count(Purpose::Repulsion),
            impulses: count(Purpose::Impulse),
            projected_zones: self.progress.projected.iter().count(),
            rigid_zones: rigid.iter().count(),
            frozen_zones: rigid.frozen_count(),
            held_back: self.progress.held.len(),
            forced_stops: (self.progress.has_stopped_all || rigid.has_forced_stop()).into(),
            sweeps: self.detector.work.sweeps,
            work: self.detector.work.total(),
            detection_time: self.detector.time,
        }
    }

    fn run_phases(&mut self, world: &mut World, plan: &Plan) -> Result<(), Failure> {
        let mut attempt = Attempt {
            world,
            plan: *plan,
            proposal: &mut self.proposal,
            solver: &mut self.solver,
            detector: &mut self.detector,
            islands: &mut self.islands,
            progress: &mut self.progress,
        };
        let (mut phase, mut is_retry, mut best) = (Phase::Start, false, Best::default());
        while phase != Phase::Done {
            let mut has_changed = true;
            if phase == Phase::Retry {
                is_retry = true;
                attempt.lower_demands();
            }
            if matches!(phase, Phase::Start | Phase::Retry) {
                let started = attempt.start();
                if is_retry {
                    // It has chosen no contacts for what is squeezed, which holds for this step alone.
                    attempt.world.forget_choices();
                }
                started?;
            } else {
                attempt.sweep(phase)?;
                if plan.may_let_go
                    && attempt.proposal.has_scripted_motion
                    && phase != Phase::Impulses(1)
                {
                    best.offer(&attempt);
                }
                has_changed = attempt.correct(phase);
            }
            // Only an attempt whose result may be used goes on after it has lost a pair.
            let has_lost = !attempt.progress.lost.is_empty();
            let (work, bodies) = (attempt.detector.work, &attempt.world.bodies);
            phase = phase.next(PhaseResult {
                has_changed: has_changed && (!has_lost || (plan.may_let_go && !is_retry)),
                wants_retry: has_lost
                    && !is_retry
                    && (plan.has_thickness(bodies)
                        || (!plan.may_let_go && attempt.islands.has_limited)),
                is_nearly_clear: attempt.proposal.has_scripted_motion
                    && attempt.detector.violations.len() <= FEW_VIOLATIONS
                    && work.total() < CHEAP_WORK,
                has_spent_budget: work.has_spent(plan.budget),
                has_overspent: work.has_overspent(plan.budget),
            });
        }
        if attempt.progress.lost.is_empty() {
            return Ok(());
        }
        if !plan.may_let_go {
            let mut lost = core::mem::take(&mut attempt.progress.lost);
            PrimitivePair::sort(&mut lost);
            return Err(Failure::Unresolved(lost));
        }
        best.restore(&mut attempt);
        Ok(())
    }
}
