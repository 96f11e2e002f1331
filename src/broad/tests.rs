//! Single-precision boxes and the horizon against exact arithmetic.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use rand::Rng;

use super::boxes::{Horizon, Vertices};
use crate::number::{Ring, Sign, power_of_two};
use crate::testing::{Dyadic, Random, Tally, awkward, exact, levels, pick, seeded};

/// Whether any level takes the separation to last.
fn lasts(bound: f64, [at_start, at_end]: [f32; 2]) -> bool {
    levels().into_iter().any(|level| {
        dispatch!(level, simd => {
            let (at_start, at_end) = (f32x8::splat(simd, at_start), f32x8::splat(simd, at_end));
            Horizon::new(bound).lasting(at_start, at_end)[0] > 0.0
        })
    })
}

/// Whether a separation is positive at every time that rounds down to `bound` or less.
fn truly_lasts(bound: f64, [at_start, at_end]: &[Dyadic; 2]) -> bool {
    let last = at_start.towards(at_end, bound.next_up().min(1.0));
    at_start.sign() == Sign::Positive && last.sign() == Sign::Positive
}

/// A number within a few single-precision roundings of 1.
fn nearly_one(random: &mut Random) -> f64 {
    1.0 + awkward(random) * pick(&[1e-7, 1e-5], random)
}

#[test]
fn horizon_keeps_a_separation_that_closes_just_in_time() {
    let random = &mut seeded();
    let mut lasting = 0;
    for _ in 0..5000 {
        let bound = random.random::<f64>() * pick(&[1.0, 1.0, 1e-5, 1e-12], random);
        let at_start = random.random_range(1.0..2.0);
        let at_end = -at_start * (1.0 - bound) / bound * nearly_one(random);
        if lasts(bound, [at_start as f32, at_end as f32]) {
            let separations = [at_start, at_end].map(exact);
            assert!(truly_lasts(bound, &separations), "{bound} {separations:?}");
            lasting += 1;
        }
    }
    assert!(lasting > 200);
}

#[test]
fn horizon_gives_up_more_than_its_roundings() {
    let rounded = Tally::input(0, 1);
    // The weight and the first separation round on one side of the sum, the second on the other.
    let roundings = (rounded * rounded).depth() + rounded.depth();
    let closing = 1.0 - roundings as f32 * f32::EPSILON / 2.0;
    assert!(!lasts(0.5, [1.0, -closing]));
    assert!(lasts(0.5, [1.0, -0.9999]));
}

/// How far vertex 1 is above vertex 2 along x, less the gap: by their boxes, and truly.
fn separations(xs: [[f64; 4]; 2], gap: f64) -> ([f32; 2], [Dyadic; 2]) {
    let [start, end] = xs.map(|xs| xs.map(|x| [x, 0.0, 0.0]));
    let mut vertices = Vertices::default();
    vertices.load_step(4, &start, &end).unwrap();
    vertices.bound(gap);
    (
        [0, 1].map(|frame| vertices.boxes[1][frame][0] + vertices.boxes[2][frame][4]),
        xs.map(|xs| Dyadic::difference(xs[1], xs[2]).minus(&exact(gap))),
    )
}

#[test]
fn boxes_part_only_vertices_that_stay_beyond_the_gap() {
    let random = &mut seeded();
    let mut parted = 0;
    for _ in 0..6000 {
        let unit = libm::scalbn(1.0, pick(&[0, 0, 0, 800, -1000, -1060], random));
        // A stray vertex sets the scale, down to where single precision underflows.
        let stray = unit * power_of_two(pick(&[0, 0, 170, 185, 188], random));
        let [centre, gap] = [(); 2].map(|()| awkward(random) * pick(&[0.0, unit], random));
        let (gap, bound) = (gap.abs(), random.random_range(0.1..0.9));
        let at_start = unit * random.random::<f64>() * pick(&[1.0, 1e-5, 1e-6], random);
        let at_end = -at_start * (1.0 - bound) / bound * (1.0 + 0.1 * awkward(random));
        let xs = [at_start, at_end].map(|separation| {
            let lower = unit * awkward(random) - pick(&[0.0, gap], random);
            [centre, lower + gap + separation, lower, stray]
        });
        let (boxed, truth) = separations(xs, gap);
        if lasts(bound, boxed) {
            assert!(truly_lasts(bound, &truth), "{xs:?} {gap} {bound}");
            parted += 1;
        }
    }
    assert!(parted > 200);
}

#[test]
fn boxes_hold_the_largest_coordinates_and_gaps() {
    let xs = [[f64::MIN, f64::MAX, f64::MIN, 0.0]; 2];
    assert!(lasts(1.0, separations(xs, f64::MAX).0));
    let xs = [[f64::MIN, f64::MAX, 0.0, 0.0]; 2];
    assert!(!lasts(1.0, separations(xs, f64::MAX).0));
    let xs = [[0.0, 5e-324, -5e-324, 0.0]; 2];
    assert!(lasts(1.0, separations(xs, 5e-324).0));
    assert!(!lasts(1.0, separations(xs, 1e-323).0));
    assert!(!lasts(1.0, separations(xs, f64::MAX).0));
}
