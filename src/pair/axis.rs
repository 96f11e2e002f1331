//! The test that clears most pairs: apart along a coordinate axis at both ends of the step.
//!
//! It needs no error bound. Rounding keeps order, so a difference that rounds to more than the gap
//! is more than the gap. It reads the caller's points where they lie, with x, y and z in lanes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x4};

use crate::Kind;
use crate::point::Xyz;

/// Whether the points are finite and stay more than `gap` apart along one axis.
#[inline(always)]
pub(crate) fn is_apart_on<S: Simd>(
    simd: S,
    kind: Kind,
    start: &[Xyz; 4],
    end: &[Xyz; 4],
    gap: f64,
) -> bool {
    let (start, end) = (separations(simd, kind, start), separations(simd, kind, end));
    let lasting = start.above.min(end.above).max(start.below.min(end.below));
    // Only a finite number is zero times zero. A sum that overflows just leaves the pair open.
    let is_finite = ((start.sum + end.sum) * 0.0).simd_eq(0.0).all_true();
    is_finite & lasting.simd_gt(gap).any_true()
}

/// The same on the SIMD level of the build, since a dispatch would cost as much as the test.
#[inline(always)]
pub(crate) fn is_apart(kind: Kind, start: &[Xyz; 4], end: &[Xyz; 4], gap: f64) -> bool {
    // The dispatch macro calls a function that the compiler may decline to inline.
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = Level::baseline().as_sse2() {
        return is_apart_on(simd, kind, start, end, gap);
    }
    fearless_simd::dispatch!(Level::baseline(), simd => is_apart_on(simd, kind, start, end, gap))
}

struct Separations<S: Simd> {
    /// How far the first primitive is above the second along each axis.
    above: f64x4<S>,
    below: f64x4<S>,
    /// Keeps a NaN, which `min` and `max` may drop.
    sum: f64x4<S>,
}

#[inline(always)]
fn separations<S: Simd>(simd: S, kind: Kind, [a, b, c, d]: &[Xyz; 4]) -> Separations<S> {
    let (a, b, c, d) = (
        lanes(simd, a),
        lanes(simd, b),
        lanes(simd, c),
        lanes(simd, d),
    );
    let (above, below) = if kind.first_count() == 2 {
        (a.min(b) - c.max(d), c.min(d) - a.max(b))
    } else {
        (a - b.max(c).max(d), b.min(c).min(d) - a)
    };
    Separations {
        above,
        below,
        sum: (a + b) + (c + d),
    }
}

#[inline(always)]
fn lanes<S: Simd>(simd: S, &[x, y, z]: &Xyz) -> f64x4<S> {
    [x, y, z, z].simd_into(simd)
}
