//! The separating plane, on landings that are within rounding of its time.

use rand::Rng;

use super::Query;
use crate::Kind;
use crate::number::ROUNDS_ONCE;
use crate::pair::{self, cull_step, separation};
use crate::polygon::exact;
use crate::simd::best_level;
use crate::testing::{Random, pick, seeded};

/// Part of a grid falls on another, both turned by a matrix whose entries are rounded.
fn tilted_landing(random: &mut Random) -> Query {
    let kind = pick(&[Kind::VertexFace, Kind::EdgeEdge], random);
    let shape = match (kind, random.random_range(0..3)) {
        (Kind::EdgeEdge, 0) => [[0.0, 0.0], [1.0, 0.0], [0.0, 0.0], [1.0, 0.0]],
        (Kind::EdgeEdge, _) => [[0.0, 0.0], [1.0, 0.0], [1.0, -1.0], [1.0, 0.0]],
        (_, 0) => [[1.0, 0.5], [0.0, 0.0], [1.0, 0.0], [1.0, 1.0]],
        _ => [[1.0, 1.0], [0.0, 0.0], [1.0, 0.0], [1.0, 1.0]],
    };
    let [x, y, z, w] = [(); 4].map(|()| random.random_range(-1.0..1.0));
    let turn = glam::DMat3::from_quat(glam::DQuat::from_xyzw(x, y, z, w).normalize());
    let (offset, drop) = (pick(&[0.0, 0.0, 30.0], random), pick(&[2.0, 1.7], random));
    let frames = [1.0, 1.0 - drop].map(|height| {
        [0, 1, 2, 3].map(|point| {
            let [x, y] = shape[point];
            let z = if point < kind.first_count() {
                height
            } else {
                0.0
            };
            (turn * glam::DVec3::new(x + offset, y, z)).to_array()
        })
    });
    let gap = pick(&[0.0, 0.01, 0.3], random);
    Query::new(kind, frames.as_flattened().as_flattened(), gap)
}

#[test]
fn plane_lasts_nearly_until_a_landing_and_never_past_it() {
    let (random, mut landings, mut shown) = (&mut seeded(), 0, 0);
    for _ in (0..1500).filter(|_| ROUNDS_ONCE) {
        let mut query = tilted_landing(random);
        let exponent = pick(&[0, 0, 0, 0, 0, 145, -100, -170, -530, -1030], random);
        query = super::verdicts::scaled(query, exponent);
        let (moving, gap) = (query.moving(), query.gap);
        let Some(time) = exact::long_first_time(moving, gap) else {
            continue;
        };
        for late in [time.next_up(), time + 1e-15, 1.0] {
            assert!(!separation::lasts_until(&moving, gap, late), "{query:?}");
        }
        let culled = cull_step(best_level(), moving, gap);
        let until = |bound| pair::first_time(best_level(), moving, culled, gap, bound).0;
        assert_eq!(
            [time, time.next_down()].map(until),
            [Some(time), None],
            "{query:?}"
        );
        if exponent == 0 {
            landings += 1;
            shown += usize::from(separation::lasts_until(&moving, gap, time - 2e-14));
        }
    }
    assert!(shown >= landings * 9 / 10, "{shown} of {landings}");
}

/// Each pair is beyond the gap along z, but for one corner at one end of the span.
#[test]
fn every_corner_counts_at_both_times() {
    for kind in [Kind::VertexFace, Kind::EdgeEdge] {
        for (&[a, b], frame) in kind
            .corners()
            .iter()
            .flat_map(|corner| [(corner, 0), (corner, 1)])
        {
            for (gap, nearest, is_apart) in
                [(0.0, 0.0, false), (0.5, 0.5, false), (0.5, 0.75, true)]
            {
                let mut query = Query::new(kind, &[0.0; 24], gap);
                for point in 0..kind.first_count() {
                    query.trajectories[point][2] = [2.0; 2];
                }
                (
                    query.trajectories[a][2][frame],
                    query.trajectories[b][2][frame],
                ) = (1.0 + nearest, 1.0);
                let answer = separation::separates(&query.moving(), gap, 1.0, &[0.0, 0.0, 3.0]);
                assert_eq!(answer, is_apart, "{query:?}");
                let not_finite = [0.0, f64::NAN, f64::INFINITY];
                assert!(!separation::separates(
                    &query.moving(),
                    gap,
                    1.0,
                    &not_finite
                ));
            }
        }
    }
}
