//! A batch gives the answers of the single calls.

use crate::generate::{self, any_family, any_kind, pick};
use crate::query::{Points, Query};
use crate::runner::{Random, drawn, for_all};
use ccd::batch::Batch;
use ccd::{Error, Frame, Kind, Point, Scalar, toi};
use rand::Rng;

#[derive(Debug)]
struct Case {
    kind: Kind,
    gap: f64,
    bound: f64,
    queries: Vec<(Points, Points)>,
}

fn case(length: usize, random: &mut Random) -> Case {
    let kind = any_kind(random);
    let (gap, bound) = (pick(&[0.0, 0.25], random), random.random());
    let mut draw = || {
        let mut query: Query = generate::query(any_family(random), kind, random);
        // As in real scenes, many pairs are well apart, and lanes of both sorts are mixed.
        if random.random() {
            query.start[0][0] += 20.0;
            query.end[0][0] += 20.0;
        }
        (query.start, query.end)
    };
    let queries = (0..length).map(|_| draw()).collect();
    Case {
        kind,
        gap,
        bound,
        queries,
    }
}

fn assert_equals_single_calls<T: Scalar, P: Point<T>>(batch: &Batch<'_, T, P>, case: &Case) {
    let each = |test: fn(Points, Points) -> bool| -> Vec<bool> {
        let queries = case.queries.iter();
        queries.map(|&(start, end)| test(start, end)).collect()
    };
    assert_eq!(batch.vertex_face(), each(ccd::vertex_face));
    assert_eq!(batch.edge_edge(), each(ccd::edge_edge));
    assert_eq!(batch.point_triangle(), each(ccd::point_triangle));
    assert_eq!(batch.segment_segment(), each(ccd::segment_segment));

    let &Case { kind, gap, .. } = case;
    let times = |bound: f64| -> Option<Vec<Option<f64>>> {
        let time = |&(start, end): &(Points, Points)| toi::until(kind, start, end, gap, bound).ok();
        case.queries.iter().map(time).collect()
    };
    assert_eq!(batch.toi(kind, gap).ok(), times(1.0));
    let until = batch.toi_until(kind, gap, case.bound);
    assert_eq!(until.ok(), times(case.bound));
}

fn assert_both_forms_equal_single_calls(case: &Case) {
    assert_equals_single_calls(&Batch::new(&case.queries), case);

    // Store the points backwards, so that the indices matter.
    let backwards = case.queries.iter().rev();
    let (start, end): (Vec<Points>, Vec<Points>) = backwards.copied().unzip();
    let firsts = (0..case.queries.len() as u32).rev();
    let indices: Vec<[u32; 4]> = firsts.map(|q| [0, 1, 2, 3].map(|i| 4 * q + i)).collect();
    let indexed = Batch::indexed(start.as_flattened(), end.as_flattened(), &indices);
    assert_equals_single_calls(&indexed.unwrap(), case);
}

#[test]
fn batch_equals_single_calls_for_every_tail_length() {
    let lengths = drawn(|random| (0..=65).map(|n| case(n, random)).collect::<Vec<_>>());
    for_all(1, lengths, |cases| {
        cases.iter().for_each(assert_both_forms_equal_single_calls);
    });
}

#[test]
fn batch_long_enough_for_threads_keeps_its_order() {
    for_all(1, drawn(|random| case(101, random)), |mut case| {
        // Easy pairs between the hard ones keep this quick.
        let apart = [0.0, 1.0, 5.0, 6.0].map(|x| [x, x * x, 0.0]);
        let hard = std::mem::replace(&mut case.queries, vec![(apart, apart); 20_011]);
        for (slot, query) in case.queries.iter_mut().step_by(199).zip(hard) {
            *slot = query;
        }
        assert_both_forms_equal_single_calls(&case);
    });
}

#[test]
fn f32_batch_equals_single_calls() {
    for_all(10, drawn(|random| case(37, random)), |mut case| {
        let narrow = |points: Points| points.map(|p| p.map(|x| x.clamp(-3e38, 3e38) as f32));
        let widen = |points: [[f32; 3]; 4]| points.map(|p| p.map(f64::from));
        let narrowed = case.queries.iter().map(|&(a, b)| (narrow(a), narrow(b)));
        let narrowed: Vec<_> = narrowed.collect();
        case.queries = (narrowed.iter().map(|&(a, b)| (widen(a), widen(b)))).collect();
        assert_equals_single_calls(&Batch::new(&narrowed), &case);
    });
}

#[test]
fn nan_or_infinity_spoils_only_its_own_query() {
    let apart = [0.0, 1.0, 5.0, 6.0].map(|x| [x, x * x, 0.0]);
    for (place, kind) in (0..24).flat_map(|i| [(i, Kind::VertexFace), (i, Kind::EdgeEdge)]) {
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            let mut queries = vec![(apart, apart); 27];
            let (start, end) = &mut queries[place];
            let (points, expected) = match place < 12 {
                true => (start, Frame::Start),
                false => (end, Frame::End),
            };
            points.as_flattened_mut()[place % 12] = bad;

            let error = Batch::new(&queries).toi(kind, 0.0);
            assert!(
                matches!(error, Err(Error::NonFiniteQuery { query, point, frame, .. })
                if (query, point, frame) == (place, place % 12 / 3, expected))
            );
            assert_both_forms_equal_single_calls(&Case {
                kind,
                gap: 0.25,
                bound: 0.5,
                queries,
            });
        }
    }
}
