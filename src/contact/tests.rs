//! The float search for a meeting, against the exact time of impact.

use glam::DVec3;
use rand::Rng;

use super::{Approach, edges_are_closest_at_an_end, of_finite};
use crate::Kind;
use crate::pair::{cull_step, first_time};
use crate::point::{Xyz, trajectories};
use crate::polygon::MovingPair;
use crate::simd::best_level;
use crate::testing::apart::{in_cube, turn};
use crate::testing::{Random, pick, seeded};

fn exact_time(moving: MovingPair, distance: f64) -> Option<f64> {
    let level = best_level();
    first_time(
        level,
        moving,
        cull_step(level, moving, distance),
        distance,
        1.0,
    )
    .0
}

/// A step of any size, which is sometimes flat, still, or far from the origin.
fn any_step(kind: Kind, random: &mut Random) -> ([[Xyz; 4]; 2], f64) {
    let scale = pick(&[1.0, 1.0, 1.0, 1e-24, 1e23], random);
    let offset = pick(&[0.0, 0.0, 1e9], random);
    let shape = pick(
        &[[1.0; 3], [1.0; 3], [1.0, 1.0, 1e-9], [1.0, 1e-7, 0.0]],
        random,
    );
    let (pace, lift) = (
        pick(&[0.0, 0.1, 2.0, 1e3], random),
        pick(&[0.0, 0.3], random),
    );
    let mut point = || shape.map(|size| size * random.random_range(-1.0..1.0));
    let mut start = [(); 4].map(|()| point());
    start[..kind.first_count()]
        .iter_mut()
        .for_each(|point| point[2] += lift);
    let end = start.map(|from| {
        let shift = point();
        [0, 1, 2].map(|k| from[k] + pace * shift[k])
    });
    let last = match kind {
        Kind::VertexVertex => 1,
        Kind::VertexEdge => 2,
        _ => 3,
    };
    let placed = |points: [Xyz; 4]| {
        [0, 1, 2, 3].map(|i: usize| points[i.min(last)].map(|x| (x + offset) * scale))
    };
    ([placed(start), placed(end)], scale)
}

#[test]
fn floats_find_a_meeting_only_when_there_is_one_even_at_the_least_distance() {
    let random = &mut seeded();
    let [mut met, mut missed, mut undecided] = [0; 3];
    for _ in 0..300 {
        let kinds = [
            Kind::VertexFace,
            Kind::EdgeEdge,
            Kind::VertexEdge,
            Kind::VertexVertex,
        ];
        let kind = pick(&kinds, random);
        let ([start, end], scale) = any_step(kind, random);
        let moving = MovingPair {
            kind,
            trajectories: &trajectories(&start, &end),
        };
        // Bisection closes in on the pair's least distance, where a bound is most likely to fail.
        let (mut low, mut high) = (0.0, 4.0 * scale);
        let mut approach = Approach::new(kind, &start, &end);
        for _ in 0..58 {
            let distance = 0.5 * (low + high);
            let exact = exact_time(moving, distance);
            *if exact.is_some() { &mut high } else { &mut low } = distance;
            match approach.advance(distance) {
                None => undecided += 1,
                Some(false) => {
                    assert_eq!(exact, None, "{kind:?} {start:?} {end:?} {distance}");
                    missed += 1;
                }
                Some(true) => {
                    let time = approach.time();
                    let deeper = exact_time(moving, 0.99 * distance).unwrap_or(1.0);
                    let is_timely =
                        exact.is_some_and(|first| first <= time) && time <= deeper + 1e-12;
                    assert!(
                        is_timely,
                        "{kind:?} {start:?} {end:?} {distance} {time} {exact:?}"
                    );
                    met += 1;
                }
            }
        }
    }
    assert!(
        met.min(missed).min(undecided) > 1000,
        "{met} {missed} {undecided}"
    );
}

#[test]
fn edges_that_are_said_to_be_closest_at_an_end_never_are_elsewhere() {
    let (random, mut counts) = (&mut seeded(), [0; 2]);
    for _ in 0..3000 {
        let (kind, ([start, end], scale)) = (Kind::EdgeEdge, any_step(Kind::EdgeEdge, random));
        let (trajectories, slack) = (&trajectories(&start, &end), 1e-3 * scale);
        let is_at_an_end = edges_are_closest_at_an_end(MovingPair { kind, trajectories }, slack);
        counts[usize::from(is_at_an_end)] += 1;
        for time in (0..=32)
            .map(|i| f64::from(i) / 32.0)
            .filter(|_| is_at_an_end)
        {
            let distance = |kind, points: [usize; 4]| {
                let [start, end] = [start, end].map(|frame| points.map(|point| frame[point]));
                of_finite(kind, &start, &end, time).distance()
            };
            let ends = [[0, 2, 3, 3], [1, 2, 3, 3], [2, 0, 1, 1], [3, 0, 1, 1]];
            let reach = distance(kind, [0, 1, 2, 3]) + slack;
            let is_near = |points| distance(Kind::VertexEdge, points) <= reach;
            assert!(ends.into_iter().any(is_near), "{start:?} {end:?} {time}");
        }
    }
    assert!(counts.iter().all(|&count| count > 500), "{counts:?}");
}

/// Asks about two edges at a random size, which must not matter.
fn are_closest_at_an_end(frames: [[DVec3; 4]; 2], slack: f64, random: &mut Random) -> bool {
    let scale = pick(&[1.0, 1e-20, 1e20], random);
    let [start, end] = frames.map(|frame| frame.map(|point| (scale * point).to_array()));
    let (kind, trajectories) = (Kind::EdgeEdge, &trajectories(&start, &end));
    edges_are_closest_at_an_end(MovingPair { kind, trajectories }, scale * slack)
}

/// Two edges at an `angle`, whose lines are `height` apart. The lines are closest at these `shares`
/// of the edges, so a share outside 0 to 1 is beyond an end.
fn edges_at(angle: f64, height: f64, shares: [f64; 2], random: &mut Random) -> [DVec3; 4] {
    let [u, v] = [0.0, angle].map(|angle: f64| {
        DVec3::new(angle.cos(), angle.sin(), 0.0) * random.random_range(1.0..2.0)
    });
    let (a, b) = (height * DVec3::Z - shares[0] * u, -shares[1] * v);
    let turn = turn(random);
    [a, a + u, b, b + v].map(|point| turn * point)
}

#[test]
fn still_edges_are_closest_at_an_end_unless_their_lines_are_closest_inside_both() {
    let random = &mut seeded();
    for _ in 0..500 {
        let shares = [(); 2].map(|()| pick(&[-0.5, -0.01, 0.1, 0.5, 0.9, 1.01, 1.5], random));
        let edges = edges_at(random.random_range(0.3..2.8), 0.1, shares, random);
        let is_inside_both = shares.iter().all(|share| (0.0..1.0).contains(share));
        let is_at_an_end = are_closest_at_an_end([edges; 2], 1e-4, random);
        assert_eq!(is_at_an_end, !is_inside_both, "{edges:?}");
    }
}

#[test]
fn parallel_edges_are_closest_at_an_end_however_they_round() {
    let random = &mut seeded();
    for _ in 0..200 {
        let angle = pick(&[0.0, std::f64::consts::PI], random);
        let edges = edges_at(angle, 0.1, [0.5, 0.3], random);
        assert!(are_closest_at_an_end([edges; 2], 1e-4, random), "{edges:?}");
    }
}

/// Each end is at least half the angle from the other edge, which is more than the slack.
#[test]
fn edges_that_cross_at_a_tiny_angle_are_not_closest_at_an_end() {
    let random = &mut seeded();
    for _ in 0..200 {
        let angle = pick(&[1e-4, 1e-6, 1e-7, 1e-8, 1e-12], random);
        let edges = edges_at(angle, 0.0, [0.5; 2], random);
        let is_at_an_end = are_closest_at_an_end([edges; 2], 0.4 * angle, random);
        assert!(!is_at_an_end, "{edges:?}");
    }
}

#[test]
fn edges_that_cross_only_in_the_middle_of_the_step_are_not_closest_at_an_end() {
    let (random, mut hidden) = (&mut seeded(), 0);
    for _ in 0..5000 {
        let shares = [(); 2].map(|()| random.random_range(0.05..0.95));
        let middle = edges_at(random.random_range(0.3..2.8), 0.0, shares, random);
        let shifts = [(); 4].map(|()| 2.0 * in_cube(random));
        let frames = [-1.0, 1.0].map(|sign| [0, 1, 2, 3].map(|i| middle[i] + sign * shifts[i]));
        assert!(!are_closest_at_an_end(frames, 1e-4, random), "{frames:?}");
        let is_at_an_end = |frame| are_closest_at_an_end([frame; 2], 1e-4, random);
        hidden += usize::from(frames.into_iter().all(is_at_an_end));
    }
    assert!(hidden > 500, "{hidden}");
}

/// Products of lengths round by about 1e-16 of the largest square, so they say nothing about
/// distances near 1e-8 of the largest length.
#[test]
fn no_end_is_claimed_with_a_slack_that_the_rounding_of_the_largest_length_could_use_up() {
    let random = &mut seeded();
    for largest in 0..6 {
        let mut lengths = [[1e-3; 3]; 2];
        lengths.as_flattened_mut()[largest] = 1.0;
        // The first edge points straight away from an end of the second.
        let frames = lengths.map(|[distance, first, second]| {
            let near = distance * DVec3::X;
            [
                near,
                near + first * DVec3::X,
                DVec3::ZERO,
                second * DVec3::Y,
            ]
        });
        assert!(are_closest_at_an_end(frames, 1e-5, random), "{lengths:?}");
        assert!(!are_closest_at_an_end(frames, 1e-7, random), "{lengths:?}");
    }
}
