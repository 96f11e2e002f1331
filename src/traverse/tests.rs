//! Pairs and nodes lose only to an impact that truly comes before them.

use fearless_simd::dispatch;
use rand::Rng;

use crate::Kind;
use crate::body::PrimitivePair;
use crate::body::{EDGE, FACE};
use crate::broad::{Cells, Node, WIDTH};
use crate::point::Trajectory;
use crate::polygon::MovingPair;
use crate::simd::best_level;
use crate::testing::apart::{impact_time, near_pair};
use crate::testing::{Random, pick, seeded};
use crate::traverse::Hit;
use crate::traverse::ties::{nodes_lose, pair_loses};

/// A pair that collides, and impacts at about its time that sort just before or after it.
struct Contest {
    own: Hit,
    trajectories: [Trajectory; 4],
    gap: f64,
    rivals: Vec<Hit>,
}

fn contest(random: &mut Random) -> Option<Contest> {
    let (kind, trajectories) = near_pair(random.random::<f64>() * 0.5, random);
    let size = (0..3).map(|k| (0.5 * trajectories[0][k][0] - 0.5 * trajectories[2][k][0]).abs());
    let gap = size.fold(0.0, f64::max) * pick(&[0.0, 1e-9, 0.1, 1.0], random);
    let time = impact_time(kind, trajectories, gap)?;
    let pair = PrimitivePair::new([1, 2], kind, [4, 5, 6, 7], 0);
    let other_kind = pick(
        &[Kind::VertexFace, Kind::EdgeEdge, Kind::VertexEdge],
        random,
    );
    let pairs = [
        PrimitivePair::new([1, 1], kind, [9, 5, 6, 7], 0),
        PrimitivePair::new([1, 3], kind, [0, 5, 6, 7], 0),
        PrimitivePair::new([1, 2], kind, [3, 5, 6, 7], 0),
        PrimitivePair::new([1, 2], kind, [4, 5, 6, 8], 0),
        PrimitivePair::new([1, 2], kind, [4, 3, 6, 7], 0),
        PrimitivePair::new([1, 2], other_kind, [3, 5, 6, 7], 0),
    ];
    let (earlier, later) = (time.next_down(), time.next_up());
    let times = [time * (1.0 - 1e-9), earlier, time, later, time + 1e-15, 1.0];
    let at = |time: f64| pairs.map(|pair| Hit { pair, time });
    let times = times.into_iter().filter(|time| (0.0..=1.0).contains(time));
    Some(Contest {
        own: Hit { pair, time },
        trajectories,
        gap,
        rivals: times.flat_map(at).collect(),
    })
}

/// Gives how many rivals won at the pair's very time.
fn count_losses(loses: impl Fn(&Contest, &Hit) -> bool) -> usize {
    let (random, mut tied) = (&mut seeded(), 0);
    for contest in (0..1500).filter_map(|_| contest(random)) {
        let Contest {
            own,
            trajectories,
            gap,
            ..
        } = &contest;
        for best in contest.rivals.iter().filter(|best| loses(&contest, best)) {
            assert!(
                best.order() < own.order(),
                "{best:?} against {own:?}: {trajectories:?} at {gap:e}"
            );
            tied += usize::from(best.time == own.time && own.time > 0.0);
        }
    }
    tied
}

#[test]
fn a_pair_loses_only_to_an_impact_that_comes_before_it() {
    let tied = count_losses(|contest, best| {
        let (pair, trajectories) = (&contest.own.pair, &contest.trajectories);
        let kind = pair.indices.kind;
        pair_loses(best, pair, MovingPair { kind, trajectories }, contest.gap)
    });
    assert!(tied > 50, "{tied}");
}

/// The node of one primitive.
fn node_of(points: &[Trajectory], least: u32) -> Node {
    let corners = [0, 1, 2].map(|corner| [corner.min(points.len() as u32 - 1); WIDTH]);
    let (mut node, mut cells) = (Node::BLANK, Cells::BLANK);
    dispatch!(best_level(), simd => cells.fit(simd, &mut node, &corners, points));
    node.tags.flags = [0, EDGE, FACE | EDGE][points.len() - 1];
    node.tags.min_id = least;
    node
}

#[test]
fn nodes_lose_only_to_an_impact_that_comes_before_their_pair() {
    // Nodes of bodies are tagged with their least vertex, and those above bodies with their least body.
    for (bodies, least) in [(Some([1, 2]), [4, 5]), (None, [1, 2])] {
        let tied = count_losses(|contest, best| {
            let kind = contest.own.pair.indices.kind;
            let (first, second) =
                contest.trajectories[..kind.point_count()].split_at(kind.first_count());
            let second_least = least[1] + u32::from(bodies.is_some() && first.len() == 2);
            let nodes = [node_of(first, least[0]), node_of(second, second_least)];
            nodes_lose(best, bodies, nodes.each_ref(), contest.gap)
        });
        assert!(tied > 20, "{tied}");
    }
}

#[test]
fn nodes_that_tie_in_time_and_in_their_first_vertex_lose_by_their_second() {
    let point = [[[0.0; 2]; 3]; 3];
    let loses = |sizes: [usize; 2], least: [u32; 2], kind: Kind, vertices: [u32; 4]| {
        let best = Hit {
            pair: PrimitivePair::new([1, 1], kind, vertices, 0),
            time: 0.0,
        };
        let [a, b] = [0, 1].map(|side| node_of(&point[..sizes[side]], least[side]));
        let answer = nodes_lose(&best, Some([1, 1]), [&a, &b], 0.0);
        assert_eq!(answer, nodes_lose(&best, Some([1, 1]), [&b, &a], 0.0));
        answer
    };
    // The least pair below the nodes begins with 4 and 9.
    for (sizes, kind) in [([1, 3], Kind::VertexFace), ([1, 1], Kind::VertexVertex)] {
        assert!(loses(sizes, [4, 9], kind, [4, 8, 20, 21]));
        assert!(!loses(sizes, [4, 9], kind, [4, 9, 20, 21]));
        assert!(!loses(sizes, [4, 9], kind, [5, 6, 20, 21]));
    }
    // The second vertex of two edges is in the first node, and may be the very next one.
    assert!(!loses([2, 2], [4, 9], Kind::EdgeEdge, [4, 5, 20, 21]));
    assert!(loses([2, 2], [4, 9], Kind::EdgeEdge, [3, 5, 20, 21]));
}
