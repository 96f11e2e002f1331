//! Batches against single calls, on every SIMD level.

use fearless_simd::Level;
use rand::Rng;
use rand::seq::SliceRandom;

use super::{KINDS, cases};
use crate::batch::Batch;
use crate::pair::{Block, axis};
use crate::point::Xyz;
use crate::testing::{levels, pick, seeded};
use crate::{Error, Frame, Kind, toi};

type Frames = ([Xyz; 4], [Xyz; 4]);

/// Shuffled queries that all reach the block, so that a batch's length is that of the block.
fn open_queries(count: usize) -> Vec<Frames> {
    let slow = ["scaled", "mixed_exponents", "early", "nudged"];
    let quick = cases().filter(|case| !slow.contains(&case.family));
    let mut queries: Vec<_> = quick.map(|case| case.query.frames()).collect();
    queries.retain(|(start, end)| {
        let is_open = |&kind| !axis::is_apart(kind, start, end, 0.0);
        KINDS[..2].iter().all(is_open)
    });
    queries.shuffle(&mut seeded());
    queries[..count].to_vec()
}

/// Passes the queries to `check` as a slice and as indices, on each level.
fn for_each_batch(queries: &[Frames], check: impl Fn(Batch<f64, Xyz>, Level)) {
    let start: Vec<Xyz> = queries.iter().rev().flat_map(|query| query.0).collect();
    let end: Vec<Xyz> = queries.iter().rev().flat_map(|query| query.1).collect();
    let indices = (0..queries.len() as u32).rev();
    let indices: Vec<_> = indices.map(|i| [0, 1, 2, 3].map(|k| 4 * i + k)).collect();
    let indexed = Batch::indexed(&start, &end, &indices).unwrap();
    for level in levels() {
        for mut batch in [Batch::new(queries), indexed] {
            batch.level = level;
            check(batch, level);
        }
    }
}

/// Checks the first so many queries, for each of the lengths.
fn assert_booleans_equal_single_calls(queries: &[Frames], lengths: &[usize]) {
    let singles = [
        crate::vertex_face,
        crate::edge_edge,
        crate::point_triangle,
        crate::segment_segment,
    ]
    .map(|call| Vec::from_iter(queries.iter().map(|&(start, end)| call(start, end))));
    for &length in lengths {
        for_each_batch(&queries[..length], |batch, level| {
            assert_eq!(batch.vertex_face(), singles[0][..length], "{level:?}");
            assert_eq!(batch.edge_edge(), singles[1][..length], "{level:?}");
            assert_eq!(batch.point_triangle(), singles[2][..length], "{level:?}");
            assert_eq!(batch.segment_segment(), singles[3][..length], "{level:?}");
        });
    }
}

#[test]
fn booleans_equal_single_calls_for_every_tail_length() {
    let lengths = Vec::from_iter(0..=Block::CAPACITY + 5);
    assert_booleans_equal_single_calls(&open_queries(Block::CAPACITY + 5), &lengths);
}

#[test]
fn times_equal_single_calls_for_every_tail_of_a_vector() {
    let queries = open_queries(Block::CAPACITY + 4);
    for kind in KINDS {
        for gap in [0.0, 0.1] {
            let single = |&(start, end): &Frames| toi::until(kind, start, end, gap, 1.0).unwrap();
            let singles: Vec<_> = queries.iter().map(single).collect();
            for length in (0..=8).chain(Block::CAPACITY - 1..=queries.len()) {
                for_each_batch(&queries[..length], |batch, level| {
                    let times = batch.toi(kind, gap).unwrap();
                    assert_eq!(times, singles[..length], "{kind} {gap} {level:?}");
                });
            }
        }
    }
}

#[test]
fn nan_or_infinity_spoils_only_its_own_query() {
    let random = &mut seeded();
    // Every test would clear this pair, were it finite.
    let apart = [[9.0; 3], [8.0, 8.0, 7.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]];
    let others = [(apart, apart); 5];
    for coordinate in 0..24 {
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            let (frame, point) = (coordinate / 12, coordinate % 12 / 3);
            let mut frames = [apart; 2];
            frames[frame][point][coordinate % 3] = bad;
            let (mut queries, query) = (others, random.random_range(0..5));
            queries[query] = frames.into();
            assert_booleans_equal_single_calls(&queries, &[5]);

            let frame = [Frame::Start, Frame::End][frame];
            let kind = pick(&[Kind::VertexFace, Kind::EdgeEdge], random);
            let gap = pick(&[0.0, 0.1], random);
            for_each_batch(&queries, |batch, _| {
                assert!(batch.vertex_face()[query] && batch.edge_edge()[query]);
                assert!(batch.point_triangle()[query] && batch.segment_segment()[query]);
                let error = Error::NonFiniteQuery {
                    query,
                    point,
                    frame,
                };
                assert_eq!(batch.toi(kind, gap), Err(error));
            });
        }
    }
}
