//! What the nearest point proves about a still pair, against integers.

use fearless_simd::{Level, dispatch, f64x2, prelude::*};
use rand::Rng;

use super::{KINDS, Query};
use crate::number::power_of_two;
use crate::pair::cull::SweptPolygon;
use crate::pair::dispatch::load;
use crate::polygon::StartsWithin;
use crate::predicates::Question;
use crate::testing::{Random, levels, pick, seeded};

/// A still pair and its size. It is often flat along one axis, so that each axis in turn adds
/// nothing to the error bound.
fn still_pair(random: &mut Random) -> (Query, f64) {
    let size = power_of_two(pick(&[-150, -60, 0, 60], random));
    let flat_axis = random.random_range(0..6);
    let frame: [f64; 12] = core::array::from_fn(|i| match i % 3 == flat_axis {
        true => 0.0,
        false => size * random.random_range(-1.0..1.0),
    });
    let query = Query::new(pick(&KINDS, random), [frame; 2].as_flattened(), 0.0);
    (query, size)
}

/// Whether the pair is claimed to be beyond the gap, and whether within it.
fn claims(level: Level, query: &Query, gap: f64) -> [bool; 2] {
    let masks = dispatch!(level, simd => {
        let (points, gap) = (load(simd, &[&query.trajectories]), f64x2::splat(simd, gap));
        match query.kind.is_parallelogram() {
            true => SweptPolygon::<_, _, true, true>::new(&points, gap).beyond_and_within(),
            false => SweptPolygon::<_, _, false, true>::new(&points, gap).beyond_and_within(),
        }
    });
    masks.map(|mask| mask != 0)
}

/// The largest gap that the pair is claimed to be beyond, or 0 if there is none, and the least
/// that it is claimed to be within.
fn boldest_gaps(level: Level, query: &Query) -> [f64; 2] {
    let first_gap_where = |holds: &dyn Fn([bool; 2]) -> bool| {
        let (mut low, mut high) = (0, f64::INFINITY.to_bits());
        while high - low > 1 {
            let middle = u64::midpoint(low, high);
            if holds(claims(level, query, f64::from_bits(middle))) {
                high = middle;
            } else {
                low = middle;
            }
        }
        f64::from_bits(high)
    };
    [
        first_gap_where(&|[beyond, _]| !beyond).next_down(),
        first_gap_where(&|[_, within]| within),
    ]
}

#[test]
fn boldest_claims_of_the_nearest_point_are_true() {
    let (random, levels) = (&mut seeded(), levels());
    for _ in 0..500 {
        let (query, _) = still_pair(random);
        let moving = query.moving();
        let is_within = |gap| StartsWithin { moving, gap }.exactly();
        for &level in &levels {
            let [beyond, within] = boldest_gaps(level, &query);
            assert!(beyond == 0.0 || !is_within(beyond), "{query:?} {beyond:e}");
            assert!(is_within(within), "{query:?} {within:e}");
        }
    }
}

/// A poor guess at the nearest point is still sound, so only this shows one.
#[test]
fn nearest_point_decides_every_gap_that_is_not_close_to_the_distance() {
    let (random, levels) = (&mut seeded(), levels());
    for _ in 0..500 {
        let (query, size) = still_pair(random);
        for &level in &levels {
            let [beyond, within] = boldest_gaps(level, &query);
            assert!(
                within - beyond < 1e-9 * size,
                "{query:?} {beyond:e} {within:e}"
            );
        }
    }
}
