//! Rationals, the last resort of the public predicates.

use num_rational::BigRational;
use num_traits::Zero;

use super::{Ring, Sign, Signed};

impl Ring for BigRational {
    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn negated(&self) -> Self {
        -self
    }
}

impl Signed for BigRational {
    fn try_sign(&self) -> Option<Sign> {
        Some(Sign::of(self.cmp(&Self::zero()) as i8))
    }
}
