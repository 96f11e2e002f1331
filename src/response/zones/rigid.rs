//! An impact zone that still collides moves as one rigid body.
//!
//! Its vertices go on straight lines to a rigid image of their start. On the way the zone is always
//! an invertible affine image of its start, so in real arithmetic nothing inside it can meet. Each
//! time that it collides it either grows or takes its next [`ZoneMode`]. Both can happen only so
//! often, so the rounds end.

use super::sets::{Merge, Zone, Zones};
use super::twist::Sample;
use crate::body::{Bodies, PrimitivePair};
use crate::point::position;
use crate::response::islands::Islands;
use crate::response::outcome::Impulse;
use crate::response::phase::{ZoneFallback, ZoneMode, ZoneTrouble};
use crate::response::rows::RowBuilder;
use crate::response::solver::{Proposal, Row, Vector};
use crate::response::tuning::LEAST_FREE_WEIGHT;
use crate::response::violation::Violation;

/// What a zone moves in.
pub(crate) struct Setting<'a> {
    pub proposal: &'a mut Proposal,
    pub islands: &'a mut Islands,
    pub bodies: &'a Bodies,
    pub may_let_go: bool,
}

/// A pinned, scripted or fixed point that a zone has met.
#[derive(Clone)]
pub(super) struct Anchor {
    /// Its body and its vertex.
    pub owner: [u32; 2],

    pub sample: Sample,
    /// An edge joins it to the zone.
    pub is_pin: bool,
}

/// A row that keeps a zone off an obstacle.
#[derive(Clone)]
pub(super) struct Support {
    pub row: Row,
    /// The sum of the weights of the zone's own points.
    pub weight: f64,
    pub obstacle: u32,
    is_thick: bool,
}

#[derive(Clone, Default)]
pub(crate) struct RigidZone {
    pub(super) mode: ZoneMode,

    pub(super) anchors: Vec<Anchor>,
    pub(super) supports: Vec<Support>,
    /// The momentum that they have given it.
    pub(super) received: Vector,
    /// The violations of this round, each with the mode that has [failed](Zones::failed_mode) there.
    violations: Vec<(Violation, Option<ZoneMode>)>,
}

impl Merge for RigidZone {
    fn merge(&mut self, other: Self) {
        self.mode = self.mode.max(other.mode);
        self.anchors.extend(other.anchors);
        self.supports.extend(other.supports);
        self.received += other.received;
        self.violations.extend(other.violations);
    }
}

impl Zones<RigidZone> {
    /// The mode of the zone that all free points of a violation are in, if they are in one. Growing cannot mend
    /// such a violation. Ask before any violation of the round is taken.
    pub fn failed_mode(&self, violation: &Violation, proposal: &Proposal) -> Option<ZoneMode> {
        let dofs = proposal.dofs(&violation.pair).into_iter();
        let mut free = dofs.filter(|&dof| proposal.is_free(dof));
        let first = free.next()?;
        let mode = self.zone_with(first)?.state.mode;
        free.all(|dof| self.index_of(dof) == self.index_of(first))
            .then_some(mode)
    }

    /// Puts the free points of a violation into one zone, and notes what that has run into.
    pub fn take(
        &mut self,
        violation: &Violation,
        failed: Option<ZoneMode>,
        proposal: &Proposal,
        bodies: &Bodies,
    ) {
        let (pair, dofs) = (&violation.pair, proposal.dofs(&violation.pair));
        let Some(Zone { state, .. }) = self.join(&dofs, proposal) else {
            return;
        };
        state.violations.push((*violation, failed));
        let anchored = (0..4).filter(|&point| !proposal.is_free(dofs[point]));
        let owners = anchored.clone().map(|point| pair.body_of(point));
        let Some(obstacle) = owners.min_by_key(|&body| bodies[body].settings.is_dynamic()) else {
            return;
        };
        for point in anchored {
            state.add_anchor(
                [pair.body_of(point), pair.indices.vertices[point]],
                false,
                bodies,
            );
        }
        if let Some(row) = RowBuilder::new(violation, proposal, bodies).stop() {
            let own = (0..4).filter(|&point| proposal.is_free(dofs[point]));
            let weight: f64 = own.map(|point| row.weights[point]).sum();
            if weight.abs() >= LEAST_FREE_WEIGHT {
                state.supports.push(Support {
                    row,
                    weight,
                    obstacle,
                    is_thick: violation.distances.is_thick,
                });
            }
        }
    }

    /// Moves the zones that have grown or collided. Returns the pairs that they cannot keep clear.
    pub fn move_all(&mut self, setting: &mut Setting) -> Vec<PrimitivePair> {
        let mut let_go = Vec::new();
        for zone in self.iter_mut().filter(|zone| zone.is_in_trouble()) {
            // A zone's own motion changes as it grows, so it may yet succeed. One that it is given does not.
            let is_hopeful = zone.has_grown && zone.state.mode < ZoneMode::Follow;
            let has_failed = !is_hopeful && zone.failures().next().is_some();
            let lets_go = has_failed && !zone.fall_back(zone.trouble(setting), setting.proposal);
            if lets_go {
                let_go.extend(zone.failures().map(|violation| violation.pair));
            }
            if zone.has_grown {
                zone.advance(setting);
            }
            zone.has_grown = false;

            zone.state.violations.clear();
        }
        let_go
    }

    /// Dissolves the zones that are released, and returns their members.
    pub fn take_released(&mut self) -> Vec<u32> {
        self.dissolve(|zone| zone.state.mode == ZoneMode::Release)
    }

    pub fn frozen_count(&self) -> usize {
        let is_frozen = |mode| matches!(mode, ZoneMode::Ride | ZoneMode::Hang | ZoneMode::Stand);
        self.iter()
            .filter(|zone| is_frozen(zone.state.mode))
            .count()
    }

    /// The members of the zones that have grown or collided since they last moved.
    pub fn in_trouble(&self) -> impl Iterator<Item = u32> {
        let troubled = self.iter().filter(|zone| zone.is_in_trouble());
        troubled.flat_map(|zone| &zone.members).copied()
    }

    /// Whether some zone stands still although it has met nothing that does.
    pub fn has_forced_stop(&self) -> bool {
        let moves = |anchor: &Anchor| anchor.sample.displacement != Vector::zeros();
        self.iter().any(|Zone { state, .. }| {
            state.mode == ZoneMode::Stand && state.anchors.iter().all(moves)
        })
    }

    /// What obstacles have done to each zone, in equal shares among its supports.
    pub fn impulses(&self) -> impl Iterator<Item = Impulse<PrimitivePair>> {
        self.iter().flat_map(|Zone { state, .. }| {
            let share = state.received / state.supports.len() as f64;
            let supports = state.supports.iter();
            supports.map(move |support| support.row.impulse(share / support.weight))
        })
    }
}

impl RigidZone {
    pub(super) fn add_anchor(&mut self, [body, vertex]: [u32; 2], is_pin: bool, bodies: &Bodies) {
        let trajectory = bodies[body].trajectory(vertex);
        let [start, end] = [0, 1].map(|frame| Vector::from(position(&trajectory, frame)));
        let sample = Sample::point(1.0, start, end - start);
        self.anchors.push(Anchor {
            owner: [body, vertex],
            sample,
            is_pin,
        });
    }
}

impl Zone<RigidZone> {
    pub(super) fn is_in_trouble(&self) -> bool {
        self.has_grown || !self.state.violations.is_empty()
    }

    /// Has the zone moved in this mode, whatever it has run into.
    pub(super) fn set_mode(&mut self, mode: ZoneMode) {
        (self.state.mode, self.has_grown) = (mode, true);
    }

    /// The violations that its present mode has caused among the members that it had.
    fn failures(&self) -> impl Iterator<Item = &Violation> {
        let failures = self
            .state
            .violations
            .iter()
            .filter(|own| own.1 == Some(self.state.mode));
        failures.map(|(violation, _)| violation)
    }

    fn trouble(&self, setting: &Setting) -> ZoneTrouble {
        let (state, proposal) = (&self.state, &*setting.proposal);
        let is_with_scripted = |violation: &Violation| {
            let (pair, dofs) = (violation.pair, proposal.dofs(&violation.pair));
            let is_fixed = |body: u32| setting.bodies[body].settings.is_fixed();
            !pair.bodies.into_iter().any(is_fixed) && dofs.iter().any(|&dof| !proposal.is_free(dof))
        };

        let displacements = state
            .anchors
            .iter()
            .map(|anchor| anchor.sample.displacement);
        let first = displacements.clone().next();
        // Scripted points that move together still have displacements that differ by their roundings.
        let rounding = 2.0 * proposal.rounding_of(self.members[0]);
        ZoneTrouble {
            is_thick: self.failures().any(|own| own.distances.is_thick),
            can_rest: first.is_some_and(|first| {
                displacements
                    .clone()
                    .all(|other| (other - first).amax() <= rounding)
            }),
            may_let_go: setting.may_let_go && self.failures().all(is_with_scripted),
            has_scripted_motion: setting.islands.is_driven(self.members[0], proposal),
        }
    }

    /// Takes the next fall-back. Returns false if that is to let go.
    fn fall_back(&mut self, trouble: ZoneTrouble, proposal: &mut Proposal) -> bool {
        match self.state.mode.next(trouble) {
            ZoneFallback::Move(mode) => self.set_mode(mode),
            ZoneFallback::Squeeze => {
                self.members.iter().for_each(|&dof| proposal.squeeze(dof));
                self.state.supports.retain(|support| !support.is_thick);
                self.set_mode(self.state.mode.min(ZoneMode::Slide));
            }
            ZoneFallback::LetGo => return false,
        }
        true
    }

    /// Moves the zone in its mode. One that is sure to fail is passed over without a sweep.
    fn advance(&mut self, setting: &mut Setting) {
        let samples = self.samples(setting.proposal);
        while !self.try_mode(&samples, setting) {
            let trouble = ZoneTrouble {
                is_thick: self.state.supports.iter().any(|support| support.is_thick),
                ..self.trouble(setting)
            };
            self.fall_back(trouble, setting.proposal);
        }
        let proposal = &mut *setting.proposal;
        let is_pinched = self.state.mode >= ZoneMode::Ride
            && setting.islands.is_driven(self.members[0], proposal);
        for (&dof, sample) in self.members.iter().zip(samples) {
            if !self.state.supports.is_empty() {
                let change = proposal.displacement(dof) - sample.displacement;
                self.state.received += change / proposal.inverse_mass(dof);
            }
            if is_pinched {
                proposal.squeeze(dof);
            }
        }
    }
}
