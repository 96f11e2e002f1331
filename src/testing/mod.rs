//! What the unit tests share: exact numbers, a count of roundings, and a search for bad inputs.

#[cfg(feature = "std")]
pub(crate) mod apart;
mod dyadic;
mod tally;

use fearless_simd::Level;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::number::power_of_two;

pub(crate) use dyadic::{Dyadic, exact};
pub(crate) use tally::{Tallied, Tally};

pub(crate) type Random = rand_xoshiro::Xoshiro256PlusPlus;

pub(crate) fn seeded() -> Random {
    Random::seed_from_u64(0)
}

pub(crate) fn pick<T: Clone>(items: &[T], random: &mut Random) -> T {
    items.choose(random).unwrap().clone()
}

/// Every SIMD level that this CPU has.
pub(crate) fn levels() -> Vec<Level> {
    let best = crate::simd::best_level();
    let mut levels = vec![Level::baseline(), best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        levels.extend(best.as_sse4_2().map(Level::Sse4_2));
        levels.extend(best.as_avx2().map(Level::Avx2));
    }
    let mut seen = std::collections::HashSet::new();
    levels.retain(|level| seen.insert(core::mem::discriminant(level)));
    levels
}

/// A float of size below 2, often just above a power of two, where rounding costs most.
pub(crate) fn awkward(random: &mut Random) -> f64 {
    let mantissa = 1.0 + random.random::<f64>() * pick(&[1.0, 0.05], random);
    let exponent = pick(&[0, 0, 0, -1, -1, -2, -8, -30, -53], random);
    mantissa * power_of_two(exponent) * pick(&[1.0, 1.0, 1.0, -1.0, -1.0, -1.0, 0.0], random)
}

/// Climbs towards the inputs whose error takes the largest share of its bound. No share may be
/// above 1, and one must be above 1/32, so a bound of a 32nd of the size would fail.
#[track_caller]
pub(crate) fn assert_bound_is_close<const N: usize>(share: impl Fn([f64; N]) -> f64) {
    let random = &mut seeded();
    let (mut most, mut best) = (0.0, [0.0; N]);
    for step in 0..60 * N.max(16) {
        let mut inputs = best;
        if step < 100 {
            inputs = inputs.map(|_| awkward(random));
        }
        for _ in 0..random.random_range(1..4) {
            let input = &mut inputs[random.random_range(0..N)];
            *input = if random.random() {
                awkward(random)
            } else {
                *input * random.random_range(0.99..1.0)
            };
        }
        let share = share(inputs);
        assert!(share <= 1.0, "{share} of the bound at {inputs:?}");
        if share > most {
            (most, best) = (share, inputs);
        }
    }
    assert!(most > 1.0 / 32.0, "only {most} of the bound");
}

/// Checks a bound on inputs of sizes up to `2^most_exponent`, where products underflow or overflow.
#[track_caller]
pub(crate) fn assert_bound_holds_at_every_size<const N: usize>(
    most_exponent: i32,
    share: impl Fn([f64; N]) -> f64,
) {
    let random = &mut seeded();
    for _ in 0..200 {
        let degree = pick(&[1, 2, 3, 4, 6], random);
        let edge = pick(&[-1060, -1060, 1023], random) / degree;
        let is_mixed = random.random_ratio(1, 4);
        let inputs = [(); N].map(|()| {
            let exponent = if is_mixed {
                random.random_range(-1074..most_exponent)
            } else {
                edge.min(most_exponent)
            };
            libm::scalbn(awkward(random), exponent)
        });
        let share = share(inputs);
        assert!(share <= 1.0, "{share} of the bound at {inputs:?}");
    }
}

/// A time of `[0, 1]` made from any float.
pub(crate) fn as_time(input: f64) -> f64 {
    (0.5 * input.abs()).min(1.0)
}
