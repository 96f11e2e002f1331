//! A pair's polygon in integers of 128 bits, and how many bits its polynomials can need.
//!
//! The *norm* of a polynomial is the sum of the magnitudes of its coefficients. The norm of a sum
//! or a product is at most the sum or the product of the norms.

use super::shape::{MovingPair, Polygon};
use crate::number::vector::per_axis;
use crate::number::{BOUND_MARGIN, Grid, Short, UNIT_ROUNDOFF};

/// A pair on grids that keep its coordinates below 2¹²⁶.
pub(super) struct Lattice {
    /// Each coordinate at the start and at the end.
    ends: Polygon<[i128; 2]>,
    gap: i128,
    /// With no gap, the volume and the areas have norms below `2^bits`. With a gap, a feature's
    /// value or condition of degree `n` in the lengths has a norm below `2^(n·bits)`.
    pub(super) bits: u32,
}

const MOST_BITS: u32 = 126;

impl Lattice {
    /// For a pair with no gap, with a grid for each axis.
    ///
    /// The volume's monomials are distinct terms of `Mx·My·Mz`, the product of the [`sizes`], and
    /// those of an area are distinct terms of a product of two.
    pub(super) fn for_incidence(moving: MovingPair) -> Option<Self> {
        let (grids, sizes) = (moving.grids(), sizes(moving));
        let bits = per_axis!(k => grids[k].bits(sizes[k]));
        bits.iter().all(|&bits| bits <= MOST_BITS).then(|| Self {
            ends: ends(moving, grids),
            gap: 0,
            bits: bits.iter().sum(),
        })
    }

    /// For distances, which keep their meaning only on one grid.
    ///
    /// With `M = Mx + My + Mz + gap`, the norms of a vector's components sum to at most `M` for a
    /// corner or a side, and to at most the product of those sums for a dot or a cross product.
    pub(super) fn for_distance(moving: MovingPair, gap: f64) -> Option<Self> {
        let (grid, [x, y, z]) = (moving.grid_with(gap), sizes(moving));
        let bits = grid.bits(x + y + z + BOUND_MARGIN * gap);
        (bits <= MOST_BITS).then(|| Self {
            ends: ends(moving, [grid; 3]),
            gap: grid.wrapped(gap),
            bits,
        })
    }

    /// The moving polygon and the gap.
    #[inline(never)]
    pub(super) fn polynomials<const N: usize, const TERMS: usize>(
        &self,
    ) -> (Polygon<Short<N, TERMS>>, Short<N, TERMS>) {
        (
            self.ends.map(|&[start, end]| Short::line(start, end)),
            Short::line(self.gap, self.gap),
        )
    }

    /// The polygon at t = 0 and the gap.
    #[inline(always)]
    pub(super) fn start<R>(&self, convert: impl Fn(i128) -> R) -> (Polygon<R>, R) {
        (self.ends.map(|ends| convert(ends[0])), convert(self.gap))
    }
}

/// For each axis, a bound `M` on the sum of the norms of `p`, `u` and `v` along it.
///
/// A line from `a` to `b` has the norm `|a| + |b − a|`. Rounding `a` and `b` changes that by at
/// most `u·(2|a| + |b|) ≤ 3u·norm`, and the margin covers this and the roundings after it. The
/// floor covers differences that are flushed to zero. An overflow gives infinity or NaN.
#[inline(always)]
fn sizes(moving: MovingPair) -> [f64; 3] {
    const FLOOR: f64 = f64::MIN_POSITIVE / UNIT_ROUNDOFF;
    let norms = moving.polygon(|_, start, end| {
        let (a, b) = (start[0] - start[1], end[0] - end[1]);
        a.abs() + (b - a).abs()
    });
    per_axis!(k => BOUND_MARGIN * (norms.p[k] + norms.u[k] + norms.v[k]) + FLOOR)
}

/// The points may be far larger than their differences, which are right even so.
#[inline(always)]
fn ends(moving: MovingPair, grids: [Grid; 3]) -> Polygon<[i128; 2]> {
    let mut points = [[[0; 2]; 3]; 4];
    for (point, trajectory) in points.iter_mut().zip(moving.trajectories) {
        *point = per_axis!(k => [grids[k].wrapped(trajectory[k][0]), grids[k].wrapped(trajectory[k][1])]);
    }
    Polygon::spanning(moving.kind, &points, |_, start: [i128; 2], end| {
        [start[0].wrapping_sub(start[1]), end[0].wrapping_sub(end[1])]
    })
}
