//! The distance that a pair can be asked to keep, given where it starts.

use crate::pair_motion::PairMotion;
use crate::polygon::MovingPair;

/// The exact time at which a pair is first within `distance`, if that is no later than `bound`.
pub(crate) fn first_time_within(moving: MovingPair, distance: f64, bound: f64) -> Option<f64> {
    PairMotion::straight(moving).first_time(distance, bound)
}

/// The largest distance, up to `most`, that the pair starts strictly beyond. It is 0 if the pair
/// touches.
pub(crate) fn clearance(pair_motion: &PairMotion, most: f64) -> f64 {
    // Floats that are not negative order as their bits do.
    let starts_within = |bits: u64| pair_motion.starts_within(f64::from_bits(bits));
    if most == 0.0 || !starts_within(most.to_bits()) {
        return most;
    }
    let estimate = pair_motion.contact(0.0).distance().max(0.0);
    let (mut beyond, mut within) = (0, most.to_bits());
    // The estimate is within a few floats, so gallop outwards from it and then bisect.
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
