//! From pairs of cells to the pairs of primitives that they own, and through culling to candidates.

use super::candidate::Candidate;
use super::combinations::{self, DISJOINT, LOOSE, MEMBERS, WITH_FACE};
use super::leaves::Leaves;
use crate::Kind;
use crate::array::Each;
use crate::body::{Bodies, Cell, PrimitivePair, Rules};
use crate::pair::{Block, Culled, cull_step};
use crate::polygon::MovingPair;
use crate::simd::{best_level, set_bits};

/// Which tests and which gaps the pairs of a queue get.
#[derive(Clone, Copy)]
pub(super) enum Lane {
    Straight,
    /// On a smooth patch.
    Smooth,
    /// With a rigid body or a half-space. These are culled one by one.
    Turning,
}

/// Pairs that wait for culling.
#[derive(Clone, Default)]
pub(crate) struct PairQueues {
    /// For each [`Lane`], a queue for each kind.
    queues: [[Vec<PrimitivePair>; 4]; 3],
}

impl PairQueues {
    /// Queues a pair of two bodies that move on straight lines.
    #[inline(always)]
    pub(crate) fn push(&mut self, pair: PrimitivePair) {
        self.push_to(Lane::Straight, pair);
    }

    #[inline(always)]
    fn push_to(&mut self, lane: Lane, pair: PrimitivePair) {
        self.queues[lane as usize][pair.indices.kind as usize].push(pair);
    }

    /// The queues in groups of four, each with one queue for each [`Kind`].
    pub(crate) fn by_kind(&mut self) -> &mut [[Vec<PrimitivePair>; 4]] {
        &mut self.queues
    }

    /// Queues the pairs of primitives of every pair of cells that the leaves' tests have left.
    pub(crate) fn add(&mut self, bodies: &Bodies, leaves: &Leaves) {
        for (overlap, cell_pairs) in leaves.cell_pairs(bodies) {
            let owners = overlap.bodies;
            let is_straight = bodies.is_straight(owners);
            let lane = [Lane::Straight, Lane::Smooth][usize::from(overlap.is_smooth)];
            for [first, second] in cell_pairs {
                match is_straight {
                    true => self.add_cells(bodies, owners, [&first, &second], lane),
                    false => self.add_any(bodies, owners, [&first, &second]),
                }
            }
        }
    }

    /// [`add_cells`](Self::add_cells) for bodies of any kind. A half-space meets vertices alone.
    #[inline(never)]
    pub(crate) fn add_any(&mut self, bodies: &Bodies, owners: [u32; 2], cells: [&Cell; 2]) {
        match owners.each(|body| bodies[body].geometry.half_space().is_some()) {
            [false, false] => self.add_cells(bodies, owners, cells, Lane::Turning),
            [false, true] => cells[0].owned_vertices().for_each(|vertex| {
                self.push_to(Lane::Turning, PrimitivePair::of_half_space(owners, vertex));
            }),
            [true, false] => self.add_any(bodies, [owners[1], owners[0]], [cells[1], cells[0]]),
            [true, true] => {}
        }
    }

    /// Adds the pairs that two cells own and that share no vertex.
    #[inline(always)]
    pub(super) fn add_cells(
        &mut self,
        bodies: &Bodies,
        owners: [u32; 2],
        [first, second]: [&Cell; 2],
        lane: Lane,
    ) {
        let ([a, b, c], [d, e, f]) = (first.vertices, second.vertices);
        let mut owned = combinations::owned_by(first.ownership, second.ownership);
        if owners[0] == owners[1] {
            let links = [
                a == d,
                a == e,
                a == f,
                b == d,
                b == e,
                b == f,
                c == d,
                c == e,
                c == f,
            ];
            let shared = links
                .iter()
                .rev()
                .fold(0, |bits, &link| bits << 1 | usize::from(link));
            owned &= DISJOINT[shared] | LOOSE;
        }
        if owned & LOOSE != 0 && bodies[owners[0]].shape().topology.is_planar {
            owned = LOOSE;
        }
        let both = [a, b, c, d, e, f, 0, 0];
        let members = |combination: usize| {
            let [a, b, c, d] = MEMBERS[combination % 16];
            [both[a % 8], both[b % 8], both[c % 8], both[d % 8]]
        };
        let [with_faces, with_edges, ..] = &mut self.queues[lane as usize];
        for combination in set_bits((owned & WITH_FACE).into()) {
            let face = combinations::cell_with_face(combination);
            let triangle = [first.triangle, second.triangle][face];
            with_faces.push(PrimitivePair::new(
                [owners[1 - face], owners[face]],
                Kind::VertexFace,
                members(combination),
                triangle,
            ));
        }
        for combination in set_bits((owned & !(WITH_FACE | LOOSE)).into()) {
            with_edges.push(PrimitivePair::of_edges(owners, members(combination)));
        }
        if owned & LOOSE != 0 {
            self.add_loose(bodies, owners, [first, second], lane);
            self.add_loose(bodies, [owners[1], owners[0]], [second, first], lane);
        }
    }

    pub(crate) fn into_pairs(self) -> Vec<PrimitivePair> {
        self.queues.as_flattened().concat()
    }

    /// Queues the vertex-edge and vertex-vertex pairs of a loose cell's own vertices with another
    /// loose cell.
    fn add_loose(
        &mut self,
        bodies: &Bodies,
        owners: [u32; 2],
        [cell, other]: [&Cell; 2],
        lane: Lane,
    ) {
        let (own, topology) = (
            cell.distinct_vertices(),
            &bodies[owners[0]].shape().topology,
        );
        let needs_edge_test = |vertex: u32, edge: &[u32]| match owners[0] == owners[1] {
            true => topology.needs_vertex_edge_test(vertex, edge),
            false => own.len() == 1,
        };
        for vertex in cell.owned_vertices() {
            let kind = match other.distinct_vertices() {
                &[particle] if own.len() == 1 && (owners[0], vertex) < (owners[1], particle) => {
                    Kind::VertexVertex
                }
                edge @ [_, _] if needs_edge_test(vertex, edge) => Kind::VertexEdge,
                _ => continue,
            };
            let [b, c, d] = other.vertices;
            self.push_to(lane, PrimitivePair::new(owners, kind, [vertex, b, c, d], 0));
        }
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&PrimitivePair) -> bool) {
        self.queues
            .iter_mut()
            .flatten()
            .for_each(|queue| queue.retain(&keep));
    }

    /// Culls the queued pairs, 64 at a time, and calls `collect` with each that is left. Pairs that
    /// stay apart up to `time` may be dropped.
    ///
    /// With `spares_neighbours`, pairs that the neighbour rule covers get a reach of 0.
    pub(crate) fn drain(
        &mut self,
        block: &mut Block,
        (bodies, rules): (&Bodies, &Rules),
        spares_neighbours: bool,
        time: f64,
        collect: &mut dyn FnMut(&Candidate),
    ) {
        let level = best_level();
        let [straight, smooth, turning] = &mut self.queues;
        let on_smooth_patch = Rules {
            gaps: rules.gaps.on_smooth_patch(),
            ..*rules
        };
        let lanes = [(&mut *straight, rules), (&mut *smooth, &on_smooth_patch)];
        let blocks = lanes.into_iter().flat_map(|(queues, own_rules)| {
            let blocks = queues
                .iter_mut()
                .flat_map(|queue| queue.chunks_mut(Block::CAPACITY));
            blocks.map(move |pairs| (pairs, own_rules))
        });
        for (pairs, own_rules) in blocks {
            let kind = pairs[0].indices.kind;
            let time = if rules.only_resting_edges && kind == Kind::EdgeEdge {
                0.0
            } else {
                time
            };
            let mut reaches = [0.0; Block::CAPACITY];
            let widest = load(block, &mut reaches, pairs, bodies, own_rules);
            for (slot, moving, mut culled) in
                block.survivors_until(level, kind, widest, pairs.len(), time)
            {
                let (pair, mut reach) = (&mut pairs[slot], reaches[slot]);
                if !bodies.allows(rules, pair) {
                    continue;
                }
                if spares_neighbours && reach > 0.0 && bodies.are_neighbours(rules.gaps, pair) {
                    (reach, culled) = (0.0, cull_step(level, moving, 0.0));
                    if matches!(culled, Culled::Clear(_)) {
                        continue;
                    }
                }
                bodies.wind(pair);
                if rules.filter.is_none_or(|filter| filter(*pair)) {
                    collect(&Candidate {
                        bodies,
                        rules,
                        pair,
                        moving,
                        turning: None,
                        culled,
                        reach,
                    });
                }
            }
        }
        straight.iter_mut().chain(smooth).for_each(Vec::clear);
        let turning = turning.iter_mut().flat_map(|queue| queue.drain(..));
        for mut pair in turning.filter(|pair| bodies.allows(rules, pair)) {
            let reach = rules.gaps_between(pair.bodies).reach(bodies.radii(&pair));
            bodies.wind(&mut pair);
            bodies.with_pair_motion(&pair, |pair_motion| {
                if pair_motion.may_come_within(reach, time)
                    && rules.filter.is_none_or(|filter| filter(pair))
                {
                    let moving = MovingPair {
                        kind: pair.indices.kind,
                        trajectories: &bodies.trajectories(&pair),
                    };
                    collect(&Candidate {
                        bodies,
                        rules,
                        pair: &pair,
                        moving,
                        turning: Some(pair_motion),
                        culled: Culled::Open,
                        reach,
                    });
                }
            });
        }
    }
}

/// Copies the points of pairs of one kind into a block, and writes the reach of each. Returns the
/// largest reach.
#[inline(always)]
fn load(
    block: &mut Block,
    reaches: &mut [f64],
    pairs: &[PrimitivePair],
    bodies: &Bodies,
    rules: &Rules,
) -> f64 {
    let (mut slot, mut widest) = (0, 0.0);
    let is_edge = pairs[0].indices.kind.first_count() == 2;
    for run in pairs.chunk_by(|a, b| a.bodies == b.bodies) {
        let [first, second] = run[0].bodies.each(|body| bodies[body].shape());
        let sources = [first, if is_edge { first } else { second }, second, second]
            .each(|shape| &shape.trajectories[..]);
        for (pair, query) in run.iter().zip(&mut block.queries[slot..]) {
            for point in 0..4 {
                query[point] = sources[point][pair.indices.vertices[point] as usize];
            }
        }
        let gaps = rules.gaps_between(run[0].bodies);
        let reaches = &mut reaches[slot..slot + run.len()];
        if first.radii.is_empty() && second.radii.is_empty() {
            reaches.fill(gaps.reach(bodies.radii(&run[0])));
        } else {
            reaches
                .iter_mut()
                .zip(run)
                .for_each(|(reach, pair)| *reach = gaps.reach(bodies.radii(pair)));
        }
        slot += run.len();
    }
    for (gap, &reach) in block.gaps.iter_mut().zip(&reaches[..pairs.len()]) {
        *gap = reach;
        widest = if reach > widest { reach } else { widest };
    }
    widest
}
