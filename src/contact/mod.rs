//! Where two primitives are closest at a given time: points, weights, distance and normal.
//!
//! Unlike the detection queries, these are **floating-point** results. The distance is good to a
//! few units in the last place of the pair's size, so it is small at a time of impact but seldom
//! 0. For every finite input, every number is finite and the normal has unit length.
//!
//! # The normal's direction
//!
//! The normal points **from the second primitive towards the first**. When they touch, to within
//! rounding, it points the way it did when they were last apart: to the side that the first
//! primitive came from. So at a time of impact, moving the first primitive along the normal and
//! the second against it separates them, whatever the gap and the order of the vertices.
//!
//! A pair that touches from t = 0 on is traced back to before the step. If that does not part it
//! either, no side is preferred: the normal is perpendicular to both primitives, and for a face it
//! is along `(f1 − f0) × (f2 − f0)`.

mod closest;
mod meeting;
mod normal;
mod snapshot;
mod tangent;
#[cfg(test)]
mod tests;

use crate::point::{Xyz, check_finite_step, widen_pair};
use crate::{Error, Kind, Point, Scalar};
use closest::Closest;
pub(crate) use meeting::{Approach, edges_are_closest_at_an_end};
use snapshot::Frames;

/// The closest points of two primitives at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    points: [Xyz; 2],
    weights: [f64; 4],
    distance: f64,
    normal: Xyz,
}

impl Contact {
    /// The closest point on the first primitive, then the one on the second.
    ///
    /// Where many are equally close, as on parallel edges, this is one such pair.
    pub fn points(&self) -> [[f64; 3]; 2] {
        self.points
    }

    /// A weight per vertex, such that `Σ wᵢ xᵢ` is the first point minus the second.
    ///
    /// The first primitive's weights sum to 1 and the second's to −1. A pair with fewer than four
    /// vertices has 0 for the rest. `Σ wᵢ vᵢ` is the relative velocity at the contact, and an
    /// impulse `j` changes the momentum of vertex `i` by `wᵢ j`.
    pub fn weights(&self) -> [f64; 4] {
        self.weights
    }

    /// The distance between the two points, or `f64::MAX` if it is larger than that.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// The unit normal, [from the second primitive towards the first](self#the-normals-direction).
    pub fn normal(&self) -> [f64; 3] {
        self.normal
    }
}

/// The contact of `[vertex, f0, f1, f2]` at time `t`.
///
/// # Errors
///
/// A coordinate is not finite, or `t` is not between 0 and 1.
///
/// ```
/// let [a, b, c] = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
/// // The vertex rises through the face, and touches it at t = 0.25.
/// let (start, end) = ([[1.0, 2.0, -1.0], a, b, c], [[1.0, 2.0, 3.0], a, b, c]);
/// let contact = ccd::contact::vertex_face(start, end, 0.25)?;
/// assert_eq!(contact.distance(), 0.0);
/// assert_eq!(contact.weights(), [1.0, -0.25, -0.25, -0.5]);
/// assert_eq!(contact.normal(), [0.0, 0.0, -1.0]); // It came from below.
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn vertex_face<T: Scalar, P: Point<T>>(
    start: [P; 4],
    end: [P; 4],
    t: f64,
) -> Result<Contact, Error> {
    checked(Kind::VertexFace, &widen_pair(start), &widen_pair(end), t)
}

/// The contact of `[a0, a1, b0, b1]` at time `t`.
///
/// # Errors
///
/// A coordinate is not finite, or `t` is not between 0 and 1.
///
/// ```
/// let edges = [[-1.0, 0.0, 2.0], [1.0, 0.0, 2.0], [0.0, -1.0, 0.0], [0.0, 3.0, 0.0]];
/// let contact = ccd::contact::edge_edge(edges, edges, 0.0)?;
/// assert_eq!(contact.points(), [[0.0, 0.0, 2.0], [0.0, 0.0, 0.0]]);
/// assert_eq!(contact.weights(), [0.5, 0.5, -0.75, -0.25]);
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn edge_edge<T: Scalar, P: Point<T>>(
    start: [P; 4],
    end: [P; 4],
    t: f64,
) -> Result<Contact, Error> {
    checked(Kind::EdgeEdge, &widen_pair(start), &widen_pair(end), t)
}

/// The contact of `[vertex, e0, e1]` at time `t`.
///
/// With z = 0 throughout, the normal has z = 0 too.
///
/// # Errors
///
/// A coordinate is not finite, or `t` is not between 0 and 1.
///
/// ```
/// let [a, b] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0]];
/// let (start, end) = ([[0.0, 1.0, 0.0], a, b], [[2.0, -1.0, 0.0], a, b]);
/// assert_eq!(ccd::contact::vertex_edge(start, end, 0.5)?.normal(), [0.0, 1.0, 0.0]);
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn vertex_edge<T: Scalar, P: Point<T>>(
    start: [P; 3],
    end: [P; 3],
    t: f64,
) -> Result<Contact, Error> {
    checked(Kind::VertexEdge, &widen_pair(start), &widen_pair(end), t)
}

/// The contact of `[a, b]` at time `t`.
///
/// # Errors
///
/// A coordinate is not finite, or `t` is not between 0 and 1.
///
/// ```
/// let (start, end) = ([[6.0, 8.0, 0.0], [0.0; 3]], [[0.0; 3], [0.0; 3]]);
/// assert_eq!(ccd::contact::vertex_vertex(start, end, 0.5)?.distance(), 5.0);
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn vertex_vertex<T: Scalar, P: Point<T>>(
    start: [P; 2],
    end: [P; 2],
    t: f64,
) -> Result<Contact, Error> {
    checked(Kind::VertexVertex, &widen_pair(start), &widen_pair(end), t)
}

/// The contact of a pair of any kind at time `t`. Points beyond the kind's
/// [count](Kind::point_count) are not read.
///
/// # Errors
///
/// A coordinate is not finite, or `t` is not between 0 and 1.
///
/// ```
/// let points = [[3.0, 4.0, 0.0], [0.0; 3], [f64::NAN; 3], [f64::NAN; 3]];
/// let contact = ccd::contact::of_kind(ccd::Kind::VertexVertex, points, points, 0.0)?;
/// assert_eq!(contact.distance(), 5.0);
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn of_kind<T: Scalar, P: Point<T>>(
    kind: Kind,
    start: [P; 4],
    end: [P; 4],
    t: f64,
) -> Result<Contact, Error> {
    checked(
        kind,
        &widen_pair(kind.padded(start)),
        &widen_pair(kind.padded(end)),
        t,
    )
}

/// The unit normal between the closest points at t = 0.5, for use with the boolean tests, which
/// give no time (Brochu, Edwards and Bridson 2012).
///
/// It points to the side that the first primitive came from: if the two points have passed each
/// other by t = 0.5, it is the reverse of the normal at that time. Points beyond the kind's
/// [count](Kind::point_count) are not read.
///
/// # Errors
///
/// A coordinate is not finite.
///
/// ```
/// use ccd::{Kind, contact::midstep_normal};
///
/// let [a, b, c] = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
/// let (start, end) = ([[1.0, 1.0, 1.0], a, b, c], [[1.0, 1.0, -9.0], a, b, c]);
/// assert_eq!(midstep_normal(Kind::VertexFace, start, end)?, [0.0, 0.0, 1.0]);
///
/// let two_points = [b, a, [f64::NAN; 3], [f64::NAN; 3]];
/// assert_eq!(midstep_normal(Kind::VertexVertex, two_points, two_points)?, [1.0, 0.0, 0.0]);
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn midstep_normal<T: Scalar, P: Point<T>>(
    kind: Kind,
    start: [P; 4],
    end: [P; 4],
) -> Result<[f64; 3], Error> {
    let (start, end) = (widen_pair(kind.padded(start)), widen_pair(kind.padded(end)));
    check_finite_step(&start, &end)?;
    let frames = Frames::new(kind, &start, &end);
    Ok(normal::at_midstep(&frames).into())
}

/// [`of_finite`] for input that comes straight from the caller.
fn checked(kind: Kind, start: &[Xyz; 4], end: &[Xyz; 4], t: f64) -> Result<Contact, Error> {
    check_finite_step(start, end)?;
    Error::check_parameter((0.0..=1.0).contains(&t), "t", t, "between 0 and 1")?;
    Ok(of_finite(kind, start, end, t))
}

/// The contact of finite points at a time between 0 and 1.
pub(crate) fn of_finite(kind: Kind, start: &[Xyz; 4], end: &[Xyz; 4], t: f64) -> Contact {
    let frames = Frames::new(kind, start, end);
    let now = frames.at(t);
    let closest = Closest::of(&now);
    let weights @ [a, b, c, d] = closest.weights(kind);
    let at = |i: usize| blend([start[i], end[i]], [1.0 - t, t]);
    let points = if kind == Kind::EdgeEdge {
        [
            blend([at(0), at(1)], [a, b]),
            blend([at(2), at(3)], [-c, -d]),
        ]
    } else {
        [at(0), blend([at(1), at(2), at(3)], [-b, -c, -d])]
    };
    Contact {
        points,
        weights,
        distance: now.unscale(closest.distance),
        normal: normal::at(&frames, t, &now, &closest).into(),
    }
}

/// A convex combination, kept inside the points' box so that rounding cannot overflow, nor move a
/// coordinate that they all share.
#[inline]
fn blend<const N: usize>(points: [Xyz; N], weights: [f64; N]) -> Xyz {
    let coordinate = |axis: usize| {
        let first = points[0][axis];
        let (mut sum, mut low, mut high) = (weights[0] * first, first, first);
        for i in 1..N {
            let x = points[i][axis];
            sum += weights[i] * x;
            (low, high) = (low.min(x), high.max(x));
        }
        sum.max(low).min(high)
    };
    [coordinate(0), coordinate(1), coordinate(2)]
}
