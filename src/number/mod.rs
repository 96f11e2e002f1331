//! The number types that the geometric formulas run on.
//!
//! A formula is written once, over [`Ring`]. It runs first on a type that carries an error bound,
//! and on integers when that cannot tell a sign.

mod bernstein;
mod double;
mod enclosure;
mod int;
mod interval;
mod jet;
mod polynomial;
mod rational;
mod root;
mod short;
mod short_root;
#[cfg(test)]
mod tests;
pub(crate) mod vector;
mod wide;

use alloc::vec::Vec;

pub(crate) use bernstein::{Bernstein, Curve};
pub(crate) use double::Double;
pub(crate) use int::{Grid, Int};
pub(crate) use interval::Interval;
pub(crate) use jet::Jet;
pub(crate) use polynomial::Polynomial;
pub(crate) use root::Root;
pub(crate) use short::Short;
pub(crate) use wide::Wide;

/// The largest relative error of one rounding, called `u` in the derivations.
pub(crate) const UNIT_ROUNDOFF: f64 = f64::EPSILON / 2.0;

/// Whether each operation rounds once, to `f64`. The x87 unit, which 32-bit x86 uses when it has
/// no SSE2, keeps extra bits and drops them at times that the compiler chooses. An error bound
/// survives that, but a sum's exact remainder or a time that must be a float does not.
pub(crate) const ROUNDS_ONCE: bool = !cfg!(all(target_arch = "x86", not(target_feature = "sse2")));

/// The least error that an input of a running bound is given.
///
/// No formula has a degree above 6, so the error term of every product stays above 2⁻⁹⁶⁰. What a
/// product loses to underflow is below 2⁻¹⁰²⁰, which [`BOUND_MARGIN`] then covers.
const ERROR_FLOOR: f64 = power_of_two(-160);

/// Running bounds are themselves rounded, and leave out terms that are `u` times smaller than
/// those they keep. Over the fewer than 10⁴ operations of any formula that costs under 10⁻¹⁰ of
/// the bound, so a sign counts only beyond the bound times this.
pub(crate) const BOUND_MARGIN: f64 = 1.001;

/// 2 to an exponent in the normal range.
pub(crate) const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// The larger of two numbers that are not NaN, in one instruction.
#[inline(always)]
pub(crate) fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The smaller of two such numbers.
#[inline(always)]
pub(crate) fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The sign of a real number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sign {
    /// Below zero.
    Negative = -1,
    /// Exactly zero.
    Zero = 0,
    /// Above zero.
    Positive = 1,
}

impl Sign {
    pub(crate) fn of<T: PartialOrd + Default>(value: T) -> Self {
        let zero = T::default();
        if value > zero {
            Self::Positive
        } else if value < zero {
            Self::Negative
        } else {
            Self::Zero
        }
    }

    /// The sign of a value with a running error bound. NaN and overflow give `None`.
    #[inline(always)]
    fn beyond(value: f64, error: f64) -> Option<Self> {
        let sign = if value > 0.0 {
            Self::Positive
        } else {
            Self::Negative
        };
        (value.abs() > BOUND_MARGIN * error).then_some(sign)
    }

    #[inline(always)]
    pub(crate) fn opposes(self, other: Self) -> bool {
        (self as i8) * (other as i8) < 0
    }

    /// Whether both a positive and a negative sign occur.
    #[inline(always)]
    pub(crate) fn mixed(signs: &[Self]) -> bool {
        signs.contains(&Self::Positive) && signs.contains(&Self::Negative)
    }
}

impl core::ops::Neg for Sign {
    type Output = Self;

    fn neg(self) -> Self {
        Self::of(-(self as i8))
    }
}

/// Arithmetic by reference, so that big integers are not copied.
pub(crate) trait Ring: Clone {
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn negated(&self) -> Self;

    /// Evaluates a formula of several operations. For a long number it is compiled once, as a function
    /// of its own: a call costs little beside the arithmetic, and copies would only slow the build.
    /// Types that fit in registers override this to have it inlined.
    #[inline(never)]
    fn formula<T>(evaluate: impl FnOnce() -> T) -> T {
        evaluate()
    }
}

/// The [`Ring::formula`] of a type that fits in registers.
macro_rules! inlined_formulas {
    () => {
        #[inline(always)]
        fn formula<T>(evaluate: impl FnOnce() -> T) -> T {
            evaluate()
        }
    };
}
use inlined_formulas;

/// Plain floats carry no bound, so their user must have one.
macro_rules! plain_ring {
    () => {
        inlined_formulas!();

        #[inline(always)]
        fn plus(&self, other: &Self) -> Self {
            *self + *other
        }

        #[inline(always)]
        fn minus(&self, other: &Self) -> Self {
            *self - *other
        }

        #[inline(always)]
        fn times(&self, other: &Self) -> Self {
            *self * *other
        }

        #[inline(always)]
        fn negated(&self) -> Self {
            -*self
        }
    };
}

impl Ring for f64 {
    plain_ring!();
}

impl<S: fearless_simd::Simd> Ring for fearless_simd::f64x8<S> {
    plain_ring!();
}

/// A number whose sign may be known.
pub(crate) trait Signed: Ring {
    /// The true sign, or `None` when rounding could have changed it.
    fn try_sign(&self) -> Option<Sign>;

    /// The number as an integer, if it is one, for the cases that need polynomials.
    fn as_integer(&self) -> Option<&Int> {
        None
    }
}

/// A polynomial in time with integer coefficients, whose signs and roots are exact.
pub(crate) trait ExactPolynomial: Ring {
    type Root: ExactRoot<Self>;

    fn is_zero(&self) -> bool;
    fn sign_at_start(&self) -> Sign;
    fn sign_at_end(&self) -> Sign;
}

/// A root of a polynomial of type `P`. Each question may narrow down where it is.
pub(crate) trait ExactRoot<P>: Sized {
    /// The distinct roots in `(0, 1]`, in order. The zero polynomial has none.
    fn all(polynomial: &P) -> Vec<Self>;

    /// The exact sign of another polynomial here.
    fn sign_of(&mut self, other: &P) -> Sign;

    /// A float at or below the root, at little cost.
    fn lower_bound(&mut self) -> f64;

    /// The largest float at or below the root.
    fn round_down(&mut self) -> f64;
}
