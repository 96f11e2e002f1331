//! From pairs of cells to the pairs of primitives that they own, and through culling.

use super::bodies::Bodies;
use super::cell::Cell;
use super::combinations::{self, DISJOINT, LOOSE, MEMBERS, WITH_FACE};
use super::impact::{Pair, Site};
use super::leaves::Leaves;
use super::rules::{Gaps, Rules};
use crate::Kind;
use crate::course::Course;
use crate::pair::{Block, Culled, cull_step};
use crate::polygon::MovingPair;
use crate::simd::{best_level, set_bits};

/// A pair that culling has left and that the rules want.
pub(crate) struct Survivor<'a> {
    pub(super) site: &'a Site,
    /// Where there is a `curved` course, these are only its rounded chords.
    pub(super) moving: MovingPair<'a>,
    pub(super) curved: Option<&'a Course<'a>>,
    pub(super) culled: Culled,
    /// The distance at which it counts.
    pub(super) reach: f64,
}

impl<'a> Survivor<'a> {
    #[inline(always)]
    pub(super) fn course(&self) -> Course<'a> {
        self.curved
            .map_or(Course::straight(self.moving), |course| *course)
    }
}

/// Sites that wait for culling, in a queue for each kind.
#[derive(Clone, Default)]
pub(super) struct Candidates {
    queues: [Vec<Site>; 4],
    /// Those that do not move on straight lines.
    curved: Vec<Site>,
}

impl Candidates {
    #[inline(always)]
    pub(super) fn push(&mut self, site: Site) {
        self.queues[site.pair.kind as usize].push(site);
    }

    pub(super) fn add(&mut self, bodies: &Bodies, leaves: &Leaves) {
        for (owners, cell_pairs) in leaves.cell_pairs(bodies) {
            let is_straight = bodies.is_straight(owners);
            for [first, second] in cell_pairs {
                match is_straight {
                    true => self.add_cells(bodies, owners, &first, &second),
                    false => self.add_curved(bodies, owners, [&first, &second]),
                }
            }
        }
    }

    /// [`add_cells`](Self::add_cells) for bodies of any kind. A half-space meets vertices alone.
    #[inline(never)]
    pub(super) fn add_curved(&mut self, bodies: &Bodies, owners: [u32; 2], cells: [&Cell; 2]) {
        match owners.map(|body| bodies[body].half_space.is_some()) {
            [false, false] => {
                let lengths = self.queues.each_ref().map(Vec::len);
                self.add_cells(bodies, owners, cells[0], cells[1]);
                for (queue, length) in self.queues.iter_mut().zip(lengths) {
                    self.curved.extend(queue.drain(length..));
                }
            }
            [false, true] => self.curved.extend(
                cells[0]
                    .owned_vertices()
                    .map(|vertex| Site::of_half_space(owners, vertex)),
            ),
            [true, false] => self.add_curved(bodies, [owners[1], owners[0]], [cells[1], cells[0]]),
            [true, true] => {}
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
        if owned & LOOSE != 0 && bodies[owners[0]].part().topology.is_planar {
            owned = LOOSE;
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
        [self.queues.concat(), self.curved].concat()
    }

    /// The pairs of a loose cell's own vertices with another loose cell.
    fn add_loose(&mut self, bodies: &Bodies, owners: [u32; 2], cell: &Cell, other: &Cell) {
        let (own, topology) = (cell.distinct_vertices(), &bodies[owners[0]].part().topology);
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
            self.push(Site::new(owners, kind, [vertex, b, c, d], 0));
        }
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&Site) -> bool) {
        self.queues.iter_mut().for_each(|queue| queue.retain(&keep));
        self.curved.retain(&keep);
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
                        curved: None,
                        culled,
                        reach,
                    });
                }
            }
        }
        self.queues.iter_mut().for_each(Vec::clear);
        for mut site in self
            .curved
            .drain(..)
            .filter(|site| bodies.allows(rules, site))
        {
            let reach = rules.gaps.reach(bodies.radii(&site));
            bodies.wind(&mut site);
            bodies.with_course(&site, |course| {
                if course.may_come_within(reach) && rules.filter.is_none_or(|filter| filter(site)) {
                    let moving = MovingPair {
                        kind: site.pair.kind,
                        tracks: &bodies.tracks(&site),
                    };
                    survive(&Survivor {
                        site: &site,
                        moving,
                        curved: Some(course),
                        culled: Culled::Open,
                        reach,
                    });
                }
            });
        }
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

    /// A vertex of the first body, and the point that stands for the second.
    pub(crate) fn of_half_space(bodies: [u32; 2], vertex: u32) -> Self {
        Self::new(bodies, Kind::VertexVertex, [vertex, 0, 0, 0], 0)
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
