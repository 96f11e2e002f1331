//! From pairs of cells to the pairs of primitives that they own, and through culling.

use super::bodies::Bodies;
use super::cell::Cell;
use super::combinations::{self, DISJOINT, LOOSE, MEMBERS, WITH_FACE};
use super::impact::{Pair, Site};
use super::leaves::Leaves;
use super::rules::{Gaps, Rules};
use crate::Kind;
use crate::pair::{Block, Culled, cull_step};
use crate::polygon::MovingPair;
use crate::simd::{best_level, set_bits};

/// A pair that culling has left and that the rules want.
pub(crate) struct Survivor<'a> {
    pub(super) site: &'a Site,
    pub(super) moving: MovingPair<'a>,
    pub(super) culled: Culled,
    /// The distance at which it counts.
    pub(super) reach: f64,
}

/// Sites that wait for culling, in a queue for each kind.
#[derive(Clone, Default)]
pub(super) struct Candidates {
    queues: [Vec<Site>; 4],
}

impl Candidates {
    #[inline(always)]
    pub(super) fn push(&mut self, site: Site) {
        self.queues[site.pair.kind as usize].push(site);
    }

    pub(super) fn add(&mut self, bodies: &Bodies, leaves: &Leaves) {
        for (owners, cell_pairs) in leaves.cell_pairs(bodies) {
            for [first, second] in cell_pairs {
                self.add_cells(bodies, owners, &first, &second);
            }
        }
    }

    /// Adds the pairs that two cells own and that share no vertex.
    #[inline(always)]
    pub(super) fn add_cells(
        &mut self,
        bodies: &Bodies,
        owners: [u32; 2],
        first: &Cell,
        second: &Cell,
    ) {
        let ([a, b, c], [d, e, f]) = (first.vertices, second.vertices);
        let mut owned = first.roles.with(second.roles);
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
        let both = [a, b, c, d, e, f, 0, 0];
        let members = |combination: usize| {
            let [a, b, c, d] = MEMBERS[combination % 16];
            [both[a % 8], both[b % 8], both[c % 8], both[d % 8]]
        };
        let (kind, [with_faces, with_edges, ..]) = (Kind::VertexFace, &mut self.queues);
        for combination in set_bits((owned & WITH_FACE).into()) {
            let face = combinations::cell_with_face(combination);
            let triangle = [first.triangle, second.triangle][face];
            with_faces.push(Site::new(
                [owners[1 - face], owners[face]],
                kind,
                members(combination),
                triangle,
            ));
        }
        for combination in set_bits((owned & !(WITH_FACE | LOOSE)).into()) {
            with_edges.push(Site::of_edges(owners, members(combination)));
        }
        if owned & LOOSE != 0 {
            self.add_loose(bodies, owners, first, second);
            self.add_loose(bodies, [owners[1], owners[0]], second, first);
        }
    }

    pub(super) fn into_sites(self) -> Vec<Site> {
        self.queues.concat()
    }

    /// The pairs of a loose cell's own vertices with another loose cell.
    fn add_loose(&mut self, bodies: &Bodies, owners: [u32; 2], cell: &Cell, other: &Cell) {
        let (own, topology) = (cell.distinct_vertices(), &bodies[owners[0]].part().topology);
        let needs_edge_test = |vertex: u32, edge: &[u32]| match owners[0] == owners[1] {
            true => topology.needs_vertex_edge_test(vertex, edge),
            false => own.len() == 1,
        };
        for (_, &vertex) in own
            .iter()
            .enumerate()
            .filter(|(index, _)| cell.roles.owns_vertex(*index))
        {
            let kind = match other.distinct_vertices() {
                &[particle] if own.len() == 1 && (owners[0], vertex) < (owners[1], particle) => {
                    Kind::VertexVertex
                }
                edge @ [_, _] if needs_edge_test(vertex, edge) => Kind::VertexEdge,
                _ => continue,
            };
            let [b, c, d] = other.vertices;
            self.push(Site::new(owners, kind, [vertex, b, c, d], 0));
        }
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&Site) -> bool) {
        self.queues.iter_mut().for_each(|queue| queue.retain(&keep));
    }

    /// Empties the queues. Pairs that stay apart up to `time` may be dropped.
    pub(super) fn drain(
        &mut self,
        block: &mut Block,
        (bodies, rules): (&Bodies, &Rules),
        spares_neighbours: bool,
        time: f64,
        survive: &mut dyn FnMut(&Survivor),
    ) {
        let level = best_level();
        for sites in self
            .queues
            .iter_mut()
            .flat_map(|queue| queue.chunks_mut(Block::CAPACITY))
        {
            let kind = sites[0].pair.kind;
            let mut reaches = [0.0; Block::CAPACITY];
            let widest = load(block, &mut reaches, sites, bodies, rules.gaps);
            for (slot, moving, mut culled) in
                block.survivors_until(level, kind, widest, sites.len(), time)
            {
                let (site, mut reach) = (&mut sites[slot], reaches[slot]);
                if !bodies.allows(rules, site) {
                    continue;
                }
                if spares_neighbours && reach > 0.0 && bodies.are_neighbours(rules.gaps, site) {
                    (reach, culled) = (0.0, cull_step(level, moving, 0.0));
                    if matches!(culled, Culled::Clear(_)) {
                        continue;
                    }
                }
                bodies.wind(site);
                if rules.filter.is_none_or(|filter| filter(*site)) {
                    survive(&Survivor {
                        site,
                        moving,
                        culled,
                        reach,
                    });
                }
            }
        }
        self.queues.iter_mut().for_each(Vec::clear);
    }
}

/// Puts sites of one kind into a block, and gives their reaches and the largest of those.
#[inline(always)]
fn load(
    block: &mut Block,
    reaches: &mut [f64],
    sites: &[Site],
    bodies: &Bodies,
    gaps: Gaps,
) -> f64 {
    let (mut slot, mut widest) = (0, 0.0);
    let is_edge = sites[0].pair.kind.first_count() == 2;
    for run in sites.chunk_by(|a, b| a.bodies == b.bodies) {
        let [first, second] = run[0].bodies.map(|body| bodies[body].part());
        let sources = [first, if is_edge { first } else { second }, second, second]
            .map(|part| &part.tracks[..]);
        for (site, query) in run.iter().zip(&mut block.queries[slot..]) {
            for point in 0..4 {
                query[point] = sources[point][site.pair.vertices[point] as usize];
            }
        }
        let reaches = &mut reaches[slot..slot + run.len()];
        if first.radii.is_empty() && second.radii.is_empty() {
            reaches.fill(gaps.reach(bodies.radii(&run[0])));
        } else {
            reaches
                .iter_mut()
                .zip(run)
                .for_each(|(reach, site)| *reach = gaps.reach(bodies.radii(site)));
        }
        slot += run.len();
    }
    for (gap, &reach) in block.gaps.iter_mut().zip(&reaches[..sites.len()]) {
        *gap = reach;
        widest = if reach > widest { reach } else { widest };
    }
    widest
}

impl Site {
    /// The winding of a face is filled in later.
    #[inline(always)]
    pub(super) fn new(bodies: [u32; 2], kind: Kind, vertices: [u32; 4], triangle: u32) -> Self {
        let pair = Pair {
            kind,
            vertices,
            triangle,
            ranks: [0; 3],
        };
        Self { bodies, pair }
    }

    /// Two edges, each with its smaller vertex first, in either order.
    #[inline(always)]
    pub(super) fn of_edges([first, second]: [u32; 2], [a, b, c, d]: [u32; 4]) -> Self {
        let is_in_order = (first, a) < (second, c);
        let (bodies, vertices) = if is_in_order {
            ([first, second], [a, b, c, d])
        } else {
            ([second, first], [c, d, a, b])
        };
        Self::new(bodies, Kind::EdgeEdge, vertices, 0)
    }
}
