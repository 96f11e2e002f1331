//! Shows that pairs cannot replace the best impact so far, without working out their times.
//!
//! When flat things land on each other, thousands of pairs collide at one time or within rounding
//! of it. Culling leaves them all, and each exact time is slow. But a pair that sorts after the best
//! one wins only if it is strictly earlier, and often one axis shows exactly that it is not. Other
//! directions are left to the pair query, which tries a separating plane when it has a bound.

use super::hit::Hit;
use crate::Kind;
use crate::array::Each;
use crate::body::{EDGE, FACE, PrimitivePair};
use crate::broad::Node;
use crate::number::vector::per_axis;
use crate::number::{Grid, Sign, Signed};
use crate::polygon::MovingPair;
use crate::predicates::Question;

/// Whether no pair below two nodes can come before `best`. `bodies` are those of the nodes, or
/// `None` for nodes of the top-level trees.
#[inline(always)]
pub(super) fn nodes_lose(
    best: &Hit,
    bodies: Option<[u32; 2]>,
    nodes: [&Node; 2],
    reach: f64,
) -> bool {
    let [first, second] = [nodes[0].tags, nodes[1].tags];
    let best_bodies = PrimitivePair::order_of_bodies(best.pair.bodies);
    let sort_after = match bodies {
        None => PrimitivePair::order_of_bodies([first.min_id, second.min_id]) > best_bodies,
        Some(bodies) => {
            let least_kind = match first.flags | second.flags {
                flags if flags & FACE != 0 => Kind::VertexFace,
                flags if flags & EDGE != 0 => Kind::EdgeEdge,
                _ => Kind::VertexVertex,
            };
            // Pairs sort by their first two vertices. Those are one from each primitive, so one from
            // each node, except for two edges, where both are of the first edge.
            let least_ids = match least_kind {
                Kind::EdgeEdge => [first.min_id.min(second.min_id), 0],
                _ => [
                    first.min_id.min(second.min_id),
                    first.min_id.max(second.min_id),
                ],
            };
            let ([a, b, ..], kind) = (best.pair.indices.vertices, best.pair.indices.kind);
            (
                PrimitivePair::order_of_bodies(bodies),
                least_kind,
                least_ids,
            ) > (best_bodies, kind, [a, b])
        }
    };
    let sides = |side: usize, axis: usize| {
        let node = nodes[side];
        [
            [node.low(axis, 0), node.low(axis, 1)],
            [node.high(axis, 0), node.high(axis, 1)],
        ]
    };
    sort_after && boxes_part_before(sides, reach, best.time)
}

/// Whether a pair cannot come before `best`.
pub(crate) fn pair_loses(best: &Hit, pair: &PrimitivePair, moving: MovingPair, gap: f64) -> bool {
    // Three points of each primitive, some repeated.
    let split = moving.kind.first_count();
    let primitives = [[0, 0, split - 1], [split, 2, 3]];
    let sides = |side: usize, axis: usize| {
        let [a, b, c] = per_axis!(point => moving.trajectories[primitives[side][point]][axis]);
        let pick = |is_better: fn(f64, f64) -> bool| {
            let better = |x: f64, y: f64| if is_better(x, y) { x } else { y };
            [
                better(better(a[0], b[0]), c[0]),
                better(better(a[1], b[1]), c[1]),
            ]
        };
        [pick(|x, y| x < y), pick(|x, y| x > y)]
    };
    pair.order() > best.pair.order() && boxes_part_before(sides, gap, best.time)
}

/// Whether an axis keeps two boxes more than `gap` apart at all times before `time`. `sides` gives
/// the low and the high side of a box along an axis, each at both ends of the step.
#[inline(always)]
fn boxes_part_before(sides: impl Fn(usize, usize) -> [[f64; 2]; 2], gap: f64, time: f64) -> bool {
    time == 0.0
        || (0..3).any(|axis| {
            let ([low, high], [other_low, other_high]) = (sides(0, axis), sides(1, axis));
            // Rounding keeps order, so a difference that rounds to more than the gap is more.
            let lasts = |upper: [f64; 2], lower: [f64; 2]| {
                upper[0] - lower[0] > gap
                    && AtLeastApart {
                        upper,
                        lower,
                        gap,
                        time,
                    }
                    .decide()
            };
            lasts(low, other_high) || lasts(other_low, high)
        })
}

/// Whether one moving coordinate is at least `gap` above another at a time.
struct AtLeastApart {
    upper: [f64; 2],
    lower: [f64; 2],
    gap: f64,
    time: f64,
}

impl Question for AtLeastApart {
    type Answer = bool;

    /// Lengths are measured along the first axis, and times along the second.
    #[inline(always)]
    fn ask<N: Signed>(&self, difference: impl Fn(usize, f64, f64) -> N) -> Option<bool> {
        let gap = difference(0, self.gap, 0.0);
        let [start, end] =
            [0, 1].each(|frame| difference(0, self.upper[frame], self.lower[frame]).minus(&gap));
        let (left, passed) = (difference(1, 1.0, self.time), difference(1, self.time, 0.0));
        Some(start.times(&left).plus(&end.times(&passed)).try_sign()? != Sign::Negative)
    }

    fn grids(&self) -> [Grid; 3] {
        let lengths = Grid::holding(self.upper.into_iter().chain(self.lower).chain([self.gap]));
        [lengths, Grid::holding([1.0, self.time]), lengths]
    }
}
