//! Walks all trees against each other, from the top-level trees down to the leaves that overlap.

use std::cmp::Reverse;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::prelude::*;

use super::hit::Hit;
use super::leaves::{Leaves, ROUND, TURNING_ROUND};
use super::overlap::{LeafOverlap, Span, WHOLE_STEP};
use super::{ties, turning};
use crate::array::Each;
use crate::body::{AWAKE, Bodies, BodyState, Gaps, PrimitivePair, Rules};
use crate::broad::{CellPairs, Horizon, NodeId, Tags, Tree};
use crate::simd::{best_level, dispatch_f64};

/// Tasks differ a lot in size, so it takes many for the threads to finish together.
const TASKS_PER_THREAD: usize = 128;
const FEWEST_LEAVES_TO_SHARE: usize = 32;

/// A round ends after this many node pairs at the latest, so that a thread soon learns of an
/// earlier impact that another has found.
const VISITS_PER_ROUND: usize = 256;

/// These stand in a node pair's `bodies` for the two top-level trees.
const MOVING: u32 = u32::MAX - 1;
const FIXED: u32 = u32::MAX;

/// Two nodes whose contents are still to be tested against each other. Both are in bodies' trees,
/// or both in top-level trees.
#[derive(Clone, Copy)]
pub(crate) struct NodePair {
    bodies: [u32; 2],
    nodes: [NodeId; 2],
    /// When their boxes may overlap. Only the turning tests narrow it.
    span: Span,
}

/// The trees and states of a node pair's bodies. They are looked up only when the bodies differ
/// from the last pair's, which is seldom.
struct Sides<'a> {
    bodies: [u32; 2],
    trees: [&'a Tree; 2],
    /// `None` for top-level trees.
    states: Option<[&'a BodyState; 2]>,
    is_straight: bool,
    gaps: Gaps,
}

/// The part of the step that a query still needs to hear about.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub(crate) horizon: Horizon,
    /// For a first impact: the earliest hit so far. Only hits that sort before it matter.
    pub(crate) best: Option<Hit>,
    /// Many pairs collide at the best time, so it pays to prune by the order of pairs too.
    pub(super) is_tied: bool,
}

impl Scope {
    pub(crate) fn new(horizon: Horizon, best: Option<Hit>) -> Self {
        let horizon = match best {
            Some(best) if horizon.time() > 0.0 => Horizon::new(best.time),
            _ => horizon,
        };
        Self {
            horizon,
            best,
            is_tied: best.is_some_and(|best| best.time == 0.0),
        }
    }
}

/// One thread's place in a traversal.
#[derive(Clone, Default)]
pub(crate) struct Cursor {
    stack: Vec<NodePair>,
    /// The stack has been sorted for breaking ties, which is needed once.
    is_ordered: bool,
    pub(crate) leaves: Leaves,
}

pub(crate) struct Traversal<'a> {
    bodies: &'a Bodies,
    rules: &'a Rules<'a>,
    /// Node pairs that together cover the query, for threads to take one by one.
    tasks: &'a [NodePair],
    next_task: AtomicUsize,
    /// The tasks are still being listed, so a pair of leaves must become one too.
    is_splitting: bool,
}

impl<'a> Traversal<'a> {
    /// Lists the tasks, and splits them until there are enough for the threads. The bodies must be
    /// prepared. `tasks` and `spare` are buffers.
    pub(crate) fn new(
        bodies: &'a Bodies,
        rules: &'a Rules<'a>,
        horizon: Horizon,
        threads: usize,
        tasks: &'a mut Vec<NodePair>,
        spare: &mut Cursor,
    ) -> Self {
        let mut traversal = Self {
            bodies,
            rules,
            tasks: &[],
            next_task: AtomicUsize::new(0),
            is_splitting: true,
        };
        let at_roots = |bodies: [u32; 2]| {
            let nodes = [
                traversal.tree(bodies[0]).root()?,
                traversal.tree(bodies[1]).root()?,
            ];
            Some(NodePair {
                bodies,
                nodes,
                span: WHOLE_STEP,
            })
        };
        let alone = bodies
            .active()
            .iter()
            .filter(|&&body| bodies[body].settings.collides_with_itself)
            .filter(|&&body| !bodies[body].is_still_since(rules.known_until));
        let between = [[MOVING; 2], [MOVING, FIXED], [FIXED; 2]];
        tasks.clear();
        tasks.extend(between.into_iter().filter_map(at_roots));
        tasks.extend(alone.filter_map(|&body| at_roots([body; 2])));

        // Only tasks that can be split further are counted. Otherwise many small bodies would use up
        // the number, and leave a large one to a single thread.
        let is_coarse = |pair: &NodePair| {
            let is_large =
                |body: u32| traversal.tree(body).leaves().len() >= FEWEST_LEAVES_TO_SHARE;
            let has_branch = pair.nodes.iter().any(|node| node.leaf().is_none());
            pair.bodies[0] >= MOVING || (has_branch && pair.bodies.into_iter().all(is_large))
        };
        let scope = Scope::new(horizon, None);
        while threads > 1
            && (1..TASKS_PER_THREAD * threads)
                .contains(&tasks.iter().filter(|pair| is_coarse(pair)).count())
        {
            spare.stack.clear();
            for &pair in tasks.iter() {
                spare.stack.push(pair);
                if is_coarse(&pair) {
                    traversal.visit_next(1, &scope, spare);
                }
            }
            tasks.clone_from(&spare.stack);
        }
        spare.stack.clear();
        (traversal.tasks, traversal.is_splitting) = (tasks, false);
        traversal
    }

    /// Runs one round, and leaves its pairs of cells in the cursor. Returns false if it was the
    /// last.
    pub(crate) fn advance(&self, cursor: &mut Cursor, scope: &Scope) -> bool {
        cursor.leaves.overlaps.clear();
        if scope.is_tied && !core::mem::replace(&mut cursor.is_ordered, true) {
            self.order(&mut cursor.stack);
        }
        let has_more = self.visit_next(VISITS_PER_ROUND, scope, cursor);
        cursor.leaves.test(self.bodies, self.rules, scope.horizon);
        has_more
    }

    /// Visits up to `count` node pairs, from the cursor's stack and then from the tasks. Returns false if
    /// it ran out of both.
    fn visit_next(&self, count: usize, scope: &Scope, cursor: &mut Cursor) -> bool {
        dispatch_f64!(best_level(), simd => {
            let mut sides = self.sides([MOVING; 2]);
            for _ in 0..count {
                let next_task = || self.tasks.get(self.next_task.fetch_add(1, Relaxed)).copied();
                let Some(pair) = cursor.stack.pop().or_else(next_task) else {
                    return false;
                };
                if pair.bodies != sides.bodies {
                    sides = self.sides(pair.bodies);
                }
                self.visit(simd, &sides, pair, scope, cursor);
                let round = if sides.is_straight { ROUND } else { TURNING_ROUND };
                if cursor.leaves.overlaps.len() >= round {
                    break;
                }
            }
            true
        })
    }

    fn sides(&self, bodies: [u32; 2]) -> Sides<'a> {
        Sides {
            bodies,
            trees: bodies.each(|body| self.tree(body)),
            states: (bodies[0] < MOVING).then(|| bodies.each(|body| &self.bodies[body])),
            is_straight: bodies[0] >= MOVING || self.bodies.is_straight(bodies),
            gaps: self.rules.gaps_between(bodies),
        }
    }

    #[inline(always)]
    fn tree(&self, body: u32) -> &'a Tree {
        match body {
            MOVING => &self.bodies.top_levels[0].tree,
            FIXED => &self.bodies.top_levels[1].tree,
            _ => &self.bodies[body].shape().tree,
        }
    }

    /// Pushes the pairs of children that may meet onto the cursor's stack. Two leaves of bodies
    /// are noted as an overlap, when they are visited or at once if their parents are plain.
    #[inline(always)]
    fn visit<S: Simd>(
        &self,
        simd: S,
        sides: &Sides,
        NodePair {
            nodes: ids, span, ..
        }: NodePair,
        scope: &Scope,
        cursor: &mut Cursor,
    ) {
        let Some(reach) = self.reach(sides, ids, scope) else {
            return;
        };
        let (
            &Sides {
                bodies,
                trees,
                states,
                is_straight,
                ..
            },
            before,
        ) = (sides, cursor.stack.len());
        let Some(span) = (if is_straight {
            Some(span)
        } else {
            turning::before(scope.horizon, span)
        }) else {
            return;
        };
        let overlap = |[first, second]: [NodeId; 2]| {
            Some(LeafOverlap {
                bodies,
                leaves: [first.leaf()? as u32, second.leaf()? as u32],
                span,
                reach,
                cell_pairs: CellPairs::MAX,
                is_smooth: false,
            })
        };
        if let Some(overlap) = overlap(ids) {
            if let Some([state, _]) = states {
                return cursor.leaves.push(overlap, state, self.rules);
            }
            // A body's collisions with itself are a task of their own.
            let bodies = [0, 1].each(|side| trees[side].node(ids[side]).tags.min_id);
            if let [Some(first), Some(second)] = bodies.each(|body| self.tree(body).root())
                && bodies[0] != bodies[1]
            {
                cursor.stack.push(NodePair {
                    bodies,
                    nodes: [first, second],
                    span,
                });
            }
            return;
        }
        if let Some(states) = states.filter(|_| !is_straight) {
            return turning::descend(states, ids, span, reach, &mut |nodes, span| {
                cursor.stack.push(NodePair {
                    bodies,
                    nodes,
                    span,
                })
            });
        }
        let (places, is_itself) = (
            [(trees[0], ids[0]), (trees[1], ids[1])],
            bodies[0] == bodies[1] && ids[0] == ids[1],
        );
        // What `reach` has found for two plain nodes holds for their leaves, which then need no visit.
        let is_plain = trees[0].is_plain(ids[0]) && trees[1].is_plain(ids[1]);
        let plain = states.filter(|_| is_plain && !scope.is_tied && !self.is_splitting);
        Tree::descend(
            simd,
            places,
            is_itself,
            reach,
            scope.horizon,
            #[inline(always)]
            |nodes| match (plain, overlap(nodes)) {
                (Some([state, _]), Some(overlap)) => cursor.leaves.push(overlap, state, self.rules),
                _ => cursor.stack.push(NodePair {
                    bodies,
                    nodes,
                    span,
                }),
            },
        );
        if scope.is_tied {
            self.order(&mut cursor.stack[before..]);
        }
    }

    /// Sorts node pairs so that those with the least indices are popped first. The winner of a tie
    /// has the least indices, and finding it early rules out the rest.
    fn order(&self, stack: &mut [NodePair]) {
        stack.sort_unstable_by_key(|&NodePair { bodies, nodes, .. }| {
            let least = |side: usize| self.tree(bodies[side]).node(nodes[side]).tags.min_id;
            let ids = PrimitivePair::order_of_bodies([least(0), least(1)]);
            // In a top-level tree the ids are those of bodies.
            Reverse(match bodies[0] < MOVING {
                true => (PrimitivePair::order_of_bodies(bodies), ids),
                false => (ids, 0),
            })
        });
    }

    /// How far to look between two nodes, or `None` if nothing below them matters.
    #[inline(always)]
    fn reach(
        &self,
        &Sides {
            bodies,
            trees,
            states,
            is_straight,
            gaps,
        }: &Sides,
        ids: [NodeId; 2],
        scope: &Scope,
    ) -> Option<f64> {
        let nodes = [trees[0].node(ids[0]), trees[1].node(ids[1])];
        let (tags, radii) = match states {
            Some([a, b]) => (
                [a.tags_at(nodes[0]), b.tags_at(nodes[1])],
                [
                    a.radius_over(nodes[0].radius),
                    b.radius_over(nodes[1].radius),
                ],
            ),
            None => (
                [nodes[0].tags, nodes[1].tags],
                [nodes[0].radius, nodes[1].radius],
            ),
        };
        let (reach, hub) = (gaps.reach(radii), tags[0].hub);
        let meet_only_at_hub = hub != Tags::NO_HUB
            && (hub, bodies[0]) == (tags[1].hub, bodies[1])
            && states.is_some_and(|[own, _]| {
                own.stars.is_clear(hub, scope.horizon.time())
                    || trees[0].rims_part(&own.stars.rims, ids, reach)
            });
        let is_known = states.is_none()
            && self.rules.known_until > 0
            && (tags[0].flags | tags[1].flags) & AWAKE == 0;
        let loses = |best: &Hit| ties::nodes_lose(best, states.map(|_| bodies), nodes, reach);
        // The tests of ties and of capsules need both trees to be in the world's frame.
        let is_ruled_out = !self.rules.allows(tags)
            || is_known
            || meet_only_at_hub
            || (is_straight && scope.is_tied && scope.best.as_ref().is_some_and(loses))
            || (is_straight
                && Tree::capsules_part([(trees[0], ids[0]), (trees[1], ids[1])], reach));
        (!is_ruled_out).then_some(reach)
    }
}

impl Cursor {
    /// Forgets a search that was left early.
    pub(crate) fn reset(&mut self) {
        self.stack.clear();
        self.is_ordered = false;
    }
}
