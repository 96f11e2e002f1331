//! Whether a pair is within a gap at the start, from a guess at the polygon's nearest point.
//!
//! Any point `x` of the polygon proves one answer or the other if it is good enough. The pair is
//! within the gap if `|x|` is. It is beyond the gap if every corner `q` has `q · x > gap·|x|`. So
//! the errors of the guess cost only speed. Heights along `x` are linear in time, so a pair that is
//! beyond the gap in this way at both ends of the step is so throughout.

use fearless_simd::prelude::*;

use super::cull::{SCALE_FLOOR, SweptPolygon};
use crate::number::UNIT_ROUNDOFF;
use crate::number::vector::per_axis;
use crate::simd::{CoupleMask, Couples, dot};

/// Times the sum `M` of the three scales, which bounds `|x|` and every corner.
///
/// Within: `x` is off the polygon by at most `5u·M`, its length rounds by `3u·M` and the sum by
/// `u·M`. Beyond: a corner's height rounds by `6u·M·|x|`, and the right side by `5u` of itself,
/// which matters only for a gap below `M`.
const NEAREST_ERROR: f64 = 16.0 * UNIT_ROUNDOFF;

impl<S: Simd, V: SimdFloat<S, Element = f64>, const QUAD: bool, const GAP: bool>
    SweptPolygon<S, V, QUAD, GAP>
{
    /// The couples that surely stay beyond the gap, and those that surely start within it.
    #[inline(always)]
    pub(super) fn beyond_and_within(&self) -> [CoupleMask; 2] {
        let start = self.during([0.0, 0.0]);
        let [s, w] = start.nearest_parameters();
        let x = per_axis!(k => start.v[k].mul_add(w, start.u[k].mul_add(s, start.p[k])));
        let Self { p, u, v, .. } = self;
        // The floor keeps the products below far from underflow.
        let length = (dot(&x, &x) + SCALE_FLOOR * SCALE_FLOOR).sqrt();
        let error = (self.scale[0] + self.scale[1] + self.scale[2]) * NEAREST_ERROR;
        let [along_u, along_v] = [dot(&x, u).min(0.0), dot(&x, v).min(0.0)];
        let descent = if QUAD {
            along_u + along_v
        } else {
            along_u.min(along_v)
        };
        [
            (dot(&x, p) + descent).exceeds((self.gap + error) * length),
            self.gap.exceeds(length + error),
        ]
    }

    /// `s` and `w` of about the nearest point `p + s·u + w·v`. They always lie in the polygon.
    #[inline(always)]
    fn nearest_parameters(&self) -> [V; 2] {
        let Self { p, u, v, .. } = self;
        let (pu, pv) = (dot(p, u), dot(p, v));
        let (uu, uv, vv) = (dot(u, u), dot(u, v), dot(v, v));
        // For a parallelogram: from the plane's nearest point, one move along each side.
        let s = share(uv.mul_sub(pv, vv * pu), uu.mul_sub(vv, uv * uv));
        let w = share(-s.mul_add(uv, pv), vv);
        let s = share(-w.mul_add(uv, pu), uu);
        if QUAD {
            return [s, w];
        }
        // If that point is in the other half, the triangle's is on the diagonal.
        let on_diagonal = share((pu - pv) + (uu - uv), (uu - uv) + (vv - uv));
        let is_outside = (s + w).simd_gt(1.0);
        [
            is_outside.select(-on_diagonal + 1.0, s),
            is_outside.select(on_diagonal, w),
        ]
    }
}

/// `part / whole`, moved to between 0 and 1. It is never NaN.
#[inline(always)]
fn share<S: Simd, V: SimdFloat<S, Element = f64>>(part: V, whole: V) -> V {
    (part / whole.max(f64::MIN_POSITIVE)).max(0.0).min(1.0)
}
