//! One attempt at a step: its start, and its sweeps. `correction.rs` has what follows a sweep.

use std::collections::{HashMap, HashSet};

use super::detector::{Detector, timed};
use super::distances::Clearance;
use super::error::Failure;
use super::islands::Islands;
use super::phase::{ConstraintKind, Phase};
use super::plan::Plan;
use super::solver::{Constraint, Proposal, Purpose, Solver, Vector};
use super::thickness::add_resting_contacts;
use super::violation::Violation;
use super::zones::{RigidZone, Zones, crushed_patches};
use crate::body::{PrimitivePair, Rules};
use crate::query::Event;
use crate::world::World;

pub(super) struct Attempt<'a> {
    pub world: &'a mut World,
    pub plan: Plan<'a>,
    pub proposal: &'a mut Proposal,
    pub solver: &'a mut Solver,
    pub detector: &'a mut Detector,
    pub islands: &'a mut Islands,
    pub progress: &'a mut Progress,
}

/// What an attempt has done so far. Another attempt starts without it.
#[derive(Clone, Default)]
pub(super) struct Progress {
    has_swept: bool,
    /// What was last done about each pair that has been a violation.
    pub constraint_kinds: HashMap<PrimitivePair, ConstraintKind>,
    /// The normal with which each of those pairs last met.
    pub stop_normals: HashMap<PrimitivePair, Vector>,
    /// The dofs that constraints have thrown. They get no more.
    pub thrown: HashSet<u32>,

    /// Every island with no scripted motion has been left at its start.
    pub has_stopped_all: bool,
    /// The dofs of snags, which go to their targets.
    pub released: HashSet<u32>,
    /// Their pairs with fixed bodies that have had a constraint since.
    pub guarded: HashSet<PrimitivePair>,
    /// The dofs that have been held back.
    pub held: HashSet<u32>,
    /// The groups of vertices that projections connect. They are only counted.
    pub projected: Zones<()>,
    pub rigid: Zones<RigidZone>,
    /// The pairs that are not kept clear.
    pub let_go: HashSet<PrimitivePair>,
    /// Those among them that some other motion might have kept clear.
    pub lost: Vec<PrimitivePair>,
}

impl Attempt<'_> {
    /// Does what comes before the first round: crushed patches, resting contacts and depenetration.
    pub fn start(&mut self) -> Result<(), Failure> {
        *self.progress = Progress::default();
        self.solver.reset(self.proposal);
        let (bodies, materials) = (&self.world.bodies, self.plan.materials);
        self.solver.stretch.reset(self.proposal, bodies, materials);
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
            islands,
            progress,
        } = self;
        if plan.has_thickness(&world.bodies) {
            timed(&mut detector.time, || {
                add_resting_contacts(world, plan, proposal, solver, &mut detector.nearest)
            })?;

            detector.work.add_query(None, solver.constraints.len());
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
        for Constraint { row, purpose, .. } in &solver.constraints {
            let gap = if *purpose == Purpose::Other {
                0.0
            } else {
                row.scale
            };
            islands.touch(
                row.pair.bodies,
                [gap, row.rhs.recovery],
                proposal,
                &world.bodies,
            );
        }
        islands.flatten();
        solver.retire(|dofs| progress.rigid.has_any(dofs));
        if !solver.constraints.is_empty() {
            self.solve(Phase::Start);
            self.gather_crushed()?;
        }
        Ok(())
    }

    /// Goes back to the targets for a [retry](Phase::Retry).
    pub fn lower_demands(&mut self) {
        let (proposal, islands) = (&mut *self.proposal, &mut *self.islands);
        let dofs = self
            .progress
            .lost
            .iter()
            .flat_map(|pair| proposal.dofs(pair));
        let free = dofs.filter(|&dof| proposal.is_free(dof));
        let blamed =
            HashSet::<usize>::from_iter(free.filter_map(|dof| islands.index_of(dof, proposal)));
        proposal.restart(&mut self.world.bodies, self.plan.materials);
        for dof in 1..proposal.len() {
            if islands
                .index_of(dof, proposal)
                .is_some_and(|island| blamed.contains(&island))
            {
                proposal.squeeze(dof);
            }
        }
        islands.is_unlimited = !self.plan.may_let_go;
        self.world.forget_choices();
    }

    /// Finds the violations, but for the pairs that have been let go.
    pub fn sweep(&mut self, phase: Phase) -> Result<(), Failure> {
        let Self {
            world,
            plan,
            proposal,
            detector,
            progress,
            ..
        } = self;
        let clearance = match plan.cores_only || phase == Phase::LetGo {
            true => Clearance::Core,
            false => Clearance::HalfGap,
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
        for Violation {
            pair, distances, ..
        } in &detector.violations
        {
            self.islands
                .touch(pair.bodies, [distances.gap, 0.0], proposal, &world.bodies);
        }
        self.islands.flatten();
        Ok(())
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
                let [body, _] = self.proposal.owner(patch[0]);
                self.islands
                    .touch([body; 2], [0.0; 2], self.proposal, &self.world.bodies);
                self.progress.rigid.join(&patch, self.proposal);
            }
            self.move_zones();
        }
        Ok(collides)
    }
}
