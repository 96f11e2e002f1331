//! The constraint rows for a violation. There is a method for each
//! [`ConstraintKind`](super::phase::ConstraintKind) that makes any.

use super::distances::Surroundings;
use super::solver::{Proposal, Row, Vector};
use super::violation::Violation;
use crate::array::Each;
use crate::body::Bodies;
use crate::contact::{self, Approach};
use crate::point::{self, Trajectory, Xyz, position};
use crate::polygon::MovingPair;
use crate::query::first_time_within;

/// A violation as it is now, after earlier constraints of this round may have moved its vertices. A
/// pair with a rigid body is replaced by the straight motion that is tangent to it at the time of
/// the violation.
pub(super) struct RowBuilder<'a> {
    violation: &'a Violation,
    proposal: &'a Proposal,
    bodies: &'a Bodies,
    trajectories: [Trajectory; 4],
    /// The four points at the start and at the end.
    frames: [[Xyz; 4]; 2],
    around: Surroundings,
}

impl<'a> RowBuilder<'a> {
    pub fn new(violation: &'a Violation, proposal: &'a Proposal, bodies: &'a Bodies) -> Self {
        let trajectories = match bodies.is_straight(violation.pair.bodies) {
            true => proposal.trajectories(&violation.pair, bodies),
            false => bodies.with_pair_motion(&violation.pair, |pair_motion| {
                let [start, end] = pair_motion.tangent(violation.time);
                point::trajectories(&start, &end)
            }),
        };
        let dofs = proposal.dofs(&violation.pair);
        let (first, second) = dofs.split_at(violation.pair.indices.kind.first_count());
        let is_obstacle = |side: &[u32]| !side.iter().any(|&dof| proposal.is_free(dof));
        Self {
            violation,
            proposal,
            bodies,
            trajectories,
            frames: [0, 1].each(|frame| trajectories.each(|own| position(&own, frame))),
            around: Surroundings {
                rounding: proposal.rounding(dofs, &trajectories),
                has_obstacle: is_obstacle(first) || is_obstacle(second),
                has_scripted_motion: proposal.has_scripted_motion,
            },
        }
    }

    /// The row that stops the two points that meet, or `None` if the pair no longer comes too
    /// close.
    pub fn stop(&self) -> Option<Row> {
        let (pair, [start, end]) = (self.violation.pair, &self.frames);
        let (kind, trajectories) = (pair.indices.kind, &self.trajectories);
        let (weights, normal) = if !self.bodies.is_straight(pair.bodies) {
            let contact = self.bodies.with_pair_motion(&pair, |pair_motion| {
                pair_motion.contact(self.violation.time)
            });
            (contact.weights(), contact.normal().into())
        } else if self.violation.distances.acted_on > 0.0 {
            let mut approach = Approach::new(kind, start, end);
            approach
                .meet(self.violation.distances.acted_on)
                .then(|| (approach.weights(), approach.normal()))?
        } else {
            let time = first_time_within(MovingPair { kind, trajectories }, 0.0, 1.0)?;
            let contact = contact::of_finite(kind, start, end, time);
            (contact.weights(), contact.normal().into())
        };
        let along_normal = |points: &[Xyz; 4]| -> f64 {
            let height = |point: usize| normal.dot(&offset(points, [point, 0]));
            (1..4).map(|point| weights[point] * height(point)).sum()
        };
        let (distance, travel) = (along_normal(start), along_normal(start) - along_normal(end));
        let rest =
            self.violation
                .distances
                .when_stopped(self.around, distance, travel.min(self.size()));
        let row = self.row(weights, normal, distance, rest);
        Some(self.bodies.with_pair_motion(&pair, |pair_motion| {
            row.along(pair_motion, self.violation.time, self.proposal)
        }))
    }

    /// The rows that keep the primitives on the two sides of a plane that parts them at the start.
    /// If all are met, the primitives cannot touch.
    pub fn separate(&self) -> Vec<Row> {
        let (kind, [start, end]) = (self.violation.pair.indices.kind, &self.frames);
        let contact = contact::of_finite(kind, start, end, 0.0);
        let normal = Vector::from(contact.normal());
        let rest = self
            .violation
            .distances
            .when_separated(self.around, contact.distance());
        let for_corner = |&[a, b]: &[usize; 2]| {
            let mut weights = [0.0; 4];
            (weights[a], weights[b]) = (1.0, -1.0);
            self.row(weights, normal, normal.dot(&offset(start, [a, b])), rest)
        };
        kind.corners().iter().map(for_corner).collect()
    }

    /// Asks two points that start `distance` apart to stop at `rest`, or where they are.
    fn row(&self, weights: [f64; 4], normal: Vector, distance: f64, rest: f64) -> Row {
        Row {
            pair: self.violation.pair,
            weights,
            normal,
            rhs: self
                .violation
                .distances
                .stopping_rhs(self.around, distance, rest),
            scale: rest,
            levers: None,
        }
    }

    /// How far the other points start from the first, along any axis.
    fn size(&self) -> f64 {
        let arm = |point: usize| offset(&self.frames[0], [point, 0]).amax();
        (1..4).map(arm).fold(0.0, f64::max)
    }
}

fn offset(points: &[Xyz; 4], [to, from]: [usize; 2]) -> Vector {
    Vector::from(points[to]) - Vector::from(points[from])
}
