//! Small and big integers against `BigInt` alone, and the way to and from floats.

use num_bigint::BigInt;
use rand::Rng;

use crate::number::{Grid, Int, Ring, Sign};
use crate::testing::{Dyadic, exact, seeded};

/// The neighbours of the powers of two at which a representation or a product overflows.
fn edges() -> Vec<BigInt> {
    let mut edges = Vec::new();
    for bits in [0, 53, 63, 64, 126, 127, 128, 192, 256] {
        for offset in -1..=1 {
            let edge: BigInt = (BigInt::from(1) << bits) + offset;
            edges.extend([-&edge, edge]);
        }
    }
    edges
}

#[track_caller]
fn assert_is(int: Int, truth: BigInt) {
    assert_eq!(*int.big(), truth);
    assert_eq!(int.sign(), Sign::of(truth.cmp(&BigInt::ZERO) as i8));
    assert_eq!(int.is_zero(), truth == BigInt::ZERO);
    assert_eq!(int.bits() as u64, truth.bits());
}

#[test]
fn arithmetic_is_exact_across_the_edges_of_128_bits() {
    for a in &edges() {
        for b in &edges() {
            let (x, y) = (Int::from(a.clone()), Int::from(b.clone()));
            assert_is(x.plus(&y), a + b);
            assert_is(x.minus(&y), a - b);
            assert_is(x.times(&y), a * b);
            assert_eq!(x.is_below(&y), a < b);
            if !y.is_zero() {
                assert_is(x.over(&y), a / b);
            }
        }
    }
}

#[test]
fn shifts_and_negation_are_exact_across_the_edges_of_128_bits() {
    for a in &edges() {
        let x = Int::from(a.clone());
        assert_is(x.negated(), -a);
        assert_is(x.abs(), a.magnitude().clone().into());
        for bits in [0, 1, 63, 64, 126, 127, 128, 300] {
            assert_is(x.shifted_left(bits), a << bits);
            assert_is(x.shifted_right(bits), a >> bits);
        }
    }
}

#[test]
fn grid_holds_floats_of_every_size_exactly() {
    let random = &mut seeded();
    for _ in 0..500 {
        let values = [(); 3].map(|()| {
            let exponent = random.random_range(-1130..1023);
            libm::scalbn(random.random_range(-2.0..2.0), exponent)
        });
        let grid = Grid::holding(values);
        let spacing = exact(libm::scalbn(1.0, grid.exponent));
        for value in values {
            let integer = Dyadic::from(grid.integer(value).big().into_owned());
            let off = integer.times(&spacing).minus(&exact(value));
            assert_eq!(off.sign(), Sign::Zero, "{values:?}");
        }
    }
}

#[test]
fn fraction_rounds_down_to_normal_and_subnormal_floats() {
    for numerator in edges().iter().filter(|edge| **edge >= BigInt::ZERO) {
        for smallness in [0, 1, 60, 1020, 1021, 1022, 1023, 1050, 1073, 1074, 1200] {
            let shift = numerator.bits() as usize + smallness;
            let rounded = Int::from(numerator.clone()).round_down(shift);
            let denominator = Dyadic::from(BigInt::from(1) << shift);
            let is_above = |float| {
                let scaled = exact(float).times(&denominator);
                scaled.minus(&numerator.clone().into()).sign() == Sign::Positive
            };
            assert!(!is_above(rounded) && is_above(rounded.next_up()));
        }
    }
    assert_eq!(Int::ONE.round_down(0), 1.0);
}
