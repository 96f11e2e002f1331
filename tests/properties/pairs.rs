//! The single pair queries: against the oracle, and the laws that exact answers obey.

use crate::generate::{self, any_query, grid_point, grid_query, pick, queries};
use crate::oracle;
use crate::query::Query;
use crate::runner::{Random, drawn, for_all};
use ccd::{Error, Frame, Kind, contact, toi};
use glam::DVec3;
use rand::{Rng, seq::SliceRandom};
use std::cell::Cell;

/// Touch, parity, and the time without and with the gap.
fn answers(query: &Query) -> (bool, bool, Option<f64>, Option<f64>) {
    let without_gap = query.with_gap(0.0).time();
    (query.touch(), query.parity(), without_gap, query.time())
}

/// Asserts that `change` makes no difference to any answer.
#[track_caller]
fn assert_invariant(draw: fn(&mut Random) -> Query, change: fn(Query, &mut Random) -> Query) {
    let pairs = drawn(move |random| {
        let query = draw(random);
        (query, change(query, random))
    });
    for_all(2000, pairs, |(query, changed)| {
        assert_eq!(answers(&query), answers(&changed));
    });
}

#[test]
fn touch_and_time_without_a_gap_equal_the_oracle() {
    for_all(2000, queries(), |query| {
        let query = query.with_gap(0.0);
        let time = oracle::time_of_impact(&query);
        assert_eq!(query.touch(), time.is_some());
        assert_eq!(query.time().map(f64::to_bits), time.map(f64::to_bits));
    });
}

#[test]
fn time_with_a_gap_equals_the_oracle() {
    for_all(1500, queries(), |query| {
        let time = oracle::time_of_impact(&query);
        assert_eq!(query.time().map(f64::to_bits), time.map(f64::to_bits));
    });
}

#[test]
fn parity_equals_the_oracle() {
    for_all(2000, queries(), |query| {
        assert_eq!(query.parity(), oracle::parity(&query));
    });
}

#[test]
fn parity_implies_touch_which_is_having_a_time() {
    for_all(5000, queries(), |query| {
        assert!(query.touch() || !query.parity());
        assert_eq!(query.touch(), query.with_gap(0.0).time().is_some());
    });
}

#[test]
fn answers_survive_vertex_permutation() {
    assert_invariant(any_query, |query, random| {
        let (mut order, count) = ([0, 1, 2, 3], query.kind.point_count());
        match query.kind {
            Kind::EdgeEdge => {
                let mask = random.random_range(0..4);
                order[2..].shuffle(random);
                order = order.map(|i| i ^ mask);
            }
            Kind::VertexVertex => order.swap(0, 1),
            _ => order[1..count].shuffle(random),
        }
        query.reordered([0, 1, 2, 3].map(|i| order[i.min(count - 1)]))
    });
}

#[test]
fn answers_survive_axis_swaps_and_mirrors() {
    assert_invariant(any_query, generate::swap_axes);
}

#[test]
fn answers_survive_scaling_by_a_power_of_two() {
    assert_invariant(any_query, |query, random| {
        // Halve the exponent until the scaling loses no bit.
        let mut exponent = random.random_range(-1100..=1100);
        while generate::scale(generate::scale(query, exponent), -exponent) != query {
            exponent /= 2;
        }
        generate::scale(query, exponent)
    });
}

#[test]
fn answers_survive_exact_translation_of_each_frame() {
    assert_invariant(grid_query, |mut query, random| {
        for frame in [&mut query.start, &mut query.end] {
            let offset = DVec3::from(grid_point(1000, random)) * pick(&[1.0, 1e5, 1e10], random);
            *frame = frame.map(|point| (DVec3::from(point) + offset).into());
        }
        query
    });
}

#[test]
fn whether_there_is_contact_survives_time_reversal() {
    for_all(2000, queries(), |query| {
        let mut reversed = query;
        (reversed.start, reversed.end) = (query.end, query.start);
        let verdicts = |q: Query| (q.touch(), q.parity(), q.time().is_some());
        assert_eq!(verdicts(query), verdicts(reversed));
    });
}

#[test]
fn a_pair_of_fewer_points_is_a_collapsed_face_or_edge() {
    for_all(3000, queries(), |query| {
        if query.kind.point_count() < 4 {
            let as_face = Query {
                kind: Kind::VertexFace,
                ..query
            };
            let as_edges = Query {
                kind: Kind::EdgeEdge,
                ..query.reordered([0, 0, 1, 2])
            };
            assert_eq!(answers(&query), answers(&as_face));
            assert_eq!(answers(&query), answers(&as_edges));
        }
    });
}

#[test]
fn a_larger_gap_is_never_later() {
    for_all(1500, queries(), |query| {
        let gap = query.gap;
        let gaps = [0.0, gap / 1e9, gap.next_down(), gap, gap.next_up()];
        let times = gaps.map(|gap| query.with_gap(gap).time().unwrap_or(2.0));
        assert!(times.is_sorted_by(|a, b| a >= b), "{times:?}");
    });
}

#[test]
fn distance_is_above_the_gap_before_the_impact() {
    let cases = drawn(|random| {
        let query = any_query(random);
        let gap = pick(&[0.0, query.gap], random);
        (query.with_gap(gap), random.random::<f64>())
    });
    for_all(1500, cases, |(query, share)| {
        let impact = query.time().unwrap_or(1.0_f64.next_up());
        for t in [0.0, 0.25, 0.5, impact * share, impact.next_down()] {
            assert!(!(0.0..impact).contains(&t) || !oracle::is_within_gap(&query, t));
        }
    });
}

#[test]
fn until_gives_the_time_only_up_to_its_bound() {
    let cases = drawn(|random| (any_query(random), random.random::<f64>()));
    for_all(1000, cases, |(query, any_bound)| {
        for gap in [0.0, query.gap] {
            let time = query.with_gap(gap).time();
            let t = time.unwrap_or(0.5);
            let around = [t.next_down().max(0.0), t, t.next_up()];
            for bound in around.into_iter().chain([0.0, any_bound, f64::INFINITY]) {
                let found = toi::until(query.kind, query.start, query.end, gap, bound);
                assert_eq!(found, Ok(time.filter(|&t| t <= bound)), "{gap} {bound}");
            }
        }
    });
}

#[test]
fn contact_at_the_impact_is_at_the_gap_and_opposes_the_approach() {
    let cases = drawn(|random| {
        use generate::Family::{Flat, Grazing, Grid, Parallel, Plane, Rim, Uniform};
        let family = pick(
            &[Flat, Grazing, Grid, Parallel, Plane, Rim, Uniform],
            random,
        );
        let kind = pick(&[Kind::VertexFace, Kind::EdgeEdge], random);
        let query = generate::query(family, kind, random);
        query.with_gap(pick(&[0.0, query.gap], random))
    });
    let [touches, approaches_to_a_gap, grazes] = [0; 3].map(Cell::new);
    for_all(5000, cases, |query| {
        let Some(t) = query.time().filter(|&t| t > 0.0) else {
            return;
        };
        let contact = match query.kind {
            Kind::EdgeEdge => contact::edge_edge(query.start, query.end, t).unwrap(),
            _ => contact::vertex_face(query.start, query.end, t).unwrap(),
        };
        let velocity = |i: usize| DVec3::from(query.end[i]) - DVec3::from(query.start[i]);
        let relative: DVec3 = (0..4).map(|i| velocity(i) * contact.weights()[i]).sum();
        assert!((contact.distance() - query.gap).abs() < 1e-12);
        // Only a graze has no speed along the normal, and then rounding may give either sign.
        let parting_speed = relative.dot(contact.normal().into());
        assert!(parting_speed < 1e-12, "{parting_speed} at {contact:?}");
        let count = match (parting_speed < -1e-6, query.gap > 0.0) {
            (true, false) => &touches,
            (true, true) => &approaches_to_a_gap,
            (false, _) => &grazes,
        };
        count.set(count.get() + 1);
    });
    let counts = [touches, approaches_to_a_gap, grazes].map(Cell::into_inner);
    assert!(
        counts[0] > 500 && counts[1] > 500 && counts[2] > 250,
        "{counts:?}"
    );
}

#[test]
fn nan_or_infinity_in_any_coordinate_is_a_hit_or_a_named_error() {
    for_all(100, queries(), |query| {
        let places = (0..query.kind.point_count()).flat_map(|i| [(i, 0), (i, 1), (i, 2)]);
        for (index, axis) in places {
            for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
                let (mut at_start, mut at_end) = (query, query);
                at_start.start[index][axis] = bad;
                at_end.end[index][axis] = bad;
                for (spoilt, expected) in [(at_start, Frame::Start), (at_end, Frame::End)] {
                    assert!(spoilt.touch() && spoilt.parity());
                    for gap in [0.0, query.gap] {
                        let error = spoilt.with_gap(gap).try_time();
                        assert!(
                            matches!(error, Err(Error::NonFinitePoint { point, frame, .. })
                            if point == index && frame == Some(expected))
                        );
                    }
                }
            }
        }
    });
}

#[test]
fn a_negative_or_non_finite_gap_is_an_error() {
    for_all(100, queries(), |query| {
        for gap in [-5e-324, -1.0, f64::NAN, f64::INFINITY] {
            let error = query.with_gap(gap).try_time().unwrap_err();
            assert!(matches!(error, Error::InvalidParameter { name: "gap", .. }));
        }
    });
}

#[test]
fn every_point_type_gives_the_same_answers() {
    fn ask<T: ccd::Scalar, P: ccd::Point<T>>(
        query: &Query,
        convert: fn([f64; 3]) -> P,
    ) -> ([bool; 4], Option<f64>) {
        let (start, end) = (query.start.map(convert), query.end.map(convert));
        let tests = [
            ccd::vertex_face(start, end),
            ccd::edge_edge(start, end),
            ccd::point_triangle(start, end),
            ccd::segment_segment(start, end),
        ];
        let time = toi::until(query.kind, start, end, query.gap, 1.0);
        (tests, time.unwrap())
    }
    fn single(point: [f64; 3]) -> [f32; 3] {
        point.map(|x| (x as f32).clamp(f32::MIN, f32::MAX))
    }
    for_all(300, queries(), |query| {
        let query = query.map_points(|point| single(point).map(f64::from));
        let found = [
            ask(&query, single),
            ask(&query, DVec3::from),
            ask(&query, |p| glam::Vec3::from(single(p))),
            ask(&query, nalgebra::Point3::from),
            ask(&query, |p| nalgebra::Vector3::from(single(p))),
        ];
        assert_eq!(found, [ask(&query, |point| point); 5]);
    });
}
