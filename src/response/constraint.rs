//! One contact, and the impulse that satisfies it. Every stage but the last is built from these.

use super::proposal::{Proposal, Vector};
use crate::contact::Contact;
use crate::mesh::Pair;

/// Free vertices that carry less of the contact than this would be flung away by the leverage.
const LEAST_FREE_WEIGHT: f64 = 0.01;

/// Asks that two points move apart along `normal` by at least `least_separation`.
#[derive(Clone)]
pub(super) struct Constraint {
    vertices: [u32; 4],
    /// Signed, with a sum of zero, which is what keeps momentum.
    weights: [f64; 4],
    normal: Vector,
    least_separation: f64,
    friction: f64,
    effective_mass: f64,
    normal_impulse: f64,
    friction_impulse: Vector,
}

impl Constraint {
    /// `None` if free vertices have next to no say in the contact.
    pub fn new(
        proposal: &Proposal,
        vertices: [u32; 4],
        weights: [f64; 4],
        normal: Vector,
        least_separation: f64,
    ) -> Option<Self> {
        let (mut compliance, mut free_weight) = (0.0, 0.0);
        for (vertex, weight) in vertices.into_iter().zip(weights) {
            if proposal.is_free(vertex) {
                compliance += weight * weight * proposal.inverse_mass(vertex);
                free_weight += weight.abs();
            }
        }
        (free_weight >= LEAST_FREE_WEIGHT).then(|| Self {
            vertices,
            weights,
            normal,
            least_separation,
            friction: 0.0,
            effective_mass: compliance.recip(),
            normal_impulse: 0.0,
            friction_impulse: Vector::zeros(),
        })
    }

    /// Stops a colliding pair's motion along the normal at `time`, whichever way that points.
    pub fn inelastic(proposal: &Proposal, pair: Pair, time: f64) -> Option<Self> {
        let mut constraint = Self::at(proposal, pair, &proposal.contact(pair, time), 0.0)?;
        if constraint.relative_motion(proposal).dot(&constraint.normal) > 0.0 {
            constraint.normal = -constraint.normal;
        }
        Some(constraint)
    }

    pub fn at(proposal: &Proposal, pair: Pair, contact: &Contact, separation: f64) -> Option<Self> {
        let (weights, normal) = (contact.weights(), contact.normal().into());
        Self::new(proposal, pair.vertices(), weights, normal, separation)
    }

    pub fn with_friction(mut self, proposal: &Proposal) -> Self {
        self.friction = proposal.friction(self.vertices, self.weights);
        self
    }

    pub fn is_pushing(&self) -> bool {
        self.normal_impulse > 0.0
    }

    /// One step of projected Gauss-Seidel. Returns how far it changed the relative motion, squared.
    ///
    /// The total impulse is clamped, not the increment, so a later step can take back what a
    /// neighbouring contact has made needless.
    pub fn relax(&mut self, proposal: &mut Proposal) -> f64 {
        let relative = self.relative_motion(proposal);
        let separation = relative.dot(&self.normal);
        let wanted = (self.least_separation - separation) * self.effective_mass;
        let normal_impulse = (self.normal_impulse + wanted).max(0.0);
        if normal_impulse == 0.0 && !self.is_pushing() {
            return 0.0;
        }

        let sliding = relative - self.normal * separation;
        let sticking_impulse = self.friction_impulse - sliding * self.effective_mass;
        let friction_impulse = sticking_impulse.cap_magnitude(self.friction * normal_impulse);

        let impulse = self.normal * (normal_impulse - self.normal_impulse)
            + (friction_impulse - self.friction_impulse);
        (self.normal_impulse, self.friction_impulse) = (normal_impulse, friction_impulse);
        for (vertex, weight) in self.vertices.into_iter().zip(self.weights) {
            if weight != 0.0 {
                let change = impulse * (weight * proposal.inverse_mass(vertex));
                proposal.set_displacement(vertex, proposal.displacement(vertex) + change);
            }
        }
        impulse.norm_squared() / self.effective_mass.powi(2)
    }

    fn relative_motion(&self, proposal: &Proposal) -> Vector {
        let term = |i: usize| proposal.displacement(self.vertices[i]) * self.weights[i];
        term(0) + term(1) + term(2) + term(3)
    }
}

/// Relaxes all constraints in turn, until a pass changes a thousandth of what the first did.
pub(super) fn solve(constraints: &mut [Constraint], proposal: &mut Proposal, most_passes: usize) {
    let mut first_change = None;
    for _ in 0..most_passes {
        let changes = constraints.iter_mut().map(|c| c.relax(proposal));
        let squared_change = changes.fold(0.0, f64::max);
        if squared_change <= 1e-6 * *first_change.get_or_insert(squared_change) {
            break;
        }
    }
}
