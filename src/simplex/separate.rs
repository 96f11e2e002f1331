//! A float filter that shows whether two still cells intersect.
//!
//! It looks for a plane that has one cell on one side and the other's unshared vertices strictly
//! on the other: first a cell's own plane, then a plane through one of its edges. The two lanes of
//! a vector try the planes of both cells at once. Triangles that reach through each other's planes go to
//! [`crossing`].
//!
//! The bounds are in terms of the extent `E` of all six vertices along each axis, which no
//! difference exceeds. Extents have the same floor and limit as the scales of pair culling.

use fearless_simd::f64x2;
use fearless_simd::prelude::*;

use super::crossing;
use crate::number::UNIT_ROUNDOFF;
use crate::number::vector::{other_axes, per_axis};
use crate::pair::cull::{SCALE_FLOOR, SCALE_LIMIT};
use crate::point::Trajectory;
use crate::simd::{Couples, cross_along, dot};

/// Times `Ex·Ey·Ez`: six monomials, each with three rounded differences and five more roundings.
pub(super) const VOLUME_ERROR: f64 = 50.0 * UNIT_ROUNDOFF;

/// Times `Eᵢ·Eⱼ`: two monomials, each with two rounded differences and two more roundings.
pub(super) const AREA_ERROR: f64 = 10.0 * UNIT_ROUNDOFF;

/// Whether two cells meet anywhere but in what they share, or `None` if floats cannot tell. It reads the start of the
/// trajectories, of which `pairs` has one from each cell for each corner.
#[inline(always)]
pub(crate) fn triage<S: Simd>(
    simd: S,
    first: [u32; 3],
    second: [u32; 3],
    pairs: [[&Trajectory; 2]; 3],
) -> Option<bool> {
    let own = per_axis!(i => per_axis!(k => coordinate(simd, pairs[i], k)));
    let extent = per_axis!(k => {
        let [a, b, c] = per_axis!(i => own[i][k]);
        (a.max(b).max(c).most() - a.min(b).min(c).least()) + SCALE_FLOOR
    });
    // For each vertex of the other cell, the lanes in which it is shared.
    let is_among =
        |vertex: u32, [a, b, c]: [u32; 3]| u64::from((vertex == a) | (vertex == b) | (vertex == c));
    let shared = per_axis!(j => is_among(second[j], first) | is_among(first[j], second) << 1);
    if (extent[0] + extent[1] + extent[2])[0] >= SCALE_LIMIT || shared == [0b11; 3] {
        return None;
    }

    let normal = normal(&own);
    let error = extent[0] * extent[1] * (extent[2] * VOLUME_ERROR);
    let heights = per_axis!(i => height(&normal, &own[0], &own[i]));
    let above = per_axis!(i => heights[i].simd_gt(error).to_bitmask());
    let below = per_axis!(i => heights[i].simd_lt(-error).to_bitmask());
    let of_all =
        |lanes: [u64; 3]| (lanes[0] | shared[0]) & (lanes[1] | shared[1]) & (lanes[2] | shared[2]);
    if of_all(above) | of_all(below) != 0 {
        return Some(false);
    }
    // A shared vertex has no sure height, and nor has anything over a cell that is no triangle.
    if (above[0] | below[0]) & (above[1] | below[1]) & (above[2] | below[2]) == 0b11 {
        let triangles = [0, 1].map(|side| per_axis!(i => per_axis!(k => pairs[i][side][k][0])));
        let in_front = [1, 0].map(|lane| {
            (above[0] >> lane & 1) | (above[1] >> lane & 1) << 1 | (above[2] >> lane & 1) << 2
        });
        return crossing::cross(triangles, in_front, error[0]);
    }

    let [x, y, z] = per_axis!(k => normal[k].abs().total()[0]);
    let axis = if z > x && z > y {
        2
    } else {
        usize::from(y > x)
    };
    // The widest projection is the likeliest to show a gap.
    for axis in [axis, (axis + 1) % 3, (axis + 2) % 3] {
        if apart_in_projection(simd, pairs, shared, &extent, normal[axis], axis) {
            return Some(false);
        }
    }
    None
}

/// Whether an edge of one cell has the other outside it, seen along `axis`. `area` is twice the
/// signed area of each cell in that view.
#[inline(always)]
fn apart_in_projection<S: Simd>(
    simd: S,
    pairs: [[&Trajectory; 2]; 3],
    shared: [u64; 3],
    extent: &[f64x2<S>; 3],
    area: f64x2<S>,
    axis: usize,
) -> bool {
    let (i, j) = other_axes(axis);
    let flat = per_axis!(corner => [coordinate(simd, pairs[corner], i), coordinate(simd, pairs[corner], j)]);
    let error = extent[i] * (extent[j] * AREA_ERROR);
    let usable = area.abs().simd_gt(error).to_bitmask();
    let turn = f64x2::splat(simd, 1.0).copysign(area);
    let [a, b, c] = per_axis!(edge => {
        let (from, to) = (flat[edge], flat[(edge + 1) % 3]);
        let along = [(to[0] - from[0]) * turn, (to[1] - from[1]) * turn];
        // Shared vertices must be on this edge, so the cell's third vertex must not be one.
        let third = shared[(edge + 2) % 3];
        let mut outside = !(third >> 1 | third << 1);
        for (vertex, shared) in flat.iter().zip(shared) {
            let area = area_beside(along, from, *vertex);
            outside &= area.simd_gt(error).to_bitmask() | shared;
        }
        outside
    });
    (a | b | c) & usable != 0
}

#[inline(always)]
fn coordinate<S: Simd>(simd: S, [first, second]: [&Trajectory; 2], axis: usize) -> f64x2<S> {
    [first[axis][0], second[axis][0]].simd_into(simd)
}

#[inline(always)]
pub(super) fn normal<S, V: Couples<S>>([a, b, c]: &[[V; 3]; 3]) -> [V; 3] {
    let (u, v) = (per_axis!(k => b[k] - a[k]), per_axis!(k => c[k] - a[k]));
    per_axis!(k => cross_along(&u, &v, k))
}

/// How far the other lane's vertex is above this lane's plane, times the normal's length.
#[inline(always)]
pub(super) fn height<S, V: Couples<S>>(normal: &[V; 3], from: &[V; 3], vertex: &[V; 3]) -> V {
    dot(normal, &per_axis!(k => vertex[k].swapped() - from[k]))
}

/// How far the other lane's vertex is to the right of this lane's edge, times the edge's length.
#[inline(always)]
pub(super) fn area_beside<S, V: Couples<S>>(along: [V; 2], from: [V; 2], vertex: [V; 2]) -> V {
    along[1].times_minus(
        vertex[0].swapped() - from[0],
        along[0] * (vertex[1].swapped() - from[1]),
    )
}
