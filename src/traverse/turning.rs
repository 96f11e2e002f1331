//! The tests between two bodies of which one is rigid or a half-space.
//!
//! A rigid body's tree is never refitted, so its boxes are placed in the world as the traversal
//! meets them. Its points move on arcs, so each pair of nodes also has a span of time. The span is
//! cut into pieces short enough that each arc stays near its chord, and the pairs below keep only
//! the pieces in which their boxes overlap.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::overlap::{LeafOverlap, Span, TICKS};
use crate::array::Each;
use crate::array::sort_few;
use crate::body::{Aabb, Bodies, BodyState, Cluster};
use crate::broad::{
    CellPairs, Cells, Corners, Horizon, LeafPair, Node, NodeId, Slabs, WIDTH, all_cell_pairs,
};
use crate::number::vector::per_axis;
use crate::pair_motion::{LINE_ERROR, Placement, ROUNDED_UP};
use crate::point::{Trajectory, Xyz, position, trajectory};
use crate::simd::best_level;

/// A span is cut into pieces until arcs deviate from their chords by at most this share of a node's
/// size. Leaves get a smaller share, since their cells are smaller than they are.
const DEVIATION_OF_BRANCH: f64 = 1.0 / 32.0;
const DEVIATION_OF_LEAF: f64 = 1.0 / 256.0;
const MOST_PIECES: u16 = 8;

/// The part of a span before the horizon. It is empty only when the query is about the start frame
/// alone.
#[inline]
pub(super) fn before(horizon: Horizon, [from, to]: Span) -> Option<Span> {
    let to = to.min((horizon.time() * f64::from(TICKS)).ceil() as u16);
    (from < to || from == 0).then_some([from, to])
}

/// One body at one time.
struct Snapshot<'a> {
    state: &'a BodyState,
    time: f64,
    placement: Option<Placement>,
}

impl<'a> Snapshot<'a> {
    #[inline(always)]
    fn new(state: &'a BodyState, tick: u16) -> Self {
        let time = f64::from(tick) / f64::from(TICKS);
        Self {
            state,
            time,
            placement: state.motion().map(|motion| motion.at(time)),
        }
    }

    #[inline(always)]
    fn mean(&self, start: Xyz, end: Xyz) -> Xyz {
        per_axis!(k => (1.0 - self.time) * start[k] + self.time * end[k])
    }

    #[inline(always)]
    fn aabb(&self, bound: &Bound) -> Aabb {
        let [start, end] = bound.aabbs;
        match &self.placement {
            Some(placement) => start.placed(placement),
            None => Aabb {
                centre: self.mean(start.centre, end.centre),
                half: self.mean(start.half, end.half),
            },
        }
    }

    /// The centre of a node's box, and how far the box reaches from there along a direction.
    #[inline(always)]
    fn along(&self, bound: &Bound, direction: Xyz) -> (Xyz, f64) {
        let (Aabb { centre, half }, own) = match &self.placement {
            Some(placement) => {
                let [x, y, z] = &placement.rotation;
                let centre = placement.place(bound.aabbs[0].centre);
                (
                    Aabb {
                        centre,
                        ..bound.aabbs[0]
                    },
                    per_axis!(k => x[k] * direction[0] + y[k] * direction[1] + z[k] * direction[2]),
                )
            }
            None => (self.aabb(bound), direction),
        };
        (
            centre,
            own[0].abs() * half[0] + own[1].abs() * half[1] + own[2].abs() * half[2],
        )
    }

    #[inline(always)]
    fn point(&self, vertex: u32) -> Xyz {
        let own = &self.state.shape().trajectories[vertex as usize];
        match &self.placement {
            Some(placement) => placement.place(position(own, 0)),
            None => self.mean(position(own, 0), position(own, 1)),
        }
    }
}

/// A node's boxes at both ends of the step, in its body's frame.
#[derive(Clone, Copy, Default)]
struct Bound {
    aabbs: [Aabb; 2],
    /// A bound on the distance of its contents from the pivot, or from the origin if the body is
    /// not rigid. Errors in placing them grow with it.
    arm: f64,
}

impl Bound {
    #[inline(always)]
    fn new(state: &BodyState, node: &Node) -> Self {
        let start = Aabb::of(node, 0);
        match state.motion() {
            Some(motion) => Self {
                aabbs: [start; 2],
                arm: start.arm(motion),
            },
            None => {
                let aabbs = [start, Aabb::of(node, 1)];
                let size = |aabb: &Aabb| {
                    aabb.centre
                        .iter()
                        .chain(&aabb.half)
                        .map(|x| x.abs())
                        .sum::<f64>()
                };
                Self {
                    aabbs,
                    arm: size(&aabbs[0]) + size(&aabbs[1]),
                }
            }
        }
    }

    /// How far a point in the node can be from the chord between its computed positions at two
    /// times that are `ticks` apart.
    #[inline(always)]
    fn deviation(&self, state: &BodyState, ticks: u16) -> f64 {
        match state.motion() {
            Some(motion) => motion.deviation(self.arm, f64::from(ticks) / f64::from(TICKS)),
            None => 2.0 * LINE_ERROR * self.arm + f64::MIN_POSITIVE,
        }
    }
}

/// Cuts a span into equal pieces, and returns the end of each. `share` of `size` is the deviation
/// to aim for.
fn cuts(
    states: [&BodyState; 2],
    bounds: [&Bound; 2],
    [from, to]: Span,
    size: f64,
    share: f64,
) -> impl Iterator<Item = u16> + use<> {
    let deviation =
        bounds[0].deviation(states[0], to - from) + bounds[1].deviation(states[1], to - from);
    // An arc's deviation grows with the square of its length, hence the root below. Boxes that
    // travel far past each other also need pieces, or they would seem to overlap throughout.
    let travels = [0, 1].each(|side| {
        let [start, end] =
            [from, to].each(|tick| Snapshot::new(states[side], tick).aabb(bounds[side]).centre);
        per_axis!(k => end[k] - start[k])
    });
    let travel: f64 = (0..3).map(|k| (travels[0][k] - travels[1][k]).abs()).sum();
    let wanted = (deviation / (share * size))
        .sqrt()
        .max(3.0 * travel / size)
        .ceil() as u16;
    let count = wanted.min(MOST_PIECES).min(to - from).max(1);
    (1..=count).map(move |piece| from + (to - from) * piece / count)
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
fn are_apart_askew(snapshots: &[[Snapshot; 2]; 2], bounds: &[Bound; 2], reach: f64) -> bool {
    let parts = |axis: Xyz| {
        let [start, end] = [0, 1].each(|end| {
            let [(own, own_half), (other, other_half)] =
                [0, 1].each(|side| snapshots[side][end].along(&bounds[side], axis));
            let offset = per_axis!(k => (own[k] - other[k]) * axis[k]);
            let error = LINE_ERROR * (offset[0].abs() + offset[1].abs() + offset[2].abs());
            (
                offset[0] + offset[1] + offset[2],
                (own_half + other_half + reach + error) * ROUNDED_UP,
            )
        });
        ((start.0 > start.1) & (end.0 > end.1)) | ((-start.0 > start.1) & (-end.0 > end.1))
    };
    snapshots.iter().any(|[start, end]| {
        let (Some(start), Some(end)) = (&start.placement, &end.placement) else {
            return false;
        };
        (0..3).any(|axis| {
            parts(per_axis!(k => 0.5 * (start.rotation[k][axis] + end.rotation[k][axis])))
        })
    })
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
    let (own, other, children) = (
        states[side],
        states[1 - side],
        trees[side].children(ids[side]),
    );
    let (whole, facing) = (
        Bound::new(own, nodes[side]),
        Bound::new(other, nodes[1 - side]),
    );

    let mut tick = span[0];
    let (first, mut facing_before) = (
        Snapshot::new(own, tick),
        Snapshot::new(other, tick).aabb(&facing),
    );
    // Each child's bound, its box at `tick`, and the span in which it has met the other node so far.
    let mut entries = [(Bound::default(), Aabb::default(), None::<Span>, ids[side]); WIDTH];
    let entries = &mut entries[..children.len()];
    for (entry, &child) in entries.iter_mut().zip(children) {
        let bound = Bound::new(own, trees[side].node(child));
        *entry = (bound, first.aabb(&bound), None, child);
    }
    for next in cuts(
        [own, other],
        [&whole, &facing],
        span,
        nodes[side].size(0),
        DEVIATION_OF_BRANCH,
    ) {
        let (snapshot, facing_after) = (
            Snapshot::new(own, next),
            Snapshot::new(other, next).aabb(&facing),
        );
        let reach =
            reach + facing.deviation(other, next - tick) + whole.deviation(own, next - tick);
        for (bound, before, met, _) in entries.iter_mut() {
            let after = snapshot.aabb(bound);
            if !are_apart(
                [*before, after],
                [facing_before, facing_after],
                other,
                reach,
            ) {
                *met = Some([met.map_or(tick, |[from, _]| from), next]);
            }
            *before = after;
        }
        (tick, facing_before) = (next, facing_after);
    }
    let mut found = [(None, ids[side]); WIDTH];
    for (place, &(_, _, met, child)) in found.iter_mut().zip(&*entries) {
        *place = (met, child);
    }
    sort_few(&mut found, |a, b| a < b);
    for (span, child) in found
        .into_iter()
        .rev()
        .map_while(|(met, child)| Some((met?, child)))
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

/// Sets `open[i]` to the pairs of cells of `overlaps[i]` that may meet. It skips the overlaps that
/// the straight tests have done.
#[inline(never)]
pub(super) fn test_leaves(
    bodies: &Bodies,
    overlaps: &[LeafOverlap],
    slabs: &mut Slabs,
    open: &mut [CellPairs],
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
/// ones with a wider reach. The pairs that may meet are added to `open[index]`, at the latest when
/// the slabs are flushed.
fn test_overlap(
    states: [&BodyState; 2],
    &LeafOverlap {
        leaves,
        span,
        reach,
        ..
    }: &LeafOverlap,
    (slabs, index, open): (&mut Slabs, usize, &mut [CellPairs]),
) {
    let clusters: [&Cluster; 2] =
        [0, 1].each(|side| &states[side].shape().topology.clusters[leaves[side] as usize]);
    let nodes = [0, 1].each(|side| &states[side].shape().tree.leaves()[leaves[side] as usize]);
    let every = all_cell_pairs(clusters.each(Cluster::len), false);
    if states
        .iter()
        .any(|state| state.geometry.half_space().is_some())
    {
        open[index] = every;
        return;
    }
    let bounds = [0, 1].each(|side| Bound::new(states[side], nodes[side]));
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
    let mut tick = span[0];
    for next in cuts(
        states,
        [&bounds[0], &bounds[1]],
        span,
        size,
        DEVIATION_OF_LEAF,
    ) {
        let snapshots =
            states.each(|state| [Snapshot::new(state, tick), Snapshot::new(state, next)]);
        let deviations = [0, 1].each(|side| bounds[side].deviation(states[side], next - tick));
        let reach = (reach + deviations[0] + deviations[1]) * ROUNDED_UP;
        tick = next;
        let [own, other] = [0, 1].each(|side| {
            snapshots[side]
                .each_ref()
                .each(|snapshot| snapshot.aabb(&bounds[side]))
        });
        if are_apart(own, other, states[1], reach) || are_apart_askew(&snapshots, &bounds, reach) {
            continue;
        }
        let mut placed = [[[[0.0; 2]; 3]; 3 * WIDTH]; 2];
        for (side, trajectories) in placed
            .iter_mut()
            .enumerate()
            .filter(|&(side, _)| fitted[side].is_none())
        {
            let [start, end] = &snapshots[side];
            for (own, &vertex) in trajectories.iter_mut().zip(clusters[side].vertices()) {
                *own = trajectory(start.point(vertex), end.point(vertex));
            }
        }
        let coordinates = placed.as_flattened().as_flattened().as_flattened();
        if !coordinates
            .iter()
            .fold(reach.is_finite(), |all, x| all & x.is_finite())
        {
            open[index] = every;
            return;
        }
        dispatch!(best_level(), simd => test_placed(simd, &placed, fitted, reach, every, (slabs, index, open)));
    }
}

/// Tests the given pairs of cells of two leaves, whose corners have been placed in the world.
#[inline(always)]
fn test_placed<S: Simd>(
    simd: S,
    placed: &[[Trajectory; 3 * WIDTH]; 2],
    fitted: [Option<(&Node, &Cells)>; 2],
    reach: f64,
    cell_pairs: CellPairs,
    (slabs, index, open): (&mut Slabs, usize, &mut [CellPairs]),
) {
    const IN_ORDER: Corners = [
        [0, 1, 2, 3, 4, 5, 6, 7],
        [8, 9, 10, 11, 12, 13, 14, 15],
        [16, 17, 18, 19, 20, 21, 22, 23],
    ];
    let mut leaves = [(Node::BLANK, Cells::BLANK); 2];
    for (side, (node, cells)) in leaves.iter_mut().enumerate() {
        if fitted[side].is_none() {
            cells.fit(simd, node, &IN_ORDER, &placed[side]);
        }
    }
    let leaves = [0, 1].each(|side| fitted[side].unwrap_or((&leaves[side].0, &leaves[side].1)));
    let pair = LeafPair::new::<S, false>(simd, leaves, reach, Horizon::new(1.0));
    slabs.add::<S, false>(
        simd,
        &pair,
        pair.by_boxes::<S, false>(simd) & cell_pairs,
        index,
        open,
    );
}
