//! A body's connectivity, in the forms that queries read. It is built once.

use std::sync::OnceLock;

use super::cell::{CELL_EDGES, Cell, Element, Ownership};
use super::cluster::Cluster;
use super::lists::Lists;
use super::patches::patches;
use super::rings::rings;
use super::survey::Survey;
use crate::Error;
use crate::array::Each;

#[derive(Clone)]
pub(crate) struct Topology {
    pub(crate) vertex_count: usize,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// The edges that no triangle has, each once, with the smaller vertex first and in order.
    pub(super) loose_edges: Vec<[u32; 2]>,
    /// The mesh is two-dimensional. Its pairs are then vertices and edges, and never two edges.
    pub(crate) is_planar: bool,
    /// The cells of each leaf of the tree. The first `patch_count` are patches of connected
    /// triangles, which never change. The rest are groups of scattered cells.
    pub(crate) clusters: Vec<Cluster>,
    pub(super) patch_count: usize,
    /// The cells that are in no patch: loose edges, particles and lone triangles. They are grouped
    /// by position, and grouped again when they have drifted apart.
    pub(super) scattered: Vec<Cell>,
    /// For each vertex, its neighbours in order round it. On a boundary the ring is open, which is
    /// marked by the vertex itself as the last entry. The ring is empty if the vertex's cells are
    /// not a single fan of triangles.
    pub(super) rings: Lists<u32>,
    edges: OnceLock<Vec<[u32; 2]>>,
    adjacent: OnceLock<Lists<u32>>,
    incident: OnceLock<Lists<u32>>,
}

impl Topology {
    /// Each vertex that nothing uses is a particle.
    pub(crate) fn new(
        vertex_count: usize,
        triangles: &[[u32; 3]],
        edges: &[[u32; 2]],
    ) -> Result<Self, Error> {
        let size = vertex_count.saturating_add(triangles.len() + edges.len());
        Error::check_parameter(
            size < 1 << 31,
            "the number of elements",
            size as f64,
            "below 2^31",
        )?;
        Error::check_elements("triangle", triangles, vertex_count)?;
        Error::check_elements("edge", edges, vertex_count)?;

        let survey = Survey::new(vertex_count, triangles, edges);
        let rings = rings(&survey);
        let (clusters, mut scattered) = patches(&survey);
        let mut is_owned = Vec::from_iter(survey.valences.iter().map(|&valence| valence > 0));
        for &[a, b] in &survey.loose_edges {
            let mut ownership = Ownership::LOOSE_EDGE;
            for (index, vertex) in [a, b].into_iter().enumerate() {
                ownership.claim_vertex(
                    index,
                    !core::mem::replace(&mut is_owned[vertex as usize], true),
                );
            }
            scattered.push(Cell::loose([a, b, b], ownership));
        }
        let unused = (0..vertex_count as u32).filter(|&vertex| !is_owned[vertex as usize]);
        scattered.extend(unused.map(|vertex| Cell::loose([vertex; 3], Ownership::PARTICLE)));
        let topology = Self {
            vertex_count,
            triangles: triangles.to_vec(),
            loose_edges: survey.loose_edges,
            is_planar: false,
            patch_count: clusters.len(),
            clusters,
            scattered,
            rings,
            edges: OnceLock::new(),
            adjacent: OnceLock::new(),
            incident: OnceLock::new(),
        };
        // Queries on loose edges read this table. Building it now keeps their threads from waiting.
        if !topology.loose_edges.is_empty() {
            topology.adjacent();
        }
        Ok(topology)
    }

    /// Every edge once, with its smaller vertex first and in order.
    pub(crate) fn edges(&self) -> &[[u32; 2]] {
        self.edges.get_or_init(|| {
            let patches = self.clusters[..self.patch_count]
                .iter()
                .flat_map(Cluster::cells);
            let mut edges = Vec::new();
            for cell in patches.chain(self.scattered.iter().copied()) {
                let owned = (0..3).filter(|&edge| cell.ownership.owns_edge(edge));
                edges.extend(
                    owned.map(|edge| CELL_EDGES[edge].each(|corner| cell.vertices[corner])),
                );
            }
            edges.sort_unstable();
            edges
        })
    }

    /// The vertices that an edge joins to each vertex, in order.
    pub(crate) fn adjacent(&self) -> &Lists<u32> {
        self.adjacent.get_or_init(|| {
            let ends = self.edges().iter().flat_map(|&[a, b]| [(a, b), (b, a)]);
            Lists::of(self.vertex_count, ends)
        })
    }

    /// Builds the tables that contacts need, which are otherwise built when they are first used.
    pub(crate) fn prepare_for_contacts(&self) {
        self.adjacent();
        self.incident();
    }

    /// Whether one or two edges join two vertices.
    pub(crate) fn are_within_two_edges(&self, a: u32, b: u32) -> bool {
        let (of_a, of_b) = (self.adjacent().get(a), self.adjacent().get(b));
        let (few, many) = if of_a.len() <= of_b.len() {
            (of_a, of_b)
        } else {
            (of_b, of_a)
        };
        of_a.binary_search(&b).is_ok()
            || few
                .iter()
                .any(|between| many.binary_search(between).is_ok())
    }

    /// The triangles of each vertex, in order.
    pub(crate) fn incident(&self) -> &Lists<u32> {
        self.incident.get_or_init(|| {
            Lists::of_each(self.vertex_count, &self.triangles, |triangle, vertices| {
                vertices.each(|vertex| (vertex, triangle as u32))
            })
        })
    }

    /// Whether the body may have a loose edge or a particle.
    pub(crate) fn has_scattered(&self) -> bool {
        !self.scattered.is_empty()
    }

    /// Whether every edge is a triangle's.
    #[inline(always)]
    pub(crate) fn has_only_triangles(&self) -> bool {
        self.loose_edges.is_empty()
    }

    /// Whether a primitive is a particle or a loose edge.
    #[inline]
    pub(crate) fn is_loose(&self, vertices: &[u32]) -> bool {
        match *vertices {
            [vertex] => self.adjacent().get(vertex).is_empty(),
            [a, b] => !self.has_only_triangles() && self.faces_on([a, b]).next().is_none(),
            _ => false,
        }
    }

    /// The triangles on an edge, each with its third vertex.
    #[inline(always)]
    pub(crate) fn faces_on(&self, [a, b]: [u32; 2]) -> impl Iterator<Item = (u32, u32)> {
        let (few, many) = (self.incident().get(a), self.incident().get(b));
        let few = if few.len() <= many.len() { few } else { many };
        few.iter().filter_map(move |&triangle| {
            let [x, y, z] = self.triangles[triangle as usize];
            let has = |vertex: u32| (x == vertex) | (y == vertex) | (z == vertex);
            (has(a) & has(b)).then_some((triangle, x ^ y ^ z ^ a ^ b))
        })
    }

    /// The edges that have one triangle.
    pub(crate) fn boundary(&self) -> impl Iterator<Item = [u32; 2]> {
        let edges = self.edges().iter().copied();
        edges.filter(|&edge| self.faces_on(edge).take(2).count() == 1)
    }

    /// The triangles that share an edge with a triangle, each with 1 if the two are wound alike and −1 if not. Of
    /// those on one edge it gives a few, so that a book of many pages costs no more than its pages.
    pub(crate) fn triangles_beside(&self, triangle: u32) -> impl Iterator<Item = (u32, f64)> {
        let [a, b, c] = self.triangles[triangle as usize];
        [[a, b], [b, c], [c, a]].into_iter().flat_map(move |edge| {
            let others = self
                .faces_on(edge)
                .filter(move |&(other, _)| other != triangle);
            others.take(3).map(move |(other, _)| {
                let [x, y, z] = self.triangles[other as usize];
                let runs_alike = [[x, y], [y, z], [z, x]].contains(&edge);
                (other, if runs_alike { -1.0 } else { 1.0 })
            })
        })
    }

    /// The vertices of an element, the last repeated if there are fewer than three.
    pub(crate) fn corners(&self, element: Element) -> [u32; 3] {
        match element {
            Element::Triangle(index) => self.triangles[index as usize],
            Element::Edge([a, b]) => [a, b, b],
            Element::Vertex(vertex) => [vertex; 3],
        }
    }

    /// Whether a vertex that is in no triangle needs a test of its own against a loose edge.
    ///
    /// Usually the edge-edge test of one of the vertex's own edges covers it. That fails when the
    /// vertex has no edge, or when each of its edges shares a vertex with the other edge.
    pub(crate) fn needs_vertex_edge_test(&self, vertex: u32, edge: &[u32]) -> bool {
        let others = self.adjacent().get(vertex);
        !edge.contains(&vertex)
            && (self.is_planar || others.iter().all(|other| edge.contains(other)))
    }
}
