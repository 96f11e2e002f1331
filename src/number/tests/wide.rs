//! Integers of a fixed width against `BigInt`, and the way to them from floats.

use num_bigint::BigInt;
use rand::Rng;

use crate::number::{Grid, Ring, Sign, Wide};
use crate::testing::{Dyadic, awkward, exact, seeded};

pub(super) fn wide<const N: usize>(value: &BigInt) -> Wide<N> {
    let limbs = value.iter_u64_digits().enumerate();
    let magnitude = limbs.fold(Wide::ZERO, |sum, (index, limb)| {
        sum.plus_product(
            &Wide::new(limb.into()),
            &Wide::power_of_two(64 * index as u32),
        )
    });
    if *value < BigInt::ZERO {
        magnitude.negated()
    } else {
        magnitude
    }
}

/// The neighbours of the powers of two at which a limb or a half of a double-double is full.
fn edges<const N: usize>() -> Vec<BigInt> {
    let mut edges = Vec::new();
    for bits in [
        0, 52, 53, 62, 63, 64, 105, 106, 107, 127, 128, 170, 190, 256, 446,
    ] {
        for offset in (-1..=1).filter(|_| bits < Wide::<N>::BITS) {
            let edge: BigInt = (BigInt::from(1) << bits) + offset;
            edges.extend([-&edge, edge]);
        }
    }
    edges
}

fn assert_arithmetic_wraps<const N: usize>() {
    let half = BigInt::from(1) << Wide::<N>::BITS;
    let assert_is = |wide: Wide<N>, truth: BigInt| {
        let wrapped = ((truth + &half) & (2 * &half - 1)) - &half;
        assert_eq!(*wide.to_int().big(), wrapped);
        assert_eq!(wide.sign(), Sign::of(wrapped.cmp(&BigInt::ZERO) as i8));
        assert_eq!(u64::from(wide.bits()), (!&wrapped).max(wrapped).bits());
    };
    for a in &edges::<N>() {
        for b in &edges::<N>() {
            let (x, y) = (wide::<N>(a), wide::<N>(b));
            assert_is(x.plus(&y), a + b);
            assert_is(x.minus(&y), a - b);
            assert_is(x.plus_product(&x, &y), a + a * b);
        }
    }
}

#[test]
fn arithmetic_wraps_round_at_every_width() {
    assert_arithmetic_wraps::<1>();
    assert_arithmetic_wraps::<3>();
    assert_arithmetic_wraps::<7>();
}

#[test]
fn double_holds_the_leading_bits() {
    fn most_share<const N: usize>() -> f64 {
        let share = |value: BigInt| {
            let double = wide::<N>(&value).to_double();
            assert_eq!(double.value(), double.high);
            let rest = Dyadic::from(value).minus(&exact(double.high));
            rest.error_share(double.low, double.error)
        };
        edges::<N>().into_iter().map(share).fold(0.0, f64::max)
    }
    assert_eq!(most_share::<1>(), 0.0);
    assert!((0.99..=1.0).contains(&most_share::<3>()));
    assert!((0.99..=1.0).contains(&most_share::<7>()));
}

#[test]
fn grid_gives_the_low_bits_and_the_length_of_floats_of_every_size() {
    let random = &mut seeded();
    for _ in 0..5000 {
        let least = random.random_range(-1100..900);
        let values = [0, 12, 120]
            .map(|spread| libm::scalbn(awkward(random), least + random.random_range(0..=spread)));
        let grid = Grid::holding(values);
        for value in values {
            let integer = grid.integer(value);
            let off = &*integer.big() - grid.wrapped(value);
            assert!(
                off.trailing_zeros().is_none_or(|zeros| zeros >= 128),
                "{values:?}"
            );
            if value.is_normal() {
                assert_eq!(grid.bits(value.abs()) as usize, integer.bits());
            }
        }
        assert_eq!(
            [f64::INFINITY, f64::NAN].map(|x| grid.bits(x)),
            [u32::MAX; 2]
        );
    }
}
