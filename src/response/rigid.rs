//! The last stage: an impact zone that still collides moves as one rigid body.
//!
//! On straight paths to a rigid image the zone is always an invertible affine image of its start,
//! so in real arithmetic nothing inside it can meet. Each time that it collides without growing, it
//! takes the next [`Gait`]. So this stage ends.

use super::breach::Breach;
use super::constraint::{Demand, LEAST_FREE_WEIGHT};
use super::outcome::Impulse;
use super::proposal::{Proposal, Vector};
use super::remedy::Case;
use super::twist::{Sample, Twist};
use super::zones::{Merge, Zone, Zones};
use crate::point::position;
use crate::sweep::{Bodies, Site};

/// How often a zone may find a new way to slide, and the passes over its supports for each.
const MOST_SLIDES: u8 = 3;
const SLIDE_PASSES: usize = 32;

/// How a zone moves.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gait {
    /// With its own linear and angular momentum.
    #[default]
    Turn,
    /// Without turning, which brings its parts closer halfway, and along the obstacles that it meets.
    Slide(u8),
    /// With the scripted vertices that it meets.
    Follow,
    /// Not at all.
    Freeze,
    /// Not at all, since the budget of sweeps is spent.
    Hold,
}

#[derive(Default)]
pub(super) struct Rigid {
    gait: Gait,
    /// The vertices that it meets and cannot move.
    anchors: Vec<Sample>,
    /// What those ask of it, each with the sum of the weights of its own vertices.
    supports: Vec<(Demand, f64)>,
    /// The momentum that they have given it.
    received: Vector,
    /// The breaches of this round.
    breaches: Vec<Breach>,
    has_new_support: bool,
}

impl Merge for Rigid {
    fn merge(&mut self, other: Self) {
        self.gait = self.gait.max(other.gait);
        self.anchors.extend(other.anchors);
        self.supports.extend(other.supports);
        self.received += other.received;
        self.breaches.extend(other.breaches);
    }
}

impl Zones<Rigid> {
    /// Puts a breach with a free vertex in a zone.
    pub fn take(&mut self, breach: &Breach, proposal: &Proposal, bodies: &Bodies) {
        let vertices = proposal.numbers(&breach.site);
        let Some(Zone { state, .. }) = self.join(&vertices, proposal) else {
            return;
        };
        state.breaches.push(*breach);
        if vertices.iter().all(|&vertex| proposal.is_free(vertex)) {
            return;
        }
        let points = bodies.tracks(&breach.site).into_iter().zip(vertices);
        let anchors = points.filter(|&(_, vertex)| !proposal.is_free(vertex));
        state.anchors.extend(anchors.map(|(track, _)| Sample {
            mass: 1.0,
            position: position(&track, 0).into(),
            displacement: Vector::from(position(&track, 1)) - Vector::from(position(&track, 0)),
        }));
        if let Some(demand) = Case::new(breach, proposal, bodies).stop() {
            let own = (0..4).filter(|&point| proposal.is_free(vertices[point]));
            let weight: f64 = own.map(|point| demand.weights[point]).sum();
            if weight.abs() >= LEAST_FREE_WEIGHT {
                state.supports.push((demand, weight));
                state.has_new_support = true;
            }
        }
    }

    /// Moves the zones that have grown or collided. Gives the sites that no motion can keep clear.
    pub fn move_all(&mut self, proposal: &mut Proposal, is_out_of_sweeps: bool) -> Vec<Site> {
        let mut lost = Vec::new();
        for zone in self
            .iter_mut()
            .filter(|zone| zone.has_grown || !zone.state.breaches.is_empty())
        {
            if is_out_of_sweeps && zone.state.gait < Gait::Freeze {
                zone.state.gait = Gait::Hold;
            } else if !zone.has_grown {
                zone.change_gait(proposal, &mut lost);
            }
            zone.state.breaches.clear();
            (zone.has_grown, zone.state.has_new_support) = (false, false);
            zone.advance(proposal);
        }
        lost
    }

    pub fn frozen_count(&self) -> usize {
        self.iter()
            .filter(|zone| zone.state.gait == Gait::Freeze)
            .count()
    }

    pub fn held_vertex_count(&self) -> usize {
        let held = self.iter().filter(|zone| zone.state.gait == Gait::Hold);
        held.map(|zone| zone.members.len()).sum()
    }

    /// What obstacles have done to each zone, in equal shares among its supports.
    pub fn impulses(&self) -> impl Iterator<Item = Impulse<Site>> {
        self.iter().flat_map(|Zone { state, .. }| {
            let share = state.received / state.supports.len() as f64;
            let supports = state.supports.iter();
            supports.map(move |(demand, weight)| demand.impulse(share / *weight))
        })
    }
}

impl Zone<Rigid> {
    fn change_gait(&mut self, proposal: &mut Proposal, lost: &mut Vec<Site>) {
        let state = &mut self.state;
        state.gait = match state.gait {
            Gait::Turn => Gait::Slide(0),
            Gait::Slide(tries) if state.has_new_support && tries < MOST_SLIDES => {
                Gait::Slide(tries + 1)
            }
            // Thickness is given up before motion is.
            gait if state.breaches.iter().any(|breach| breach.is_thick)
                && !(gait < Gait::Follow && state.is_at_rest()) =>
            {
                self.members
                    .iter()
                    .for_each(|&vertex| proposal.squeeze(vertex));
                gait
            }
            Gait::Slide(_) if !state.anchors.is_empty() => Gait::Follow,
            Gait::Slide(_) | Gait::Follow => Gait::Freeze,
            gait @ (Gait::Freeze | Gait::Hold) => {
                lost.extend(state.breaches.iter().map(|breach| breach.site));
                gait
            }
        };
    }

    fn advance(&mut self, proposal: &mut Proposal) {
        let inverse_masses = self
            .members
            .iter()
            .map(|&vertex| proposal.inverse_mass(vertex));
        let heaviest = inverse_masses.fold(f64::MAX, f64::min);
        let sample = |&vertex: &u32| Sample {
            mass: heaviest / proposal.inverse_mass(vertex),
            position: proposal.origin(vertex),
            displacement: proposal.displacement(vertex),
        };
        let (samples, state) = (
            Vec::from_iter(self.members.iter().map(sample)),
            &mut self.state,
        );
        let twist = match state.gait {
            Gait::Turn if state.anchors.is_empty() => Twist::fit(&samples),
            Gait::Turn | Gait::Slide(_) => Twist {
                translation: state.slide(Twist::fit(&samples).translation, proposal),
                ..Twist::default()
            },
            Gait::Follow => Twist::follow(&state.anchors),
            Gait::Freeze | Gait::Hold => Twist::default(),
        };
        for (&vertex, sample) in self.members.iter().zip(samples) {
            let displacement = twist.displacement_at(sample.position);
            if !state.supports.is_empty() {
                state.received +=
                    (displacement - sample.displacement) / proposal.inverse_mass(vertex);
            }
            proposal.set_displacement(vertex, displacement);
            // A rigid body's points would turn on arcs, where the rest of the zone takes chords.
            if let Some(turn) = proposal.turn_of(vertex) {
                proposal.set_displacement(turn, Vector::zeros());
            }
        }
    }
}

impl Rigid {
    /// Whether it has anchors and none of them moves. Following those keeps every distance.
    fn is_at_rest(&self) -> bool {
        !self.anchors.is_empty()
            && self
                .anchors
                .iter()
                .all(|anchor| anchor.displacement == Vector::zeros())
    }

    /// Changes a translation until it meets the supports, if it can.
    fn slide(&self, mut translation: Vector, proposal: &Proposal) -> Vector {
        // Each support as `direction · translation ≥ least`.
        let planes = Vec::from_iter(self.supports.iter().map(|(demand, weight)| {
            let points = proposal
                .numbers(&demand.site)
                .into_iter()
                .zip(demand.weights);
            let anchors = points.filter(|&(vertex, _)| !proposal.is_free(vertex));
            let levers = demand
                .levers
                .iter()
                .flatten()
                .filter(|lever| !proposal.is_free(lever.turn));
            let motion: Vector = anchors
                .map(|(vertex, weight)| proposal.displacement(vertex) * weight)
                .chain(levers.map(|lever| proposal.displacement(lever.turn).cross(&lever.arm)))
                .sum();
            (
                demand.normal * weight.signum(),
                (demand.least - motion.dot(&demand.normal)) / weight.abs(),
            )
        }));
        for (direction, least) in planes.iter().cycle().take(SLIDE_PASSES * planes.len()) {
            translation += direction * (least - direction.dot(&translation)).max(0.0);
        }
        translation
    }
}
