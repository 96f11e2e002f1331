//! The distance that a pair can be asked to keep, given where it starts.

use crate::course::Course;
use crate::polygon::MovingPair;

/// The exact time at which a pair is first within `distance`, if that is no later than `bound`.
pub(crate) fn first_time_within(moving: MovingPair, distance: f64, bound: f64) -> Option<f64> {
    Course::straight(moving).first_time(distance, bound)
}

/// The largest float up to `most` that the pair starts beyond, or 0 if there is none.
pub(super) fn clearance(course: &Course, most: f64) -> f64 {
    // Floats that are not negative order as their bits do.
    let starts_within = |bits: u64| course.starts_within(f64::from_bits(bits));
    if most == 0.0 || !starts_within(most.to_bits()) {
        return most;
    }
    let estimate = course.contact(0.0).distance().max(0.0);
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
