//! The descent between two bodies of which one is rigid or a half-space.
//!
//! A rigid body's tree is never fitted again, so its boxes are placed in the world as they are met. Its points
//! move on arcs, so each visit also has a span of time. That is cut into pieces, on which chords are near
//! enough, and the visits below keep only the pieces in which their boxes meet.

use fearless_simd::prelude::*;

use super::cluster::Cluster;
use super::instance::Instance;
use super::pose::Extent;
use crate::broad::{
    Cells, Corners, Horizon, LeafPair, Meetings, Node, NodeId, Slabs, WIDTH, every_meeting,
};
use crate::course::{LINE_ERROR, Placement, ROUNDED_UP};
use crate::number::vector::per_axis;
use crate::point::{Track, Xyz, position, track};

/// A piece of the step, in ticks.
pub(super) type Span = [u16; 2];

const TICKS: u16 = 1024;
pub(super) const WHOLE_STEP: Span = [0, TICKS];

/// A span has as many pieces as it takes for arcs to stray by no more than this share of a node's size.
const STRAY_OF_BRANCH: f64 = 1.0 / 32.0;
const STRAY_OF_LEAF: f64 = 1.0 / 256.0;
const MOST_PIECES: u16 = 8;

/// The part of a span that a search still looks at. It has no length only if it is the start alone.
#[inline]
pub(super) fn before(horizon: Horizon, [from, to]: Span) -> Option<Span> {
    let to = to.min((horizon.time() * f64::from(TICKS)).ceil() as u16);
    (from < to || from == 0).then_some([from, to])
}

/// One body at one time.
struct Moment<'a> {
    instance: &'a Instance,
    time: f64,
    placement: Option<Placement>,
}

impl<'a> Moment<'a> {
    #[inline(always)]
    fn new(instance: &'a Instance, tick: u16) -> Self {
        let time = f64::from(tick) / f64::from(TICKS);
        Self {
            instance,
            time,
            placement: instance.motion().map(|motion| motion.at(time)),
        }
    }

    #[inline(always)]
    fn mean(&self, start: Xyz, end: Xyz) -> Xyz {
        per_axis!(k => (1.0 - self.time) * start[k] + self.time * end[k])
    }

    #[inline(always)]
    fn extent(&self, bound: &Bound) -> Extent {
        let [start, end] = bound.extents;
        match &self.placement {
            Some(placement) => start.placed(placement),
            None => Extent {
                centre: self.mean(start.centre, end.centre),
                half: self.mean(start.half, end.half),
            },
        }
    }

    #[inline(always)]
    fn point(&self, vertex: u32) -> Xyz {
        let own = &self.instance.part().tracks[vertex as usize];
        match &self.placement {
            Some(placement) => placement.place(position(own, 0)),
            None => self.mean(position(own, 0), position(own, 1)),
        }
    }
}

/// A node, made ready to be placed.
#[derive(Clone, Copy, Default)]
struct Bound {
    extents: [Extent; 2],
    /// For a rigid body the distance from the pivot, and otherwise that from the origin.
    arm: f64,
}

impl Bound {
    #[inline(always)]
    fn new(instance: &Instance, node: &Node) -> Self {
        let start = Extent::of(node, 0);
        match instance.motion() {
            Some(motion) => Self {
                extents: [start; 2],
                arm: start.arm(motion),
            },
            None => {
                let extents = [start, Extent::of(node, 1)];
                let size = |extent: &Extent| {
                    extent
                        .centre
                        .iter()
                        .chain(&extent.half)
                        .map(|x| x.abs())
                        .sum::<f64>()
                };
                Self {
                    extents,
                    arm: size(&extents[0]) + size(&extents[1]),
                }
            }
        }
    }

    /// How far what is in it can be from the chords between its computed places, `ticks` apart.
    #[inline(always)]
    fn stray(&self, instance: &Instance, ticks: u16) -> f64 {
        match instance.motion() {
            Some(motion) => motion.stray(self.arm, f64::from(ticks) / f64::from(TICKS)),
            None => 2.0 * LINE_ERROR * self.arm + f64::MIN_POSITIVE,
        }
    }
}

/// The ends of the pieces of a span.
fn cuts(
    instances: [&Instance; 2],
    bounds: [&Bound; 2],
    [from, to]: Span,
    size: f64,
    share: f64,
) -> impl Iterator<Item = u16> + use<> {
    let stray = bounds[0].stray(instances[0], to - from) + bounds[1].stray(instances[1], to - from);
    // Arcs stray with the square of their length. Boxes that pass each other need pieces too.
    let travels = [0, 1].map(|side| {
        let [start, end] = [from, to].map(|tick| {
            Moment::new(instances[side], tick)
                .extent(bounds[side])
                .centre
        });
        per_axis!(k => end[k] - start[k])
    });
    let travel: f64 = (0..3).map(|k| (travels[0][k] - travels[1][k]).abs()).sum();
    let wanted = (stray / (share * size))
        .sqrt()
        .max(3.0 * travel / size)
        .ceil() as u16;
    let count = wanted.min(MOST_PIECES).min(to - from).max(1);
    (1..=count).map(move |piece| from + (to - from) * piece / count)
}

/// Whether a box at both ends of a piece stays more than `reach` from another body's. A NaN compares as false.
#[inline(always)]
fn are_apart(own: [Extent; 2], other: [Extent; 2], other_instance: &Instance, reach: f64) -> bool {
    if let Some(half_space) = &other_instance.half_space {
        return own.iter().all(|Extent { centre, half }| {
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

/// Replaces the larger of two nodes, which are not both leaves, with those of its children that come within
/// `reach` of the other. The latest come first.
pub(super) fn descend(
    instances: [&Instance; 2],
    ids: [NodeId; 2],
    span: Span,
    reach: f64,
    mut meet: impl FnMut([NodeId; 2], Span),
) {
    let trees = instances.map(|instance| &instance.part().tree);
    let nodes = [trees[0].node(ids[0]), trees[1].node(ids[1])];
    let side = usize::from(
        ids[0].leaf().is_some() || (ids[1].leaf().is_none() && nodes[1].size(0) > nodes[0].size(0)),
    );
    let (own, other, children) = (
        instances[side],
        instances[1 - side],
        trees[side].children(ids[side]),
    );
    let (whole, facing) = (
        Bound::new(own, nodes[side]),
        Bound::new(other, nodes[1 - side]),
    );

    let mut tick = span[0];
    let (first, mut facing_before) = (
        Moment::new(own, tick),
        Moment::new(other, tick).extent(&facing),
    );
    // Each child's bound, its box at `tick`, and the span in which it has met the other node so far.
    let mut states = [(Bound::default(), Extent::default(), None::<Span>, ids[side]); WIDTH];
    let states = &mut states[..children.len()];
    for (state, &child) in states.iter_mut().zip(children) {
        let bound = Bound::new(own, trees[side].node(child));
        *state = (bound, first.extent(&bound), None, child);
    }
    for next in cuts(
        [own, other],
        [&whole, &facing],
        span,
        nodes[side].size(0),
        STRAY_OF_BRANCH,
    ) {
        let (moment, facing_after) = (
            Moment::new(own, next),
            Moment::new(other, next).extent(&facing),
        );
        let reach = reach + facing.stray(other, next - tick) + whole.stray(own, next - tick);
        for (bound, before, met, _) in states.iter_mut() {
            let after = moment.extent(bound);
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
    for (place, &(_, _, met, child)) in found.iter_mut().zip(&*states) {
        *place = (met, child);
    }
    found.sort_unstable();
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

/// Tests the cells of two leaves as straight ones are tested, once for each piece. The pairs that may meet are
/// added to `open[index]`, at the latest when the slabs are flushed.
#[inline(always)]
pub(super) fn test_leaves<S: Simd>(
    simd: S,
    instances: [&Instance; 2],
    (leaves, span, reach): ([u32; 2], Span, f64),
    (slabs, index, open): (&mut Slabs, usize, &mut [Meetings]),
) {
    const IN_ORDER: Corners = [
        [0, 1, 2, 3, 4, 5, 6, 7],
        [8, 9, 10, 11, 12, 13, 14, 15],
        [16, 17, 18, 19, 20, 21, 22, 23],
    ];
    let clusters: [&Cluster; 2] =
        [0, 1].map(|side| &instances[side].part().topology.clusters[leaves[side] as usize]);
    let nodes = [0, 1].map(|side| &instances[side].part().tree.leaves()[leaves[side] as usize]);
    let every = every_meeting(clusters.map(Cluster::len), false);
    if instances
        .iter()
        .any(|instance| instance.half_space.is_some())
    {
        open[index] = every;
        return;
    }
    let bounds = [0, 1].map(|side| Bound::new(instances[side], nodes[side]));
    // The smaller leaf counts, unless it is a mere point.
    let sizes = nodes.map(|node| node.size(0));
    let size = sizes[0].min(sizes[1]).max(sizes[0].max(sizes[1]) / 16.0);
    let mut tick = span[0];
    for next in cuts(
        instances,
        [&bounds[0], &bounds[1]],
        span,
        size,
        STRAY_OF_LEAF,
    ) {
        let moments =
            instances.map(|instance| [Moment::new(instance, tick), Moment::new(instance, next)]);
        let strays = [0, 1].map(|side| bounds[side].stray(instances[side], next - tick));
        let reach = (reach + strays[0] + strays[1]) * ROUNDED_UP;
        tick = next;
        let [own, other] = [0, 1].map(|side| {
            moments[side]
                .each_ref()
                .map(|moment| moment.extent(&bounds[side]))
        });
        if are_apart(own, other, instances[1], reach) {
            continue;
        }
        let mut placed = [(Node::BLANK, Cells::BLANK); 2];
        for (side, (node, cells)) in placed.iter_mut().enumerate() {
            let ([start, end], vertices) = (&moments[side], clusters[side].vertices());
            let tracks: [Track; 3 * WIDTH] =
                core::array::from_fn(|i| track(start.point(vertices[i]), end.point(vertices[i])));
            // Only a finite number is zero times zero.
            if tracks
                .as_flattened()
                .as_flattened()
                .iter()
                .fold(reach * 0.0, |sum, x| sum + x * 0.0)
                != 0.0
            {
                open[index] = every;
                return;
            }
            cells.fit(simd, node, &IN_ORDER, &tracks);
        }
        let pair = LeafPair::new::<S, false>(
            simd,
            placed.each_ref().map(|(node, cells)| (node, cells)),
            reach,
            Horizon::new(1.0),
        );
        slabs.add::<S, false>(
            simd,
            &pair,
            pair.by_boxes::<S, false>(simd) & every,
            index,
            open,
        );
    }
}
