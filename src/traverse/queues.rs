//! From pairs of cells to the pairs of primitives that they own, and through culling to candidates.

use super::candidate::Candidate;
use super::combinations::{self, DISJOINT, LOOSE, MEMBERS, WITH_FACE};
use super::leaves::Leaves;
use crate::Kind;
use crate::array::Each;
use crate::body::{Bodies, Cell, Gaps, PrimitivePair, Rules};
use crate::pair::{Block, Culled, cull_step};
use crate::polygon::MovingPair;
use crate::simd::{best_level, set_bits};

/// Pairs that wait for culling, in a queue for each kind.
#[derive(Clone, Default)]
pub(crate) struct PairQueues {
    /// The second four are for the pairs on a smooth patch.
    queues: [[Vec<PrimitivePair>; 4]; 2],
    /// The pairs with a rigid body or a half-space, which are culled one by one.
    turning: Vec<PrimitivePair>,
}

impl PairQueues {
    #[inline(always)]
    pub(crate) fn push(&mut self, pair: PrimitivePair) {
        self.queues[0][pair.indices.kind as usize].push(pair);
    }

    /// Queues the pairs of primitives of every pair of cells that the leaves' tests have left.
    pub(crate) fn add(&mut self, bodies: &Bodies, leaves: &Leaves) {
        for (overlap, cell_pairs) in leaves.cell_pairs(bodies) {
            let owners = overlap.bodies;
            let is_straight = bodies.is_straight(owners);
            for [first, second] in cell_pairs {
                match is_straight {
                    true => self.add_cells(bodies, owners, [&first, &second], overlap.is_smooth),
                    false => self.add_any(bodies, owners, [&first, &second]),
                }
            }
        }
    }

    /// [`add_cells`](Self::add_cells) for bodies of any kind. A half-space meets vertices alone.
    #[inline(never)]
    pub(crate) fn add_any(&mut self, bodies: &Bodies, owners: [u32; 2], cells: [&Cell; 2]) {
        match owners.each(|body| bodies[body].geometry.half_space().is_some()) {
            [false, false] => {
                let lengths = self.queues[0].each_ref().each(Vec::len);
                self.add_cells(bodies, owners, cells, false);
                for (queue, length) in self.queues[0].iter_mut().zip(lengths) {
                    self.turning.extend(queue.drain(length..));
                }
            }
            [false, true] => self.turning.extend(
                cells[0]
                    .owned_vertices()
                    .map(|vertex| PrimitivePair::of_half_space(owners, vertex)),
            ),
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
        is_smooth: bool,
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
        let [with_faces, with_edges, ..] = &mut self.queues[usize::from(is_smooth)];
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
            self.add_loose(bodies, owners, first, second);
            self.add_loose(bodies, [owners[1], owners[0]], second, first);
        }
    }

    pub(crate) fn into_pairs(self) -> Vec<PrimitivePair> {
        [self.queues.as_flattened().concat(), self.turning].concat()
    }

    /// Queues the vertex-edge and vertex-vertex pairs of a loose cell's own vertices with another
    /// loose cell.
    fn add_loose(&mut self, bodies: &Bodies, owners: [u32; 2], cell: &Cell, other: &Cell) {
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
            self.push(PrimitivePair::new(owners, kind, [vertex, b, c, d], 0));
        }
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&PrimitivePair) -> bool) {
        self.queues
            .iter_mut()
            .flatten()
            .for_each(|queue| queue.retain(&keep));
        self.turning.retain(&keep);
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
        let both_gaps = [rules.gaps, rules.gaps.on_smooth_patch()];
        let blocks = self
            .queues
            .iter_mut()
            .zip(both_gaps)
            .flat_map(|(queues, gaps)| {
                let blocks = queues
                    .iter_mut()
                    .flat_map(|queue| queue.chunks_mut(Block::CAPACITY));
                blocks.map(move |pairs| (pairs, gaps))
            });
        for (pairs, gaps) in blocks {
            let kind = pairs[0].indices.kind;
            let time = if rules.only_resting_edges && kind == Kind::EdgeEdge {
                0.0
            } else {
                time
            };
            let mut reaches = [0.0; Block::CAPACITY];
            let widest = load(block, &mut reaches, pairs, bodies, gaps);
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
        self.queues.iter_mut().flatten().for_each(Vec::clear);
        for mut pair in self
            .turning
            .drain(..)
            .filter(|pair| bodies.allows(rules, pair))
        {
            let reach = rules.gaps.reach(bodies.radii(&pair));
            bodies.wind(&mut pair);
            bodies.with_pair_motion(&pair, |pair_motion| {
                if pair_motion.may_come_within(reach)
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
    gaps: Gaps,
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
