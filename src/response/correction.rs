//! What is done about the violations of a sweep: each gets a constraint or joins a zone.

use std::collections::HashMap;

use super::attempt::Attempt;
use super::material::friction_at;
use super::phase::{ConstraintKind, Phase};
use super::rows::RowBuilder;
use super::solver::{Constraint, Purpose};
use super::tuning::{SAME_NORMAL, SIMULTANEOUS, VIOLATIONS_MORE, VIOLATIONS_PER_DOF};
use super::violation::Violation;

impl Attempt<'_> {
    /// Corrects the step as the phase says. Returns false if it is to stay as it was swept.
    pub fn correct(&mut self, phase: Phase) -> bool {
        if self.detector.violations.is_empty() {
            return self.take_snags();
        }
        if phase == Phase::LetGo {
            let pairs = self.detector.pairs_where(|_| true);
            self.progress.let_go.extend(&pairs);
            self.progress.lost.extend(pairs);
            return false;
        }
        let violations = core::mem::take(&mut self.detector.violations);
        // Those of rigid bodies are not counted: however many there are, the first few rows settle the rest.
        let straight = violations
            .iter()
            .filter(|own| self.world.bodies.is_straight(own.pair.bodies));
        let most = VIOLATIONS_PER_DOF * self.proposal.len() as usize + VIOLATIONS_MORE;
        let makes_constraints = phase.makes_constraints() && straight.count() <= most;
        let mut is_hit = vec![false; self.proposal.len() as usize];
        let mut first_times = HashMap::new();
        let failed = violations
            .iter()
            .map(|own| self.progress.rigid.failed_mode(own, self.proposal));
        for (violation, failed) in violations.iter().zip(Vec::from_iter(failed)) {
            let (dofs, progress) = (self.proposal.dofs(&violation.pair), &mut *self.progress);
            if phase.holds_back() {
                progress
                    .held
                    .extend(dofs.into_iter().filter(|&dof| self.proposal.is_free(dof)));
            }
            if dofs.iter().any(|dof| progress.released.contains(dof)) {
                self.guard_released(violation);
            } else if !makes_constraints
                || progress.rigid.has_any(dofs)
                || dofs.iter().any(|dof| progress.thrown.contains(dof))
            {
                progress
                    .rigid
                    .take(violation, failed, self.proposal, &self.world.bodies);
            } else if !self.is_aftermath(violation, &mut first_times) {
                self.constrain(violation, phase);
                dofs.into_iter()
                    .for_each(|dof| is_hit[dof as usize] = self.proposal.is_free(dof));
            }
        }
        self.detector.violations = violations;

        self.hold_whole(phase);
        self.move_zones();
        if makes_constraints && phase.loosens_rows() {
            self.solver
                .loosen_rows(|dofs| dofs.iter().any(|&dof| is_hit[dof as usize]));
        }
        if makes_constraints || self.solver.stretch.is_on() {
            self.solve(phase);
        }
        if !makes_constraints {
            self.take_snags();
        }
        true
    }

    /// Lets go of a pair with a released vertex. Against a fixed body it is first given one try, so that cloth
    /// does not fall through the floor for the sake of a snag elsewhere.
    fn guard_released(&mut self, violation: &Violation) {
        let (pair, progress) = (violation.pair, &mut *self.progress);
        let is_with_fixed = pair
            .bodies
            .iter()
            .any(|&body| self.world.bodies[body].settings.is_fixed());
        let is_in_zone = progress.rigid.has_any(self.proposal.dofs(&pair));
        if is_with_fixed && !is_in_zone && progress.guarded.insert(pair) {
            progress.constraint_kinds.remove(&pair);
            self.constrain(violation, Phase::RigidZones);
        } else {
            progress.let_go.insert(pair);
            progress.lost.push(pair);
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
        let is_driven = proposal
            .dofs(&pair)
            .into_iter()
            .any(|dof| proposal.is_scripted_to_move(dof));
        let mut kind = ConstraintKind::next(
            last,
            phase,
            violation.is_local_minimum,
            is_straight && !is_driven,
        );
        if kind == ConstraintKind::Deferred {
            progress.constraint_kinds.insert(pair, kind);
            return;
        }
        let rows = RowBuilder::new(violation, proposal, &self.world.bodies);
        let Some(row) = rows.stop() else { return };
        let (purpose, friction) = match phase {
            Phase::Impulses(_) => (
                Purpose::Impulse,
                friction_at(self.plan.materials, &pair, row.weights),
            ),
            _ => {
                progress.projected.join(&proposal.dofs(&pair), proposal);
                (Purpose::Other, 0.0)
            }
        };

        let stop = Constraint::new(row, purpose, friction, proposal)
            .filter(|_| row.shortfall(proposal) > 0.0);
        let last_normal = progress.stop_normals.insert(pair, row.normal);
        let is_repeat = last_normal.is_some_and(|last| last.dot(&row.normal) > SAME_NORMAL);
        // The pair collides although this row is met, can move nothing or has been tried, so it would not help.
        if is_straight && (stop.is_none() || is_repeat) {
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
}
