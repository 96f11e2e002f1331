//! Polynomials of a fixed width, and their roots, against those on big integers.

use num_bigint::BigInt;
use rand::Rng;

use super::wide::wide;
use crate::number::enclosure::{root_between, slope_within, value_at};
use crate::number::short_root::ShortRoot;
use crate::number::{
    BOUND_MARGIN, Double, ExactPolynomial, ExactRoot, Int, Polynomial, ROUNDS_ONCE, Ring, Root,
    Short, Sign, power_of_two,
};
use crate::testing::{Dyadic, Random, as_time, assert_bound_is_close, exact, pick, seeded};

fn polynomial(terms: impl IntoIterator<Item = BigInt>) -> Polynomial {
    Polynomial::new(terms.into_iter().map(Int::from).collect())
}

fn terms(polynomial: &Polynomial) -> Vec<BigInt> {
    let term = |power| polynomial.coefficient(power).big().into_owned();
    (0..=polynomial.degree()).map(term).collect()
}

fn norm_bits(polynomial: &Polynomial) -> u32 {
    let norm: BigInt = (terms(polynomial).into_iter()).map(|x| (-&x).max(x)).sum();
    norm.bits() as u32
}

/// The same polynomial, if it fits.
fn short<const N: usize, const TERMS: usize>(long: &Polynomial) -> Option<Short<N, TERMS>> {
    let constant = |value: i128| Short::line(value, value);
    let term = |term: &BigInt| {
        let limbs = term.iter_u64_digits().rev();
        let magnitude = limbs.fold(Short::ZERO, |sum, limb| {
            sum.times(&constant(1 << 64)).plus(&constant(limb.into()))
        });
        magnitude.times(&constant(if *term < BigInt::ZERO { -1 } else { 1 }))
    };
    let fits = long.degree() < TERMS && norm_bits(long) <= Short::<N, TERMS>::BITS;
    fits.then(|| {
        let horner = |sum: Short<N, TERMS>, next| sum.times(&Short::line(0, 1)).plus(&term(next));
        terms(long).iter().rev().fold(Short::ZERO, horner)
    })
}

/// Checks the roots of one polynomial and the signs of another there, in every width that holds
/// both. They are checked as they are, and multiplied up until they just fit.
pub(super) fn assert_short_roots_agree(own: &Polynomial, other: &Polynomial) {
    fn check<const N: usize, const TERMS: usize>(own: &Polynomial, other: &Polynomial) {
        let filled = |long: &Polynomial| {
            let spare = Short::<N, TERMS>::BITS.saturating_sub(norm_bits(long));
            long.times(&polynomial([(BigInt::from(1) << spare) - spare.min(1)]))
        };
        for (own, other) in [(own, other), (&filled(own), &filled(other))] {
            let (Some(short_own), Some(short_other)) = (short::<N, TERMS>(own), short(other))
            else {
                return;
            };
            let (mut long_roots, mut roots) = (Root::all(own), ShortRoot::all(&short_own));
            assert_eq!(roots.len(), long_roots.len(), "{own:?}");
            for (root, long) in roots.iter_mut().zip(&mut long_roots) {
                let (sign, time) = (long.sign_of(other), long.round_down());
                // What one question finds out, the next ones use.
                for _ in 0..2 {
                    assert_eq!(root.sign_of(&short_other), sign, "{own:?} {other:?}");
                    assert_eq!(root.sign_of(&short_own), Sign::Zero, "{own:?}");
                    assert!(root.lower_bound() <= time, "{own:?}");
                    assert_eq!(root.round_down(), time, "{own:?}");
                }
            }
            assert_eq!(short_own.sign_at_start(), own.sign_at_start());
            assert_eq!(short_own.sign_at_end(), own.sign_at_end());
        }
    }
    check::<1, 4>(own, other);
    check::<3, 4>(own, other);
    check::<5, 5>(own, other);
    check::<12, 7>(own, other);
}

fn integer(bits: u32, random: &mut Random) -> BigInt {
    let whole = (0..bits).fold(BigInt::ZERO, |sum, _| 2 * sum + random.random_range(0..2));
    whole | BigInt::from(1) << bits
}

/// `denominator · t − numerator`.
fn line(numerator: &BigInt, denominator: &BigInt) -> Polynomial {
    polynomial([-numerator, denominator.clone()])
}

#[test]
fn products_are_exact_where_they_just_outgrow_fewer_limbs() {
    for total in (122..130).chain(250..258) {
        for (count, sign) in [(1, 1), (2, -1), (4, 1), (4, -1)] {
            for offset in [0, -1] {
                let full = |bits: u32| -> BigInt { (BigInt::from(1) << bits) + offset };
                let a = polynomial(vec![-full(total / 3); count]);
                let b = polynomial(vec![full(total - total / 3) * sign; count]);
                let product = short::<7, 7>(&a).unwrap().times(&short(&b).unwrap());
                assert!(product.to_polynomial().minus(&a.times(&b)).is_zero());
            }
        }
    }
}

/// No polynomial has larger derivatives for its norm than the highest power.
#[test]
fn derivatives_of_the_largest_polynomials_fit() {
    fn check<const TERMS: usize>() {
        let largest = (BigInt::from(1) << Short::<3, TERMS>::BITS) - 1;
        let mut long = polynomial(vec![BigInt::ZERO; TERMS - 1].into_iter().chain([largest]));
        let mut short = short::<3, TERMS>(&long).unwrap();
        while !long.is_zero() {
            assert!(short.to_polynomial().minus(&long).is_zero());
            (short, long) = (short.derivative(), long.derivative());
        }
    }
    check::<4>();
    check::<5>();
    check::<7>();
}

/// The other polynomial misses the root by about the precision of an enclosure, and by more and
/// less. Its value at the fraction then may or may not fit.
#[test]
fn signs_that_an_enclosure_can_barely_tell_are_exact() {
    let random = &mut seeded();
    for _ in 0..1500 {
        let bits = pick(&[3, 25, 50, 90, 150, 180], random);
        let denominator = match random.random() {
            true => integer(bits, random),
            false => BigInt::from(1) << bits,
        };
        let numerator = integer(bits - random.random_range(1..3), random);
        let mut own = line(&numerator, &denominator);
        let scale = integer(random.random_range(0..=186 - bits), random);
        let mut other = own.times(&polynomial([scale]));
        for long in [&mut own, &mut other] {
            if random.random() {
                *long = long.times(&line(&(-1).into(), &2.into()));
            }
        }
        let miss_bits = norm_bits(&other).saturating_sub(random.random_range(90..130));
        let miss = integer(miss_bits, random) * random.random_range(-1..=1);
        assert_short_roots_agree(&own, &other.plus(&polynomial([miss])));
    }
}

#[test]
fn roots_within_an_enclosure_of_a_float_or_an_end_round_exactly() {
    let random = &mut seeded();
    for _ in 0..600 {
        let (bits, float_bits) = (random.random_range(60..180), pick(&[0, 1, 52], random));
        let float = integer(float_bits, random) * pick(&[0, 1, 1, 1], random);
        let scale = integer(bits - float_bits, random);
        let numerator = float * &scale + random.random_range(-1..=1);
        let own = line(
            &numerator,
            &(scale << (float_bits + pick(&[0, 1, 1], random))),
        );
        let other = line(&pick(&[-1, 0, 1, 3], random).into(), &3.into());
        assert_short_roots_agree(&own, &other);
        assert_short_roots_agree(&own.times(&other), &own);
    }
}

fn exact_value(terms: &[BigInt], time: &Dyadic) -> Dyadic {
    let horner = |sum: Dyadic, term: &BigInt| sum.times(time).plus(&term.clone().into());
    terms.iter().rfold(exact(0.0), horner)
}

/// Integers with more bits than a double-double, made from two floats each.
fn long_terms(floats: &[f64]) -> Vec<BigInt> {
    let whole = |x: f64| BigInt::from((x * power_of_two(61)) as i64);
    let term = |x: &[f64]| (whole(x[0]) << 120) + (whole(x[1]) << 60) + whole(x[1]) + 1;
    floats.chunks(2).map(term).collect()
}

fn doubles(terms: &[BigInt]) -> Vec<Double> {
    terms
        .iter()
        .map(|term| wide::<7>(term).to_double())
        .collect()
}

#[test]
fn value_holds_throughout_an_enclosure() {
    for smallness in [0, -500, -1060].into_iter().filter(|_| ROUNDS_ONCE) {
        assert_bound_is_close(|x: [f64; 11]| {
            let terms = long_terms(&x[3..]);
            let high = libm::scalbn(as_time(x[0]), smallness);
            let (low, off) = (
                high * x[1] * power_of_two(-54),
                high * x[2] * power_of_two(-100),
            );
            let error = off.abs();
            let wide: Vec<_> = terms.iter().map(wide::<3>).collect();
            let value = value_at(&wide, &Double { high, low, error });
            let truth = exact_value(&terms, &exact(high).plus(&exact(low)).plus(&exact(off)));
            (truth.minus(&exact(value.high))).error_share(value.low, BOUND_MARGIN * value.error)
        });
    }
}

#[test]
fn slope_holds_throughout_its_radius() {
    for scale in [0.0, power_of_two(-40), 0.1] {
        assert_bound_is_close(|x: [f64; 10]| {
            let (terms, time, off) = (long_terms(&x[2..]), as_time(x[0]), scale * x[1]);
            let slope = slope_within(&doubles(&terms), time, off.abs());
            let derivative = self::terms(&polynomial(terms).derivative());
            let truth = exact_value(&derivative, &exact(time).plus(&exact(off)));
            truth.error_share(slope.value, BOUND_MARGIN * slope.error)
        });
    }
}

/// A second root comes ever closer from the left, so that the slope gets small and uncertain.
#[test]
fn enclosure_holds_its_root_and_is_narrow() {
    let (random, mut enclosed, mut close) = (&mut seeded(), 0, 0);
    for _ in (0..3000).filter(|_| ROUNDS_ONCE) {
        let (denominator, numerator) = (integer(100, random), integer(98, random));
        let distance = integer(random.random_range(60..100), random);
        let own =
            line(&numerator, &denominator).times(&line(&(&numerator - &distance), &denominator));
        let between =
            Dyadic::from(2 * &numerator - distance).share_of(&(&denominator * 2_u32).into());
        let span = [between, 1.0].map(Double::exactly);
        let Some(root) = root_between(&doubles(&terms(&own)), &span, Sign::Positive) else {
            continue;
        };
        let denominator = Dyadic::from(denominator);
        let centre = exact(root.high).plus(&exact(root.low));
        let off = centre.times(&denominator).minus(&numerator.into());
        let share = off.share_of(&denominator.times(&exact(root.error)));
        assert!(share <= 1.0, "{share} for {own:?}");
        enclosed += 1;
        close += usize::from(share > 1.0 / 32.0);
    }
    assert!(
        !ROUNDS_ONCE || (enclosed > 2000 && close > 100),
        "{enclosed} {close}"
    );
}

/// Newton's method is free to leave its span, and may then find a root that was not asked for.
#[test]
fn root_outside_the_span_is_refused() {
    let terms = doubles(&[(-1).into(), 3.into()]);
    let third = 1.0_f64 / 3.0;
    let root = |span: [f64; 2]| root_between(&terms, &span.map(Double::exactly), Sign::Positive);
    assert!(root([0.0, third]).is_none() && root([third.next_up(), 1.0]).is_none());
    assert!(!ROUNDS_ONCE || root([third, third.next_up()]).is_some());
}
