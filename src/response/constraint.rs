//! One contact, and the push that satisfies it. Every stage but the rigid one is built from these.
//!
//! Pushes are lengths: they say how far the contact's two points are moved apart. So no mass, however
//! large or small, can make them overflow.

use super::outcome::Impulse;
use super::proposal::{Proposal, Vector};
use super::spin::Lever;
use crate::course::Course;
use crate::sweep::Site;

/// Free vertices that carry less of the contact than this would be flung away by the leverage.
pub(super) const LEAST_FREE_WEIGHT: f64 = 0.01;

/// A change of less than this share of a contact's scale is not passed on to its neighbours.
const TOLERANCE: f64 = 1e-4;

/// Asks that two points move apart along `normal` by at least `least`, which may be negative.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub site: Site,
    /// Signed, with a sum of zero, which is what keeps momentum.
    pub weights: [f64; 4],
    pub normal: Vector,
    pub least: f64,
    /// What it will settle for, if it is in the way of others.
    pub lowest: f64,
    /// A length by which its accuracy is judged.
    pub scale: f64,
    /// For each primitive, if either is of a rigid body.
    pub levers: Option<[Lever; 2]>,
}

impl Demand {
    #[inline]
    pub fn relative_motion(&self, vertices: [u32; 4], proposal: &Proposal) -> Vector {
        let term = |i: usize| proposal.displacement(vertices[i]) * self.weights[i];
        let sum = term(0) + term(1) + term(2) + term(3);
        let turned = |lever: &Lever| proposal.displacement(lever.turn).cross(&lever.arm);
        self.levers
            .as_ref()
            .map_or(sum, |[first, second]| sum + turned(first) + turned(second))
    }

    /// Adds the levers of a course's rigid bodies at some time.
    pub fn with_levers(mut self, course: &Course, time: f64, proposal: &Proposal) -> Self {
        let (points, numbers) = (course.points(time), proposal.numbers(&self.site));
        for (point, weight) in self.weights.into_iter().enumerate() {
            let side = course.side_of(point);
            if let Some((motion, turn)) = course.motions[side].zip(proposal.turn_of(numbers[point]))
            {
                let (lever, centre) = (
                    &mut self.levers.get_or_insert_default()[side],
                    motion.position(motion.pivot, time),
                );
                lever.turn = turn;
                lever.arm += (Vector::from(points[point]) - Vector::from(centre)) * weight;
            }
        }
        self
    }

    /// Restates a demand on the [tangent](Course::tangent) of a course as one on the proposal. Levers
    /// tell only roughly how a turn moves a point, so what counts is the change from the course.
    pub fn along(self, course: &Course, time: f64, proposal: &Proposal) -> Self {
        let demand = self.with_levers(course, time, proposal);
        let Some(levers) = demand.levers else {
            return demand;
        };
        let ([start, end], numbers) = (course.tangent(time), proposal.numbers(&self.site));
        let moved = (0..4).map(|i| {
            (proposal.committed(numbers[i]) - (Vector::from(end[i]) - Vector::from(start[i])))
                * self.weights[i]
        });
        let turned = levers.map(|lever| proposal.committed(lever.turn).cross(&lever.arm));
        let shift = moved.chain(turned).sum::<Vector>().dot(&self.normal);
        Self {
            least: self.least + shift,
            lowest: self.lowest + shift,
            ..demand
        }
    }

    /// How much further apart the points have to move.
    pub fn shortfall(&self, proposal: &Proposal) -> f64 {
        let relative = self.relative_motion(proposal.numbers(&self.site), proposal);
        self.least - relative.dot(&self.normal)
    }

    pub fn impulse(&self, impulse: Vector) -> Impulse<Site> {
        Impulse {
            pair: self.site,
            weights: self.weights,
            normal: self.normal.into(),
            impulse: impulse.into(),
        }
    }
}

/// Which of the [`Stats`](super::Stats) a constraint counts for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Repulsion,
    Impulse,
    Other,
}

#[derive(Clone)]
pub(super) struct Constraint {
    pub demand: Demand,
    pub vertices: [u32; 4],
    pub role: Role,
    /// How far a unit push moves each vertex.
    pub shares: [f64; 4],
    friction: f64,
    /// The share of its sliding that one relaxation takes out. A rigid body may give way more easily
    /// across the normal than along it, and would overshoot.
    grip: f64,
    effective_mass: f64,
    /// The totals so far, along the normal and across it.
    pub push: f64,
    pub drag: Vector,
}

impl Constraint {
    /// `None` if free vertices have next to no say in the contact.
    pub fn new(demand: Demand, role: Role, friction: f64, proposal: &Proposal) -> Option<Self> {
        let (vertices, mut weights) = (proposal.numbers(&demand.site), demand.weights);
        // A rigid body's points are one vertex.
        for i in (1..4)
            .rev()
            .filter(|&i| demand.levers.is_some() && vertices[i] == vertices[i - 1])
        {
            weights[i - 1] += core::mem::take(&mut weights[i]);
        }
        let mut shares = [0.0; 4];
        let (mut lightest, mut free_weight, mut compliance) = (0.0_f64, 0.0, 0.0);
        for i in (0..4).filter(|&i| weights[i] != 0.0 && proposal.is_free(vertices[i])) {
            shares[i] = proposal.inverse_mass(vertices[i]);
            lightest = lightest.max(shares[i]);
            free_weight += weights[i].abs();
        }
        for (share, weight) in shares.iter_mut().zip(weights) {
            *share = weight * (*share / lightest);
            compliance += weight * *share;
        }
        let by_turning = |direction: Vector| -> f64 {
            let moments = demand
                .levers
                .iter()
                .flatten()
                .map(|lever| (lever.turn, lever.arm.cross(&direction)));
            moments
                .map(|(turn, moment)| {
                    moment.dot(&proposal.turn_by(turn, moment)).max(0.0) / lightest
                })
                .sum()
        };
        let most = compliance + (0..3).map(|k| by_turning(Vector::ith(k, 1.0))).sum::<f64>();
        compliance += by_turning(demand.normal);
        let is_usable = free_weight >= LEAST_FREE_WEIGHT && compliance.is_normal();
        is_usable.then(|| Self {
            demand,
            vertices,
            role,
            shares: shares.map(|share| share / compliance),
            friction,
            grip: (compliance / most).min(1.0),
            effective_mass: compliance.recip() / lightest,
            push: 0.0,
            drag: Vector::zeros(),
        })
    }

    pub fn is_pushing(&self) -> bool {
        self.push > 0.0
    }

    pub fn impulse(&self) -> Impulse<Site> {
        let total = self.demand.normal * self.push + self.drag;
        self.demand
            .impulse(total * self.effective_mass.min(f64::MAX))
    }

    /// One step of projected Gauss-Seidel. True if it made a change that matters.
    ///
    /// The total push is clamped, not the increment, so a later step can take back what a
    /// neighbouring contact has made needless.
    #[inline]
    pub fn relax(&mut self, proposal: &mut Proposal) -> bool {
        let Demand { normal, least, .. } = self.demand;
        let relative = self.demand.relative_motion(self.vertices, proposal);
        let separation = relative.dot(&normal);
        let push = (self.push + (least - separation)).max(0.0);
        if push == 0.0 && !self.is_pushing() {
            return false;
        }
        let sliding = relative - normal * separation;
        let change = self.set(push, self.drag - sliding * self.grip, proposal);
        change.amax() > TOLERANCE * self.demand.scale
    }

    /// Changes the totals, with the drag cut to what friction allows. Gives the change.
    #[inline]
    pub fn set(&mut self, push: f64, drag: Vector, proposal: &mut Proposal) -> Vector {
        let drag = match self.friction {
            0.0 => Vector::zeros(),
            friction => drag.cap_magnitude(friction * push),
        };
        let change = self.demand.normal * (push - self.push) + (drag - self.drag);
        (self.push, self.drag) = (push, drag);
        for (vertex, share) in self.vertices.into_iter().zip(self.shares) {
            if share != 0.0 {
                proposal.set_displacement(vertex, proposal.displacement(vertex) + change * share);
            }
        }
        for lever in self.demand.levers.iter().flatten() {
            if proposal.is_free(lever.turn) {
                let turn =
                    proposal.turn_by(lever.turn, lever.arm.cross(&change) * self.effective_mass);
                proposal.set_displacement(lever.turn, proposal.displacement(lever.turn) + turn);
            }
        }
        change
    }
}
