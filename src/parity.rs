//! The root parity tests of Brochu, Edwards and Bridson (2012).
//!
//! Parity is true when the primitives cross an odd number of times, or touch on the boundary of
//! the query: at an end of the step, on the triangle's rim or at an edge's end. It implies touch.
//!
//! It **ignores a vertex that passes through and comes back**, which leaves the end of the step
//! untangled but is a contact. To find every contact use [`vertex_face`](crate::vertex_face) and
//! [`edge_edge`](crate::edge_edge), which cost about the same.

use crate::pair;
use crate::point::{Xyz, trajectories, widen_pair};
use crate::polygon::MovingPair;
use crate::{Kind, Point, Scalar};

/// The root [parity](crate::parity) of a vertex and a triangle, `[vertex, f0, f1, f2]`.
///
/// This **ignores even crossings**: it is false for a vertex that passes through the face and
/// comes back, or grazes it. [`vertex_face`](crate::vertex_face) finds every contact.
///
/// A NaN or an infinity gives `true`.
///
/// ```
/// let [a, b, c] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// assert!(ccd::point_triangle([[0.25, 0.25, 1.0], a, b, c], [[0.25, 0.25, -1.0], a, b, c]));
/// ```
#[inline]
#[must_use]
pub fn point_triangle<T: Scalar, P: Point<T>>(start: [P; 4], end: [P; 4]) -> bool {
    is_odd(Kind::VertexFace, &widen_pair(start), &widen_pair(end))
}

/// The root [parity](crate::parity) of two edges, `[a0, a1, b0, b1]`.
///
/// This **ignores even crossings**: it is false for an edge that passes through the other and
/// comes back, or grazes it. [`edge_edge`](crate::edge_edge) finds every contact.
///
/// A NaN or an infinity gives `true`.
///
/// ```
/// let [b0, b1] = [[0.0, -1.0, 0.0], [0.0, 1.0, 0.0]];
/// let start = [[-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], b0, b1];
/// let end = [[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], b0, b1];
/// assert!(ccd::segment_segment(start, end));
/// ```
#[inline]
#[must_use]
pub fn segment_segment<T: Scalar, P: Point<T>>(start: [P; 4], end: [P; 4]) -> bool {
    is_odd(Kind::EdgeEdge, &widen_pair(start), &widen_pair(end))
}

#[inline(always)]
fn is_odd(kind: Kind, start: &[Xyz; 4], end: &[Xyz; 4]) -> bool {
    !pair::axis::is_apart(kind, start, end, 0.0)
        && pair::is_odd_past_axes(MovingPair {
            kind,
            trajectories: &trajectories(start, end),
        })
}
