//! The descent of all trees, from the bodies down to the pairs of cells that may meet.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};

use super::bodies::Bodies;
use super::cluster::{Cell, Cluster};
use super::impact::Hit;
use super::instance::Instance;
use super::rules::Rules;
use super::ties;
use crate::broad::{Horizon, LeafPair, Meetings, Node, NodeId, Tags, Tree, WIDTH, every_meeting};
use crate::simd::{best_level, set_bits};

/// Tasks differ a lot in size, so it takes many for the threads to finish together.
const TASKS_PER_THREAD: usize = 128;
const FEWEST_LEAVES_TO_SHARE: usize = 32;

/// Pairs of cells are handed on in rounds of about this many, so they never pile up, and so that an
/// impact among them soon shortens the search.
const CELL_PAIRS_PER_ROUND: u32 = 128;
/// A round ends after this many visits too, so that a thread soon learns what the others found.
const VISITS_PER_ROUND: usize = 256;

/// In place of a body, the tree of the moving bodies and that of the fixed ones.
const MOVING: u32 = u32::MAX - 1;
const FIXED: u32 = u32::MAX;

/// Two nodes whose contents are still to be searched. Both are of bodies, or both of canopies.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    bodies: [u32; 2],
    nodes: [NodeId; 2],
}

/// The cells of two leaves that may meet.
#[derive(Clone, Copy)]
pub(super) struct CellPairs {
    pub(super) bodies: [u32; 2],
    leaves: [u32; 2],
    meetings: Meetings,
}

impl CellPairs {
    #[inline(always)]
    pub(super) fn cells(&self, bodies: &Bodies) -> impl Iterator<Item = [Cell; 2]> {
        let cluster = |side: usize| {
            &bodies[self.bodies[side]].part().topology.clusters[self.leaves[side] as usize]
        };
        let (first, second) = (cluster(0), cluster(1));
        set_bits(self.meetings).map(|bit| [first.cell(bit / WIDTH), second.cell(bit % WIDTH)])
    }
}

/// What still matters to a search.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub(super) horizon: Horizon,
    /// Only hits that come before this one do.
    pub(super) best: Option<Hit>,
}

impl Scope {
    pub(super) fn new(horizon: Horizon, best: Option<Hit>) -> Self {
        let horizon = match best {
            Some(best) if horizon.time() > 0.0 => Horizon::new(best.time),
            _ => horizon,
        };
        Self { horizon, best }
    }
}

/// One thread's place in a descent.
#[derive(Clone, Default)]
pub(super) struct Cursor {
    stack: Vec<Visit>,
    pub(super) found: Vec<CellPairs>,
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
            Some(Visit { bodies, nodes })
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
                    descent.visit(simd, visit, &scope, spare);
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
        cursor.found.clear();
        dispatch!(best_level(), simd => {
            let mut cell_pairs = 0;
            for _ in 0..VISITS_PER_ROUND {
                let next_task = || self.tasks.get(self.next_task.fetch_add(1, Relaxed)).copied();
                let Some(visit) = cursor.stack.pop().or_else(next_task) else {
                    return false;
                };
                cell_pairs += self.visit(simd, visit, scope, cursor);
                if cell_pairs >= CELL_PAIRS_PER_ROUND {
                    break;
                }
            }
            true
        })
    }

    #[inline(always)]
    fn tree(&self, body: u32) -> &'a Tree {
        match body {
            MOVING => &self.bodies.canopies[0].tree,
            FIXED => &self.bodies.canopies[1].tree,
            _ => &self.bodies[body].part().tree,
        }
    }

    /// Adds what is below two nodes to the cursor. Gives the number of pairs of cells among that.
    #[inline(always)]
    fn visit<S: Simd>(
        &self,
        simd: S,
        Visit { bodies, nodes: ids }: Visit,
        scope: &Scope,
        cursor: &mut Cursor,
    ) -> u32 {
        let places = [
            (self.tree(bodies[0]), ids[0]),
            (self.tree(bodies[1]), ids[1]),
        ];
        let nodes = [places[0].0.node(ids[0]), places[1].0.node(ids[1])];
        let instances =
            (bodies[0] < MOVING).then(|| [&self.bodies[bodies[0]], &self.bodies[bodies[1]]]);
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
        if !self.rules.allows(tags) {
            return 0;
        }
        let reach = self.rules.gaps.reach(radii);
        let own = instances
            .map(|[own, _]| own)
            .filter(|_| bodies[0] == bodies[1]);
        let hub = tags[0].hub;
        let is_in_clear_star = hub != Tags::NO_HUB
            && hub == tags[1].hub
            && own.is_some_and(|own| f64::from(own.stars[hub as usize]) >= scope.horizon.time());
        let bodies_below = instances.map(|_| bodies);
        if is_in_clear_star
            || scope
                .best
                .as_ref()
                .is_some_and(|best| ties::nodes_lose(best, bodies_below, nodes, reach))
            || Tree::capsules_part(places, reach)
        {
            return 0;
        }

        match (ids.map(NodeId::leaf), instances) {
            ([Some(first), Some(second)], Some(instances)) => {
                let meetings = meet_leaves(
                    simd,
                    instances,
                    [first, second],
                    nodes,
                    own,
                    reach,
                    scope.horizon,
                );
                if meetings != 0 {
                    let leaves = [first as u32, second as u32];
                    cursor.found.push(CellPairs {
                        bodies,
                        leaves,
                        meetings,
                    });
                }
                return meetings.count_ones();
            }
            ([Some(_), Some(_)], None) => {
                let bodies = tags.map(|tags| tags.least);
                // A body's collisions with itself are a task of their own.
                if let [Some(first), Some(second)] = bodies.map(|body| self.tree(body).root())
                    && bodies[0] != bodies[1]
                {
                    cursor.stack.push(Visit {
                        bodies,
                        nodes: [first, second],
                    });
                }
            }
            _ => {
                let (before, stack) = (cursor.stack.len(), &mut cursor.stack);
                let is_itself = bodies[0] == bodies[1] && ids[0] == ids[1];
                Tree::descend(simd, places, is_itself, reach, scope.horizon, |nodes| {
                    stack.push(Visit { bodies, nodes })
                });
                if scope.best.is_some() {
                    // The winner of a tie has the least ids, and finding it early rules out the rest.
                    let least = |visit: &Visit, side: usize| {
                        places[side].0.node(visit.nodes[side]).tags.least
                    };
                    stack[before..]
                        .sort_unstable_by_key(|visit| !least(visit, 0).min(least(visit, 1)));
                }
            }
        }
        0
    }
}

impl Cursor {
    /// Forgets a search that was left early.
    pub(super) fn reset(&mut self) {
        self.stack.clear();
    }
}

/// The pairs of cells that may meet. `own` is the body if both leaves are of the same one.
#[inline(always)]
fn meet_leaves<S: Simd>(
    simd: S,
    instances: [&Instance; 2],
    leaves: [usize; 2],
    nodes: [&Node; 2],
    own: Option<&Instance>,
    reach: f64,
    horizon: Horizon,
) -> Meetings {
    let parts = [instances[0].part(), instances[1].part()];
    let clusters = [
        &parts[0].topology.clusters[leaves[0]],
        &parts[1].topology.clusters[leaves[1]],
    ];
    let cells = [
        (nodes[0], &parts[0].cells[leaves[0]]),
        (nodes[1], &parts[1].cells[leaves[1]]),
    ];
    let pair = LeafPair::new(cells, reach, horizon);
    let mut meetings = every_meeting(
        clusters.map(Cluster::len),
        own.is_some() && leaves[0] == leaves[1],
    );
    if let Some(pair) = &pair {
        meetings &= pair.by_boxes(simd);
    }
    if let Some(own) = own.filter(|_| meetings != 0) {
        meetings = outside_clear_stars(simd, meetings, clusters, &own.stars, horizon.time());
    }
    match &pair {
        Some(pair) => pair.by_slabs(simd, meetings),
        None => meetings,
    }
}

/// Drops the pairs of cells that share a vertex whose star is clear up to `time`.
#[inline(always)]
fn outside_clear_stars<S: Simd>(
    simd: S,
    mut meetings: Meetings,
    [first, second]: [&Cluster; 2],
    stars: &[f32],
    time: f64,
) -> Meetings {
    let [a, b, c] = second.corners;
    let columns = [
        u32x8::load_array(simd, a),
        u32x8::load_array(simd, b),
        u32x8::load_array(simd, c),
    ];
    let mut unseen = meetings;
    while unseen != 0 {
        let row = unseen.trailing_zeros() as usize / WIDTH;
        let mut shared = 0;
        for corners in &first.corners {
            let vertex = corners[row];
            let same = columns[0].simd_eq(vertex)
                | columns[1].simd_eq(vertex)
                | columns[2].simd_eq(vertex);
            shared |= same.to_bitmask() * u64::from(f64::from(stars[vertex as usize]) >= time);
        }
        meetings &= !(shared << (WIDTH * row));
        unseen &= !(0xff << (WIDTH * row));
    }
    meetings
}
