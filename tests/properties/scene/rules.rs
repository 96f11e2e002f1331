//! Which pairs collide and at what gap, as the documentation states it, by brute force.

use super::pair::{Pair, primitives};
use super::spec::{Role, Spec};
use crate::mesh::step::{Step, sorted};
use crate::oracle::{plane_separates, simplices_meet};
use crate::query::Query;
use crate::runner::Census;
use ccd::Kind;
use ccd::mesh::Element;
use ccd::scene::Groups;
use std::collections::BTreeSet;

/// The bodies of a scene, with their vertices numbered in one row.
pub struct Rules<'a> {
    specs: &'a [Option<Spec>],
    joined: Step,
    /// For each body, the numbers of its first vertex and its first triangle.
    firsts: Vec<[u32; 2]>,
    /// For each vertex, its body and the vertices that an edge joins it to.
    owners: Vec<u32>,
    adjacent: Vec<Vec<u32>>,
    pub has_filter: bool,
    /// The gap of a mesh query.
    pub added_gap: f64,
    /// Counts the pairs that each rule decides.
    pub census: &'a Census,
}

impl<'a> Rules<'a> {
    /// Each body is at its index.
    pub fn new(specs: &'a [Option<Spec>], census: &'a Census) -> Self {
        let (mut joined, mut firsts, mut owners) = (Step::default(), Vec::new(), Vec::new());
        for (body, spec) in (0..).zip(specs) {
            let first = joined.vertices().end;
            firsts.push([first, joined.triangles.len() as u32]);
            let Some(Spec { step, .. }) = spec else {
                continue;
            };
            joined
                .triangles
                .extend(step.triangles.iter().map(|face| face.map(|v| first + v)));
            joined
                .edges
                .extend(step.edges.iter().map(|edge| edge.map(|v| first + v)));
            joined
                .obstacles
                .extend(step.obstacles.iter().map(|v| first + v));
            joined.start.extend(&step.start);
            joined.end.extend(&step.end);
            owners.resize(joined.start.len(), body);
        }
        let mut adjacent = vec![Vec::new(); owners.len()];
        for [a, b] in joined.all_edges() {
            adjacent[a as usize].push(b);
            adjacent[b as usize].push(a);
        }
        Self {
            specs,
            joined,
            firsts,
            owners,
            adjacent,
            has_filter: false,
            added_gap: 0.0,
            census,
        }
    }

    /// The pairs that come within their gap plus `margin`, with their times, in order.
    pub fn hits(&self, margin: f64) -> Vec<(Pair, f64)> {
        self.hits_in(&self.joined, margin)
    }

    /// The pairs that are within their gap plus `margin` at the start (0) or at the end (1).
    pub fn close_pairs(&self, frame: usize, margin: f64) -> Vec<Pair> {
        let hits = self.hits_in(&self.still(frame), margin);
        hits.into_iter().map(|(pair, _)| pair).collect()
    }

    /// The pair's motion, with the gap at which it collides.
    pub fn query(&self, pair: Pair) -> Query {
        let vertices = self.in_row(pair);
        let is_spared = self.are_neighbours(pair.kind, vertices);
        let gap = if is_spared {
            0.0
        } else {
            self.gap(pair.kind, vertices)
        };
        self.joined.query(pair.kind, vertices).with_gap(gap)
    }

    /// The vertices of each primitive, by their numbers in the row.
    pub fn primitives(&self, pair: Pair) -> [Vec<u32>; 2] {
        primitives(pair.kind, &self.in_row(pair)).map(<[u32]>::to_vec)
    }

    /// The vertices that paths of edges join to these.
    pub fn connected_to(&self, vertices: &[u32]) -> BTreeSet<u32> {
        let (mut reached, mut open) = (BTreeSet::new(), vertices.to_vec());
        while let Some(vertex) = open.pop() {
            if reached.insert(vertex) {
                open.extend(&self.adjacent[vertex as usize]);
            }
        }
        reached
    }

    /// The bodies and elements that intersect at the start, in order.
    pub fn intersections(&self) -> Vec<([u32; 2], [Element; 2])> {
        let still = self.still(0);
        let mut elements = still.elements();
        elements.retain(|(_, vertices)| !self.is_dropped(vertices[0]));
        elements.sort_by_key(|(element, vertices)| (self.owner(vertices), *element));
        let boxes = Vec::from_iter(elements.iter().map(|(_, vertices)| still.bounds(vertices)));
        let mut exempt = if self.has_filter {
            still.pairs(f64::INFINITY)
        } else {
            Vec::new()
        };
        exempt.retain(|&(kind, vertices)| !self.in_bodies(kind, vertices).passes_filter());
        let mut found = Vec::new();
        for (index, (first, a)) in elements.iter().enumerate() {
            for offset in boxes[index].near(&boxes[index + 1..], 0.0) {
                let (second, b) = &elements[index + 1 + offset];
                let is_theirs = |(kind, vertices): &(Kind, [u32; 4])| {
                    let holds =
                        |whole: &[u32], part: &[u32]| part.iter().all(|v| whole.contains(v));
                    let [p, q] = primitives(*kind, vertices);
                    (holds(a, p) && holds(b, q)) || (holds(a, q) && holds(b, p))
                };
                if self.are_tested([a, b])
                    && !still.are_all_obstacles(&[&a[..], b].concat())
                    && !plane_separates(a, b, &still.start)
                    && simplices_meet(a, b, &still.start)
                    && !exempt.iter().any(is_theirs)
                {
                    let bodies = [self.owner(a), self.owner(b)];
                    found.push((
                        bodies,
                        [self.own(*first, bodies[0]), self.own(*second, bodies[1])],
                    ));
                }
            }
        }
        found.sort_unstable();
        found
    }

    fn hits_in(&self, step: &Step, margin: f64) -> Vec<(Pair, f64)> {
        let radii = self.specs.iter().flatten().flat_map(|spec| &spec.radii);
        let thickest = radii.copied().fold(0.0, f64::max);
        let mut hits = Vec::new();
        for (kind, vertices) in step.pairs(2.0 * thickest + self.added_gap + margin) {
            let (query, reach) = (
                step.query(kind, vertices),
                self.gap(kind, vertices) + margin,
            );
            let Some(time) = query.with_gap(reach).time() else {
                continue;
            };
            let pair = self.in_bodies(kind, vertices);
            let is_dropped = vertices.iter().any(|&vertex| self.is_dropped(vertex));
            self.census
                .count("a dropped vertex comes close", is_dropped);
            if is_dropped || !self.are_tested(primitives(kind, &vertices)) {
                continue;
            }
            if self.has_filter && !pair.passes_filter() {
                continue;
            }
            let time = match self.are_neighbours(kind, vertices) {
                true => query.with_gap(0.0).time(),
                false => Some(time),
            };
            self.census.count("neighbours are spared", time.is_none());
            self.census
                .count("a vertex meets a rod", kind == Kind::VertexEdge);
            self.census
                .count("particles meet", kind == Kind::VertexVertex);
            hits.extend(time.map(|time| (pair, time)));
        }
        hits.sort_by_key(|(pair, _)| (sorted(pair.bodies), pair.kind, pair.vertices, pair.bodies));
        hits
    }

    fn are_tested(&self, primitives: [&[u32]; 2]) -> bool {
        let [a, b] = primitives.map(|vertices| self.locate(vertices[0]).0);
        let is_deformable = |spec: &Spec| spec.role == Role::Deformable;
        let (is_asked, [g, h]) = if std::ptr::eq(a, b) {
            let groups = primitives.map(|vertices| self.groups_of(vertices));
            (a.self_collision.unwrap_or(is_deformable(a)), groups)
        } else {
            let asks = |spec: &Spec| spec.obstacle_collision.unwrap_or(is_deformable(spec));
            (asks(a) || asks(b), [a.groups, b.groups])
        };
        let groups_agree = g.membership() & h.filter() != 0 && h.membership() & g.filter() != 0;
        self.census
            .count("groups disagree", is_asked && !groups_agree);
        is_asked && groups_agree
    }

    fn groups_of(&self, vertices: &[u32]) -> Groups {
        vertices.iter().fold(Groups::new(0, 0), |all, &vertex| {
            let (spec, index) = self.locate(vertex);
            let own = spec.vertex_groups.get(index).unwrap_or(&Groups::ALL);
            Groups::new(
                all.membership() | own.membership(),
                all.filter() | own.filter(),
            )
        })
    }

    fn gap(&self, kind: Kind, vertices: [u32; 4]) -> f64 {
        let [first, second] = primitives(kind, &vertices).map(|vertices| {
            let located = vertices.iter().map(|&vertex| self.locate(vertex));
            located
                .map(|(spec, index)| spec.radii[index])
                .fold(0.0, f64::max)
        });
        first + second + self.added_gap
    }

    fn are_neighbours(&self, kind: Kind, vertices: [u32; 4]) -> bool {
        let ([first, second], gap) = (primitives(kind, &vertices), self.gap(kind, vertices));
        let Some(rest) = &self.locate(first[0]).0.rest else {
            return false;
        };
        if self.owner(first) != self.owner(second) || gap == 0.0 {
            return false;
        }
        let at_rest = |vertex: u32| rest[self.locate(vertex).1];
        let around = |&vertex: &u32| &self.adjacent[vertex as usize];

        // Follows every path that is short enough, unless a shorter one has got as far.
        let mut open = Vec::from_iter(first.iter().map(|&vertex| (vertex, 0.0)));
        let mut reached: Vec<(u32, f64)> = Vec::new();
        while let Some((vertex, length)) = open.pop() {
            if length > 2.0 * gap || reached.iter().any(|&(v, l)| v == vertex && l <= length) {
                continue;
            }
            if second.contains(&vertex) {
                return true;
            }
            reached.push((vertex, length));
            open.extend(around(&vertex).iter().map(|&next| {
                let [x, y, z] = [0, 1, 2].map(|k| at_rest(vertex)[k] - at_rest(next)[k]);
                (next, length + libm::hypot(libm::hypot(x, y), z))
            }));
        }

        let one_away = || first.iter().flat_map(around);
        let mut two_away = one_away().chain(one_away().flat_map(around));
        let (start, end) = (vertices.map(at_rest), vertices.map(at_rest));
        let rests_close = two_away.any(|vertex| second.contains(vertex))
            && Query {
                kind,
                start,
                end,
                gap,
            }
            .time()
            .is_some();
        self.census
            .count("neighbours by resting close", rests_close);
        rests_close
    }

    fn is_dropped(&self, vertex: u32) -> bool {
        let (spec, index) = self.locate(vertex);
        self.adjacent[vertex as usize].is_empty() && spec.dropped.contains(&(index as u32))
    }

    fn still(&self, frame: usize) -> Step {
        let positions = [&self.joined.start, &self.joined.end][frame];
        Step {
            start: positions.clone(),
            end: positions.clone(),
            ..self.joined.clone()
        }
    }

    fn owner(&self, vertices: &[u32]) -> u32 {
        self.owners[vertices[0] as usize]
    }

    /// A vertex's body, and its index there.
    fn locate(&self, vertex: u32) -> (&Spec, usize) {
        let body = self.owners[vertex as usize] as usize;
        (
            self.specs[body].as_ref().unwrap(),
            (vertex - self.firsts[body][0]) as usize,
        )
    }

    fn in_bodies(&self, kind: Kind, vertices: [u32; 4]) -> Pair {
        let bodies = primitives(kind, &vertices).map(|vertices| self.owner(vertices));
        Pair {
            bodies,
            kind,
            vertices: vertices.map(|vertex| self.locate(vertex).1 as u32),
        }
    }

    fn in_row(
        &self,
        Pair {
            bodies,
            kind,
            vertices,
        }: Pair,
    ) -> [u32; 4] {
        let first_count = primitives(kind, &vertices)[0].len();
        let body = |point: usize| bodies[usize::from(point >= first_count)] as usize;
        [0, 1, 2, 3].map(|point| vertices[point] + self.firsts[body(point)][0])
    }

    /// An element by its indices in its own body.
    fn own(&self, element: Element, body: u32) -> Element {
        let [first_vertex, first_triangle] = self.firsts[body as usize];
        match element {
            Element::Triangle(index) => Element::Triangle(index - first_triangle),
            Element::Edge(ends) => Element::Edge(ends.map(|end| end - first_vertex)),
            Element::Vertex(vertex) => Element::Vertex(vertex - first_vertex),
            _ => unreachable!(),
        }
    }
}
