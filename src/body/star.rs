//! Shows that nothing collides among the triangles around one vertex, its *star*.
//!
//! Project the star along a fixed direction. The edges from the centre are its *spokes*, and the
//! triangles between them its *wedges*. If every wedge has a positive area and together they go
//! round the centre once, the projection is one-to-one, and so no two primitives of the star meet
//! unless they share a vertex. While the areas stay positive the number of turns cannot change, so
//! it is counted at the start alone. A ring that is open is closed by one more, imagined, spoke.
//!
//! With a gap: the edges that a ring's vertex is not part of all lie outside the angle of its two
//! wedges, and those that the centre is not part of are the wedges' far sides. So primitives that
//! share no vertex are at least as far apart as the least height of a wedge, which is its doubled
//! area over its longest side.
//!
//! # Error bound
//!
//! Let a spoke's *scale* `M` be the sum of the magnitudes of its coordinates at both ends of the
//! step. A projected coordinate is `a − s·b` with `|s| ≤ 1`, and is off by at most `3u·M`. So
//! a coefficient of an area, in the form that `pair::cull` describes, is off by at most `18u·M·M′`.
//! The computed spokes can then be moved to the true ones with all areas positive, so both make the
//! same number of turns. Scales have the floor and the limit of `pair::cull`.

use fearless_simd::f64x2;
use fearless_simd::prelude::*;

use crate::array::Each;
use crate::number::UNIT_ROUNDOFF;
use crate::number::vector::{other_axes, per_axis};
use crate::pair::cull::{SCALE_FLOOR, SCALE_LIMIT};
use crate::point::Trajectory;
use crate::simd::Couples;

/// Times `M·M′`.
pub(super) const AREA_ERROR: f64 = 32.0 * UNIT_ROUNDOFF;

/// Times `M + M′`, and added to a side's length. It covers the errors of the side's ends, `9u`, and
/// the dozen roundings of the length, of the projection's stretch and of their product with the gap.
const LENGTH_ERROR: f64 = 64.0 * UNIT_ROUNDOFF;

/// The time of a star that is not known to be clear even at the start.
pub(super) const NEVER: f32 = -1.0;

/// A projected spoke at both ends of the step.
#[derive(Clone, Copy)]
struct Spoke<S: Simd> {
    x: f64x2<S>,
    y: f64x2<S>,
    scale: f64x2<S>,
}

/// The projection, which slides along the normal onto the plane of the first two axes.
struct View<'a, S: Simd> {
    trajectories: &'a [Trajectory],
    axes: [usize; 3],
    origin: [f64x2<S>; 3],
    slopes: [f64; 2],
}

impl<S: Simd> View<'_, S> {
    #[inline(always)]
    fn spoke(&self, vertex: u32) -> Spoke<S> {
        let (point, simd) = (&self.trajectories[vertex as usize], self.origin[0].simd);
        let [x, y, z] =
            per_axis!(k => f64x2::load_array(simd, point[self.axes[k]]) - self.origin[k]);
        Spoke {
            x: z.mul_add(self.slopes[0], x),
            y: z.mul_add(self.slopes[1], y),
            scale: ((x.abs() + y.abs()) + (z.abs() + SCALE_FLOOR)).total(),
        }
    }
}

/// A time up to which no primitives of a star come within `gap`, if `GAP`, or else touch.
#[inline(always)]
pub(super) fn clear_until<S: Simd, const GAP: bool>(
    simd: S,
    centre: u32,
    ring: &[u32],
    trajectories: &[Trajectory],
    gap: f64,
) -> f32 {
    let count = ring.len();
    if count < 3 {
        return NEVER;
    }
    // The diagonals between four vertices spread round the ring give a fair normal.
    let at = |quarter: usize| &trajectories[ring[quarter * count / 4] as usize];
    let [a, b, c, d] = [at(0), at(1), at(2), at(3)];
    let (first, second) = (
        per_axis!(k => c[k][0] - a[k][0]),
        per_axis!(k => d[k][0] - b[k][0]),
    );
    let normal = per_axis!(k => {
        let (i, j) = other_axes(k);
        first[i] * second[j] - first[j] * second[i]
    });
    let [x, y, z] = per_axis!(k => normal[k].abs());
    let up = if z > x.max(y) { 2 } else { usize::from(y > x) };
    let (i, j) = other_axes(up);
    let (i, j) = if normal[up] > 0.0 { (i, j) } else { (j, i) };
    let slopes = [-normal[i] / normal[up], -normal[j] / normal[up]];
    // This also turns away a normal that is zero or has overflowed.
    if !(slopes[0].abs() <= 1.0 && slopes[1].abs() <= 1.0) {
        return NEVER;
    }
    // The projection lengthens nothing by more than this factor.
    let gap = if GAP {
        gap * (1.0 + slopes[0] * slopes[0] + slopes[1] * slopes[1]).sqrt()
    } else {
        0.0
    };

    let axes = [i, j, up];
    let view = View {
        trajectories,
        axes,
        origin: per_axis!(k => f64x2::load_array(simd, trajectories[centre as usize][axes[k]])),
        slopes,
    };
    let (last, others) = (ring[count - 1], &ring[..count - 1]);
    let last = if last == centre {
        imagined_spoke(simd, view.spoke(ring[count - 2]), view.spoke(ring[0]))
    } else {
        view.spoke(last)
    };
    let mut wedges = Wedges {
        least: [f64x2::splat(simd, f64::MAX); 2],
        scales: f64x2::splat(simd, 0.0),
        turns: 0,
    };
    let mut previous = last;
    for &vertex in others {
        let next = view.spoke(vertex);
        wedges.add::<GAP>(previous, next, gap);
        previous = next;
    }
    wedges.add::<GAP>(previous, last, gap);
    wedges.positive_until()
}

/// A spoke that stays still, and halves the angle from one spoke on to another.
#[inline(always)]
fn imagined_spoke<S: Simd>(simd: S, from: Spoke<S>, to: Spoke<S>) -> Spoke<S> {
    let (from, to) = ([from.x[0], from.y[0]], [to.x[0], to.y[0]]);
    let [from_length, to_length] = [from, to].each(|[x, y]| (x * x + y * y).sqrt());
    let length = 0.25 * (from_length + to_length);
    let x = length * (to[1] / to_length - from[1] / from_length);
    let y = length * (from[0] / from_length - to[0] / to_length);
    Spoke {
        x: f64x2::splat(simd, x),
        y: f64x2::splat(simd, y),
        scale: f64x2::splat(simd, 2.0 * (x.abs() + y.abs() + SCALE_FLOOR)),
    }
}

struct Wedges<S: Simd> {
    /// The least outer and inner coefficients of the areas, less their errors and the gap's share.
    least: [f64x2<S>; 2],
    /// A sum, so that it keeps a NaN.
    scales: f64x2<S>,
    /// How often the spokes have passed the positive x axis at the start.
    turns: u64,
}

impl<S: Simd> Wedges<S> {
    #[inline(always)]
    fn add<const GAP: bool>(&mut self, a: Spoke<S>, b: Spoke<S>, gap: f64) {
        let error = a.scale * (b.scale * AREA_ERROR);
        let mut outer = a.x.mul_sub(b.y, a.y * b.x) - error;
        let mut inner = a.x.mul_sub(b.y.swapped(), a.y * b.x.swapped()).total() - error;
        if GAP {
            let sides = [[a.x, a.y], [b.x, b.y], [a.x - b.x, a.y - b.y]];
            let [first, second, far] = per_axis!(side => {
                let [x, y] = sides[side];
                x.mul_add(x, y * y)
            });
            let longest = first.max(second).max(far);
            // A length is convex in time, so it is at most the line between its ends.
            let reach = (a.scale + b.scale).mul_add(LENGTH_ERROR, longest.sqrt()) * gap;
            outer -= reach;
            inner -= reach.total();
        }
        self.least = [self.least[0].min(outer), self.least[1].min(inner)];
        self.scales += b.scale;
        self.turns += (a.y.simd_lt(0.0) & b.y.simd_ge(0.0)).to_bitmask() & 1;
    }

    /// With `s = t / (1 − t)`, each area is at least a positive multiple of `start + middle·s +
    /// end·s²`. Up to `s = 1` that is at least `start − loss·s`, where `loss` is the negative part
    /// of the other two.
    #[inline(always)]
    fn positive_until(&self) -> f32 {
        let (start, middle, end) = (self.least[0][0], self.least[1][0], self.least[0][1]);
        if !(self.turns == 1 && self.scales[0] < SCALE_LIMIT && start > 0.0) {
            NEVER
        } else if middle > 0.0 && end > 0.0 {
            1.0
        } else {
            let loss = (-middle).max(0.0) + (-end).max(0.0);
            // The factor is far more than these roundings need.
            ((start / (start + loss)).min(0.5) * 0.999) as f32
        }
    }
}
