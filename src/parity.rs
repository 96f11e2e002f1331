//! The root parity tests of Brochu, Edwards and Bridson (2012).
//!
//! Parity is true when the primitives cross an odd number of times, or touch on the boundary of
//! the query: at an end of the step, on the triangle's rim or at an edge's end. It implies touch.
//!
//! It **ignores a vertex that passes through and comes back**, which leaves the end of the step
//! untangled but is a contact. To find every contact use [`vertex_face`](crate::vertex_face) and
//! [`edge_edge`](crate::edge_edge), which cost no more.

use crate::number::Interval;
use crate::number::vector::{Vector, per_axis};
use crate::pair::{self, Motion};
use crate::point::{Xyz, tracks, widen_pair};
use crate::ray::{Crossing, Ray, RayNumber};
use crate::{Kind, Point, Scalar};

/// The root [parity](crate::parity) of a vertex and a triangle, `[vertex, f0, f1, f2]`.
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
        && is_odd_past_axes(Motion {
            kind,
            tracks: &tracks(start, end),
        })
}

/// Not inlined, so that the kernels are compiled once, in this crate.
#[inline(never)]
fn is_odd_past_axes(motion: Motion) -> bool {
    let level = pair::best_level();
    pair::parity(level, motion, pair::cull_step(level, motion, 0.0)).0
}

/// Parity on intervals, or `None` when a sign is unknown.
pub(crate) fn filtered(motion: &Motion) -> Option<bool> {
    cast_ray(motion, |_, a, b| Interval::difference(a, b))
}

/// Parity of a finite query.
pub(crate) fn exact(motion: &Motion) -> bool {
    let grids = motion.grids();
    cast_ray(motion, |axis, a, b| grids[axis].difference(a, b)).expect("integers have signs")
}

/// Casts a ray from the origin through the surface that the polygon sweeps: a patch for each side
/// and the polygon itself at both ends.
#[inline(always)]
fn cast_ray<N: RayNumber>(
    motion: &Motion,
    difference: impl Fn(usize, f64, f64) -> N,
) -> Option<bool> {
    let is_cube = motion.kind == Kind::EdgeEdge;
    let pairs = if is_cube {
        [[0, 2], [1, 2], [1, 3], [0, 3]]
    } else {
        [[0, 1], [0, 2], [0, 3], [0, 1]]
    };
    let corners = |frame: usize| -> [Vector<N>; 4] {
        core::array::from_fn(|corner| {
            let [a, b] = pairs[corner];
            per_axis!(k => difference(k, motion.tracks[a][k][frame], motion.tracks[b][k][frame]))
        })
    };
    let (start, end) = (corners(0), corners(1));
    let ray = Ray::along_x();
    let mut total = Crossing::Even;
    for [a, b, c, d] in [&start, &end] {
        total = total.and(ray.triangle([a, b, c])?);
        if is_cube {
            total = total.and(ray.triangle([a, c, d])?);
        }
    }
    for side in 0..if is_cube { 4 } else { 3 } {
        if total == Crossing::On {
            break;
        }
        let next = (side + 1) % 4;
        total = total.and(ray.patch([&start[side], &start[next], &end[next], &end[side]])?);
    }
    Some(total != Crossing::Even)
}
