//! Closest points, weights and the normal's direction.
#![cfg(feature = "std")]

use ccd::contact::{self, Contact};
use ccd::predicates::{Sign, orient3d};
use ccd::{Error, Kind};
use nalgebra::{Rotation3, Vector3};
use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

type Points = [[f64; 3]; 4];
type Vector = Vector3<f64>;

const KINDS: [Kind; 4] = [
    Kind::VertexFace,
    Kind::EdgeEdge,
    Kind::VertexEdge,
    Kind::VertexVertex,
];
const FACE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];

fn contact_of(kind: Kind, start: Points, end: Points, t: f64) -> Contact {
    let ([a, b, c, _], [d, e, f, _]) = (start, end);
    match kind {
        Kind::VertexFace => contact::vertex_face(start, end, t),
        Kind::EdgeEdge => contact::edge_edge(start, end, t),
        Kind::VertexEdge => contact::vertex_edge([a, b, c], [d, e, f], t),
        Kind::VertexVertex => contact::vertex_vertex([a, b], [d, e], t),
    }
    .unwrap()
}

fn points(mut coordinate: impl FnMut() -> f64) -> Points {
    [[(); 3]; 4].map(|point| point.map(|()| coordinate()))
}

fn with_face(vertex: [f64; 3]) -> Points {
    [vertex, FACE[0], FACE[1], FACE[2]]
}

fn rotation(random: &mut Random) -> Rotation3<f64> {
    Rotation3::new(Vector::from_fn(|_, _| random.random_range(-3.0..3.0)))
}

fn turn(rotation: Rotation3<f64>, points: Points) -> Points {
    points.map(|point| (rotation * Vector::from(point)).into())
}

#[track_caller]
fn assert_near(found: [f64; 3], expected: Vector, tolerance: f64) {
    let error = (Vector::from(found) - expected).norm();
    assert!(error <= tolerance, "{found:?} is not {expected:?}");
}

/// Checks the normal of a motion as it stands, under rotations that round it, and at both ends of
/// the exponent range.
#[track_caller]
fn assert_normal(kind: Kind, start: Points, end: Points, t: f64, expected: Vector) {
    for scale in [1.0, 2.0_f64.powi(1020), f64::MIN_POSITIVE / 1024.0] {
        let [start, end] = [start, end].map(|frame| frame.map(|p| p.map(|x| x * scale)));
        assert_near(contact_of(kind, start, end, t).normal(), expected, 1e-6);
    }
    let mut random = Random::seed_from_u64(1);
    for _ in 0..500 {
        let rotation = rotation(&mut random);
        let contact = contact_of(kind, turn(rotation, start), turn(rotation, end), t);
        assert_near(contact.normal(), rotation * expected, 1e-5);
    }
}

#[test]
fn no_point_of_either_primitive_is_closer_than_the_contact() {
    let mut random = Random::seed_from_u64(2);
    for round in 0..20_000 {
        let kind = KINDS[round % 4];
        let on_grid = random.random();
        let mut coordinate = || match random.random_range(-2.0..2.0_f64) {
            x if on_grid => x.round(),
            x => x,
        };
        let (start, end) = (points(&mut coordinate), points(&mut coordinate));
        let t = f64::from(random.random_range(0..=8)) / 8.0;
        let now = [0, 1, 2, 3].map(|i| Vector::from(start[i]).lerp(&end[i].into(), t));
        let contact = contact_of(kind, start, end, t);
        let (weights, normal) = (contact.weights(), Vector::from(contact.normal()));
        let [first, second] = contact.points().map(Vector::from);
        let split = if kind == Kind::EdgeEdge { 2 } else { 1 };

        let sides = [
            (0..split, first, 1.0),
            (split..kind.point_count(), second, -1.0),
        ];
        for (vertices, point, sign) in sides {
            let total: f64 = weights[vertices.clone()].iter().sum();
            let blend: Vector = vertices.clone().map(|i| now[i] * weights[i]).sum();
            assert!((total - sign).abs() < 1e-15);
            assert_near(point.into(), blend * sign, 1e-14);
            for i in vertices {
                assert!(weights[i] * sign >= 0.0);
                // The plane through each point has its whole primitive behind it.
                let behind = (now[i] - point).dot(&normal) * sign;
                assert!(contact.distance() < 1e-9 || behind > -1e-11);
            }
        }
        assert_near((first - second).into(), normal * contact.distance(), 1e-13);
        assert!(weights[kind.point_count()..].iter().all(|&w| w == 0.0));
    }
}

#[test]
fn extreme_input_gives_finite_numbers_and_a_unit_normal() {
    let sizes = [0.0, 5e-324, 1e-308, 1e-160, 1e-30, 1e-16, 1.0, 1e29, 1e160];
    let sizes = [&sizes[..], &[1.0 + f64::EPSILON, 1e308, f64::MAX]].concat();
    let times = [0.0, 5e-324, 1e-300, 0.3, 0.5, 1.0 - f64::EPSILON, 1.0];
    let mut random = Random::seed_from_u64(3);
    for round in 0..20_000 {
        let palette = [(); 3].map(|()| *sizes.choose(&mut random).unwrap());
        let signs = [1.0, 1.0, -1.0, 0.0];
        let mut coordinate =
            || palette.choose(&mut random).unwrap() * signs.choose(&mut random).unwrap();
        let (start, end) = (points(&mut coordinate), points(&mut coordinate));
        let end = if round % 5 == 0 { start } else { end };
        let (kind, t) = (KINDS[round % 4], *times.choose(&mut random).unwrap());
        let contact = contact_of(kind, start, end, t);
        let mut numbers = (contact.points().into_iter().flatten())
            .chain(contact.weights())
            .chain([contact.distance()]);
        assert!(numbers.all(f64::is_finite), "{start:?} {end:?} {t}");
        let midstep = contact::midstep_normal(kind, start, end).unwrap();
        for normal in [contact.normal(), midstep] {
            let error = (Vector::from(normal).norm() - 1.0).abs();
            assert!(error < 1e-15, "{kind} {start:?} {end:?} {t}");
        }
    }
}

#[test]
fn nearly_parallel_edges_keep_an_accurate_distance() {
    let mut random = Random::seed_from_u64(4);
    for exponent in 0..60 {
        let (skew, gap) = (0.5_f64.powi(exponent), 1e-12);
        let edges = [
            [-1.0, -skew, gap],
            [1.0, skew, gap],
            [-1.0, 0.0, 0.0],
            [2.0, 0.0, 0.0],
        ];
        for _ in 0..50 {
            let edges = turn(rotation(&mut random), edges);
            let distance = contact_of(Kind::EdgeEdge, edges, edges, 0.0).distance();
            assert!((distance - gap).abs() < 5e-15, "{distance} at skew {skew}");
        }
    }
}

#[test]
fn distance_survives_both_ends_of_the_exponent_range() {
    let distance = |a: f64, b: f64| {
        let pair = [[a, 1e308, 0.0], [b, 1e308, 0.0]];
        let contact = contact::vertex_vertex(pair, pair, 0.5).unwrap();
        assert_eq!(contact.normal(), [1.0, 0.0, 0.0]);
        contact.distance()
    };
    assert_eq!(distance(5e-324, 0.0), 5e-324);
    assert_eq!(distance(1e308, 0.0), 1e308);
    assert_eq!(distance(f64::MAX, f64::MIN), f64::MAX);
}

#[test]
fn vertex_on_a_face_gets_the_side_it_came_from() {
    for side in [1.0, -1.0] {
        let (start, end) = ([0.5, 1.0, side], [2.0, 0.5, -2.0 * side]);
        let (start, end, up) = (with_face(start), with_face(end), Vector::z());
        assert_normal(Kind::VertexFace, start, end, 1.0 / 3.0, up * side);
    }
}

#[test]
fn vertex_that_slides_into_a_face_gets_the_normal_of_its_rim() {
    let (start, end) = (with_face([-1.0, 1.0, 0.0]), with_face([1.0, 2.0, 0.0]));
    assert_normal(Kind::VertexFace, start, end, 0.5, -Vector::x());
}

#[test]
fn parallel_edges_get_the_side_they_came_from() {
    let edges = |x, y| [[x, y, 0.0], [x + 2.0, y, 0.0], [0.0; 3], [3.0, 0.0, 0.0]];
    let (start, end) = (edges(0.0, -1.0), edges(1.0, 1.0));
    assert_normal(Kind::EdgeEdge, start, end, 0.5, -Vector::y());
}

#[test]
fn collinear_edges_meet_along_their_line() {
    let edges = |x| {
        [
            [x, 0.0, 0.0],
            [x + 1.0, 0.0, 0.0],
            [0.0; 3],
            [1.0, 0.0, 0.0],
        ]
    };
    assert_normal(Kind::EdgeEdge, edges(2.0), edges(0.0), 0.5, Vector::x());
}

#[test]
fn face_collapsed_to_a_point_gets_the_line_of_approach() {
    let pair = |y| [[0.0, y, 0.0], [0.0; 3], [0.0; 3], [0.0; 3]];
    assert_normal(Kind::VertexFace, pair(1.0), pair(-3.0), 0.25, Vector::y());
}

#[test]
fn graze_without_normal_velocity_gets_the_side_it_came_from() {
    for side in [1.0, -1.0] {
        // The face is z = side·τ·x and the vertex is at x = −τ, z = 0, where τ = 2t − 1.
        let pair = |tau: f64| {
            let on_face = |x: f64, y: f64| [x, y, side * tau * x];
            let [a, b, c] = [on_face(-2.0, -1.0), on_face(2.0, -1.0), on_face(0.0, 3.0)];
            [[-tau, 0.0, 0.0], a, b, c]
        };
        let up = Vector::z();
        assert_normal(Kind::VertexFace, pair(-1.0), pair(1.0), 0.5, up * side);
    }
}

#[test]
fn separation_far_below_the_noise_still_gives_the_side() {
    for side in [1.0, -1.0] {
        let start = with_face([1.0, 1.0, side * 1e-300]);
        for height in [-1.0, 0.0, 1.0] {
            let end = with_face([1.0, 1.0, height]);
            let normal = contact_of(Kind::VertexFace, start, end, 0.0).normal();
            assert_eq!(normal, [0.0, 0.0, side]);
        }
    }
}

#[test]
fn pair_that_only_rounding_parts_gets_its_exact_side() {
    let edges = [
        [0.0, -1.0, 0.0],
        [0.0, 1.0, 0.0],
        [-1.0, 0.0, 0.0],
        [2.0, 0.0, 0.0],
    ];
    let cases = [
        (Kind::VertexFace, with_face([1.0, 1.0, 0.0]), 1),
        (Kind::EdgeEdge, edges, 2),
    ];
    let mut random = Random::seed_from_u64(5);
    for (kind, flat, first_count) in cases {
        for _ in 0..500 {
            let rotation = rotation(&mut random);
            let pair = turn(rotation, flat);
            let normal = Vector::from(contact_of(kind, pair, pair, 0.5).normal());
            // Moving on along the normal keeps the side that the pair is on.
            let mut parted = pair;
            for point in &mut parted[..first_count] {
                *point = (Vector::from(*point) + normal).into();
            }
            let side = |[a, b, c, d]: Points| orient3d(a, b, c, d).unwrap();
            assert!([Sign::Zero, side(parted)].contains(&side(pair)));
        }
    }
}

#[test]
fn pair_that_starts_in_contact_is_traced_back_or_takes_the_winding() {
    let start = with_face([1.0, 1.0, 0.0]);
    let normal = |end| contact_of(Kind::VertexFace, start, with_face(end), 0.0).normal();
    assert_eq!(normal([1.0, 1.0, 1.0]), [0.0, 0.0, -1.0]);
    assert_eq!(normal([1.0, 1.0, -1.0]), [0.0, 0.0, 1.0]);
    assert_eq!(normal([1.5, 1.0, 0.0]), [0.0, 0.0, 1.0]);
}

#[test]
fn vertex_resting_on_an_edge_in_2d_gets_a_normal_in_the_plane() {
    let pair = [[0.0, 1.0, 0.0], [0.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
    let [x, y, z] = contact::vertex_edge(pair, pair, 0.5).unwrap().normal();
    assert_eq!([x.abs(), y, z], [1.0, 0.0, 0.0]);
}

#[test]
fn midstep_normal_is_the_same_before_at_and_after_the_crossing() {
    for depth in [-0.5, -1.0, -7.0] {
        let (start, end) = (with_face([1.0, 1.0, 1.0]), with_face([1.0, 1.0, depth]));
        let normal = contact::midstep_normal(Kind::VertexFace, start, end);
        assert_eq!(normal, Ok([0.0, 0.0, 1.0]));
    }
}

#[test]
fn bad_input_is_an_error_that_names_the_cause() {
    let (good, bad) = (with_face([1.0; 3]), with_face([f64::NAN; 3]));
    for t in [-0.1, 1.1, f64::NAN] {
        let error = contact::edge_edge(good, good, t).unwrap_err();
        assert!(matches!(error, Error::InvalidParameter { name: "t", .. }));
    }
    let error = contact::vertex_face(good, bad, 0.5).unwrap_err();
    assert!(error.to_string().starts_with("end point 0"));
    let error = contact::midstep_normal(Kind::EdgeEdge, bad, good).unwrap_err();
    assert!(error.to_string().starts_with("start point 0"));
}
