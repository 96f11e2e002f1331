//! Follows a candidate's closest points through the step.

use nalgebra::Vector3;

use super::closest_points::{ClosestPoints, IN_PLANE, NOISE};
use crate::Kind;
use crate::array::Each;
use crate::body::PrimitivePair;
use crate::contact::Approach;
use crate::number::vector::per_axis;
use crate::pair_motion::PairMotion;
use crate::point::position;
use crate::traverse::Candidate;

/// A pair that is nearer than this share of its size counts as touching. At such a distance the
/// direction between its points is too noisy to test against a normal cone.
const TOUCHING: f64 = 256.0 * NOISE;

/// After this many pieces of the step, a rough meeting is left to the exact query.
const MOST_PIECES: usize = 256;

/// Follows a candidate's closest points forward in time, from the start of the step.
pub(crate) struct Tracker<'a> {
    pub(crate) candidate: &'a Candidate<'a>,
    pub(crate) gap: f64,
    /// It has the points in their [`wound_order`].
    approach: Approach<'a>,
}

impl Candidate<'_> {
    /// Calls `visit` with a tracker at the start of the step.
    #[inline]
    pub(crate) fn follow<R>(&self, visit: impl FnOnce(&mut Tracker) -> R) -> R {
        let (moving, order) = (self.moving, wound_order(self.pair));
        let at = |frame: usize| {
            let point = |index: usize| position(&moving.trajectories[order[index]], frame);
            [point(0), point(1), point(2), point(3)]
        };
        let (start, end) = (at(0), at(1));
        visit(&mut Tracker {
            candidate: self,
            gap: self.gap(),
            approach: Approach::new(moving.kind, &start, &end),
        })
    }
}

/// The pair's points with its face as it was given. A vertex that lies on a face is pushed to the
/// side that the winding gives.
#[inline]
fn wound_order(pair: &PrimitivePair) -> [usize; 4] {
    let [a, b, c] = per_axis!(corner => 1 + usize::from(pair.indices.ranks[corner]));
    match pair.indices.kind {
        Kind::VertexFace => [0, a, b, c],
        _ => [0, 1, 2, 3],
    }
}

impl<'a> Tracker<'a> {
    /// Advances to the first time at which the pair is within `distance`. The time is approximate,
    /// but whether there is one is exact.
    #[inline]
    pub(crate) fn meet(&mut self, distance: f64) -> Option<ClosestPoints<'a>> {
        let Some(pair_motion) = self.candidate.turning else {
            return self
                .approach
                .meet(distance)
                .then(|| self.straight_closest());
        };
        // Most pairs that meet are resting.
        let is_within = self.start_distance() < distance && pair_motion.starts_within(distance);
        let time = if is_within {
            0.0
        } else {
            pair_motion.first_time(distance, 1.0)?
        };
        Some(self.turning_closest(pair_motion, time))
    }

    /// [`meet`](Self::meet) for a caller who does not mind hearing of a pair that only comes within
    /// `tolerated`, which is a little more than `distance`. `None` still proves that it stays beyond
    /// `distance`.
    ///
    /// A pair with a rigid body then needs no exact time. Where flat faces land on each other, that
    /// would take big integers.
    pub(crate) fn meet_roughly(
        &mut self,
        distance: f64,
        tolerated: f64,
    ) -> Option<ClosestPoints<'a>> {
        let Some(pair_motion) = self.candidate.turning else {
            return self.meet(distance);
        };
        // Steps forward over pieces that the chords clear, and halves a piece that they do not.
        let (mut time, mut length, mut is_measured) = (0.0, 1.0_f64, false);
        for _ in 0..MOST_PIECES {
            let end = (time + length).min(1.0);
            if pair_motion.stays_beyond(distance, [time, end]) {
                if end == 1.0 {
                    return None;
                }
                (time, length, is_measured) = (end, 2.0 * length, false);
            } else if !core::mem::replace(&mut is_measured, true)
                && pair_motion.contact(time).distance() <= tolerated
            {
                return Some(self.turning_closest(pair_motion, time));
            } else {
                length = 0.5 * (end - time);
            }
        }
        self.meet(distance)
    }

    /// The distance at the start. Call it before [`meet`](Self::meet) has advanced the tracker.
    #[inline]
    pub(crate) fn start_distance(&self) -> f64 {
        match self
            .candidate
            .turning
            .and_then(|pair_motion| pair_motion.half_space)
        {
            Some(half_space) => half_space.height(self.candidate.moving.frame(0)[0])[0],
            None => self.approach.distance(),
        }
    }

    /// The closest points at the start. Call it before [`meet`](Self::meet) has advanced the
    /// tracker.
    #[inline]
    pub(crate) fn start(&self) -> ClosestPoints<'a> {
        match self.candidate.turning {
            Some(pair_motion) => self.turning_closest(pair_motion, 0.0),
            None => self.straight_closest(),
        }
    }

    #[inline]
    fn straight_closest(&self) -> ClosestPoints<'a> {
        let (approach, trajectories) = (&self.approach, self.candidate.moving.trajectories);
        let mut weights = [0.0; 4];
        for (point, weight) in wound_order(self.candidate.pair)
            .into_iter()
            .zip(approach.weights())
        {
            weights[point] = weight;
        }
        let arms = per_axis!(arm => ClosestPoints::offset(&trajectories[1 + arm], &trajectories[0], approach.time()));
        self.closest(
            approach.time(),
            (weights, approach.normal(), approach.distance()),
            arms,
        )
    }

    fn turning_closest(&self, pair_motion: &PairMotion, time: f64) -> ClosestPoints<'a> {
        let (contact, points) = (
            pair_motion.contact(time),
            pair_motion.points(time).each(Vector3::from),
        );
        let arms = per_axis!(arm => points[1 + arm] - points[0]);
        self.closest(
            time,
            (
                contact.weights(),
                contact.normal().into(),
                contact.distance(),
            ),
            arms,
        )
    }

    /// Finishes the closest points, by giving a vertex the face's own normal where its direction to
    /// the face is unreliable. `arms` lead from the first point to the other three.
    #[inline(always)]
    fn closest(
        &self,
        time: f64,
        (weights, normal, distance): ([f64; 4], Vector3<f64>, f64),
        arms: [Vector3<f64>; 3],
    ) -> ClosestPoints<'a> {
        let Self { candidate, gap, .. } = *self;
        let (moving, [_, a, b, c]) = (candidate.moving, wound_order(candidate.pair));
        let size = (arms[0].abs() + arms[1].abs() + arms[2].abs()).sum();
        let mut closest = ClosestPoints {
            candidate,
            time,
            weights,
            normal,
            distance,
            gap,
            size,
            noise: NOISE * size,
        };
        let is_touching = closest.distance <= TOUCHING * size;
        if moving.kind == Kind::VertexFace && (is_touching || weights.contains(&0.0)) {
            let [a, b, c] = [arms[a - 1], arms[b - 1], arms[c - 1]];
            let wound = (b - a).cross(&(c - a)).normalize();
            let cosine = wound.dot(&closest.normal);
            let plane = if cosine < -IN_PLANE { -wound } else { wound };
            // The square of a tiny face's area underflows, which leaves the wrong length.
            let is_unit = (plane.norm_squared() - 1.0).abs() <= NOISE;
            // Over a seam, the way to the edge is the face's normal but for rounding.
            let is_over_seam = cosine.abs() > 0.5
                && closest.distance * (plane - closest.normal).norm() <= 2.0 * NOISE * size;
            // The normal of a touch is the way that the vertex came, which may be along the surface.
            if is_unit && (is_over_seam || (is_touching && closest.came_over_plane(&plane))) {
                closest.normal = plane;
            }
        }
        closest
    }
}
