//! A function of time and its derivative, each enclosed over a span.

use super::{Interval, Ring, Sign, Signed};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Jet {
    pub(crate) value: Interval,
    pub(crate) slope: Interval,
}

impl Jet {
    #[inline(always)]
    pub(crate) fn constant(value: Interval) -> Self {
        Self {
            value,
            slope: Interval::between(0.0, 0.0),
        }
    }

    /// Time itself.
    pub(crate) fn time([from, to]: [f64; 2]) -> Self {
        Self {
            value: Interval::between(from, to),
            slope: Interval::between(1.0, 1.0),
        }
    }
}

impl Ring for Jet {
    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self {
            value: self.value.plus(&other.value),
            slope: self.slope.plus(&other.slope),
        }
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        Self {
            value: self.value.times(&other.value),
            slope: (self.slope.times(&other.value)).plus(&self.value.times(&other.slope)),
        }
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        Self {
            value: self.value.negated(),
            slope: self.slope.negated(),
        }
    }
}

impl Signed for Jet {
    /// The sign that holds throughout the span.
    #[inline(always)]
    fn try_sign(&self) -> Option<Sign> {
        self.value.try_sign()
    }
}
