//! An impact zone that still collides moves as one rigid body.
//!
//! Its vertices go on straight lines to a rigid image of their start. On the way the zone is always
//! an invertible affine image of its start, so in real arithmetic nothing inside it can meet. Each
//! time that it collides it either grows or takes its next [`ZoneMode`]. Both can happen only so
//! often, so the rounds end.

use super::sets::{Merge, Zone, Zones};
use super::twist::{Sample, Twist};
use crate::body::{Bodies, PrimitivePair};
use crate::point::position;
use crate::response::outcome::Impulse;
use crate::response::phase::{ZoneFallback, ZoneMode, ZoneTrouble};
use crate::response::rows::RowBuilder;
use crate::response::solver::{Proposal, Row, Vector};
use crate::response::tuning::{LEAST_FREE_WEIGHT, SLIDE_PASSES};
use crate::response::violation::Violation;

#[derive(Default)]
pub(crate) struct RigidZone {
    mode: ZoneMode,
    /// The pinned, scripted or fixed points that it has met.
    anchors: Vec<Sample>,
    /// The rows that keep it off those, each with the sum of the weights of the zone's own points.
    supports: Vec<(Row, f64)>,
    /// The momentum that they have given it.
    received: Vector,
    /// The violations of this round.
    violations: Vec<Violation>,
    has_new_support: bool,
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
    /// Puts the free points of a violation into one zone, and notes what that has run into.
    pub fn take(&mut self, violation: &Violation, proposal: &Proposal, bodies: &Bodies) {
        let dofs = proposal.dofs(&violation.pair);
        let Some(Zone { state, .. }) = self.join(&dofs, proposal) else {
            return;
        };
        state.violations.push(*violation);
        if dofs.iter().all(|&dof| proposal.is_free(dof)) {
            return;
        }
        let points = bodies.trajectories(&violation.pair).into_iter().zip(dofs);
        let anchors = points.filter(|&(_, dof)| !proposal.is_free(dof));
        state.anchors.extend(anchors.map(|(trajectory, _)| Sample {
            mass: 1.0,
            position: position(&trajectory, 0).into(),
            displacement: Vector::from(position(&trajectory, 1))
                - Vector::from(position(&trajectory, 0)),
        }));
        if let Some(row) = RowBuilder::new(violation, proposal, bodies).stop() {
            let own = (0..4).filter(|&point| proposal.is_free(dofs[point]));
            let weight: f64 = own.map(|point| row.weights[point]).sum();
            if weight.abs() >= LEAST_FREE_WEIGHT {
                state.supports.push((row, weight));
                state.has_new_support = true;
            }
        }
    }

    /// Moves the zones that have grown or collided. With `holds_back`, they stay at their start.
    /// Returns the pairs that no motion can keep clear.
    pub fn move_all(&mut self, proposal: &mut Proposal, holds_back: bool) -> Vec<PrimitivePair> {
        let mut let_go = Vec::new();
        for zone in self
            .iter_mut()
            .filter(|zone| zone.has_grown || !zone.state.violations.is_empty())
        {
            if holds_back && zone.state.mode < ZoneMode::Freeze {
                zone.state.mode = ZoneMode::Hold;
            } else if !zone.has_grown {
                zone.change_mode(proposal, &mut let_go);
            }
            zone.state.violations.clear();
            (zone.has_grown, zone.state.has_new_support) = (false, false);
            zone.advance(proposal);
        }
        let_go
    }

    pub fn frozen_count(&self) -> usize {
        self.iter()
            .filter(|zone| zone.state.mode == ZoneMode::Freeze)
            .count()
    }

    pub fn held_vertex_count(&self) -> usize {
        let held = self.iter().filter(|zone| zone.state.mode == ZoneMode::Hold);
        held.map(|zone| zone.members.len()).sum()
    }

    /// What obstacles have done to each zone, in equal shares among its supports.
    pub fn impulses(&self) -> impl Iterator<Item = Impulse<PrimitivePair>> {
        self.iter().flat_map(|Zone { state, .. }| {
            let share = state.received / state.supports.len() as f64;
            let supports = state.supports.iter();
            supports.map(move |(row, weight)| row.impulse(share / *weight))
        })
    }
}

impl Zone<RigidZone> {
    fn change_mode(&mut self, proposal: &mut Proposal, let_go: &mut Vec<PrimitivePair>) {
        let state = &mut self.state;
        let trouble = ZoneTrouble {
            has_new_support: state.has_new_support,
            is_thick: state
                .violations
                .iter()
                .any(|violation| violation.distances.is_thick),
            has_anchors: !state.anchors.is_empty(),
            has_moving_anchors: state
                .anchors
                .iter()
                .any(|anchor| anchor.displacement != Vector::zeros()),
        };
        match state.mode.next(&trouble) {
            ZoneFallback::Move(mode) => state.mode = mode,
            ZoneFallback::Squeeze => self.members.iter().for_each(|&dof| proposal.squeeze(dof)),
            ZoneFallback::LetGo => {
                let_go.extend(state.violations.iter().map(|violation| violation.pair))
            }
        }
    }

    /// Sets the members' displacements to the rigid motion of the zone's mode.
    fn advance(&mut self, proposal: &mut Proposal) {
        let inverse_masses = self.members.iter().map(|&dof| proposal.inverse_mass(dof));
        let heaviest = inverse_masses.fold(f64::MAX, f64::min);
        let sample = |&dof: &u32| Sample {
            mass: heaviest / proposal.inverse_mass(dof),
            position: proposal.start(dof),
            displacement: proposal.displacement(dof),
        };
        let (samples, state) = (
            Vec::from_iter(self.members.iter().map(sample)),
            &mut self.state,
        );
        let twist = match state.mode {
            ZoneMode::Turn if state.anchors.is_empty() => Twist::fit(&samples),
            ZoneMode::Turn | ZoneMode::Slide(_) => Twist {
                translation: state.slide(Twist::fit(&samples).translation, proposal),
                ..Twist::default()
            },
            ZoneMode::Follow => Twist::follow(&state.anchors),
            ZoneMode::Freeze | ZoneMode::Hold => Twist::default(),
        };
        for (&dof, sample) in self.members.iter().zip(samples) {
            let displacement = twist.displacement_at(sample.position);
            if !state.supports.is_empty() {
                state.received += (displacement - sample.displacement) / proposal.inverse_mass(dof);
            }
            proposal.set_displacement(dof, displacement);
            // A rigid body cannot turn with the zone: its points would move on arcs while the rest of the
            // zone moves on chords, and the two could meet.
            if let Some(turn) = proposal.turn_of(dof) {
                proposal.set_displacement(turn, Vector::zeros());
            }
        }
    }
}

impl RigidZone {
    /// Changes a translation until it satisfies every support, if one can, by projecting onto each
    /// in turn.
    fn slide(&self, mut translation: Vector, proposal: &Proposal) -> Vector {
        // Each support as `direction · translation ≥ least`.
        let planes = Vec::from_iter(self.supports.iter().map(|(row, weight)| {
            let points = proposal.dofs(&row.pair).into_iter().zip(row.weights);
            let anchors = points.filter(|&(dof, _)| !proposal.is_free(dof));
            let levers = row
                .levers
                .iter()
                .flatten()
                .filter(|lever| !proposal.is_free(lever.turn));
            let motion: Vector = anchors
                .map(|(dof, weight)| proposal.displacement(dof) * weight)
                .chain(levers.map(|lever| proposal.displacement(lever.turn).cross(&lever.arm)))
                .sum();
            (
                row.normal * weight.signum(),
                (row.rhs.wanted - motion.dot(&row.normal)) / weight.abs(),
            )
        }));
        for (direction, least) in planes.iter().cycle().take(SLIDE_PASSES * planes.len()) {
            translation += direction * (least - direction.dot(&translation)).max(0.0);
        }
        translation
    }
}
