//! A number that counts roundings. The kernels run on it, to recompute their error constants.

use core::ops::{Add, Mul, Neg, Sub};

use crate::number::Ring;
use crate::simd::{CoupleMask, Couples};

/// The SIMD level to name when a kernel runs on a [`Tally`], which uses none.
#[derive(Clone, Copy)]
pub(crate) struct Tallied;

/// A formula multiplied out: for each term, its set of symbols and the roundings it went through.
///
/// The kernels copy their numbers, so the terms are leaked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tally(&'static [(u32, u32)]);

impl Tally {
    pub(crate) const ZERO: Self = Self(&[]);

    /// An input that is at most `symbol` in size and has been rounded so many times.
    pub(crate) fn input(symbol: usize, roundings: u32) -> Self {
        Self::of([(1 << symbol, roundings)])
    }

    fn of(terms: impl IntoIterator<Item = (u32, u32)>) -> Self {
        Self(Vec::from_iter(terms).leak())
    }

    /// The most roundings of one term.
    pub(crate) fn depth(self) -> u32 {
        self.0.iter().map(|term| term.1).max().unwrap()
    }

    /// To first order the error is at most this, times `u`, times the sum of the distinct
    /// products of symbols.
    pub(crate) fn factor(self) -> u32 {
        let total = |symbols| {
            let alike = self.0.iter().filter(|term| term.0 == symbols);
            alike.map(|term| term.1).sum()
        };
        self.0.iter().map(|term| total(term.0)).max().unwrap_or(0)
    }
}

impl Ring for Tally {
    fn plus(&self, other: &Self) -> Self {
        *self + *other
    }

    fn minus(&self, other: &Self) -> Self {
        *self - *other
    }

    fn times(&self, other: &Self) -> Self {
        *self * *other
    }

    fn negated(&self) -> Self {
        -*self
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::of(
            self.0
                .iter()
                .chain(other.0)
                .map(|term| (term.0, term.1 + 1)),
        )
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl Mul for Tally {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let products = |a: (u32, u32)| other.0.iter().map(move |b| (a.0 | b.0, a.1 + b.1 + 1));
        Self::of(self.0.iter().copied().flat_map(products))
    }
}

impl Neg for Tally {
    type Output = Self;

    fn neg(self) -> Self {
        self
    }
}

/// Counts the worse case: no product is fused, and a choice takes the larger error.
impl Couples<Tallied> for Tally {
    fn couple(self, _: [f64; 2]) -> Self {
        Self(&[(0, 0)])
    }

    fn swapped(self) -> Self {
        self
    }

    fn magnitude(self) -> Self {
        self
    }

    fn or_smaller(self, other: Self) -> Self {
        core::cmp::max_by_key(self, other, |tally| tally.factor())
    }

    fn or_larger(self, other: Self) -> Self {
        self.or_smaller(other)
    }

    fn times_plus(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    fn times_minus(self, factor: Self, term: Self) -> Self {
        self * factor - term
    }

    fn over(self, _: Self) -> Self {
        panic!("a quotient has no terms to count")
    }

    fn exceeds(self, _: Self) -> CoupleMask {
        panic!("a tally has no value to compare")
    }
}
