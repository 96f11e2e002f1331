//! What is done about the violations of a sweep: constraints, zones, and taking back what goes too far.

use std::collections::HashMap;

use super::attempt::{Attempt, Progress};
use super::material::friction_at;
use super::phase::{ConstraintKind, Phase, ZoneMode};
use super::rows::RowBuilder;
use super::solver::{Constraint, Edges, Purpose};
use super::tuning::{SIMULTANEOUS, VIOLATIONS_MORE, VIOLATIONS_PER_DOF};
use super::violation::Violation;
use super::zones::Setting;

/// Times that the impulses of a throw are only scaled down, before they are taken back whole.
const SCALINGS: usize = 4;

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
        for Violation {
            pair, distances, ..
        } in &violations
        {
            self.islands.touch(
                pair.bodies,
                [distances.gap, 0.0],
                self.proposal,
                &self.world.bodies,
            );
        }
        self.islands.flatten();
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
        let mut kind = ConstraintKind::next(last, phase, violation.is_local_minimum, is_straight);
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
    /// is trimmed, and from twice the limit on all of it goes.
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
                shares[dof as usize] = if pass < SCALINGS {
                    (2.0 / excess - 1.0).max(0.0) * 0.9
                } else {
                    0.0
                };
                if shares[dof as usize] == 0.0 {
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

    /// Grows the zones that are in trouble as far as the phase says, and gives them its mode.
    fn hold_whole(&mut self, phase: Phase) {
        let (rigid, proposal, bodies) = (
            &mut self.progress.rigid,
            &*self.proposal,
            &self.world.bodies,
        );
        let modes = match phase {
            Phase::HoldPieces => [ZoneMode::Slide; 2],
            Phase::HoldIslands => [ZoneMode::Follow, ZoneMode::Hang],
            Phase::Stop => [ZoneMode::Stand, ZoneMode::Release],
            _ => return,
        };
        if phase == Phase::HoldIslands {
            let island = |dof: u32| self.islands.index_of(dof, proposal);
            let troubled = rigid
                .in_trouble()
                .filter_map(|dof| Some((island(dof)?, dof)));
            let troubled = HashMap::<usize, u32>::from_iter(troubled);
            for dof in proposal.free_movers() {
                if let Some(&other) = island(dof).and_then(|island| troubled.get(&island)) {
                    rigid.join(&[other, dof], proposal);
                }
            }
        }
        // What stands still may be run into by anything else, so only stopping all is sure to be clear.
        if phase == Phase::Stop && proposal.has_scripted_motion {
            rigid.split_troubled(proposal);
        } else if phase == Phase::Stop {
            rigid.join(&Vec::from_iter(proposal.free_movers()), proposal);
            self.progress.has_stopped_all = true;
        }
        rigid.take_whole_pieces(modes, bodies, proposal);
        self.progress.held.extend(rigid.in_trouble());
        self.progress
            .released
            .retain(|&dof| rigid.index_of(dof).is_none());
    }

    /// Moves the zones that have grown or collided, and lets them plough.
    pub fn move_zones(&mut self) {
        let progress = &mut *self.progress;
        let setting = &mut Setting {
            proposal: self.proposal,
            islands: self.islands,
            bodies: &self.world.bodies,
            may_let_go: self.plan.may_let_go,
        };
        let lost = progress.rigid.move_all(setting);
        progress.let_go.extend(&lost);
        progress.lost.extend(lost);
        while progress.rigid.plough(setting.bodies, setting.proposal) {
            progress.rigid.move_all(setting);
        }
        if !progress.rigid.is_empty() {
            self.solver.retire(|dofs| progress.rigid.has_any(dofs));
        }
        let released = progress.rigid.take_released();
        released
            .iter()
            .for_each(|&dof| self.proposal.uncorrect(dof));
        progress.released.extend(released);
    }

    /// Grows zones over the snagged edges until there is none. Returns whether that has changed anything.
    fn take_snags(&mut self) -> bool {
        let mut has_changed = false;
        while self.solver.stretch.is_on() && !self.islands.is_unlimited {
            let (bodies, rigid) = (&self.world.bodies, &mut self.progress.rigid);
            let edges = Edges {
                bodies,
                materials: self.plan.materials,
                is_held: &|dof| rigid.index_of(dof).is_some(),
            };
            self.solver.stretch.update(self.proposal, edges);
            if !rigid.take_snags(
                &self.solver.stretch.rows,
                self.proposal,
                self.islands,
                bodies,
                &self.progress.released,
            ) {
                break;
            }
            (has_changed, self.islands.has_limited) = (true, true);
            self.move_zones();
        }
        has_changed
    }
}
