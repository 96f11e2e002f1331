//! The motion of a rigid zone in each of its modes.

use super::rigid::{Anchor, RigidZone, Setting, Support};
use super::sets::{Zone, Zones};
use super::twist::{Inertia, Sample, Twist};
use crate::body::Bodies;
use crate::response::phase::ZoneMode;
use crate::response::solver::{Proposal, Vector};
use crate::response::tuning::SLIDE_PASSES;

impl Zones<RigidZone> {
    /// Moves the zones again whose members have been given other displacements, each in its mode.
    pub fn refit(&self, setting: &mut Setting) {
        for zone in self.iter() {
            if zone
                .members
                .iter()
                .any(|&dof| setting.proposal.is_changed(dof))
            {
                zone.try_mode(&zone.samples(setting.proposal), setting);
            }
        }
    }
}

impl Zone<RigidZone> {
    /// The members as they move now. Their masses are shares of the heaviest.
    pub(super) fn samples(&self, proposal: &Proposal) -> Vec<Sample> {
        let inverse_masses = self.members.iter().map(|&dof| proposal.inverse_mass(dof));
        let heaviest = inverse_masses.fold(f64::MAX, f64::min);
        let sample = |&dof: &u32| {
            let mass = heaviest / proposal.inverse_mass(dof);
            let mut sample = Sample::point(mass, proposal.start(dof), proposal.displacement(dof));
            if let Some(turn) = proposal.turn_of(dof) {
                sample.turn = proposal.displacement(turn);
                sample.inertia = proposal.inertia_per_mass(turn);
            }
            sample
        };
        self.members.iter().map(sample).collect()
    }

    /// Gives the members the motion of the zone's mode. Returns false if that is too large a correction,
    /// or goes through a support. The last modes never fail.
    pub(super) fn try_mode(&self, samples: &[Sample], setting: &mut Setting) -> bool {
        let proposal = &mut *setting.proposal;
        let state = &self.state;
        let is_supported = match state.mode {
            ZoneMode::Turn => self.steer(Twist::fit(samples), samples, proposal, setting.bodies),
            ZoneMode::Slide => {
                let sliding = Twist::sliding(Twist::fit(samples).0.translation);
                self.steer(sliding, samples, proposal, setting.bodies)
            }
            ZoneMode::Follow | ZoneMode::Hang => {
                let leading = state
                    .anchors
                    .iter()
                    .filter(|own| own.is_pin || state.mode == ZoneMode::Follow);
                let anchors = Vec::from_iter(leading.map(|anchor| anchor.sample));
                !anchors.is_empty() && {
                    self.place(&Twist::follow(&anchors), samples, proposal);
                    true
                }
            }
            ZoneMode::Ride => {
                self.ride(samples, setting);
                return true;
            }
            ZoneMode::Stand => {
                self.place(&Twist::default(), samples, proposal);
                return true;
            }
            ZoneMode::Release => return true,
        };
        is_supported && self.is_gentle(setting)
    }

    fn is_gentle(&self, setting: &mut Setting) -> bool {
        let Setting {
            proposal,
            islands,
            bodies,
            ..
        } = setting;
        self.members
            .iter()
            .all(|&dof| islands.excess(dof, proposal, bodies).is_none())
    }

    /// Goes where the members were asked to, on average, and along the leading obstacle. If even that is
    /// too large a correction, it goes with that obstacle.
    fn ride(&self, samples: &[Sample], setting: &mut Setting) {
        let proposal = &mut *setting.proposal;
        let leader = self.leader(proposal, setting.bodies);
        let translation = match leader {
            Some(_) => self.mean_asked(proposal),
            None => Twist::fit(samples).0.translation,
        };
        let sliding = Twist::sliding(translation);
        self.steer(sliding, samples, proposal, setting.bodies);
        if !self.is_gentle(setting) {
            let translation = match leader {
                Some(anchor) => anchor.sample.displacement,
                None => setting
                    .islands
                    .safe_displacement(self.members[0], setting.proposal),
            };
            let (sliding, _) = Twist::sliding(translation);
            self.place(&sliding, samples, setting.proposal);
        }
    }

    fn mean_asked(&self, proposal: &Proposal) -> Vector {
        let count = self.members.len() as f64;
        self.members
            .iter()
            .map(|&dof| proposal.asked(dof) / count)
            .sum()
    }

    /// The anchor that a pinched zone stays with: a fixed one, or else the one that moves most like it.
    fn leader(&self, proposal: &Proposal, bodies: &Bodies) -> Option<&Anchor> {
        let asked = self.mean_asked(proposal);
        self.state.anchors.iter().min_by_key(|anchor| {
            let difference = (anchor.sample.displacement - asked).norm();
            (
                !bodies[anchor.owner[0]].settings.is_fixed(),
                difference.to_bits(),
            )
        })
    }

    /// The supports that it steers clear of. In a pinch those are its leader's, and all fixed ones.
    fn heeded_supports<'a>(
        &'a self,
        proposal: &Proposal,
        bodies: &'a Bodies,
    ) -> impl Iterator<Item = &'a Support> + use<'a> {
        let is_pinched = self.state.mode == ZoneMode::Ride;
        let leader = is_pinched.then(|| self.leader(proposal, bodies)).flatten();
        self.state.supports.iter().filter(move |support| {
            leader.is_none_or(|leader| leader.owner[0] == support.obstacle)
                || bodies[support.obstacle].settings.is_fixed()
        })
    }

    /// Places the zone by a twist that is first changed to satisfy the supports, as impulses would change
    /// that of a rigid body. Returns false if it still goes through one.
    fn steer(
        &self,
        (mut twist, inertia): (Twist, Inertia),
        samples: &[Sample],
        proposal: &mut Proposal,
        bodies: &Bodies,
    ) -> bool {
        let supports = Vec::from_iter(self.heeded_supports(proposal, bodies));
        self.place(&twist, samples, proposal);
        // A turn is not linear in its spin, so the first answer leaves a little for a second.
        for _ in 0..2 {
            // Each support as `push · Δtranslation + moment · Δspin ≥ shortfall`.
            let rows = Vec::from_iter(supports.iter().map(|Support { row, weight, .. }| {
                let points = proposal.dofs(&row.pair).into_iter().zip(row.weights);
                let arms = points
                    .filter(|&(dof, _)| proposal.is_free(dof))
                    .map(|(dof, weight)| (proposal.start(dof) - twist.centre) * weight);
                let levers = row
                    .levers
                    .iter()
                    .flatten()
                    .filter(|lever| proposal.is_free(lever.turn));
                let arm: Vector = arms.chain(levers.map(|lever| lever.arm)).sum();
                let (push, moment) = (row.normal * *weight, arm.cross(&row.normal));
                (
                    push,
                    moment,
                    inertia.turn_by(moment),
                    row.shortfall(proposal),
                )
            }));
            let (mut translation, mut spin) = (Vector::zeros(), Vector::zeros());
            for _ in 0..SLIDE_PASSES {
                let before = (translation, spin);
                for (push, moment, turn, shortfall) in &rows {
                    let lacking = shortfall - push.dot(&translation) - moment.dot(&spin);
                    if lacking > 0.0 {
                        let impulse = lacking / (push.norm_squared() + moment.dot(turn));
                        translation += push * impulse;
                        spin += turn * impulse;
                    }
                }
                if (translation, spin) == before {
                    break;
                }
            }
            if translation == Vector::zeros() && spin == Vector::zeros() {
                break;
            }
            twist.translation += translation;
            twist.spin += spin;
            self.place(&twist, samples, proposal);
        }
        supports
            .iter()
            .all(|Support { row, .. }| row.shortfall(proposal) <= row.scale)
    }

    fn place(&self, twist: &Twist, samples: &[Sample], proposal: &mut Proposal) {
        for (&dof, sample) in self.members.iter().zip(samples) {
            proposal.set_displacement(dof, twist.displacement_at(sample.position));
            if let Some(turn) = proposal.turn_of(dof) {
                let own = match sample.inertia {
                    Some(_) => twist.turn(),
                    // Impulses cannot turn this body, so it keeps its own turn for as long as it can.
                    None if self.state.mode == ZoneMode::Turn => sample.turn,
                    None => Vector::zeros(),
                };
                proposal.set_displacement(turn, own);
            }
        }
    }
}
