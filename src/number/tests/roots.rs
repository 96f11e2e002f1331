//! Roots of products of known factors.

use core::cmp::Ordering;

use num_bigint::BigInt;
use rand::Rng;

use super::short::assert_short_roots_agree;
use crate::number::{ExactRoot, Int, Polynomial, Ring, Root, Sign};
use crate::testing::{Dyadic, Random, exact, pick, seeded};

/// `denominator · t^degree − numerator`, of degree 1 or 2. It has one root at or after 0.
#[derive(Clone, Debug)]
struct Factor {
    numerator: BigInt,
    denominator: BigInt,
    degree: u32,
}

impl Factor {
    fn new(numerator: impl Into<BigInt>, denominator: impl Into<BigInt>, degree: u32) -> Self {
        Self {
            numerator: numerator.into(),
            denominator: denominator.into(),
            degree,
        }
    }

    fn polynomial(&self) -> Polynomial {
        let mut coefficients = vec![Int::ZERO; self.degree as usize];
        coefficients[0] = (-&self.numerator).into();
        coefficients.push(self.denominator.clone().into());
        Polynomial::new(coefficients)
    }

    fn compare_roots(&self, other: &Self) -> Ordering {
        let side = |a: &Self, b: &Self| a.numerator.pow(b.degree) * b.denominator.pow(a.degree);
        side(self, other).cmp(&side(other, self))
    }

    fn is_positive_at(&self, time: f64) -> bool {
        let scale = Dyadic::from(self.denominator.clone());
        let term = (0..self.degree).fold(scale, |term, _| term.times(&exact(time)));
        term.minus(&self.numerator.clone().into()).sign() == Sign::Positive
    }

    /// A factor whose root is about `2^-bits` later.
    fn nudged(&self, bits: usize, steps: u32) -> Self {
        let numerator = (&self.numerator << bits) + steps;
        Self::new(numerator, &self.denominator << bits, self.degree)
    }
}

fn constant(value: i32) -> Polynomial {
    Polynomial::new(vec![BigInt::from(value).into()])
}

fn product(factors: &[Factor]) -> Polynomial {
    let times = |product: Polynomial, factor: &Factor| product.times(&factor.polynomial());
    factors.iter().fold(constant(1), times)
}

fn simple_factor(random: &mut Random) -> Factor {
    let denominator = pick(&[1, 2, 3, 4, 7, 16, 1000], random);
    let numerator = random.random_range(0..=denominator + 1);
    Factor::new(numerator, denominator, pick(&[1, 1, 2], random))
}

/// Checks the roots of `polynomial`, which are those of `factors`, and the sign there of the
/// product of `others`.
fn assert_roots(polynomial: &Polynomial, factors: &[Factor], others: &[Factor]) {
    let mut known = factors.to_vec();
    known.retain(|f| BigInt::ZERO < f.numerator && f.numerator <= f.denominator);
    known.sort_by(Factor::compare_roots);
    known.dedup_by(|a, b| a.compare_roots(b).is_eq());
    assert_short_roots_agree(polynomial, &product(others));
    let roots = Root::all(polynomial);
    assert_eq!(roots.len(), known.len(), "{factors:?}");
    for (mut root, factor) in roots.into_iter().zip(known) {
        let time = root.clone().round_down();
        assert!(
            !factor.is_positive_at(time) && factor.is_positive_at(time.next_up()),
            "{time} for {factor:?} of {factors:?}"
        );
        let signs = others.iter().map(|other| factor.compare_roots(other) as i8);
        let (other, sign) = (product(others), Sign::of(signs.product::<i8>()));
        assert_eq!(root.sign_of(&other), sign, "{factors:?} {others:?}");
        assert_eq!(root.sign_of(&other.negated()), -sign);
        assert_eq!(root.sign_of(polynomial), Sign::Zero);
        assert_eq!(root.round_down(), time);
    }
}

/// Products of up to degree 6 and others of up to degree 4, all from a few factors.
fn assert_products_of(pool: &[Factor], random: &mut Random) {
    let [factors, others] = [6, 4].map(|most| {
        let (mut factors, mut degree) = (Vec::new(), random.random_range(1..=most));
        while degree > 0 {
            let factor = pick(pool, random);
            degree -= factor.degree as i32;
            factors.push(factor);
        }
        factors
    });
    let polynomial = product(&factors).times(&constant(pick(&[1, -1, 3], random)));
    assert_roots(&polynomial, &factors, &others);
}

#[test]
fn simple_and_multiple_roots_are_found_once_and_in_order() {
    let random = &mut seeded();
    for _ in 0..300 {
        assert_products_of(&[(); 5].map(|()| simple_factor(random)), random);
    }
}

#[test]
fn clustered_roots_are_told_apart() {
    let random = &mut seeded();
    for _ in 0..60 {
        let centre = simple_factor(random);
        let pool = [(); 4].map(|()| {
            let bits = pick(&[10, 52, 54, 200], random);
            centre.nudged(bits, random.random_range(0..4))
        });
        assert_products_of(&pool, random);
    }
}

#[test]
fn roots_thousands_of_bits_apart_are_told_apart() {
    for centre in [Factor::new(0, 1, 1), Factor::new(1, 3, 1)] {
        let factors = [1000, 2000, 4000].map(|bits| centre.nudged(bits, 1));
        assert_roots(&product(&factors), &factors, &[centre.nudged(3000, 1)]);
    }
}

#[test]
fn roots_round_down_to_subnormals_and_to_zero() {
    for bits in [1021, 1022, 1023, 1060, 1074, 1075, 1200] {
        for (numerator, degree) in [(1, 1), (3, 1), (1, 2), (2, 2)] {
            let tiny = Factor::new(numerator, BigInt::from(1) << (bits * degree), degree);
            let factors = [tiny, Factor::new(5, 3, 1)];
            assert_roots(&product(&factors), &factors, &[]);
            assert_roots(&product(&factors[..1]), &factors[..1], &[]);
        }
    }
}

#[test]
fn complex_roots_beside_the_real_line_are_not_roots() {
    for bits in [4, 60, 500] {
        let near = Factor::new(1, 3, 1).nudged(bits, 1);
        let grazing = product(&[near.clone(), near.clone()]).plus(&constant(1));
        assert_roots(&grazing, &[], &[]);
        let factors = [Factor::new(1, 3, 1), Factor::new(1, 2, 2)];
        assert_roots(&grazing.times(&product(&factors)), &factors, &[near]);
    }
}

#[test]
fn constants_have_no_roots() {
    for value in [0, 1, -1] {
        assert_roots(&constant(value), &[], &[]);
    }
}

/// Sparse polynomials make the degrees of remainders drop by more than one.
#[test]
fn signs_at_a_root_of_a_sparse_polynomial_agree_with_floats() {
    let random = &mut seeded();
    let mut compared = 0;
    for _ in 0..600 {
        let [own, other] = [7, 6].map(|length| {
            let terms = (0..length).map(|_| pick(&[0, 0, 0, 0, 1, -1, 2, -3], random));
            terms.collect::<Vec<i32>>()
        });
        let [polynomial, other_polynomial] = [&own, &other]
            .map(|terms| Polynomial::new(terms.iter().map(|&x| BigInt::from(x).into()).collect()));
        assert_short_roots_agree(&polynomial, &other_polynomial);
        for mut root in Root::all(&polynomial) {
            let time = root.clone().round_down();
            let value = |terms: &[i32]| terms.iter().rfold(0.0, |sum, &x| sum * time + x as f64);
            assert!(value(&own).abs() < 1e-13, "{own:?}");
            // Such small polynomials come this close to zero only at a common root.
            let other_value = value(&other);
            let is_zero = other_value.abs() < 1e-12;
            let sign = Sign::of(if is_zero { 0.0 } else { other_value });
            assert_eq!(root.sign_of(&other_polynomial), sign, "{own:?} {other:?}");
            compared += 1;
        }
    }
    assert!(compared > 100);
}

/// One inexact division among the remainders would lose the common factor.
#[test]
fn sparse_multiples_of_a_factor_share_its_root() {
    let (random, common) = (&mut seeded(), Factor::new(1, 3, 2));
    for _ in 0..300 {
        let [own, other] = [(); 2].map(|()| {
            // With no negative term there is no other positive root.
            let terms = (0..7).map(|_| BigInt::from(pick(&[0, 0, 0, 0, 2, 3, 7], random)).into());
            let sparse = Polynomial::new(terms.collect()).plus(&constant(5));
            sparse.times(&common.polynomial())
        });
        let mut roots = Root::all(&own);
        assert_eq!(roots.len(), 1);
        assert_eq!(roots[0].sign_of(&other), Sign::Zero, "{own:?} {other:?}");
    }
}
