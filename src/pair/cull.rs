//! The first stage: float tests that show a pair to stay apart, without branches.
//!
//! A vector holds (start, end) couples: one for a single query, and as many as fit for a batch.
//! Polynomials are in the form `Σ cᵢ tⁱ (1 − t)ⁿ⁻ⁱ`, so coefficients of one sign exclude a root.
//! Their *outer* coefficients are the values at the ends, and swapping the couples turns the
//! formula for one *inner* coefficient into that for its mirror image.
//!
//! # Error bounds
//!
//! Let `m = |start| + |end|` for a coordinate of `p`, `u` or `v`, and let the *scale* `M` of an
//! axis be the sum of its three `m`. The value of a coordinate at any time is at most `m` and is
//! computed to within `4u·m`: the difference of inputs, `1 − t`, a product and a sum round.
//! The monomials of a determinant or a cross product are distinct terms of the product of the
//! scales, which therefore bounds their sum. A fused multiply-add only leaves out a rounding.
//!
//! Scales are at least [`SCALE_FLOOR`], so each bound dwarfs what underflow can lose, and they must
//! be below [`SCALE_LIMIT`], so nothing overflows. They are sums, so a NaN or an infinity in any
//! input fails that limit, whatever `min` and `max` make of it.

use core::marker::PhantomData;

use crate::Kind;
use crate::number::vector::{other_axes, per_axis};
use crate::number::{UNIT_ROUNDOFF, power_of_two};
use crate::simd::{CoupleMask, Couples, cross_along, dot};

pub(crate) const SCALE_FLOOR: f64 = power_of_two(-200);
pub(crate) const SCALE_LIMIT: f64 = power_of_two(150);

/// Times `M`. A corner is a sum of up to three coordinates: `4u` and two additions. Adding the
/// bound to the gap rounds too, which matters only for a gap below `M`.
pub(super) const CORNER_ERROR: f64 = 8.0 * UNIT_ROUNDOFF;

/// Times `M`. On top of [`CORNER_ERROR`], a clearance rounds once, at up to `2M`, and the fraction
/// twice, which moves a corner by up to `2u·M`. A gap above `M` leaves no clearance.
pub(super) const TRIM_ERROR: f64 = 16.0 * UNIT_ROUNDOFF;

/// Times `Mᵢ·Mⱼ`. A monomial has two factors (`8u`) and goes through at most five roundings; an
/// inner coefficient holds two sets of monomials: `26u`.
///
/// Times `gap·(Mᵢ + Mⱼ)` it covers the side's length: `5u` and five roundings, twice.
pub(super) const AREA_ERROR: f64 = 32.0 * UNIT_ROUNDOFF;

/// Times `Mx·My·Mz`. A monomial has three factors (`12u`) and goes through at most eight
/// roundings; an inner coefficient holds three sets of monomials: `60u`.
///
/// Times `gap·ΣMᵢ·Mⱼ` it covers the normal's length: `11u` and seven roundings, three times.
pub(super) const VOLUME_ERROR: f64 = 64.0 * UNIT_ROUNDOFF;

#[inline(always)]
fn swapped<S, V: Couples<S>>(a: &[V; 3]) -> [V; 3] {
    per_axis!(k => a[k].swapped())
}

/// What the three axis projections show over a span of time.
pub(super) struct Projections {
    /// In one of them the origin stays more than the gap outside the polygon.
    pub(super) outside: CoupleMask,
    /// In one of them the origin stays strictly inside the polygon.
    pub(super) inside: CoupleMask,
}

/// The polygon at both ends of a span of time: a parallelogram when `QUAD`, otherwise a triangle.
/// `GAP` false promises a gap of 0.
#[derive(Clone, Copy)]
pub(super) struct SweptPolygon<S, V, const QUAD: bool, const GAP: bool> {
    pub(super) p: [V; 3],
    pub(super) u: [V; 3],
    pub(super) v: [V; 3],
    pub(super) scale: [V; 3],
    pub(super) gap: V,
    pub(super) level: PhantomData<S>,
}

impl<S, V: Couples<S>, const QUAD: bool, const GAP: bool> SweptPolygon<S, V, QUAD, GAP> {
    #[inline(always)]
    pub(super) fn new(points: &[[V; 3]; 4], gap: V) -> Self {
        let [p, u, v] = per_axis!(row => {
            let [a, b] = Kind::of_shape(QUAD).spanning_points()[row];
            per_axis!(k => points[a][k] - points[b][k])
        });
        let scale = per_axis!(k => ((p[k].magnitude() + u[k].magnitude()) + (v[k].magnitude() + gap.constant(SCALE_FLOOR))).total());
        Self {
            p,
            u,
            v,
            scale,
            gap,
            level: PhantomData,
        }
    }

    /// The couples for which the tests hold. Their inputs are finite.
    #[inline(always)]
    pub(super) fn in_range(&self) -> CoupleMask {
        let [x, y, z] = self.scale;
        x.constant(SCALE_LIMIT).exceeds(x + y + z)
    }

    /// A part of the whole step.
    #[inline(always)]
    pub(super) fn during(&self, [from, to]: [f64; 2]) -> Self {
        let (times, is_start) = (self.gap.couple([from, to]), self.gap.couple([1.0, 0.0]));
        // The weights are `(1 − from, to)` and `(from, 1 − to)`.
        self.weighted(
            (is_start - times).magnitude(),
            (is_start.swapped() - times).magnitude(),
        )
    }

    /// The part of the whole step outside which an axis keeps the primitives apart, and the couples
    /// for which that part is empty.
    ///
    /// A clearance of at least `c > 0` at one end and `−d` at the other lasts for `c / (c + d)` of
    /// the step. [`TRIM_ERROR`] covers computing the clearances and that fraction.
    #[inline(always)]
    pub(super) fn trimmed(&self) -> (Self, CoupleMask) {
        self.trimmed_further(self.gap.constant(0.0))
    }

    /// The same, when the shares `trim` at the two ends are left out already.
    #[inline(always)]
    fn trimmed_further(&self, mut trim: V) -> (Self, CoupleMask) {
        let zero = self.gap.constant(0.0);
        let (one, floor) = (zero.constant(1.0), zero.constant(SCALE_FLOOR));
        for axis in 0..3 {
            let [least, most] = self.extent(axis);
            let reach = self.scale[axis].times_plus(zero.constant(TRIM_ERROR), self.gap);
            for clearance in [least - reach, -most - reach] {
                let (here, there) = (
                    clearance.or_larger(zero),
                    (-clearance.swapped()).or_larger(floor),
                );
                trim = trim.or_larger(here.over(here + there));
            }
        }
        // A sum that rounds to more than 1 is more than 1.
        (self.weighted(one - trim, trim), trim.total().exceeds(one))
    }

    /// Each end becomes `own` times itself plus `other` times the other end.
    #[inline(always)]
    pub(super) fn weighted(&self, own: V, other: V) -> Self {
        let [p, u, v] = per_axis!(row => {
            let whole = [&self.p, &self.u, &self.v][row];
            per_axis!(k => whole[k].times_plus(own, whole[k].swapped() * other))
        });
        Self { p, u, v, ..*self }
    }

    /// The least and the largest coordinate of the corners.
    #[inline(always)]
    pub(super) fn extent(&self, axis: usize) -> [V; 2] {
        let (p, u, v) = (self.p[axis], self.u[axis], self.v[axis]);
        let (second, last) = (p + u, p + v);
        let third = if QUAD { second + v } else { last };
        [
            p.or_smaller(second).or_smaller(third.or_smaller(last)),
            p.or_larger(second).or_larger(third.or_larger(last)),
        ]
    }

    /// The couples whose corners stay beyond the gap on one side of an axis plane.
    #[inline(always)]
    pub(super) fn beside_axis_plane(&self) -> CoupleMask {
        let [x, y, z] = per_axis!(k => {
            let [least, most] = self.extent(k);
            let reach = self.scale[k].times_plus(self.gap.constant(CORNER_ERROR), self.gap);
            least.least().or_larger(-most.most()).exceeds(reach)
        });
        x | y | z
    }

    /// The volume's outer and inner coefficients, and coefficients that bound the normal's length.
    #[inline(always)]
    pub(super) fn volume(&self) -> ([V; 2], [V; 2]) {
        let v_swapped = swapped(&self.v);
        let outer = per_axis!(k => cross_along(&self.u, &self.v, k));
        let inner = per_axis!(k => cross_along(&self.u, &v_swapped, k).total());
        let volume = [
            dot(&self.p, &outer),
            dot(&swapped(&self.p), &outer) + dot(&self.p, &inner),
        ];
        let length = outer[0].magnitude() + outer[1].magnitude() + outer[2].magnitude();
        (
            volume,
            [
                length,
                length + (inner[0].magnitude() + inner[1].magnitude() + inner[2].magnitude()),
            ],
        )
    }

    #[inline(always)]
    pub(super) fn volume_error(&self) -> V {
        let [x, y, z] = self.scale;
        x * y * (z * z.constant(VOLUME_ERROR))
    }

    /// The couples whose plane stays more than the gap from the origin: `|volume| > gap·|normal|`.
    #[inline(always)]
    pub(super) fn off_plane(&self) -> CoupleMask {
        let ([outer, inner], lengths) = self.volume();
        let [x, y, z] = self.scale;
        let mut error = self.volume_error();
        if GAP {
            error = (x * y + (x + y) * z).times_plus(self.gap * z.constant(VOLUME_ERROR), error);
        }
        let reach = GAP.then_some([lengths[0] * self.gap, lengths[1] * self.gap]);
        let [above, below] = clearances([outer, inner], reach);
        above.exceeds(error) | below.exceeds(error)
    }

    /// The outer and inner coefficients of twice the area between the origin and each side, in
    /// the projection along `axis`. The sides are `u`, `v`, and then `v − u` twice or `u` and `v`.
    #[inline(always)]
    pub(super) fn areas(&self, axis: usize) -> [[V; 2]; 4] {
        let (p, u, v) = (&self.p, &self.u, &self.v);
        let (p_swapped, v_swapped) = (swapped(p), swapped(v));
        let first = [
            cross_along(p, u, axis),
            cross_along(&p_swapped, u, axis).total(),
        ];
        let last = [
            cross_along(v, p, axis),
            cross_along(v, &p_swapped, axis).total(),
        ];
        let whole = [
            cross_along(u, v, axis),
            cross_along(u, &v_swapped, axis).total(),
        ];
        let rest = [whole[0] - first[0], whole[1] - first[1]];
        if QUAD {
            [first, last, rest, [whole[0] - last[0], whole[1] - last[1]]]
        } else {
            let middle = [rest[0] - last[0], rest[1] - last[1]];
            [first, last, middle, middle]
        }
    }

    /// The couples that the tests clear on the [trimmed](Self::trimmed) step.
    #[inline(always)]
    pub(super) fn clear_when_trimmed(&self) -> CoupleMask {
        Self::clear_on(self.trimmed())
    }

    /// The same for the step up to a time whose distance from 1 is a float.
    #[cfg(feature = "std")]
    #[inline(always)]
    pub(super) fn clear_when_trimmed_to(&self, time: f64) -> CoupleMask {
        Self::clear_on(self.trimmed_further(self.gap.couple([0.0, 1.0 - time])))
    }

    #[inline(always)]
    fn clear_on((part, is_empty): (Self, CoupleMask)) -> CoupleMask {
        is_empty | part.off_plane() | part.projections().outside
    }

    /// A point of the polygon makes areas of one sign with the sides, and moving it by the gap
    /// changes an area by at most the gap times the side's length. So two areas that stay beyond
    /// that, with opposite signs, keep the origin away. This also holds in a flat pair.
    #[inline(always)]
    pub(super) fn projections(&self) -> Projections {
        let [x, y, z] = per_axis!(axis => self.projection(axis));
        Projections {
            outside: x.outside | y.outside | z.outside,
            inside: x.inside | y.inside | z.inside,
        }
    }

    /// Bounds on the lengths of the sides in the projection along `axis`, in the order of
    /// [`areas`](Self::areas).
    #[inline(always)]
    pub(super) fn side_lengths(&self, axis: usize) -> [V; 4] {
        let ((i, j), u, v) = (other_axes(axis), &self.u, &self.v);
        let (along_u, along_v) = (
            u[i].magnitude() + u[j].magnitude(),
            v[i].magnitude() + v[j].magnitude(),
        );
        let across = (v[i] - u[i]).magnitude() + (v[j] - u[j]).magnitude();
        if QUAD {
            [along_u, along_v, along_u, along_v]
        } else {
            [along_u, along_v, across, across]
        }
    }

    #[inline(always)]
    fn projection(&self, axis: usize) -> Projections {
        let ((i, j), scale) = (other_axes(axis), &self.scale);
        let area_error = self.gap.constant(AREA_ERROR);
        let mut error = scale[i] * (scale[j] * area_error);
        if GAP {
            error = (scale[i] + scale[j]).times_plus(self.gap * area_error, error);
        }
        let (areas, lengths) = (self.areas(axis), self.side_lengths(axis));
        // How far a side's area stays above its reach, and how far below the negative of that.
        let [first, second, third, last] = [
            lasting_clearances::<S, V, GAP>(areas[0], lengths[0] * self.gap),
            lasting_clearances::<S, V, GAP>(areas[1], lengths[1] * self.gap),
            lasting_clearances::<S, V, GAP>(areas[2], lengths[2] * self.gap),
            lasting_clearances::<S, V, GAP>(areas[3], lengths[3] * self.gap),
        ];
        // For each sign, the clearance of the best side and that of the worst.
        let (mut best, mut worst) = (first, first);
        for side in &[second, third, last][..Kind::of_shape(QUAD).side_count() - 1] {
            for sign in 0..2 {
                best[sign] = best[sign].or_larger(side[sign]);
                worst[sign] = worst[sign].or_smaller(side[sign]);
            }
        }
        Projections {
            outside: best[0].or_smaller(best[1]).exceeds(error),
            inside: worst[0].or_larger(worst[1]).exceeds(error),
        }
    }
}

/// The [`clearances`] of an area over the whole span. `reach` is the gap times the side's length at
/// each end, and the inner coefficient of that line is the sum of the two.
#[inline(always)]
fn lasting_clearances<S, V: Couples<S>, const GAP: bool>(area: [V; 2], reach: V) -> [V; 2] {
    let [above, below] = clearances(area, GAP.then_some([reach, reach.total()]));
    [above.least(), below.least()]
}

/// How far a polynomial's outer and inner coefficients all stay above those of `reach`, and how far
/// below their negatives. When one of the two is positive, the polynomial stays out of reach.
#[inline(always)]
fn clearances<S, V: Couples<S>>([outer, inner]: [V; 2], reach: Option<[V; 2]>) -> [V; 2] {
    match reach {
        Some([near, middle]) => [
            (outer - near).or_smaller(inner - middle),
            -(outer + near).or_larger(inner + middle),
        ],
        None => [outer.or_smaller(inner), -outer.or_larger(inner)],
    }
}
