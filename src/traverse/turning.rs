//! The tests between two bodies of which one is rigid or a half-space.
//!
//! A rigid body's tree is never refitted, so its boxes are placed in the world as the traversal
//! meets them. Its points move on arcs, so each pair of nodes also has a span of time. The span is
//! cut into pieces short enough that each arc stays near its chord, and the pairs below keep only
//! the pieces in which their boxes overlap.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};

use super::overlap::{LeafOverlap, Span, TICKS};
use super::passage::{Bound, Passage, Snapshot, Stop};
use crate::array::Each;
use crate::array::sort_few;
use crate::body::{Aabb, Bodies, BodyState, Cluster};
use crate::broad::{
    Cells, Corners, Horizon, LeafPair, Node, NodeId, Open, Slabs, WIDTH, all_cell_pairs,
};
use crate::number::vector::per_axis;
use crate::pair_motion::{LINE_ERROR, ROUNDED_UP};
use crate::point::{Xyz, position};
use crate::simd::best_level;

/// A span is cut into pieces until arcs deviate from their chords by at most this share of a node's
/// size. Leaves get a smaller share, since their cells are smaller than they are.
const DEVIATION_OF_BRANCH: f64 = 1.0 / 32.0;
const DEVIATION_OF_LEAF: f64 = 1.0 / 256.0;

/// The part of a span before the horizon. It is empty only when the query is about the start frame
/// alone.
#[inline]
pub(super) fn before(horizon: Horizon, [from, to]: Span) -> Option<Span> {
    let to = to.min((horizon.time() * f64::from(TICKS)).ceil() as u16);
    (from < to || from == 0).then_some([from, to])
}

/// Whether a box stays more than `reach` from another body's box during a piece, given each at both
/// ends of it. A NaN gives false, which is the safe answer.
#[inline(always)]
fn are_apart(own: [Aabb; 2], other: [Aabb; 2], other_state: &BodyState, reach: f64) -> bool {
    if let Some(half_space) = other_state.geometry.half_space() {
        return own.iter().all(|Aabb { centre, half }| {
            let depth: f64 = (0..3)
                .map(|k| half_space.unit_normal[k].abs() * half[k])
                .sum();
            let size = half[0] + half[1] + half[2];
            half_space.is_beyond(*centre, (reach + depth + LINE_ERROR * size) * ROUNDED_UP)
        });
    }
    let [x, y, z] = per_axis!(k => {
        let offset = |end: usize| own[end].centre[k] - other[end].centre[k];
        let width = |end: usize| (own[end].half[k] + other[end].half[k] + reach) * ROUNDED_UP;
        ((offset(0) > width(0)) & (offset(1) > width(1))) | ((-offset(0) > width(0)) & (-offset(1) > width(1)))
    });
    x | y | z
}

/// The same along the axes of each rigid body, as they are in the middle of the piece. A plank that lies at a slant
/// fills little of its box in the world.
///
/// # Error bound
///
/// Any direction is sound, and a mean of two unit vectors measures no more than the distance. The reach holds each
/// body's deviation, which has over `400u` of a rigid box's arm to spare for turning the direction. The offset has
/// four roundings, each within `u` of the sum of its terms' magnitudes.
#[inline(always)]
fn are_apart_askew(stops: [&Stop; 2], bounds: &[Bound; 2], reach: f64) -> bool {
    for side in 0..2 {
        let [Some(start), Some(end)] = stops.each(|stop| stop.snapshots[side].placement.as_ref())
        else {
            continue;
        };
        for axis in 0..3 {
            let axis = per_axis!(k => 0.5 * (start.rotation[k][axis] + end.rotation[k][axis]));
            let [start, end] = stops.each(
                #[inline(always)]
                |Stop {
                     snapshots, aabbs, ..
                 }| {
                    let halves = snapshots[0].reach_along(&bounds[0], &aabbs[0], axis)
                        + snapshots[1].reach_along(&bounds[1], &aabbs[1], axis);
                    let [x, y, z] =
                        per_axis!(k => (aabbs[0].centre[k] - aabbs[1].centre[k]) * axis[k]);
                    let error = LINE_ERROR * (x.abs() + y.abs() + z.abs());
                    (x + y + z, (halves + reach + error) * ROUNDED_UP)
                },
            );
            if ((start.0 > start.1) & (end.0 > end.1)) | ((-start.0 > start.1) & (-end.0 > end.1)) {
                return true;
            }
        }
    }
    false
}

/// Whether a box of the body on one `side` may come within `reach` of the other's between two stops.
#[inline(always)]
fn may_meet(boxes: &[Aabb; 2], side: usize, [start, end]: [&Stop; 2], reach: f64) -> bool {
    let own = [
        start.snapshots[side].aabb(boxes),
        end.snapshots[side].aabb(boxes),
    ];
    let other = [start.aabbs[1 - side], end.aabbs[1 - side]];
    !are_apart(own, other, start.snapshots[1 - side].state, reach)
}

/// Opens the larger of two nodes, which are not both leaves, and calls `meet` for each child that
/// comes within `reach` of the other node. The children that meet it latest come first, so the
/// earliest ends on top of the caller's stack.
pub(super) fn descend(
    states: [&BodyState; 2],
    ids: [NodeId; 2],
    span: Span,
    reach: f64,
    meet: &mut dyn FnMut([NodeId; 2], Span),
) {
    let trees = states.each(|state| &state.shape().tree);
    let nodes = [trees[0].node(ids[0]), trees[1].node(ids[1])];
    let side = usize::from(
        ids[0].leaf().is_some() || (ids[1].leaf().is_none() && nodes[1].size(0) > nodes[0].size(0)),
    );
    let (passage, children) = (Passage::new(states, nodes), trees[side].children(ids[side]));
    let ends = [&passage.stop(span[0]), &passage.stop(span[1])];
    let boxes = |child: NodeId| [0, 1].each(|frame| Aabb::of(trees[side].node(child), frame));
    // Most children are far from the whole span. For the rest, the span in which they meet the other node.
    let (mut near, mut found, mut count) = (
        [[Aabb::default(); 2]; WIDTH],
        [(None::<Span>, ids[side]); WIDTH],
        0,
    );
    let wider = reach + passage.deviation(ends);
    for &child in children {
        (near[count], found[count].1) = (boxes(child), child);
        count += usize::from(may_meet(&near[count], side, ends, wider));
    }
    if count == 0 {
        return;
    }
    let found = &mut found[..count];
    passage.for_each_piece(ends, [nodes[side].size(0), DEVIATION_OF_BRANCH], |piece| {
        let wider = reach + passage.deviation(piece);
        for ((met, _), boxes) in found.iter_mut().zip(&near) {
            if may_meet(boxes, side, piece, wider) {
                *met = Some([met.map_or(piece[0].tick, |[from, _]| from), piece[1].tick]);
            }
        }
    });
    sort_few(found, |a, b| a < b);
    for (span, child) in found
        .iter()
        .rev()
        .map_while(|&(met, child)| Some((met?, child)))
    {
        meet(
            if side == 0 {
                [child, ids[1]]
            } else {
                [ids[0], child]
            },
            span,
        );
    }
}

/// Opens the pairs of cells of each overlap that may meet. It skips the overlaps that
/// the straight tests have done.
#[inline(never)]
pub(super) fn test_leaves(
    bodies: &Bodies,
    overlaps: &[LeafOverlap],
    slabs: &mut Slabs,
    open: &mut Open,
) {
    for (index, overlap) in overlaps.iter().enumerate() {
        if !bodies.is_straight(overlap.bodies) {
            let states = overlap.bodies.each(|body| &bodies[body]);
            test_overlap(states, overlap, (slabs, index, open));
        }
    }
    slabs.flush::<false>(open);
}

/// Places two leaves in the world for each piece of their span, and tests their cells as straight
/// ones with a wider reach. The pairs that may meet are opened under `index`, at the latest when
/// the slabs are flushed.
fn test_overlap(
    states: [&BodyState; 2],
    &LeafOverlap {
        leaves,
        span,
        reach,
        ..
    }: &LeafOverlap,
    (slabs, index, open): (&mut Slabs, usize, &mut Open),
) {
    let clusters: [&Cluster; 2] =
        [0, 1].each(|side| &states[side].shape().topology.clusters[leaves[side] as usize]);
    let nodes = [0, 1].each(|side| &states[side].shape().tree.leaves()[leaves[side] as usize]);
    let every = all_cell_pairs(clusters.each(Cluster::len), false);
    if states
        .iter()
        .any(|state| state.geometry.half_space().is_some())
    {
        open.add_whole(index, every);
        return;
    }
    let passage = Passage::new(states, nodes);
    // The pieces must suit the smaller leaf, but one that is nearly a point would ask for too many.
    let sizes = nodes.each(|node| node.size(0));
    let size = sizes[0].min(sizes[1]).max(sizes[0].max(sizes[1]) / 16.0);
    // A fixed body's leaf is where it was fitted, in every piece.
    let fitted = [0, 1].each(|side| {
        let cells = &states[side].shape().cells[leaves[side] as usize];
        states[side]
            .settings
            .is_fixed()
            .then_some((nodes[side], cells))
    });
    let ends = [&passage.stop(span[0]), &passage.stop(span[1])];
    if are_apart_askew(
        ends,
        &passage.bounds,
        (reach + passage.deviation(ends)) * ROUNDED_UP,
    ) {
        return;
    }
    passage.for_each_piece(ends, [size, DEVIATION_OF_LEAF], |piece @ [start, end]| {
        let reach = (reach + passage.deviation(piece)) * ROUNDED_UP;
        let [own, other] = [0, 1].each(|side| [start.aabbs[side], end.aabbs[side]]);
        if are_apart(own, other, states[1], reach) || are_apart_askew(piece, &passage.bounds, reach) {
            return;
        }
        dispatch!(best_level(), simd => {
            let (mut placed, mut is_finite) = ([(Node::BLANK, Cells::BLANK); 2], reach.is_finite());
            for (side, leaf) in placed.iter_mut().enumerate().filter(|&(side, _)| fitted[side].is_none()) {
                is_finite &= place(simd, [&start.snapshots[side], &end.snapshots[side]], clusters[side], leaf);
            }
            if !is_finite {
                return open.add_whole(index, every);
            }
            let leaves = [0, 1].each(|side| fitted[side].unwrap_or((&placed[side].0, &placed[side].1)));
            let pair = LeafPair::new::<_, false>(simd, leaves, reach, Horizon::new(1.0));
            slabs.add::<_, false>(simd, &pair, pair.by_boxes::<_, false>(simd) & every, index, open);
        });
    });
}

/// Fits a leaf to where a cluster's corners are in the world at two times. Returns false if any has overflowed.
#[inline(always)]
fn place<S: Simd>(
    simd: S,
    [start, end]: [&Snapshot; 2],
    cluster: &Cluster,
    (node, cells): &mut (Node, Cells),
) -> bool {
    const IN_ORDER: Corners = [
        [0, 1, 2, 3, 4, 5, 6, 7],
        [8, 9, 10, 11, 12, 13, 14, 15],
        [16, 17, 18, 19, 20, 21, 22, 23],
    ];
    // A vector is a trajectory, and two lanes to spare.
    let lanes = |[start, end]: [Xyz; 2]| {
        f64x8::load_array(
            simd,
            [
                start[0], end[0], start[1], end[1], start[2], end[2], 0.0, 0.0,
            ],
        )
    };
    let (mut placed, mut zeros) = ([[[0.0; 2]; 3]; 3 * WIDTH], f64x8::splat(simd, 0.0));
    let trajectories = &start.state.shape().trajectories;
    let rigid = start.placement.as_ref().zip(end.placement.as_ref());
    let rigid = rigid.map(#[inline(always)] |(start, end)| {
        let columns = per_axis!(k => lanes([start, end].each(|own| per_axis!(row => own.rotation[row][k]))));
        (columns, lanes([start.centre, end.centre]), start.pivot)
    });
    for (placed, &vertex) in placed.iter_mut().zip(cluster.vertices()) {
        let own = &trajectories[vertex as usize];
        let point = match rigid {
            Some(([a, b, c], centre, pivot)) => {
                let [x, y, z] = per_axis!(k => own[k][0] - pivot[k]);
                centre + (a * x + b * y + c * z)
            }
            None => lanes([start, end].each(|at| at.mean(position(own, 0), position(own, 1)))),
        };
        // Only a finite number is zero times zero.
        zeros += point * 0.0;
        placed
            .as_flattened_mut()
            .copy_from_slice(&point.as_slice()[..6]);
    }
    cells.fit(simd, node, &IN_ORDER, &placed);
    zeros.simd_eq(0.0).all_true()
}
