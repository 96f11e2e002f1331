//! What the float stages say of pairs that are within rounding of contact, against integers.

use fearless_simd::dispatch;
use rand::Rng;

use super::{KINDS, Query};
use crate::Kind;
use crate::number::power_of_two;
use crate::pair::dispatch::{Verdict, cull_span};
use crate::pair::{self, Culled, axis, cull, cull_step};
use crate::polygon::{MovingPair, StartsWithin, exact};
use crate::predicates::Question;
use crate::testing::{Random, awkward, levels, pick, seeded};

fn exact_start(moving: MovingPair, gap: f64) -> bool {
    StartsWithin { moving, gap }.exactly()
}

fn assert_filters_agree_with_integers(query: Query) {
    let (moving, gap) = (query.moving(), query.gap);
    let time = exact::long_first_time(moving, gap);
    let starts_within = exact_start(moving, gap);
    assert_eq!(
        StartsWithin { moving, gap }.decide(),
        starts_within,
        "{query:?}"
    );
    for level in levels() {
        let culled = cull_step(level, moving, gap);
        let (filtered, _) = pair::first_time(level, moving, culled, gap, 1.0);
        assert_eq!(filtered, time, "{query:?}");
        if let Some(time) = time.filter(|&time| time > 0.0) {
            let until = |bound| pair::first_time(level, moving, culled, gap, bound).0;
            assert_eq!(
                [time, time.next_down()].map(until),
                [Some(time), None],
                "{query:?}"
            );
        }
        if gap == 0.0 {
            let (touches, _) = pair::touch(level, moving, culled);
            assert_eq!(touches, time.is_some(), "{query:?}");
        }
        if starts_within && culled == Culled::Open {
            let verdict = cull_span(level, &moving, gap, [0.0; 2]);
            assert_ne!(verdict, Verdict::Outside, "{query:?}");
        }
    }
}

/// A still pair whose corners are close to the axes, so that its distance along them is nearly the
/// true one and one monomial takes most of each bound.
fn upright_pair(random: &mut Random) -> Query {
    let kind = pick(&KINDS, random);
    let spread = pick(&[0.0, 1e-17, 1e-9], random);
    let shape = match kind {
        Kind::EdgeEdge => [[-1, 0, 1], [1, 0, 1], [0, -1, 0], [0, 1, 0]],
        _ if random.random() => [[0, 0, 1], [-1, -1, 0], [1, -1, 0], [0, 1, 0]],
        _ => [[0, 1, 0], [-1, 0, 0], [1, 0, 0], [0, -1, 0]],
    };
    let (turn, levels) = (
        random.random_range(0..3),
        [(); 9].map(|()| random.random_range(0.5..1.0)),
    );
    let frame = shape.map(|point| {
        [0, 1, 2].map(|k| {
            let (k, jitter) = ((k + turn) % 3, spread * awkward(random));
            f64::from(point[k]) * levels[3 * k + (point[k] + 1) as usize] + 0.1 * levels[k] + jitter
        })
    });
    Query::new(kind, [frame; 2].as_flattened().as_flattened(), 0.0)
}

/// The least gap that the pair starts within.
fn distance(query: &Query) -> f64 {
    let (mut low, mut high) = (0.0_f64.to_bits(), 16.0_f64.to_bits());
    while high - low > 1 {
        let middle = low.midpoint(high);
        if exact_start(query.moving(), f64::from_bits(middle)) {
            high = middle;
        } else {
            low = middle;
        }
    }
    f64::from_bits(high)
}

pub(super) fn scaled(mut query: Query, exponent: i32) -> Query {
    let coordinates = query.trajectories.as_flattened_mut().as_flattened_mut();
    for length in coordinates.iter_mut().chain([&mut query.gap]) {
        *length = libm::scalbn(*length, exponent);
    }
    query
}

/// A pair in contact at `time`, a multiple of 1/8, whose products all round. Weights of 0 put the
/// contact on a rim.
pub(super) fn meeting_pair(time: f64, weights: [f64; 2], random: &mut Random) -> Query {
    let kind = pick(&KINDS[..2], random);
    let mut draw = || random.random_range(-1_i64 << 45..1 << 45) as f64 * power_of_two(-45);
    let flat_axis = [None, None, None, Some(2)][(draw().abs() * 3.99) as usize];
    let mut x = [0.0; 24];
    for k in (0..3).filter(|&k| Some(k) != flat_axis) {
        let [meeting, u, v] = [(); 3].map(|()| draw());
        let [a, b] = [weights[0] * u, weights[1] * v];
        let offsets = match kind {
            Kind::EdgeEdge => [-a, u - a, -b, v - b],
            _ => [0.0, -a - b, u - a - b, v - a - b],
        };
        for (point, offset) in offsets.into_iter().enumerate() {
            let velocity = draw();
            x[3 * point + k] = meeting + offset - time * velocity;
            x[3 * point + k + 12] = meeting + offset + (1.0 - time) * velocity;
        }
    }
    Query::new(kind, &x, 0.0)
}

#[test]
fn gap_within_an_ulp_of_the_distance_is_decided_exactly() {
    let random = &mut seeded();
    for _ in 0..80 {
        let mut query = upright_pair(random);
        let gap = distance(&query);
        if random.random() {
            let velocity = [(); 3].map(|()| awkward(random));
            for (couple, velocity) in query.trajectories[0].iter_mut().zip(velocity) {
                couple[1] += velocity;
            }
        }
        for gap in [gap, gap.next_down()] {
            assert_filters_agree_with_integers(Query { gap, ..query });
        }
    }
}

#[test]
fn contact_at_a_float_time_on_a_rim_or_an_ulp_off_is_decided_exactly() {
    let random = &mut seeded();
    for _ in 0..600 {
        let time = pick(&[0.0, 0.125, 0.375, 0.5, 0.875, 1.0], random);
        let weights = [(); 2].map(|()| pick(&[0.0, 0.25, 0.25, 0.5], random));
        let mut query = meeting_pair(time, weights, random);
        assert!(exact::long_touches(query.moving()));
        if random.random() {
            let coordinate = &mut query.trajectories[0][0][random.random_range(0..2)];
            *coordinate = pick(&[coordinate.next_up(), coordinate.next_down()], random);
        }
        let exponent = pick(&[0, 0, 0, 0, 140, 345, -190, -350, -530], random);
        assert_filters_agree_with_integers(scaled(query, exponent));
    }
}

#[test]
fn pair_that_rests_in_contact_is_never_culled() {
    let random = &mut seeded();
    for _ in 0..400 {
        let weights = [(); 2].map(|()| pick(&[0.0, 0.25], random));
        let exponent = pick(&[0, 0, 345, 515, -350, -530], random);
        let mut query = scaled(meeting_pair(0.0, weights, random), exponent);
        for couple in query.trajectories.as_flattened_mut() {
            couple[1] = couple[0];
        }
        for level in levels() {
            let culled = cull(level, query.moving(), 0.0);
            assert!(!matches!(culled, Culled::Clear(_)), "{query:?}");
        }
    }
}

#[test]
fn axis_test_clears_what_stays_beyond_the_gap_and_nothing_else() {
    let random = &mut seeded();
    let mut cleared = 0;
    for _ in 0..2000 {
        let (kind, axis) = (pick(&KINDS, random), random.random_range(0..3));
        let first_count = if kind == Kind::EdgeEdge { 2 } else { 1 };
        let unit = pick(&[1.0, -1.0, 5e-324, power_of_two(1022)], random);
        let x: [f64; 24] = core::array::from_fn(|i| match (i % 3 == axis, i % 12 / 3) {
            (false, _) => 0.0,
            (true, point) if point < first_count => pick(&[0.0, 1.0, 2.0, 3.0], random) * unit,
            (true, _) => pick(&[-3.0, -2.0, -1.0, 0.0], random) * unit,
        });
        let query = Query::new(kind, &x, pick(&[0.0, 1.0, 2.0], random) * unit.abs());
        let (first, second) = query.trajectories.split_at(first_count);
        let is_beyond = |a: f64, b: f64| a / unit - b / unit > query.gap / unit.abs();
        let is_apart = (0..2).all(|frame| {
            let is_beyond_all = |a| second.iter().all(|b| is_beyond(a, b[axis][frame]));
            first.iter().all(|a| is_beyond_all(a[axis][frame]))
        });
        let (start, end) = query.frames();
        for level in levels() {
            let answer =
                dispatch!(level, simd => axis::is_apart_on(simd, kind, &start, &end, query.gap));
            // A sum that overflows may leave a pair open.
            assert!(answer == is_apart || (is_apart && unit > 1.0), "{query:?}");
            cleared += usize::from(answer);
        }
    }
    assert!(cleared > 400);
}

/// Some points are level along an axis, so that some sides are flat and others are not.
#[test]
fn partly_flat_pairs_on_a_grid_are_decided_exactly() {
    let random = &mut seeded();
    for _ in 0..1200 {
        let mut x = [(); 24].map(|()| f64::from(random.random_range(-3..=3)));
        let (axis, raised) = (random.random_range(0..3), random.random_range(0..4));
        let height = pick(&[1.0, 1e-20], random);
        for (index, point) in x.chunks_mut(3).enumerate() {
            point[axis] *= if index % 4 == raised { height } else { 0.0 };
        }
        if random.random() {
            let shear = pick(&[1.0, 0.1], random);
            x.chunks_mut(3)
                .for_each(|point| point[(axis + 1) % 3] += shear * point[(axis + 2) % 3]);
        }
        assert_filters_agree_with_integers(Query::new(pick(&KINDS[..2], random), &x, 0.0));
    }
}
