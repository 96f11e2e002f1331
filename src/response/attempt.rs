//! One run through the stages: sweep, mend what comes too close, and sweep again.

use std::collections::{HashMap, HashSet};

use super::breach::{Breach, Standard};
use super::constraint::{Constraint, Demand, Role};
use super::detector::{Detector, timed};
use super::error::Failure;
use super::outcome::{Impulse, Stats};
use super::plan::Plan;
use super::proposal::{Proposal, friction_at};
use super::remedy::Case;
use super::rigid::Rigid;
use super::solver::Solver;
use super::zones::Zones;
use super::{crush, thickness};
use crate::sweep::{Event, Rules, Site, World};

/// The first rounds give impulses, with friction. The next project, without. Then zones move rigidly.
const IMPULSE_ROUNDS: usize = 4;
const SOFT_ROUNDS: usize = 12;

/// Out of sweeps, this many more hold back what collides. The next holds back everything.
const HOLDING_ROUNDS: usize = 8;

/// More breaches than this for each vertex, and this many more, are beyond constraints.
const BREACHES_PER_VERTEX: usize = 8;
const BREACHES_MORE: usize = 2000;

/// Breaches within this share of the step count as one impact.
const AT_ONCE: f64 = 1.0 / 1024.0;

pub(super) struct Attempt<'a> {
    pub world: &'a mut World,
    pub plan: &'a Plan<'a>,
    pub proposal: &'a mut Proposal,
    pub solver: &'a mut Solver,
    pub detector: &'a mut Detector,
    pub progress: Progress,
}

#[derive(Default)]
pub(super) struct Progress {
    round: usize,
    holding_rounds: usize,
    /// The last remedy of each site that has been a breach.
    remedies: HashMap<Site, Remedy>,
    projected: Zones<()>,
    rigid: Zones<Rigid>,
    /// The sites that no motion could keep clear.
    pub lost: HashSet<Site>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Remedy {
    Wait,
    Stop,
    Part,
}

impl Attempt<'_> {
    /// Ends when all that still comes too close is lost.
    pub fn run(&mut self) -> Result<(), Failure> {
        self.begin()?;
        loop {
            self.sweep()?;
            if self.detector.breaches.is_empty() {
                return Ok(());
            }
            self.mend();
            if self.plan.tangles.is_none() && !self.progress.lost.is_empty() {
                return Ok(());
            }
            self.progress.round += 1;
        }
    }

    /// Does all that needs no sweep.
    fn begin(&mut self) -> Result<(), Failure> {
        self.solver.reset(self.proposal);
        self.detector.reset(self.proposal);
        if self.gather_crushed()? {
            self.proposal.commit(self.world);
        }
        let Self {
            world,
            plan,
            proposal,
            solver,
            detector,
            progress,
        } = self;
        if !plan.cores_only && (plan.rules.gaps.added > 0.0 || world.bodies.has_radii()) {
            timed(&mut detector.time, || {
                thickness::constrain(world, plan, proposal, solver, &mut detector.nearest)
            })?;
        }
        if progress.rigid.iter().next().is_none() {
            plan.memory.recall(&mut solver.constraints, proposal);
        }
        for &demand in plan
            .tangles
            .iter()
            .flat_map(|tangles| tangles.ways_out(&world.bodies))
        {
            let demand = world.bodies.with_course(&demand.site, |course| {
                demand.with_levers(course, 0.0, proposal)
            });
            if let Some(constraint) = Constraint::new(demand, Role::Other, 0.0, proposal) {
                solver.add(constraint);
            }
        }
        solver.retire(|vertices| progress.rigid.has_any(vertices));
        if !solver.constraints.is_empty() {
            solver.solve(proposal);
            self.gather_crushed()?;
        }
        Ok(())
    }

    fn is_out_of_sweeps(&self) -> bool {
        self.detector.sweeps >= self.plan.max_sweeps
    }

    fn sweep(&mut self) -> Result<(), Failure> {
        let is_last = self.detector.sweeps + 1 >= self.plan.max_sweeps;
        let round = self.progress.round;
        let standard = match self.plan.cores_only {
            true => Standard::Core,
            false if round < IMPULSE_ROUNDS && !is_last => Standard::Aimed,
            false => Standard::Guarded,
        };
        let Self {
            world,
            plan,
            proposal,
            detector,
            progress,
            ..
        } = self;
        detector.sweep(world, plan, proposal, standard, round > 0)?;
        // No response can mend these.
        let touches_at_start = |breach: &&Breach| breach.time == 0.0 && breach.limit == 0.0;
        let is_scripted = |breach: &&Breach| {
            !proposal
                .numbers(&breach.site)
                .iter()
                .any(|&v| proposal.is_free(v))
        };
        if round == 0 {
            let touching = sites(detector.breaches.iter().filter(touches_at_start));
            let scripted = sites(detector.breaches.iter().filter(is_scripted));
            match plan.tangles {
                None if !touching.is_empty() => return Err(Failure::StartInContact(touching)),
                None if !scripted.is_empty() => return Err(Failure::Unresolved(scripted)),
                _ => progress.lost.extend(touching.into_iter().chain(scripted)),
            }
        }
        if !progress.lost.is_empty() {
            detector
                .breaches
                .retain(|breach| !progress.lost.contains(&breach.site));
        }
        Ok(())
    }

    fn mend(&mut self) {
        let (breaches, round) = (
            core::mem::take(&mut self.detector.breaches),
            self.progress.round,
        );
        let most = BREACHES_PER_VERTEX * self.proposal.len() as usize + BREACHES_MORE;
        // However many a rigid body has, the first few constraints settle the rest.
        let straight = breaches
            .iter()
            .filter(|own| self.world.bodies.is_straight(own.site.bodies));
        let is_soft = round < SOFT_ROUNDS && straight.count() <= most && !self.is_out_of_sweeps();
        let mut is_hit = vec![false; self.proposal.len() as usize];
        let mut first_times = HashMap::new();
        for breach in &breaches {
            let vertices = self.proposal.numbers(&breach.site);
            if is_soft && !self.progress.rigid.has_any(vertices) {
                if self.is_aftermath(breach, &mut first_times) {
                    continue;
                }
                self.constrain(breach);
                vertices
                    .into_iter()
                    .for_each(|v| is_hit[v as usize] = self.proposal.is_free(v));
            } else {
                self.progress
                    .rigid
                    .take(breach, self.proposal, &self.world.bodies);
            }
        }
        self.detector.breaches = breaches;
        if self.is_out_of_sweeps() {
            self.progress.holding_rounds += 1;
        }
        if self.progress.holding_rounds > HOLDING_ROUNDS {
            self.progress
                .rigid
                .join(&Vec::from_iter(0..self.proposal.len()), self.proposal);
        }
        self.move_zones();
        if is_soft {
            // Pairs that push each other out of one overlap and into another would never settle. A
            // guard pushes nothing out of an overlap, so it can wait before it gives up any skin.
            let keeps_skins = self.plan.cores_only && self.world.bodies.has_skins();
            if round >= if keeps_skins { IMPULSE_ROUNDS } else { 1 } {
                self.solver
                    .ask_less(|vertices| vertices.iter().any(|&v| is_hit[v as usize]));
            }
            self.solver.solve(self.proposal);
        }
    }

    /// Whether a breach comes well after the first of its two bodies, if those are hard. One would be deep
    /// in the other by then, and the normal could point anywhere. If it still matters, the next sweep finds
    /// it again. Breaches are asked in the order of their times.
    fn is_aftermath(&self, breach: &Breach, first_times: &mut HashMap<[u32; 2], f64>) -> bool {
        let [a, b] = breach.site.bodies;
        let is_hard = |body: u32| {
            let instance = &self.world.bodies[body];
            instance.settings.skin.is_some()
                && (instance.rigid.is_some() || instance.settings.is_fixed)
        };
        is_hard(a)
            && is_hard(b)
            && breach.time
                > *first_times
                    .entry([a.min(b), a.max(b)])
                    .or_insert(breach.time)
                    + AT_ONCE
    }

    /// Gives a breach the next remedy, unless an earlier one of this round has settled it too.
    fn constrain(&mut self, breach: &Breach) {
        let (last, proposal) = (
            self.progress.remedies.get(&breach.site).copied(),
            &*self.proposal,
        );
        if breach.is_sheltered && last.is_none() {
            self.progress.remedies.insert(breach.site, Remedy::Wait);
            return;
        }
        let case = Case::new(breach, proposal, &self.world.bodies);
        let Some(stop) = case.stop() else { return };
        let is_projecting = self.progress.round >= IMPULSE_ROUNDS;
        if is_projecting {
            self.progress
                .projected
                .join(&proposal.numbers(&breach.site), proposal);
        }
        let role = if is_projecting {
            Role::Other
        } else {
            Role::Impulse
        };
        let friction = if is_projecting {
            0.0
        } else {
            friction_at(self.plan.materials, &breach.site, stop.weights)
        };
        let stop = Constraint::new(stop, role, friction, proposal)
            .filter(|_| stop.shortfall(proposal) > 0.0);
        match stop {
            // No plane keeps what turns apart for a whole step, so it is stopped anew wherever it meets.
            _ if !self.world.bodies.is_straight(breach.site.bodies) => {
                self.progress.remedies.insert(breach.site, Remedy::Stop);
                stop.into_iter()
                    .for_each(|stop| self.solver.add_and_relax(stop, self.proposal));
            }
            _ if last == Some(Remedy::Part) => {}
            Some(stop) if last < Some(Remedy::Stop) => {
                self.progress.remedies.insert(breach.site, Remedy::Stop);
                self.solver.add_and_relax(stop, self.proposal);
            }
            _ => {
                self.progress.remedies.insert(breach.site, Remedy::Part);
                case.part()
                    .into_iter()
                    .for_each(|demand| self.demand(demand));
            }
        }
    }

    fn demand(&mut self, demand: Demand) {
        if let Some(constraint) = Constraint::new(demand, Role::Other, 0.0, self.proposal) {
            self.solver.add_and_relax(constraint, self.proposal);
        }
    }

    fn move_zones(&mut self) {
        let is_out_of_sweeps = self.is_out_of_sweeps();
        let Progress { rigid, lost, .. } = &mut self.progress;
        lost.extend(rigid.move_all(self.proposal, is_out_of_sweeps));
        while !is_out_of_sweeps && crush::spread(rigid, &self.world.bodies, self.proposal) {
            rigid.move_all(self.proposal, false);
        }
        if rigid.iter().next().is_some() {
            self.solver.retire(|vertices| rigid.has_any(vertices));
        }
    }

    /// Makes rigid zones of the large patches that are crushed, if anything in them collides.
    fn gather_crushed(&mut self) -> Result<bool, Failure> {
        let patches = crush::patches(&self.world.bodies, self.proposal);
        if patches.is_empty() {
            return Ok(false);
        }
        patches
            .iter()
            .flatten()
            .for_each(|&vertex| self.proposal.suspect(vertex));
        self.proposal.commit(self.world);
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
            self.move_zones();
        }
        Ok(collides)
    }

    pub fn stats(&self) -> Stats {
        let pushing = self
            .solver
            .constraints
            .iter()
            .filter(|constraint| constraint.is_pushing());
        let count = |role: Role| {
            pushing
                .clone()
                .filter(|constraint| constraint.role == role)
                .count()
        };
        Stats {
            repulsions: count(Role::Repulsion),
            impulses: count(Role::Impulse),
            projected_zones: self.progress.projected.iter().count(),
            rigid_zones: self.progress.rigid.iter().count(),
            frozen_zones: self.progress.rigid.frozen_count(),
            held_back: self.progress.rigid.held_vertex_count(),
            sweeps: self.detector.sweeps,
            detection_time: self.detector.time,
        }
    }

    pub fn impulses(&self) -> impl Iterator<Item = Impulse<Site>> {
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

/// In order.
pub(super) fn sites<'a>(breaches: impl Iterator<Item = &'a Breach>) -> Vec<Site> {
    let mut sites = Vec::from_iter(breaches.map(|breach| breach.site));
    sites.sort_unstable_by_key(Site::order);
    sites
}
