//! What culling must clear, and what it must not.

use rand::Rng;

use super::{KINDS, Query};
use crate::Kind;
use crate::number::power_of_two;
use crate::pair::dispatch::{Verdict, cull_span};
use crate::pair::{Culled, Stage, cull};
use crate::testing::{Random, levels, pick, seeded};

/// A pair on a grid that is at most the gap apart at `time`, a multiple of 1/8. Often it is exactly
/// the gap apart along an axis and level then, so the lengths in the tests have no slack.
fn pair_within_gap(time: f64, random: &mut Random) -> Query {
    let (kind, up) = (pick(&KINDS[..2], random), random.random_range(0..3));
    let unit = power_of_two(pick(&[-20, -8, -4, 0, 12], random));
    let gap = unit * pick(&[1.0, 8.0, 64.0], random);
    let [tilt, lift] = [pick(&[0.0, 0.0, 1.0], random), pick(&[gap, -gap], random)];
    let weights = [(); 2].map(|()| pick(&[0.0, 0.25, 0.5], random));
    let mut x = [0.0; 24];
    for k in 0..3 {
        let speed = pick(&[0.0, 0.125, 1.0, 4.0], random);
        let mut draw = || unit * f64::from(random.random_range(-16..=16));
        let [u, v] = [(); 2].map(|()| draw() * if k == up { tilt } else { 1.0 });
        let [a, b] = [weights[0] * u, weights[1] * v];
        let lift = if k == up { lift } else { 0.0 };
        let positions = match kind {
            Kind::EdgeEdge => [lift - a, lift + u - a, -b, v - b],
            _ => [lift, -a - b, u - a - b, v - a - b],
        };
        for (point, position) in positions.into_iter().enumerate() {
            let velocity = speed * draw();
            x[3 * point + k] = position - time * velocity;
            x[3 * point + k + 12] = position + (1.0 - time) * velocity;
        }
    }
    Query::new(kind, &x, gap)
}

#[test]
fn pair_that_comes_within_the_gap_for_an_instant_is_never_culled() {
    let (random, levels) = (&mut seeded(), levels());
    for _ in 0..8000 {
        let time = pick(&[0.0, 0.25, 0.5, 0.5, 0.625, 1.0], random);
        let query = pair_within_gap(time, random);
        let (moving, gap) = (query.moving(), query.gap);
        let span = [pick(&[0.0, time], random), pick(&[time, 1.0, 1.0], random)];
        for &level in &levels {
            assert_eq!(cull(level, moving, gap), Culled::Open, "{query:?}");
            let verdict = cull_span(level, &moving, gap, span);
            assert_ne!(verdict, Verdict::Outside, "{query:?} {span:?}");
        }
    }
}

#[test]
fn each_test_clears_the_pairs_that_it_is_for() {
    let slanted = [[4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [0.0, 0.0, 4.0]];
    for (from, to, stage) in [
        ([5.0, 1.0, 1.0], [6.0, -1.0, -1.0], Stage::Axis),
        ([1.0, 1.0, 1.0], [0.5, 1.0, 1.0], Stage::Volume),
        ([3.0, 3.0, -3.0], [3.0, 3.0, 0.5], Stage::Area),
    ] {
        let frames = [from, to].map(|vertex| [vertex, slanted[0], slanted[1], slanted[2]]);
        for gap in [0.0, 0.01] {
            let query = Query::new(Kind::VertexFace, frames.as_flattened().as_flattened(), gap);
            for level in levels() {
                assert_eq!(cull(level, query.moving(), gap), Culled::Clear(stage));
            }
        }
    }
}

/// The later stages multiply six lengths, however flat the pair is along the other axes.
#[test]
fn one_huge_coordinate_puts_a_pair_out_of_range() {
    for coordinate in 0..24 {
        let mut x = [0.0; 24];
        x[coordinate] = power_of_two(151);
        for kind in [Kind::VertexFace, Kind::EdgeEdge] {
            let query = Query::new(kind, &x, 0.0);
            for level in levels() {
                assert_eq!(cull(level, query.moving(), 0.0), Culled::OutOfRange);
            }
        }
    }
}
