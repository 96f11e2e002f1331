//! Places two nodes in the world at the ends of pieces of the step, for the turning tests.

use super::overlap::TICKS;
use crate::body::{Aabb, BodyState};
use crate::broad::Node;
use crate::number::vector::per_axis;
use crate::pair_motion::{LINE_ERROR, Placement};
use crate::point::Xyz;

const MOST_PIECES: u16 = 8;

/// One body at one time.
pub(super) struct Snapshot<'a> {
    pub(super) state: &'a BodyState,
    time: f64,
    pub(super) placement: Option<Placement>,
}

impl<'a> Snapshot<'a> {
    #[inline(always)]
    fn new(state: &'a BodyState, tick: u16) -> Self {
        let time = f64::from(tick) / f64::from(TICKS);
        let mut snapshot = Self {
            state,
            time,
            placement: None,
        };
        if let Some(motion) = state.motion() {
            snapshot.placement = Some(motion.at(time));
        }
        snapshot
    }

    #[inline(always)]
    pub(super) fn mean(&self, start: Xyz, end: Xyz) -> Xyz {
        per_axis!(k => (1.0 - self.time) * start[k] + self.time * end[k])
    }

    #[inline(always)]
    pub(super) fn aabb(&self, [start, end]: &[Aabb; 2]) -> Aabb {
        match &self.placement {
            Some(placement) => start.placed(placement),
            None => Aabb {
                centre: self.mean(start.centre, end.centre),
                half: self.mean(start.half, end.half),
            },
        }
    }

    /// How far a node's box, which is placed at `aabb`, reaches from its centre along a direction.
    #[inline(always)]
    pub(super) fn reach_along(&self, bound: &Bound, aabb: &Aabb, direction: Xyz) -> f64 {
        let (half, own) = match &self.placement {
            Some(Placement {
                rotation: [x, y, z],
                ..
            }) => (
                bound.aabbs[0].half,
                per_axis!(k => x[k] * direction[0] + y[k] * direction[1] + z[k] * direction[2]),
            ),
            None => (aabb.half, direction),
        };
        own[0].abs() * half[0] + own[1].abs() * half[1] + own[2].abs() * half[2]
    }
}

/// A node's boxes at both ends of the step, in its body's frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Bound {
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
                let size = |Aabb { centre, half }: &Aabb| {
                    let [x, y, z] = per_axis!(k => centre[k].abs() + half[k]);
                    x + y + z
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

/// Two bodies at one tick, and a box of each.
pub(super) struct Stop<'a> {
    pub(super) tick: u16,
    pub(super) snapshots: [Snapshot<'a>; 2],
    pub(super) aabbs: [Aabb; 2],
}

/// Two nodes that move past each other.
pub(super) struct Passage<'a> {
    states: [&'a BodyState; 2],
    pub(super) bounds: [Bound; 2],
}

impl<'a> Passage<'a> {
    #[inline(always)]
    pub(super) fn new(states: [&'a BodyState; 2], nodes: [&Node; 2]) -> Self {
        let bounds = [
            Bound::new(states[0], nodes[0]),
            Bound::new(states[1], nodes[1]),
        ];
        Self { states, bounds }
    }

    #[inline(always)]
    pub(super) fn stop(&self, tick: u16) -> Stop<'a> {
        let snapshots = [
            Snapshot::new(self.states[0], tick),
            Snapshot::new(self.states[1], tick),
        ];
        let aabbs = [
            snapshots[0].aabb(&self.bounds[0].aabbs),
            snapshots[1].aabb(&self.bounds[1].aabbs),
        ];
        Stop {
            tick,
            snapshots,
            aabbs,
        }
    }

    /// What the reach must grow by, for points to be taken to move on lines between two stops.
    #[inline(always)]
    pub(super) fn deviation(&self, [start, end]: [&Stop; 2]) -> f64 {
        let ticks = end.tick - start.tick;
        self.bounds[0].deviation(self.states[0], ticks)
            + self.bounds[1].deviation(self.states[1], ticks)
    }

    /// Cuts the time between two stops into equal pieces, and visits each. `share` of `size` is the
    /// deviation to aim for.
    #[inline(always)]
    pub(super) fn for_each_piece(
        &self,
        [first, last]: [&Stop<'a>; 2],
        [size, share]: [f64; 2],
        mut visit: impl FnMut([&Stop<'a>; 2]),
    ) {
        // An arc's deviation grows with the square of its length, hence the root below. Boxes that
        // travel far past each other also need pieces, or they would seem to overlap throughout.
        let [x, y, z] = per_axis!(k => {
            let offset = |stop: &Stop| stop.aabbs[0].centre[k] - stop.aabbs[1].centre[k];
            (offset(last) - offset(first)).abs()
        });
        let arcs = (self.deviation([first, last]) / (share * size)).sqrt();
        let (wanted, ticks) = (
            arcs.max(3.0 * (x + y + z) / size) as u16,
            last.tick - first.tick,
        );
        let count = (wanted.min(MOST_PIECES - 1) + 1).min(ticks).max(1);
        let (mut one, mut other) = (None, None);
        let (mut before, mut after) = (&mut one, &mut other);
        for piece in 1..=count {
            *after = None;
            if piece < count {
                *after = Some(self.stop(first.tick + ticks * piece / count));
            }
            visit([
                before.as_ref().unwrap_or(first),
                after.as_ref().unwrap_or(last),
            ]);
            core::mem::swap(&mut before, &mut after);
        }
    }
}
