//! Capsules around long, thin nodes. When such nodes lie at a slant, all their boxes overlap.

use super::node::Node;
use crate::Kind;
use crate::array::Each;
use crate::number::power_of_two;
use crate::number::vector::per_axis;
use crate::pair::{Culled, cull_step};
use crate::point::{Trajectory, Xyz, position, trajectory};
use crate::polygon::MovingPair;
use crate::simd::best_level;

/// A capsule is worth testing when it is this many times longer than its radius.
const THIN: f64 = 4.0;

/// Covers the relative error of the few roundings in a length or a sum of lengths.
const ROUNDED_UP: f64 = 1.0 + power_of_two(-45);

/// The points within `radius` of a segment whose ends move on lines.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capsule {
    pub(super) ends: [Trajectory; 2],
    /// Infinite when a square has overflowed.
    pub(super) radius: f64,
    pub(super) is_thin: bool,
}

impl Capsule {
    /// Stands in until a capsule is fitted.
    pub(super) const NONE: Self = Self {
        ends: [[[0.0; 2]; 3]; 2],
        radius: f64::INFINITY,
        is_thin: false,
    };

    /// A capsule that holds some moving balls throughout the step.
    ///
    /// Any segment will do, since the radius is measured afterwards. Each ball is measured from the
    /// same share of the segment at both ends of the step. The offset from there is linear in time,
    /// so it is longest at an end.
    pub(super) fn around<'a>(balls: impl Iterator<Item = (&'a Trajectory, f64)> + Clone) -> Self {
        let Some(ends) = long_axis(balls.clone().map(|(centre, _)| centre)) else {
            return Self::NONE;
        };
        let along = [0, 1].each(|frame| offset(&ends[1], &ends[0], frame));
        let squared_length = dot(along[0], along[0]);
        let mut radius: f64 = 0.0;
        for (centre, own_radius) in balls {
            let offsets = [0, 1].each(|frame| offset(centre, &ends[0], frame));
            // `max` turns the NaN of a segment with no length into 0.
            let share = (dot(offsets[0], along[0]) / squared_length).max(0.0);
            for (offset, along) in offsets.into_iter().zip(along) {
                let rest = per_axis!(k => offset[k] - share.min(1.0) * along[k]);
                // The two differences, the product and `rest` each round by `u` of these sizes.
                let sizes: f64 = offset.iter().chain(&along).map(|x| x.abs()).sum();
                let distance = length(rest) + sizes * power_of_two(-50) + own_radius;
                radius = if distance.is_nan() {
                    f64::INFINITY
                } else {
                    radius.max(distance * ROUNDED_UP)
                };
            }
        }
        Self {
            ends,
            radius,
            is_thin: squared_length.sqrt() > THIN * radius,
        }
    }

    /// A capsule of no length that holds a node's box.
    pub(super) fn ball(node: &Node) -> Self {
        let centres = [node.centre(0), node.centre(1)];
        let [start, end] = [0, 1].each(|frame| {
            per_axis!(k => (node.high(k, frame) - centres[frame][k]).max(centres[frame][k] - node.low(k, frame)))
        });
        // A point may be on one side of the centre at the start and on the other at the end, but
        // its offset is still linear in time.
        Self {
            ends: [trajectory(centres[0], centres[1]); 2],
            radius: length(start).max(length(end)) * ROUNDED_UP,
            is_thin: false,
        }
    }

    /// A capsule is the hull of these, so one that holds them holds it.
    pub(super) fn balls(&self) -> impl Iterator<Item = (&Trajectory, f64)> + Clone {
        self.ends.iter().map(|end| (end, self.radius))
    }

    /// Whether the two surely stay more than `reach` apart. They are two edges with a gap.
    #[inline(never)]
    pub(super) fn stays_beyond(&self, other: &Self, reach: f64) -> bool {
        let gap = (self.radius + other.radius + reach) * ROUNDED_UP;
        let moving = MovingPair {
            kind: Kind::EdgeEdge,
            trajectories: &[self.ends[0], self.ends[1], other.ends[0], other.ends[1]],
        };
        gap.is_finite() && matches!(cull_step(best_level(), moving, gap), Culled::Clear(_))
    }
}

/// A segment through the middle of some points, along their longest extent.
fn long_axis<'a>(points: impl Iterator<Item = &'a Trajectory> + Clone) -> Option<[Trajectory; 2]> {
    let furthest_from = |from: &Trajectory| {
        let distance = |point: &Trajectory| dot(offset(point, from, 0), offset(point, from, 0));
        let measured = points.clone().map(|point| (distance(point), point));
        Some(measured.reduce(|a, b| if b.0 > a.0 { b } else { a })?.1)
    };
    let from = furthest_from(points.clone().next()?)?;
    let along = offset(furthest_from(from)?, from, 0);
    let share = |point: &Trajectory| dot(offset(point, from, 0), along) / dot(along, along);

    // The axis runs through the means of the near half and of the far half.
    let (mut sums, mut shares, mut counts) = ([[[0.0; 2]; 3]; 2], [0.0; 2], [0.0; 2]);
    for point in points {
        let share = share(point);
        let half = usize::from(share > 0.5);
        for (sum, x) in sums[half]
            .as_flattened_mut()
            .iter_mut()
            .zip(point.as_flattened())
        {
            *sum += x;
        }
        shares[half] += share;
        counts[half] += 1.0;
    }
    let [near, far] = [0, 1].each(|half| shares[half] / counts[half]);
    let ends = [0.0, 1.0].each(|share: f64| {
        let weight = (share - near) / (far - near);
        per_axis!(k => [0, 1].each(|frame| {
            let [near, far] = [0, 1].each(|half| sums[half][k][frame] / counts[half]);
            near + weight * (far - near)
        }))
    });
    let is_finite = ends
        .as_flattened()
        .as_flattened()
        .iter()
        .all(|x| x.is_finite());
    Some(if is_finite { ends } else { [*from; 2] })
}

fn offset(point: &Trajectory, from: &Trajectory, frame: usize) -> Xyz {
    let (point, from) = (position(point, frame), position(from, frame));
    per_axis!(k => point[k] - from[k])
}

fn dot(a: Xyz, b: Xyz) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The added term is more than the squares can lose to underflow.
fn length(vector: Xyz) -> f64 {
    (dot(vector, vector) + power_of_two(-1000)).sqrt()
}
