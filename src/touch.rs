//! Whether two moving primitives touch at any time.

use crate::pair;
use crate::point::{Xyz, trajectories, widen_pair};
use crate::polygon::MovingPair;
use crate::{Kind, Point, Scalar};

/// Whether a vertex touches a triangle at any time of the step. Never a miss, never a false alarm.
///
/// The points are `[vertex, f0, f1, f2]`, and move on straight lines from `start` to `end`. The
/// triangle's edges and both ends of the step count, and so do a graze and a vertex that passes
/// through and comes back. A NaN or an infinity gives `true`: the step is not known to be clear.
///
/// ```
/// let [a, b, c] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let start = [[0.25, 0.25, 1.0], a, b, c];
/// assert!(ccd::vertex_face(start, [[0.25, 0.25, -1.0], a, b, c]));
/// assert!(!ccd::vertex_face(start, [[0.25, 0.25, 1e-300], a, b, c]));
/// ```
#[inline]
#[must_use]
pub fn vertex_face<T: Scalar, P: Point<T>>(start: [P; 4], end: [P; 4]) -> bool {
    ever_meets(Kind::VertexFace, &widen_pair(start), &widen_pair(end))
}

/// Whether two edges touch at any time of the step. Never a miss, never a false alarm.
///
/// The points are `[a0, a1, b0, b1]`. Otherwise this is like [`vertex_face`].
///
/// ```
/// let [b0, b1] = [[0.0, -1.0, 0.0], [0.0, 1.0, 0.0]];
/// let start = [[-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], b0, b1];
/// let end = [[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], b0, b1];
/// assert!(ccd::edge_edge(start, end));
/// ```
#[inline]
#[must_use]
pub fn edge_edge<T: Scalar, P: Point<T>>(start: [P; 4], end: [P; 4]) -> bool {
    ever_meets(Kind::EdgeEdge, &widen_pair(start), &widen_pair(end))
}

/// Whether a pair of any kind touches at any time of the step, like [`vertex_face`]. Points beyond
/// the kind's [count](Kind::point_count) are not read.
///
/// ```
/// let (a, b, unused) = ([0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [f64::NAN; 3]);
/// let (start, end) = ([[1.0, 1.0, 0.0], a, b, unused], [[1.0, 0.5, 0.0], a, b, unused]);
/// assert!(!ccd::touches(ccd::Kind::VertexEdge, start, end));
/// assert!(ccd::touches(ccd::Kind::VertexEdge, start, [[1.0, -1.0, 0.0], a, b, unused]));
/// ```
#[inline]
#[must_use]
pub fn touches<T: Scalar, P: Point<T>>(kind: Kind, start: [P; 4], end: [P; 4]) -> bool {
    ever_meets(
        kind,
        &widen_pair(kind.padded(start)),
        &widen_pair(kind.padded(end)),
    )
}

#[inline(always)]
fn ever_meets(kind: Kind, start: &[Xyz; 4], end: &[Xyz; 4]) -> bool {
    !pair::axis::is_apart(kind, start, end, 0.0)
        && pair::touches_past_axes(MovingPair {
            kind,
            trajectories: &trajectories(start, end),
        })
}
