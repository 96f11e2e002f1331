//! Interval arithmetic in centre and radius form, which needs no directed rounding.

use super::{BOUND_MARGIN, ERROR_FLOOR, Ring, Sign, Signed, UNIT_ROUNDOFF};

/// A real number within `error` of `value`.
///
/// Each operation adds `u` times its result for its own rounding. An overflow makes the error
/// infinite or NaN, and so the sign unknown.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    pub(super) value: f64,
    pub(super) error: f64,
}

impl Interval {
    /// Encloses the exact `a − b`.
    #[inline(always)]
    pub(crate) fn difference(a: f64, b: f64) -> Self {
        Self::rounded(a - b, ERROR_FLOOR)
    }

    /// Encloses the times from one to another.
    #[inline(always)]
    pub(crate) fn between(from: f64, to: f64) -> Self {
        match from == to {
            true => Self {
                value: from,
                error: 0.0,
            },
            false => Self::rounded(0.5 * (from + to), 0.5 * (to - from) + ERROR_FLOOR),
        }
    }

    pub(crate) fn centre(&self) -> f64 {
        self.value
    }

    pub(crate) fn radius(&self) -> f64 {
        BOUND_MARGIN * self.error
    }

    /// A bound on the magnitude.
    pub(crate) fn most(&self) -> f64 {
        self.value.abs() + self.radius()
    }

    pub(crate) fn widened(self, by: f64) -> Self {
        Self {
            error: self.error + by,
            ..self
        }
    }

    #[inline(always)]
    fn rounded(value: f64, inherited: f64) -> Self {
        Self {
            value,
            error: inherited + UNIT_ROUNDOFF * value.abs(),
        }
    }
}

/// How far a product moves when factors of sizes `a` and `b` move by their errors.
#[inline(always)]
pub(super) fn product_error(a: f64, a_error: f64, b: f64, b_error: f64) -> f64 {
    a * b_error + a_error * (b + b_error)
}

impl Ring for Interval {
    super::inlined_formulas!();

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self::rounded(self.value + other.value, self.error + other.error)
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        let inherited = product_error(self.value.abs(), self.error, other.value.abs(), other.error);
        Self::rounded(self.value * other.value, inherited)
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        Self {
            value: -self.value,
            ..*self
        }
    }
}

impl Signed for Interval {
    #[inline(always)]
    fn try_sign(&self) -> Option<Sign> {
        Sign::beyond(self.value, self.error)
    }
}
