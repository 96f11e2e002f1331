//! Double-double arithmetic with a running error bound.

use super::interval::product_error;
use super::{BOUND_MARGIN, ERROR_FLOOR, Interval, Ring, Sign, Signed, UNIT_ROUNDOFF, power_of_two};

/// A real number within `error` of `high + low`.
///
/// The parts are not renormalised: no bound below assumes that `low` is small.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Double {
    pub(super) high: f64,
    pub(super) low: f64,
    pub(super) error: f64,
}

impl Double {
    /// The exact `a − b`.
    #[inline(always)]
    pub(crate) fn difference(a: f64, b: f64) -> Self {
        let (high, low) = exact_sum(a, -b);
        Self {
            high,
            low,
            error: ERROR_FLOOR,
        }
    }

    /// A time. Unlike a length, it needs no floor under its error.
    #[inline(always)]
    pub(crate) fn exactly(time: f64) -> Self {
        Self {
            high: time,
            low: 0.0,
            error: 0.0,
        }
    }

    /// Encloses the root of a function that has `value` at `time`, and whose slope is within
    /// `slope_error` of `slope` all the way from there to the root. The enclosure's `high` is the
    /// float nearest to its centre.
    ///
    /// By the mean value theorem the root is at `time − value / slope` for some slope in that
    /// range. That is within `(value error + |step|·slope error) / least slope` of `time + step`.
    /// Rounding the value, the slope, the step and `high − time` adds at most `6u·|step|`.
    #[inline(always)]
    pub(crate) fn newton_step(
        time: f64,
        value: &Self,
        slope: f64,
        slope_error: f64,
    ) -> Option<Self> {
        let step = -value.value() / slope;
        let error = (value.error + step.abs() * slope_error) / (slope.abs() - slope_error);
        let high = time + step;
        // A slope that is known this well does not magnify the rounding of its error.
        (slope.abs() > 2.0 * slope_error).then_some(Self {
            high,
            low: step - (high - time),
            error: BOUND_MARGIN * error + 8.0 * UNIT_ROUNDOFF * step.abs(),
        })
    }

    /// The largest float at or below the result of a [`newton_step`](Self::newton_step), unless a
    /// float is within its error.
    #[inline(always)]
    pub(crate) fn round_down(&self) -> Option<f64> {
        // The low part is at most half the spacing, so the next float is further away still.
        (self.low.abs() > self.error).then(|| {
            if self.low > 0.0 {
                self.high
            } else {
                self.high.next_down()
            }
        })
    }

    /// `self + time · velocity`, for a time in `[0, 1]`.
    #[inline(always)]
    pub(crate) fn advanced(&self, velocity: &Self, time: f64) -> Self {
        let (high, rest) = exact_product(velocity.high, time);
        let tail = velocity.low * time;
        let low = rest + tail;
        let error = velocity.error * time + UNIT_ROUNDOFF * (tail.abs() + low.abs());
        self.plus(&Self { high, low, error })
    }

    #[inline(always)]
    pub(crate) fn value(&self) -> f64 {
        self.high + self.low
    }

    /// Floats on both sides of it.
    pub(crate) fn bounds(&self) -> [f64; 2] {
        let radius = BOUND_MARGIN * (self.low.abs() + self.error);
        [
            (self.high - radius).next_down(),
            (self.high + radius).next_up(),
        ]
    }

    /// A bound on the magnitude, to be taken with the margin.
    #[inline(always)]
    pub(super) fn most(&self) -> f64 {
        self.value().abs() + self.error
    }

    #[inline(always)]
    pub(super) fn to_interval(self) -> Interval {
        Interval {
            value: self.high,
            error: self.low.abs() + self.error,
        }
    }
}

impl Signed for Double {
    /// Rounding the sum of the parts keeps its sign, and changes its size by a factor that the
    /// margin covers.
    #[inline(always)]
    fn try_sign(&self) -> Option<Sign> {
        Sign::beyond(self.value(), self.error)
    }
}

/// Knuth's rounded sum and its exact remainder.
#[inline(always)]
fn exact_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

/// Dekker's rounded product and its remainder, exact apart from underflow. It needs no fused
/// multiply-add, so it is quick on every CPU. An overflow gives NaN or infinity.
#[inline(always)]
fn exact_product(a: f64, b: f64) -> (f64, f64) {
    let halves = |x: f64| {
        let spread = x * (power_of_two(27) + 1.0);
        let high = spread - (spread - x);
        (high, x - high)
    };
    let ((a1, a0), (b1, b0)) = (halves(a), halves(b));
    let product = a * b;
    (
        product,
        (((a1 * b1 - product) + a1 * b0) + a0 * b1) + a0 * b0,
    )
}

impl Ring for Double {
    super::inlined_formulas!();

    /// Only the two sums of low parts round.
    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        let (high, rest) = exact_sum(self.high, other.high);
        let tail = self.low + other.low;
        let low = rest + tail;
        let error = self.error + other.error + UNIT_ROUNDOFF * (tail.abs() + low.abs());
        Self { high, low, error }
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    /// `(h + l)(H + L) = hH + hL + l(H + L)`. The second term rounds once and the third twice;
    /// their sum adds one rounding to each, and `low` rounds last.
    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        let (high, rest) = exact_product(self.high, other.high);
        let (second, third) = (self.high * other.low, self.low * other.value());
        let low = rest + (second + third);
        let rounding = UNIT_ROUNDOFF * (3.0 * (second.abs() + third.abs()) + low.abs());
        let inherited = product_error(
            self.value().abs(),
            self.error,
            other.value().abs(),
            other.error,
        );
        Self {
            high,
            low,
            error: inherited + rounding,
        }
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        Self {
            high: -self.high,
            low: -self.low,
            error: self.error,
        }
    }
}
