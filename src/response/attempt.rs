//! What each phase does, in one attempt at a step.

use std::collections::{HashMap, HashSet};

use super::detector::{Detector, timed};
use super::distances::Clearance;
use super::error::Failure;
use super::material::friction_at;
use super::outcome::{Impulse, Stats};
use super::phase::{ConstraintKind, Phase};
use super::plan::Plan;
use super::rows::RowBuilder;
use super::solver::{Constraint, Proposal, Purpose, Solver};
use super::thickness::add_resting_contacts;
use super::tuning::{SIMULTANEOUS, VIOLATIONS_MORE, VIOLATIONS_PER_DOF};
use super::violation::Violation;
use super::zones::{RigidZone, Zones, crushed_patches, spread_zones};
use crate::body::{PrimitivePair, Rules};
use crate::query::Event;
use crate::world::World;

pub(super) struct Attempt<'a> {
    pub world: &'a mut World,
    pub plan: Plan<'a>,
    pub proposal: &'a mut Proposal,
    pub solver: &'a mut Solver,
    pub detector: &'a mut Detector,
    pub progress: Progress,
}

/// What an attempt has done so far. Another attempt starts without it.
#[derive(Default)]
pub(super) struct Progress {
    has_swept: bool,
    /// What was last done about each pair that has been a violation.
    constraint_kinds: HashMap<PrimitivePair, ConstraintKind>,
    /// The groups of vertices that projections connect. They are only counted.
    projected: Zones<()>,
    pub rigid: Zones<RigidZone>,
    /// The pairs that no motion could keep clear.
    pub let_go: HashSet<PrimitivePair>,
}

impl Attempt<'_> {
    /// Does what comes before the first round: crushed patches, resting contacts and depenetration.
    pub fn start(&mut self) -> Result<(), Failure> {
        self.progress = Progress::default();
        self.solver.reset(self.proposal);
        self.detector.reset(self.proposal);
        if self.gather_crushed()? {
            self.proposal.commit(&mut self.world.bodies);
        }
        let Self {
            world,
            plan,
            proposal,
            solver,
            detector,
            progress,
        } = self;
        if plan.has_thickness(&world.bodies) {
            timed(&mut detector.time, || {
                add_resting_contacts(world, plan, proposal, solver, &mut detector.nearest)
            })?;
        }
        // The last step's impulses would deform a zone that has just been made rigid.
        if progress.rigid.is_empty() {
            plan.memory.recall(&mut solver.constraints, proposal);
        }
        for row in (plan.depenetration)(&world.bodies) {
            let row = world.bodies.with_pair_motion(&row.pair, |pair_motion| {
                row.with_levers(pair_motion, 0.0, proposal)
            });
            if let Some(constraint) = Constraint::new(row, Purpose::Other, 0.0, proposal) {
                solver.add(constraint);
            }
        }
        solver.retire(|dofs| progress.rigid.has_any(dofs));
        if !solver.constraints.is_empty() {
            solver.solve(proposal);
            self.gather_crushed()?;
        }
        Ok(())
    }

    /// Sweeps the step, and corrects the violations as the phase says. Returns false if there was
    /// no violation, not counting the pairs that have been let go.
    pub fn round(&mut self, phase: Phase) -> Result<bool, Failure> {
        self.sweep(phase)?;
        let has_violations = !self.detector.violations.is_empty();
        if has_violations {
            self.correct(phase);
        }
        Ok(has_violations)
    }

    fn sweep(&mut self, phase: Phase) -> Result<(), Failure> {
        let Self {
            world,
            plan,
            proposal,
            detector,
            progress,
            ..
        } = self;
        let clearance = match phase {
            _ if plan.cores_only => Clearance::Core,
            Phase::Impulses(_) => Clearance::Aimed,
            _ => Clearance::HalfGap,
        };
        let is_first = !core::mem::replace(&mut progress.has_swept, true);
        detector.sweep(world, plan, proposal, clearance, !is_first)?;
        if is_first {
            // No correction can help a pair that touches at the start, or that has nothing free.
            let touching =
                detector.pairs_where(|own| own.time == 0.0 && own.distances.acted_on == 0.0);
            let scripted = detector.pairs_where(|own| {
                !proposal
                    .dofs(&own.pair)
                    .iter()
                    .any(|&dof| proposal.is_free(dof))
            });
            match plan.may_let_go {
                false if !touching.is_empty() => return Err(Failure::StartInContact(touching)),
                false if !scripted.is_empty() => return Err(Failure::Unresolved(scripted)),
                _ => progress.let_go.extend(touching.into_iter().chain(scripted)),
            }
        }
        if !progress.let_go.is_empty() {
            detector
                .violations
                .retain(|violation| !progress.let_go.contains(&violation.pair));
        }
        Ok(())
    }

    /// Gives each violation a constraint or puts it into a rigid zone, and then solves.
    fn correct(&mut self, phase: Phase) {
        let violations = core::mem::take(&mut self.detector.violations);
        // Those of rigid bodies are not counted: however many there are, the first few rows settle the rest.
        let straight = violations
            .iter()
            .filter(|own| self.world.bodies.is_straight(own.pair.bodies));
        let most = VIOLATIONS_PER_DOF * self.proposal.len() as usize + VIOLATIONS_MORE;
        let makes_constraints = phase.makes_constraints() && straight.count() <= most;
        let mut is_hit = vec![false; self.proposal.len() as usize];
        let mut first_times = HashMap::new();
        for violation in &violations {
            let dofs = self.proposal.dofs(&violation.pair);
            if !makes_constraints || self.progress.rigid.has_any(dofs) {
                self.progress
                    .rigid
                    .take(violation, self.proposal, &self.world.bodies);
            } else if !self.is_aftermath(violation, &mut first_times) {
                self.constrain(violation, phase);
                dofs.into_iter()
                    .for_each(|dof| is_hit[dof as usize] = self.proposal.is_free(dof));
            }
        }
        self.detector.violations = violations;
        if phase == Phase::HoldAll {
            self.progress
                .rigid
                .join(&Vec::from_iter(0..self.proposal.len()), self.proposal);
        }
        self.move_zones(phase.holds_back());
        if makes_constraints {
            let has_skin = |(body, _)| self.plan.materials.core(body).skin().is_some();
            if phase.loosens_rows(|| self.plan.cores_only && self.world.bodies.iter().any(has_skin))
            {
                self.solver
                    .loosen_rows(|dofs| dofs.iter().any(|&dof| is_hit[dof as usize]));
            }
            self.solver.solve(self.proposal);
        }
    }

    /// Whether a violation between two hard bodies comes well after their first. One body would be deep in
    /// the other by then, and the normal could point anywhere. If the pair still matters once the first is
    /// stopped, the next sweep finds it again.
    ///
    /// It must be called in the order of the violations' times.
    fn is_aftermath(
        &self,
        violation: &Violation,
        first_times: &mut HashMap<[u32; 2], f64>,
    ) -> bool {
        let [a, b] = violation.pair.bodies;
        let is_hard = |body: u32| {
            let state = &self.world.bodies[body];
            (state.motion().is_some() || state.settings.is_fixed())
                && self.plan.materials.core(body).skin().is_some()
        };
        is_hard(a) && is_hard(b) && {
            let first = first_times
                .entry([a.min(b), a.max(b)])
                .or_insert(violation.time);
            violation.time > *first + SIMULTANEOUS
        }
    }

    /// Gives a violation its next kind of constraint, unless an earlier one of this round has settled it.
    fn constrain(&mut self, violation: &Violation, phase: Phase) {
        let (pair, proposal, progress) = (violation.pair, &*self.proposal, &mut self.progress);
        let last = progress.constraint_kinds.get(&pair).copied();
        let is_straight = self.world.bodies.is_straight(pair.bodies);
        let mut kind = ConstraintKind::next(last, violation.is_local_minimum, is_straight);
        if kind == ConstraintKind::Deferred {
            progress.constraint_kinds.insert(pair, kind);
            return;
        }
        let rows = RowBuilder::new(violation, proposal, &self.world.bodies);
        let Some(row) = rows.stop() else { return };
        let (purpose, friction) = match phase {
            Phase::Projection(_) => {
                progress.projected.join(&proposal.dofs(&pair), proposal);
                (Purpose::Other, 0.0)
            }
            _ => (
                Purpose::Impulse,
                friction_at(self.plan.materials, &pair, row.weights),
            ),
        };
        let stop = Constraint::new(row, purpose, friction, proposal)
            .filter(|_| row.shortfall(proposal) > 0.0);
        // The pair collides although this row is met or can move nothing, so it would not help.
        if stop.is_none() && is_straight {
            kind = ConstraintKind::Separate;
        }
        progress.constraint_kinds.insert(pair, kind);
        match (kind, stop) {
            (ConstraintKind::Stop, Some(stop)) => self.solver.add_and_relax(stop, self.proposal),
            (ConstraintKind::Separate, _) if last != Some(kind) => {
                for row in rows.separate() {
                    if let Some(constraint) =
                        Constraint::new(row, Purpose::Other, 0.0, self.proposal)
                    {
                        self.solver.add_and_relax(constraint, self.proposal);
                    }
                }
            }
            _ => {}
        }
    }

    fn move_zones(&mut self, holds_back: bool) {
        let Progress { rigid, let_go, .. } = &mut self.progress;
        let_go.extend(rigid.move_all(self.proposal, holds_back));
        while !holds_back && spread_zones(rigid, &self.world.bodies, self.proposal) {
            rigid.move_all(self.proposal, false);
        }
        if !rigid.is_empty() {
            self.solver.retire(|dofs| rigid.has_any(dofs));
        }
    }

    /// Makes rigid zones of the large patches that are crushed, if anything in them collides. Returns
    /// whether it did.
    fn gather_crushed(&mut self) -> Result<bool, Failure> {
        let patches = crushed_patches(&self.world.bodies, self.proposal);
        if patches.is_empty() {
            return Ok(false);
        }
        patches
            .iter()
            .flatten()
            .for_each(|&dof| self.proposal.mark(dof));
        self.proposal.commit(&mut self.world.bodies);
        let rules = Rules {
            only_changed: true,
            ..self.plan.rules_within(0.0)
        };
        let event = Event::Impact(self.plan.detection);
        let collides = timed(&mut self.detector.time, || self.world.any(event, &rules))?;
        if collides {
            for patch in patches {
                self.progress.rigid.join(&patch, self.proposal);
            }
            self.move_zones(self.plan.max_sweeps == 0);
        }
        Ok(collides)
    }

    pub fn stats(&self) -> Stats {
        let pushing = self
            .solver
            .constraints
            .iter()
            .filter(|constraint| constraint.is_pushing());
        let count = |purpose: Purpose| {
            pushing
                .clone()
                .filter(|constraint| constraint.purpose == purpose)
                .count()
        };
        Stats {
            repulsions: count(Purpose::Repulsion),
            impulses: count(Purpose::Impulse),
            projected_zones: self.progress.projected.iter().count(),
            rigid_zones: self.progress.rigid.iter().count(),
            frozen_zones: self.progress.rigid.frozen_count(),
            held_back: self.progress.rigid.held_vertex_count(),
            sweeps: self.detector.sweeps,
            detection_time: self.detector.time,
        }
    }

    pub fn impulses(&self) -> impl Iterator<Item = Impulse<PrimitivePair>> {
        let pushing = self
            .solver
            .constraints
            .iter()
            .filter(|constraint| constraint.is_pushing());
        pushing
            .map(Constraint::impulse)
            .chain(self.progress.rigid.impulses())
    }
}
