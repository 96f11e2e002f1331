//! Float polynomials in Bernstein form, with a running error bound.
//!
//! On `[0, 1]` such a polynomial is a weighted mean of its coefficients. So one bound on their
//! errors bounds the error of every value, and coefficients of one sign exclude a root.

use super::interval::product_error;
use super::{BOUND_MARGIN, ERROR_FLOOR, Ring, Sign, Signed, UNIT_ROUNDOFF, larger, smaller};

const BINOMIALS: [[f64; 7]; 7] = [
    [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0],
    [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0],
    [1.0, 2.0, 1.0, 1.0, 1.0, 1.0, 1.0],
    [1.0, 3.0, 3.0, 1.0, 1.0, 1.0, 1.0],
    [1.0, 4.0, 6.0, 4.0, 1.0, 1.0, 1.0],
    [1.0, 5.0, 10.0, 10.0, 5.0, 1.0, 1.0],
    [1.0, 6.0, 15.0, 20.0, 15.0, 6.0, 1.0],
];

/// `Σ termᵢ sⁱ (1 − s)ⁿ⁻ⁱ`, the form in which a product is a plain convolution.
///
/// Sums need equal degrees, and factors a degree of at most 3. Callers keep their inputs below
/// 2¹⁵⁰, so nothing overflows. Everything is inlined so that the degrees are constants.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Curve {
    pub(super) terms: [f64; 7],
    pub(super) degree: usize,
    /// Bounds the error of each Bernstein coefficient, which is a term over its binomial.
    pub(super) error: f64,
}

impl Curve {
    /// The part during `span` of the line from `start` at t = 0 to `end` at t = 1, both of which
    /// may have been rounded once.
    ///
    /// With that rounding and those of `1 − t`, a product and the sum, a value is off by at most
    /// `4u` times the same mean of `|start|` and `|end|`.
    #[inline(always)]
    pub(crate) fn line(start: f64, end: f64, span: [f64; 2]) -> Self {
        let mut terms = [0.0; 7];
        terms[0] = (1.0 - span[0]) * start + span[0] * end;
        terms[1] = (1.0 - span[1]) * start + span[1] * end;
        let error = 4.0 * UNIT_ROUNDOFF * larger(start.abs(), end.abs()) + ERROR_FLOOR;
        Self {
            terms,
            degree: 1,
            error,
        }
    }

    #[inline(always)]
    fn coefficient(&self, index: usize) -> f64 {
        self.terms[index] * (1.0 / BINOMIALS[self.degree][index])
    }

    #[inline(always)]
    fn size(&self) -> f64 {
        let mut size = self.terms[0].abs();
        for index in 1..7 {
            if index <= self.degree {
                size = larger(size, self.coefficient(index).abs());
            }
        }
        size
    }

    /// The `N` Bernstein coefficients. The reciprocal and the product each round once.
    #[inline(always)]
    pub(crate) fn bernstein<const N: usize>(&self) -> Bernstein<N> {
        assert!(self.degree + 1 == N, "the degree is not the one asked for");
        let mut coefficients = [0.0; N];
        for (index, coefficient) in coefficients.iter_mut().enumerate() {
            *coefficient = self.terms[index] * (1.0 / BINOMIALS[N - 1][index]);
        }
        Bernstein::rounded(coefficients, self.error, 2.0)
    }
}

impl Ring for Curve {
    super::inlined_formulas!();

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        assert!(self.degree == other.degree, "the degrees of a sum differ");
        let mut sum = *self;
        for index in 0..7 {
            sum.terms[index] += other.terms[index];
        }
        sum.error += other.error + UNIT_ROUNDOFF * sum.size();
        sum
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    /// A coefficient of the product is a weighted mean of products of coefficients. Each of those
    /// rounds once, and once more in each of at most `min(degrees)` additions.
    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        // The degrees are constants once this is inlined, so the check costs nothing.
        assert!(
            self.degree <= 3 && other.degree <= 3,
            "a factor has too high a degree"
        );
        // Adding to −0 is exact for every value, so the compiler drops those additions.
        let mut terms = [-0.0; 7];
        for i in 0..4 {
            for j in 0..4 {
                if i <= self.degree && j <= other.degree {
                    terms[i + j] += self.terms[i] * other.terms[j];
                }
            }
        }
        let (a, b) = (self.size(), other.size());
        let roundings = (self.degree.min(other.degree) + 1) as f64;
        let error = product_error(
            a,
            self.error + roundings * UNIT_ROUNDOFF * a,
            b,
            other.error,
        );
        Self {
            terms,
            degree: self.degree + other.degree,
            error,
        }
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        let mut negated = *self;
        for term in &mut negated.terms {
            *term = -*term;
        }
        negated
    }
}

impl Signed for Curve {
    /// The sign that holds on all of `[0, 1]`.
    #[inline(always)]
    fn try_sign(&self) -> Option<Sign> {
        let (mut least, mut most) = (self.terms[0], self.terms[0]);
        for index in 1..7 {
            if index <= self.degree {
                least = -larger(-least, -self.coefficient(index));
                most = larger(most, self.coefficient(index));
            }
        }
        sign_of_range(least, most, self.error)
    }
}

#[inline(always)]
fn sign_of_range(least: f64, most: f64, error: f64) -> Option<Sign> {
    Sign::beyond(larger(least, 0.0) - larger(-most, 0.0), error)
}

/// A polynomial of degree `N − 1` whose coefficients are each within `error` of the true ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bernstein<const N: usize> {
    pub(super) coefficients: [f64; N],
    pub(super) error: f64,
}

/// Where a monotonic polynomial can be zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) root: f64,
    /// No root in `[0, 1]` is further than this from `root`.
    pub(crate) radius: f64,
    /// The derivative at `root`.
    pub(crate) slope: f64,
    /// Bounds the error of that slope.
    pub(crate) slope_error: f64,
    /// Bounds the second derivative on `[0, 1]`.
    pub(crate) bend: f64,
}

#[inline(always)]
fn range(values: &[f64]) -> (f64, f64) {
    let widen = |(least, most): (f64, f64), &x: &f64| (smaller(x, least), larger(x, most));
    values[1..].iter().fold((values[0], values[0]), widen)
}

impl<const N: usize> Bernstein<N> {
    pub(crate) fn new(coefficients: [f64; N], error: f64) -> Self {
        Self {
            coefficients,
            error,
        }
    }

    #[inline(always)]
    fn rounded(coefficients: [f64; N], inherited: f64, roundings: f64) -> Self {
        let (least, most) = range(&coefficients);
        Self {
            coefficients,
            error: inherited + roundings * UNIT_ROUNDOFF * larger(-least, most),
        }
    }

    /// The sign that holds on all of `[0, 1]`.
    #[inline(always)]
    pub(crate) fn sign(&self) -> Option<Sign> {
        let (least, most) = range(&self.coefficients);
        sign_of_range(least, most, self.error)
    }

    /// The signs at 0 and at 1.
    #[inline(always)]
    pub(crate) fn end_signs(&self) -> [Option<Sign>; 2] {
        [
            Sign::beyond(self.coefficients[0], self.error),
            Sign::beyond(self.coefficients[N - 1], self.error),
        ]
    }

    /// How many coefficients have an unknown sign.
    #[inline(always)]
    pub(crate) fn unknown_signs(&self) -> usize {
        self.coefficients
            .iter()
            .filter(|&&c| Sign::beyond(c, self.error).is_none())
            .count()
    }

    /// The parts before and after `at`, by de Casteljau's means.
    ///
    /// Each of the `N − 1` rounds of means rounds `1 − at`, a product and a sum.
    #[inline(always)]
    pub(crate) fn split(&self, at: f64) -> [Self; 2] {
        let mut after = Self::rounded(self.coefficients, self.error, 3.0 * (N - 1) as f64);
        let mut before = after;
        for round in 1..N {
            after.take_means(at, N - round);
            before.coefficients[round] = after.coefficients[0];
        }
        [before, after]
    }

    /// Encloses the only possible root, when the polynomial is surely monotonic.
    ///
    /// The derivative is a mean of `N − 1` times the steps between coefficients, each off by at
    /// most twice the error. By the mean value theorem a root is within `|value| / least slope` of
    /// any point, so Newton's method only affects how small the enclosure is. Steps must be four
    /// times the error, so that the subtraction below does not magnify their rounding.
    #[inline(always)]
    pub(crate) fn estimate_root(&self) -> Option<Estimate> {
        let mut steps = [0.0; N];
        for (step, pair) in steps.iter_mut().zip(self.coefficients.windows(2)) {
            *step = pair[1] - pair[0];
        }
        let (least, most) = range(&steps[..N - 1]);
        sign_of_range(least, most, 4.0 * self.error)?;
        let least_slope = (N - 1) as f64 * (larger(least, -most) - 2.0 * self.error);

        let root = self.newton();
        // The last mean is the value, and the step between the two before it the derivative.
        let mut means = Self::rounded(self.coefficients, self.error, 3.0 * (N - 1) as f64);
        let mut step = 0.0;
        for round in 1..N {
            step = means.coefficients[1] - means.coefficients[0];
            means.take_means(root, N - round);
        }
        let degree = (N - 1) as f64;
        Some(Estimate {
            root,
            radius: BOUND_MARGIN * (means.coefficients[0].abs() + means.error) / least_slope,
            slope: degree * step,
            // The last round's allowance covers rounding the step and the slope.
            slope_error: degree * 3.0 * means.error,
            bend: degree * (degree - 1.0) * (most - least + 4.0 * means.error),
        })
    }

    #[inline(always)]
    fn take_means(&mut self, at: f64, count: usize) {
        let means = &mut self.coefficients;
        for i in 0..count {
            means[i] = (1.0 - at) * means[i] + at * means[i + 1];
        }
    }

    /// A point of `[0, 1]` near the root of a monotonic polynomial.
    #[inline(always)]
    fn newton(&self) -> f64 {
        let mut powers = self.coefficients;
        for round in 1..N {
            for i in (round..N).rev() {
                powers[i] -= powers[i - 1];
            }
        }
        for (power, binomial) in powers.iter_mut().zip(BINOMIALS[N - 1]) {
            *power *= binomial;
        }
        let into_range = |s: f64| if s < 1.0 { larger(s, 0.0) } else { 1.0 };
        let (first, last) = (self.coefficients[0], self.coefficients[N - 1]);
        let mut root = into_range(first / (first - last));
        for _ in 0..12 {
            let mut value = powers[N - 1];
            let mut slope = value;
            for i in (1..N - 1).rev() {
                value = value * root + powers[i];
                slope = slope * root + value;
            }
            value = value * root + powers[0];
            let previous = root;
            root = into_range(root - value / slope);
            if (root - previous).abs() < 1e-7 {
                break;
            }
        }
        root
    }
}
