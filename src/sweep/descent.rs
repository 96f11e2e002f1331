//! The descent of all trees, from the bodies down to the pairs of leaves that may meet.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::bodies::Bodies;
use super::impact::{Hit, Site};
use super::instance::Instance;
use super::leaves::{Encounter, Leaves, ROUND};
use super::rules::Rules;
use super::ties;
use super::turning::{self, Span, WHOLE_STEP};
use crate::broad::{Horizon, NodeId, Tags, Tree};
use crate::simd::best_level;

/// Tasks differ a lot in size, so it takes many for the threads to finish together.
const TASKS_PER_THREAD: usize = 128;
const FEWEST_LEAVES_TO_SHARE: usize = 32;

/// A round ends after this many visits at the latest, so that a thread soon learns what the others found.
const VISITS_PER_ROUND: usize = 256;

/// In place of a body, the tree of the moving bodies and that of the fixed ones.
const MOVING: u32 = u32::MAX - 1;
const FIXED: u32 = u32::MAX;

/// Two nodes whose contents are still to be searched. Both are of bodies, or both of canopies.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    bodies: [u32; 2],
    nodes: [NodeId; 2],
    /// It narrows only where a body is not straight.
    span: Span,
}

/// What the two bodies of a visit stand for. Most visits have the same ones as the last.
struct Sides<'a> {
    bodies: [u32; 2],
    trees: [&'a Tree; 2],
    /// `None` for canopies.
    instances: Option<[&'a Instance; 2]>,
    is_straight: bool,
}

/// What still matters to a search.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub(super) horizon: Horizon,
    /// Only hits that come before this one do.
    pub(super) best: Option<Hit>,
    /// Others have had its time.
    pub(super) is_tied: bool,
}

impl Scope {
    pub(super) fn new(horizon: Horizon, best: Option<Hit>) -> Self {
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

/// One thread's place in a descent.
#[derive(Clone, Default)]
pub(super) struct Cursor {
    stack: Vec<Visit>,
    /// The stack has been put in the order that breaks ties.
    is_ordered: bool,
    pub(super) leaves: Leaves,
}

pub(super) struct Descent<'a> {
    bodies: &'a Bodies,
    rules: &'a Rules<'a>,
    /// Visits that together cover the search, for threads to take one by one.
    tasks: &'a [Visit],
    next_task: AtomicUsize,
}

impl<'a> Descent<'a> {
    /// The bodies are prepared. `tasks` and `spare` are buffers.
    pub(super) fn new(
        bodies: &'a Bodies,
        rules: &'a Rules<'a>,
        horizon: Horizon,
        threads: usize,
        tasks: &'a mut Vec<Visit>,
        spare: &mut Cursor,
    ) -> Self {
        let mut descent = Self {
            bodies,
            rules,
            tasks: &[],
            next_task: AtomicUsize::new(0),
        };
        let at_roots = |bodies: [u32; 2]| {
            let nodes = [
                descent.tree(bodies[0]).root()?,
                descent.tree(bodies[1]).root()?,
            ];
            Some(Visit {
                bodies,
                nodes,
                span: WHOLE_STEP,
            })
        };
        let alone = bodies
            .active()
            .iter()
            .filter(|&&body| bodies[body].settings.collides_with_itself);
        let between = [[MOVING; 2], [MOVING, FIXED], [FIXED; 2]];
        tasks.clear();
        tasks.extend(between.into_iter().filter_map(at_roots));
        tasks.extend(alone.filter_map(|&body| at_roots([body; 2])));

        // Many small bodies must not keep a large one from being shared out.
        let is_coarse = |visit: &Visit| {
            let is_large = |body: u32| descent.tree(body).leaves().len() >= FEWEST_LEAVES_TO_SHARE;
            let has_branch = visit.nodes.iter().any(|node| node.leaf().is_none());
            visit.bodies[0] >= MOVING || (has_branch && visit.bodies.into_iter().all(is_large))
        };
        let scope = Scope::new(horizon, None);
        while threads > 1
            && (1..TASKS_PER_THREAD * threads)
                .contains(&tasks.iter().filter(|visit| is_coarse(visit)).count())
        {
            spare.stack.clear();
            dispatch!(best_level(), simd => for &visit in tasks.iter() {
                if is_coarse(&visit) {
                    descent.visit(simd, &descent.sides(visit.bodies), visit, &scope, spare);
                } else {
                    spare.stack.push(visit);
                }
            });
            tasks.clone_from(&spare.stack);
        }
        spare.stack.clear();
        descent.tasks = tasks;
        descent
    }

    /// Finds the cursor's next pairs of cells. False when those were the last.
    pub(super) fn advance(&self, cursor: &mut Cursor, scope: &Scope) -> bool {
        cursor.leaves.encounters.clear();
        if scope.is_tied && !core::mem::replace(&mut cursor.is_ordered, true) {
            self.order(&mut cursor.stack);
        }
        let has_more = dispatch!(best_level(), simd => {
            let mut sides = self.sides([MOVING; 2]);
            for _ in 0..VISITS_PER_ROUND {
                let next_task = || self.tasks.get(self.next_task.fetch_add(1, Relaxed)).copied();
                let Some(visit) = cursor.stack.pop().or_else(next_task) else {
                    return false;
                };
                if visit.bodies != sides.bodies {
                    sides = self.sides(visit.bodies);
                }
                self.visit(simd, &sides, visit, scope, cursor);
                if cursor.leaves.encounters.len() >= ROUND {
                    break;
                }
            }
            true
        });
        cursor.leaves.test(self.bodies, scope.horizon);
        has_more
    }

    fn sides(&self, bodies: [u32; 2]) -> Sides<'a> {
        Sides {
            bodies,
            trees: bodies.map(|body| self.tree(body)),
            instances: (bodies[0] < MOVING).then(|| bodies.map(|body| &self.bodies[body])),
            is_straight: bodies[0] >= MOVING || self.bodies.is_straight(bodies),
        }
    }

    #[inline(always)]
    fn tree(&self, body: u32) -> &'a Tree {
        match body {
            MOVING => &self.bodies.canopies[0].tree,
            FIXED => &self.bodies.canopies[1].tree,
            _ => &self.bodies[body].part().tree,
        }
    }

    /// Adds what is below two nodes to the cursor.
    #[inline(always)]
    fn visit<S: Simd>(
        &self,
        simd: S,
        sides: &Sides,
        Visit {
            nodes: ids, span, ..
        }: Visit,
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
                instances,
                is_straight,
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
        if let [Some(first), Some(second)] = [ids[0].leaf(), ids[1].leaf()] {
            if instances.is_some() {
                let leaves = [first as u32, second as u32];
                return cursor.leaves.encounters.push(Encounter {
                    bodies,
                    leaves,
                    span,
                    reach,
                });
            }
            // A body's collisions with itself are a task of their own.
            let bodies = [0, 1].map(|side| trees[side].node(ids[side]).tags.least);
            if let [Some(first), Some(second)] = bodies.map(|body| self.tree(body).root())
                && bodies[0] != bodies[1]
            {
                cursor.stack.push(Visit {
                    bodies,
                    nodes: [first, second],
                    span,
                });
            }
            return;
        }
        if let Some(instances) = instances.filter(|_| !is_straight) {
            return turning::descend(instances, ids, span, reach, |nodes, span| {
                cursor.stack.push(Visit {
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
        Tree::descend(simd, places, is_itself, reach, scope.horizon, |nodes| {
            cursor.stack.push(Visit {
                bodies,
                nodes,
                span,
            })
        });
        if scope.is_tied {
            self.order(&mut cursor.stack[before..]);
        }
    }

    /// The winner of a tie has the least ids, and finding it early rules out the rest.
    fn order(&self, stack: &mut [Visit]) {
        stack.sort_unstable_by_key(|&Visit { bodies, nodes, .. }| {
            let least = |side: usize| self.tree(bodies[side]).node(nodes[side]).tags.least;
            let ids = Site::order_of_bodies([least(0), least(1)]);
            // In a canopy the ids are those of bodies.
            Reverse(match bodies[0] < MOVING {
                true => (Site::order_of_bodies(bodies), ids),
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
            instances,
            is_straight,
        }: &Sides,
        ids: [NodeId; 2],
        scope: &Scope,
    ) -> Option<f64> {
        let nodes = [trees[0].node(ids[0]), trees[1].node(ids[1])];
        let (tags, radii) = match instances {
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
        let (reach, hub) = (self.rules.gaps.reach(radii), tags[0].hub);
        let is_in_clear_star = hub != Tags::NO_HUB
            && (hub, bodies[0]) == (tags[1].hub, bodies[1])
            && instances
                .is_some_and(|[own, _]| f64::from(own.stars[hub as usize]) >= scope.horizon.time());
        let loses = |best: &Hit| ties::nodes_lose(best, instances.map(|_| bodies), nodes, reach);
        // The last two need both trees to be in the world's frame.
        let is_ruled_out = !self.rules.allows(tags)
            || is_in_clear_star
            || (is_straight && scope.is_tied && scope.best.as_ref().is_some_and(loses))
            || (is_straight
                && Tree::capsules_part([(trees[0], ids[0]), (trees[1], ids[1])], reach));
        (!is_ruled_out).then_some(reach)
    }
}

impl Cursor {
    /// Forgets a search that was left early.
    pub(super) fn reset(&mut self) {
        self.stack.clear();
        self.is_ordered = false;
    }
}
