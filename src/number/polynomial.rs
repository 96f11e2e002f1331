//! Polynomials in time with integer coefficients.

use alloc::vec;
use alloc::vec::Vec;

use super::{Int, Ring, Sign};

/// Coefficients from the constant up. The last is not zero, so the zero polynomial has none.
#[derive(Clone, Debug)]
pub(crate) struct Polynomial(Vec<Int>);

impl Polynomial {
    pub(crate) fn new(mut coefficients: Vec<Int>) -> Self {
        while coefficients.last().is_some_and(Int::is_zero) {
            coefficients.pop();
        }
        Self(coefficients)
    }

    /// The line from `start` at t = 0 to `end` at t = 1.
    pub(crate) fn line(start: Int, end: &Int) -> Self {
        let slope = end.minus(&start);
        Self::new(vec![start, slope])
    }

    /// 0 for every constant.
    pub(super) fn degree(&self) -> usize {
        self.0.len().saturating_sub(1)
    }

    pub(super) fn coefficient(&self, power: usize) -> &Int {
        self.0.get(power).unwrap_or(&Int::ZERO)
    }

    pub(super) fn leading(&self) -> &Int {
        self.coefficient(self.degree())
    }

    /// The length of the largest coefficient.
    pub(super) fn bits(&self) -> usize {
        self.0.iter().map(Int::bits).max().unwrap_or(0)
    }

    pub(super) fn derivative(&self) -> Self {
        let terms = self.0.iter().zip(0..).skip(1);
        Self(
            terms
                .map(|(coefficient, power)| coefficient.times(&Int::Small(power)))
                .collect(),
        )
    }

    pub(super) fn over(&self, divisor: &Int) -> Self {
        Self(
            self.0
                .iter()
                .map(|coefficient| coefficient.over(divisor))
                .collect(),
        )
    }

    /// The first `N` Taylor coefficients at `x` of `x ↦ 2^(shift · degree) · self(x / 2^shift)`.
    pub(super) fn taylor<const N: usize>(&self, x: &Int, shift: usize) -> [Int; N] {
        let mut taylor = [Int::ZERO; N];
        for (steps, coefficient) in self.0.iter().rev().enumerate() {
            for order in (1..N).rev() {
                taylor[order] = taylor[order].times(x).plus(&taylor[order - 1]);
            }
            taylor[0] = taylor[0].times(x);
            taylor[0].add(coefficient.shifted_left(shift * steps));
        }
        taylor
    }

    /// The sign at the time `x / 2^shift`, which is in `[0, 1]`.
    pub(super) fn sign_at(&self, x: &Int, shift: usize) -> Sign {
        if x.is_zero() {
            return self.coefficient(0).sign();
        }
        if shift == 0 {
            // The only other whole time is 1.
            return self
                .0
                .iter()
                .fold(Int::ZERO, |sum, term| sum.plus(term))
                .sign();
        }
        // The exact value has `degree` times the bits of the time, which a sign seldom needs.
        if self.degree() > 3
            && shift > 1024
            && let Some(sign) = self.sign_between(x, x, shift)
        {
            return sign;
        }
        let [value] = self.taylor(x, shift);
        value.sign()
    }

    /// The sign at a fraction with a positive denominator.
    pub(super) fn sign_at_fraction(&self, numerator: &Int, denominator: &Int) -> Sign {
        let (mut value, mut scale) = (self.leading().clone(), Int::ONE);
        for coefficient in self.0.iter().rev().skip(1) {
            scale = scale.times(denominator);
            value = value.times(numerator).plus(&coefficient.times(&scale));
        }
        value.sign()
    }

    /// The sign between two times of `[0, 1]`, when Horner's rule on intervals shows one. The
    /// bounds have `shift` bits after the point, and are rounded outwards so that they stay short.
    pub(super) fn sign_between(&self, low: &Int, high: &Int, shift: usize) -> Option<Sign> {
        // The least value of the polynomial, then that of its negative.
        [Sign::Positive, Sign::Negative].into_iter().find(|&sign| {
            let least = self.0.iter().rev().fold(Int::ZERO, |least, coefficient| {
                let time = if least.sign() == Sign::Negative {
                    high
                } else {
                    low
                };
                let (product, term) = (
                    least.times(time).shifted_right(shift),
                    coefficient.shifted_left(shift),
                );
                if sign == Sign::Positive {
                    product.plus(&term)
                } else {
                    product.minus(&term)
                }
            });
            least.sign() == Sign::Positive
        })
    }

    /// Divides out the roots at 0 and 1, which may negate the polynomial on `(0, 1)`.
    pub(super) fn without_end_roots(mut self) -> Self {
        let zeros = self
            .0
            .iter()
            .take_while(|coefficient| coefficient.is_zero())
            .count();
        self.0.drain(..zeros);
        while self.degree() > 0 && self.sign_at(&Int::ONE, 0) == Sign::Zero {
            self.0.pop();
            for power in 1..self.0.len() {
                self.0[power] = self.0[power].plus(&self.0[power - 1]);
            }
        }
        self
    }

    /// Descartes' bound: the roots in `(0, 1)`, with multiplicity, plus an even number.
    pub(super) fn root_bound(&self) -> usize {
        let mut terms = self.0.clone();
        for end in (1..terms.len()).rev() {
            for i in 1..=end {
                terms[i] = terms[i].plus(&terms[i - 1]);
            }
        }
        let mut changes = SignChanges::default();
        terms.iter().for_each(|term| changes.push(term.sign()));
        changes.count
    }

    /// The remainder by `divisor` of `self · |leading of divisor|^(difference of degrees + 1)`.
    pub(super) fn pseudo_remainder(&self, divisor: &Self) -> Self {
        let scale = divisor.leading().abs();
        let mut rest = self.0.clone();
        while rest.len() > divisor.degree() {
            let Some(mut top) = rest.pop() else { break };
            if divisor.leading().sign() == Sign::Negative {
                top = top.negated();
            }
            let offset = rest.len() - divisor.degree();
            for (power, coefficient) in rest.iter_mut().enumerate() {
                *coefficient = coefficient.times(&scale);
                if power >= offset {
                    *coefficient = coefficient.minus(&top.times(&divisor.0[power - offset]));
                }
            }
        }
        Self::new(rest)
    }

    fn combined(&self, other: &Self, operation: impl Fn(&Int, &Int) -> Int) -> Self {
        let powers = 0..self.0.len().max(other.0.len());
        Self::new(
            powers
                .map(|i| operation(self.coefficient(i), other.coefficient(i)))
                .collect(),
        )
    }
}

impl Ring for Polynomial {
    fn plus(&self, other: &Self) -> Self {
        self.combined(other, Int::plus)
    }

    fn minus(&self, other: &Self) -> Self {
        self.combined(other, Int::minus)
    }

    fn times(&self, other: &Self) -> Self {
        if self.0.is_empty() || other.0.is_empty() {
            return Self(Vec::new());
        }
        let mut product: Vec<Int> = Vec::with_capacity(self.degree() + other.0.len());
        for (i, a) in self.0.iter().enumerate() {
            for (j, b) in other.0.iter().enumerate() {
                match product.get_mut(i + j) {
                    Some(sum) => sum.add(a.times(b)),
                    None => product.push(a.times(b)),
                }
            }
        }
        Self(product)
    }

    fn negated(&self) -> Self {
        Self(self.0.iter().map(Int::negated).collect())
    }
}

/// Counts the changes in a sequence of signs, passing over zeros.
#[derive(Default)]
pub(super) struct SignChanges {
    pub(super) last: Option<Sign>,
    pub(super) count: usize,
}

impl SignChanges {
    pub(super) fn push(&mut self, sign: Sign) {
        if sign != Sign::Zero {
            self.count += usize::from(self.last.replace(sign) == Some(-sign));
        }
    }
}
