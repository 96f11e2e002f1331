//! Exact sums and products of floats, sharing no code with the integers under test.

use num_bigint::BigInt;
use num_traits::float::FloatCore;
use num_traits::{ToPrimitive, Zero};

use crate::number::{Ring, Sign};

/// `mantissa · 2^exponent`.
#[derive(Clone, Debug)]
pub(crate) struct Dyadic {
    mantissa: BigInt,
    exponent: i32,
}

pub(crate) fn exact(value: f64) -> Dyadic {
    assert!(value.is_finite());
    let (mantissa, exponent, sign) = value.integer_decode();
    Dyadic {
        mantissa: BigInt::from(mantissa as i64 * i64::from(sign)),
        exponent: if mantissa == 0 { 0 } else { exponent.into() },
    }
}

impl From<BigInt> for Dyadic {
    fn from(mantissa: BigInt) -> Self {
        Self {
            mantissa,
            exponent: 0,
        }
    }
}

impl Dyadic {
    pub(crate) fn difference(a: f64, b: f64) -> Self {
        exact(a).minus(&exact(b))
    }

    pub(crate) fn sign(&self) -> Sign {
        Sign::of(self.mantissa.cmp(&BigInt::ZERO) as i8)
    }

    /// The point at `time` of the line from here to `end`.
    pub(crate) fn towards(&self, end: &Self, time: f64) -> Self {
        self.plus(&end.minus(self).times(&exact(time)))
    }

    /// `|self / bound|`, to a float's precision.
    pub(crate) fn share_of(&self, bound: &Self) -> f64 {
        if self.mantissa.is_zero() {
            return 0.0;
        }
        let [(a, a_exponent), (b, b_exponent)] = [self, bound].map(|x| {
            let dropped = x.mantissa.bits().saturating_sub(64) as i32;
            let top = (&x.mantissa >> dropped).to_f64().unwrap();
            (top, x.exponent + dropped)
        });
        libm::scalbn((a / b).abs(), a_exponent - b_exponent)
    }

    /// The share of `bound` by which `estimate` is off. A bound that is not finite claims nothing.
    pub(crate) fn error_share(&self, estimate: f64, bound: f64) -> f64 {
        if bound.is_finite() {
            self.minus(&exact(estimate)).share_of(&exact(bound))
        } else {
            0.0
        }
    }
}

impl Ring for Dyadic {
    fn plus(&self, other: &Self) -> Self {
        if self.exponent > other.exponent {
            return other.plus(self);
        }
        Self {
            mantissa: &self.mantissa + (&other.mantissa << (other.exponent - self.exponent)),
            ..*self
        }
    }

    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    fn times(&self, other: &Self) -> Self {
        Self {
            mantissa: &self.mantissa * &other.mantissa,
            exponent: self.exponent + other.exponent,
        }
    }

    fn negated(&self) -> Self {
        Self {
            mantissa: -&self.mantissa,
            ..*self
        }
    }
}
