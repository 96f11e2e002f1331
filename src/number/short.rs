//! Polynomials in time whose coefficients are integers of a fixed width.

use super::polynomial::SignChanges;
use super::{Polynomial, Ring, Sign, Wide};

/// Up to `TERMS` coefficients of `N` limbs, from the constant up.
///
/// Nothing checks for overflow. The *norm* of a polynomial is the sum of the magnitudes of its
/// coefficients, and the caller keeps that of every polynomial below 2 to the power of
/// [`BITS`](Self::BITS).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Short<const N: usize, const TERMS: usize> {
    /// Those from `count` on are zero, and the one before is not.
    terms: [Wide<N>; TERMS],
    count: usize,
}

impl<const N: usize, const TERMS: usize> Short<N, TERMS> {
    /// Finding the roots of a polynomial of degree `n` takes its derivatives and their Bernstein
    /// forms, whose coefficients are at most `n!` times its norm. This leaves room for them.
    pub(crate) const BITS: u32 = Wide::<N>::BITS - [0, 0, 0, 1, 3, 5, 7, 10][TERMS];

    pub(crate) const ZERO: Self = Self {
        terms: [Wide::ZERO; TERMS],
        count: 0,
    };

    /// The line from `start` at t = 0 to `end` at t = 1.
    #[inline]
    pub(crate) fn line(start: i128, end: i128) -> Self {
        let mut line = Self::ZERO;
        (line.terms[0], line.terms[1]) = (Wide::new(start), Wide::new(end - start));
        line.count = if start == end {
            usize::from(start != 0)
        } else {
            2
        };
        line
    }

    #[inline(always)]
    pub(super) fn terms(&self) -> &[Wide<N>] {
        &self.terms[..self.count]
    }

    /// No coefficient has a magnitude above 2 to this power.
    #[inline]
    pub(super) fn bits(&self) -> u32 {
        self.terms().iter().map(Wide::bits).fold(0, u32::max)
    }

    pub(super) fn to_polynomial(self) -> Polynomial {
        Polynomial::new(self.terms().iter().map(|term| term.to_int()).collect())
    }

    pub(super) fn derivative(&self) -> Self {
        let mut derivative = Self::ZERO;
        for (power, term) in self.terms().iter().enumerate().skip(1) {
            derivative.terms[power - 1] = term.times(&Wide::new(power as i128));
            derivative.count = power;
        }
        derivative
    }

    /// The value at a fraction, times the denominator to the degree. It may have wrapped round.
    pub(super) fn at_fraction(&self, numerator: &Wide<N>, denominator: &Wide<N>) -> Wide<N> {
        let mut terms = self.terms().iter().rev();
        let (mut value, mut scale) = (*terms.next().unwrap_or(&Wide::ZERO), Wide::new(1));
        for term in terms {
            scale = scale.times(denominator);
            value = value.times(numerator).plus(&term.times(&scale));
        }
        value
    }

    /// The signs of the Bernstein coefficients. Their changes number the roots in `(0, 1)`, with
    /// multiplicity, plus an even number. The last that is not zero is the sign just before 1.
    pub(super) fn bernstein_signs(&self) -> SignChanges {
        let (mut terms, mut changes) = (self.terms, SignChanges::default());
        let terms = &mut terms[..self.count];
        for end in (1..terms.len()).rev() {
            for i in 1..=end {
                terms[i] = terms[i].plus(&terms[i - 1]);
            }
        }
        terms.iter().for_each(|term| changes.push(term.sign()));
        changes
    }

    #[inline]
    pub(super) fn end_signs(&self) -> [Sign; 2] {
        let sum = (self.terms().iter()).fold(Wide::ZERO, |sum, term| sum.plus(term));
        [self.terms[0].sign(), sum.sign()]
    }

    /// The product of polynomials that are not zero, computed in `K` limbs.
    #[inline(always)]
    fn product<const K: usize>(&self, other: &Self) -> Self {
        let mut product = Self::ZERO;
        product.count = self.count + other.count - 1;
        for (i, a) in self.terms().iter().enumerate() {
            for (sum, b) in product.terms[i..].iter_mut().zip(other.terms()) {
                *sum = (sum.resized::<K>().plus_product(&a.resized(), &b.resized())).resized();
            }
        }
        product
    }

    #[inline(always)]
    fn combined(&self, other: &Self, operation: impl Fn(&Wide<N>, &Wide<N>) -> Wide<N>) -> Self {
        let mut result = Self::ZERO;
        for power in 0..self.count.max(other.count).min(TERMS) {
            let term = operation(&self.terms[power], &other.terms[power]);
            result.terms[power] = term;
            if !term.is_zero() {
                result.count = power + 1;
            }
        }
        result
    }
}

impl<const N: usize, const TERMS: usize> Ring for Short<N, TERMS> {
    #[inline(never)]
    fn plus(&self, other: &Self) -> Self {
        self.combined(other, Wide::plus)
    }

    #[inline(never)]
    fn minus(&self, other: &Self) -> Self {
        self.combined(other, Wide::minus)
    }

    #[inline(never)]
    fn times(&self, other: &Self) -> Self {
        if self.count == 0 || other.count == 0 {
            return Self::ZERO;
        }
        // Most products in a formula of high degree are far shorter than its result. A coefficient
        // is a sum of at most four products, which adds two bits.
        match (N > 3).then(|| self.bits() + other.bits() + 2) {
            Some(bits) if bits < Wide::<2>::BITS => self.product::<2>(other),
            Some(bits) if bits < Wide::<4>::BITS => self.product::<4>(other),
            _ => self.product::<N>(other),
        }
    }

    fn negated(&self) -> Self {
        Self::ZERO.minus(self)
    }
}
