//! Double-double enclosures of the roots and values of polynomials with exact coefficients.
//!
//! Every coefficient has an error of at least [`ERROR_FLOOR`](super::ERROR_FLOOR), and Horner's
//! rule adds one after each product. That covers what a product with a tiny time loses to
//! underflow.

use super::{Double, Interval, Ring, Sign, Signed, Wide, power_of_two};

/// These limits hand a root to big integers; they never decide anything.
const MOST_FLOAT_STEPS: usize = 64;
const MOST_DOUBLE_STEPS: usize = 6;

/// A step this much smaller than the time leaves Newton's method nothing to gain.
const NEGLIGIBLE_STEP: f64 = power_of_two(-46);

/// The value of a polynomial that is not zero, at a time in `[0, 1]`.
pub(super) fn value_at<const N: usize>(terms: &[Wide<N>], time: &Double) -> Double {
    let mut terms = terms.iter().rev().map(|term| term.to_double());
    let leading = terms.next().expect("the polynomial is not zero");
    terms.fold(leading, |value, term| value.times(time).plus(&term))
}

/// Encloses a root of a polynomial strictly between two times of `[0, 1]`, or gives up. The
/// polynomial should change once there, to `sign_after`.
///
/// A Newton step succeeds only if the slope keeps more than half its size within a radius of twice
/// the longest possible step. So that radius holds exactly one root. It also holds the enclosure's
/// `high`, the float nearest to its centre, which therefore is no other root.
pub(super) fn root_between(
    terms: &[Double],
    [after, before]: &[Double; 2],
    sign_after: Sign,
) -> Option<Double> {
    let mut time = guess(terms, [after.value(), before.value()], sign_after);
    for _ in 0..MOST_DOUBLE_STEPS {
        if !(0.0..=1.0).contains(&time) {
            return None;
        }
        let (leading, rest) = terms.split_last()?;
        let value = (rest.iter()).rfold(*leading, |value, term| term.advanced(&value, time));
        // The centre of the slope's interval does not depend on the radius.
        let radius = 2.01 * value.most() / slope_within(terms, time, 0.0).value.abs();
        let slope = slope_within(terms, time, radius);
        let root = Double::newton_step(time, &value, slope.value, slope.error)?;
        if (root.high - time).abs() <= NEGLIGIBLE_STEP * time {
            let is_positive = |x: Double| x.try_sign() == Some(Sign::Positive);
            let is_between = is_positive(root.minus(after)) && is_positive(before.minus(&root));
            return is_between.then_some(root);
        }
        time = root.high;
    }
    None
}

/// Newton's method in floats, with a bisection whenever it leaves the span. Nothing rests on it.
fn guess(terms: &[Double], [mut low, mut high]: [f64; 2], sign_after: Sign) -> f64 {
    let mut time = 0.5 * (low + high);
    for _ in 0..MOST_FLOAT_STEPS {
        let (value, slope) = terms.iter().rfold((0.0, 0.0), |(value, slope), term| {
            (value * time + term.high, slope * time + value)
        });
        let next = time - value / slope;
        if (next - time).abs() <= power_of_two(-30) * time {
            return next;
        }
        if (value > 0.0) == (sign_after == Sign::Positive) {
            high = time;
        } else {
            low = time;
        }
        time = if low < next && next < high {
            next
        } else {
            0.5 * (low + high)
        };
    }
    time
}

/// Encloses the derivative at all times within `radius` of `time`. The degree is at least 1.
#[inline(always)]
pub(super) fn slope_within(terms: &[Double], time: f64, radius: f64) -> Interval {
    let times = Interval {
        value: time,
        error: radius,
    };
    let degree = terms.len() - 1;
    let mut value = terms[degree].to_interval();
    let mut slope = value;
    for term in terms[1..degree].iter().rev() {
        value = value.times(&times).plus(&term.to_interval());
        slope = slope.times(&times).plus(&value);
    }
    slope
}
