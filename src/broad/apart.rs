//! Parts pairs of cells whose boxes meet, by slabs along their own planes and sides, and across
//! their edges.
//!
//! # Error bound
//!
//! In the frame of a [`LeafPair`](super::LeafPair) the difference of two coordinates is within 1.2 units. Along a
//! direction `d` that is `1.2·√3·|d|`, and the two dot products add less than `0.2·|d|`. Any
//! direction is sound, however it was rounded. None is above 2⁵³, so its square is finite.

use fearless_simd::prelude::*;

use super::leaf_pair::ROUNDED_UP;
use super::open::AT_VERTEX;
use crate::number::vector::{other_axes, per_axis};

/// In units.
const SLAB_ERROR: f32 = 2.5;

/// Far above what a product can lose to underflow, and far below a unit.
const FLOOR: f32 = 1e-18;

type Vector<S> = [<S as Simd>::f32s; 3];

/// Some cells, as `[frame][corner]`. The second frame is that of the horizon.
pub(super) type Unpacked<S> = [[Vector<S>; 3]; 2];

/// The lanes whose cells may come within `reach`, and the [`Parts`](super::Parts) of each cell that may. It is often
/// `None` when there are none.
///
/// It tries each cell's plane, which parts layers, and its side that faces the other cell, which parts cells in one
/// surface. What is left mostly reaches through the other's plane.
#[inline(always)]
pub(super) fn not_apart<S: Simd, const STILL: bool>(
    [a, b]: [&Unpacked<S>; 2],
    reach: S::f32s,
) -> Option<(u64, [S::u32s; 2])> {
    let mut apart = Apart::<S, STILL> {
        shares: [S::f32s::splat(reach.token(), 0.0); 2],
        reach: (reach + SLAB_ERROR) * ROUNDED_UP,
    };
    let ([normal, side], [other_normal, other_side]) =
        (directions::<S>(&a[0], &b[0]), directions::<S>(&b[0], &a[0]));
    apart.try_along(&normal, a, b);
    apart.try_along(&other_normal, a, b);
    apart.try_along(&side, a, b);
    apart.try_along(&other_side, a, b);
    if apart.left() == 0 {
        return None;
    }
    let own = edges_through::<S>(&a[0], &other_normal, &b[0][0]);
    let other = edges_through::<S>(&b[0], &normal, &a[0][0]);
    apart.try_along(&cross::<S>(&own[0], &other[0]), a, b);
    apart.try_along(&cross::<S>(&own[1], &other[1]), a, b);
    let parts = [
        apart.near_parts(&other_normal, b, a),
        apart.near_parts(&normal, a, b),
    ];
    Some((apart.left(), parts))
}

/// For how long cells are known to be apart.
struct Apart<S: Simd, const STILL: bool> {
    /// The share of the time from the start on, and the share from the horizon back.
    shares: [S::f32s; 2],
    reach: S::f32s,
}

impl<S: Simd, const STILL: bool> Apart<S, STILL> {
    /// A clearance of `c > 0` at one end and `−d` at the other lasts for `c / (c + d)` of the time.
    #[inline(always)]
    fn try_along(&mut self, direction: &Vector<S>, own: &Unpacked<S>, other: &Unpacked<S>) {
        let reach = self.reach_along(direction);
        let start = clearances::<S>(direction, &own[0], &other[0], reach);
        if STILL {
            self.shares[0] = self.shares[0].max(start[0].max(start[1]));
            return;
        }
        let end = clearances::<S>(direction, &own[1], &other[1], reach);
        for (share, [here, there]) in self.shares.iter_mut().zip([[start, end], [end, start]]) {
            // At most one of the two sides has a positive clearance here.
            let there = here[0].simd_gt(0.0).select(there[0], there[1]);
            let here = here[0].max(here[1]).max(0.0);
            *share = share.max(here / (here + (-there).max(FLOOR)));
        }
    }

    #[inline(always)]
    fn reach_along(&self, direction: &Vector<S>) -> S::f32s {
        (dot::<S>(direction, direction) + FLOOR).sqrt() * self.reach
    }

    /// The lanes that are not known to be apart throughout.
    #[inline(always)]
    fn left(&self) -> u64 {
        let enough = if STILL { 0.0 } else { ROUNDED_UP };
        (!(self.shares[0] + self.shares[1]).simd_gt(enough)).to_bitmask()
    }

    /// The parts of the other cell that do not stay on one side of the own cell's slab.
    #[inline(always)]
    fn near_parts(&self, direction: &Vector<S>, own: &Unpacked<S>, other: &Unpacked<S>) -> S::u32s {
        let (reach, simd) = (self.reach_along(direction), self.reach.token());
        let start = corner_clearances::<S>(direction, &own[0], &other[0], reach);
        let end = match STILL {
            true => start,
            false => corner_clearances::<S>(direction, &own[1], &other[1], reach),
        };
        let mut near = [S::u32s::splat(simd, 0); 2];
        for (way, near) in near.iter_mut().enumerate() {
            per_axis!(corner => {
                let is_beyond = start[corner][way].simd_gt(0.0) & end[corner][way].simd_gt(0.0);
                *near = is_beyond.select(*near, *near | u32::from(AT_VERTEX[corner]));
            });
        }
        near[0] & near[1]
    }
}

/// By how much more than `reach` the other cell is ahead along a direction, and behind.
#[inline(always)]
fn clearances<S: Simd>(
    direction: &Vector<S>,
    own: &[Vector<S>; 3],
    other: &[Vector<S>; 3],
    reach: S::f32s,
) -> [S::f32s; 2] {
    let [a, b, c] = per_axis!(corner => dot::<S>(direction, &own[corner]));
    let [d, e, f] = per_axis!(corner => dot::<S>(direction, &other[corner]));
    [
        d.min(e).min(f) - (a.max(b).max(c) + reach),
        a.min(b).min(c) - (d.max(e).max(f) + reach),
    ]
}

/// The same for each corner of the other cell.
#[inline(always)]
fn corner_clearances<S: Simd>(
    direction: &Vector<S>,
    own: &[Vector<S>; 3],
    other: &[Vector<S>; 3],
    reach: S::f32s,
) -> [[S::f32s; 2]; 3] {
    let [a, b, c] = per_axis!(corner => dot::<S>(direction, &own[corner]));
    per_axis!(corner => {
        let height = dot::<S>(direction, &other[corner]);
        [height - (a.max(b).max(c) + reach), a.min(b).min(c) - (height + reach)]
    })
}

/// The side of a cell that leads up through a plane, and the one that leads down.
///
/// Two triangles that reach through each other's planes each cut a segment from the line in which
/// the planes meet. If those do not overlap, their near ends are on the two sides that lead up, or
/// on the two that lead down. The direction across both of these sides parts the triangles.
#[inline(always)]
fn edges_through<S: Simd>(
    corners: &[Vector<S>; 3],
    normal: &Vector<S>,
    in_plane: &Vector<S>,
) -> [Vector<S>; 2] {
    let level = dot::<S>(normal, in_plane);
    let [a, b, c] = per_axis!(corner => dot::<S>(normal, &corners[corner]).simd_gt(level));
    let sides = per_axis!(corner => minus::<S>(&corners[(corner + 1) % 3], &corners[corner]));
    [
        per_axis!(k => (!a & b).select(sides[0][k], (!b & c).select(sides[1][k], sides[2][k]))),
        per_axis!(k => (a & !b).select(sides[0][k], (b & !c).select(sides[1][k], sides[2][k]))),
    ]
}

/// A cell's normal, and the normal within its plane of the side that the other cell is furthest
/// outside. An edge has no plane, so it takes the one along both cells.
#[inline(always)]
fn directions<S: Simd>([a, b, c]: &[Vector<S>; 3], [d, e, f]: &[Vector<S>; 3]) -> [Vector<S>; 2] {
    let sides = [minus::<S>(b, a), minus::<S>(c, b), minus::<S>(a, c)];
    let is_edge = dot::<S>(&sides[1], &sides[1]).simd_eq(0.0);
    let second = per_axis!(k => is_edge.select(e[k] - d[k], sides[1][k]));
    let normal = cross::<S>(&sides[0], &second);
    let to_centre = per_axis!(k => (d[k] + e[k] + f[k]).mul_sub(1.0 / 3.0, a[k]));
    // Up to one factor, these are the barycentric weights of the other cell's centre.
    let across = cross::<S>(&to_centre, &normal);
    let (first, last) = (dot::<S>(&sides[0], &across), dot::<S>(&sides[2], &across));
    let middle = dot::<S>(&normal, &normal) - first - last;
    let takes_first = first.simd_le(last.min(middle)) | is_edge;
    let takes_last = last.simd_le(middle);
    let side = per_axis!(k => takes_first.select(sides[0][k], takes_last.select(sides[2][k], sides[1][k])));
    // Edges side by side have no reliable normal, but the way across to the other is as good.
    let up = cross::<S>(&sides[0], &to_centre);
    let up = per_axis!(k => is_edge.select(up[k], normal[k]));
    [normal, cross::<S>(&side, &up)]
}

#[inline(always)]
fn minus<S: Simd>(a: &Vector<S>, b: &Vector<S>) -> Vector<S> {
    per_axis!(k => a[k] - b[k])
}

#[inline(always)]
fn dot<S: Simd>(a: &Vector<S>, b: &Vector<S>) -> S::f32s {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

#[inline(always)]
fn cross<S: Simd>(a: &Vector<S>, b: &Vector<S>) -> Vector<S> {
    per_axis!(k => {
        let (i, j) = other_axes(k);
        a[i].mul_sub(b[j], a[j] * b[i])
    })
}
