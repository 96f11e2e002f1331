//! The distance that a pair can be asked to keep, given where it starts.

use crate::contact;
use crate::pair::{cull_step, first_time};
use crate::polygon::{MovingPair, StartsWithin};
use crate::predicates::Question;
use crate::simd::best_level;

/// The exact time at which a pair is first within `distance`, if that is no later than `bound`.
pub(crate) fn first_time_within(moving: MovingPair, distance: f64, bound: f64) -> Option<f64> {
    let culled = cull_step(best_level(), moving, distance);
    first_time(best_level(), moving, culled, distance, bound).0
}

/// The largest float up to `most` that the pair starts beyond, or 0 if there is none.
pub(super) fn clearance(moving: MovingPair, most: f64) -> f64 {
    // Floats that are not negative order as their bits do.
    let starts_within = |bits: u64| {
        let gap = f64::from_bits(bits);
        StartsWithin { moving, gap }.decide()
    };
    if most == 0.0 || !starts_within(most.to_bits()) {
        return most;
    }
    let start = moving.frame(0);
    let estimate = contact::of_finite(moving.kind, &start, &start, 0.0).distance();
    let (mut beyond, mut within) = (0, most.to_bits());
    // The estimate is near, so strides from it double until they have passed the answer.
    let (mut next, mut stride) = (estimate.to_bits(), 1_u64);
    while within - beyond > 1 {
        if next <= beyond || next >= within {
            next = beyond.midpoint(within);
        }
        if starts_within(next) {
            (within, next) = (next, next.saturating_sub(stride));
        } else {
            (beyond, next) = (next, next.saturating_add(stride));
        }
        stride = stride.saturating_mul(2);
    }
    f64::from_bits(beyond)
}
