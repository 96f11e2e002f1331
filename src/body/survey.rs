//! Finds how triangles join: who owns each vertex and edge, and which triangles are adjacent.
//!
//! The loops run over all triangles or edges at once, and not vertex by vertex. Their lengths and
//! branches are then ones that the CPU can predict.

use std::hint::select_unpredictable;

use super::cell::{CELL_EDGES, Cell, Ownership};
use super::lists::Lists;
use crate::array::Each;

/// Stands for no triangle or no vertex.
pub(super) const NONE: u32 = u32::MAX;

/// A triangle and its neighbours, in half a cache line.
#[derive(Clone, Copy)]
pub(super) struct Face {
    /// A vertex or an edge is owned by the first triangle that has it.
    pub(super) cell: Cell,
    /// For each of its [`CELL_EDGES`], the next triangle that has it, or else the one before, or [`NONE`].
    pub(super) across: [u32; 3],
}

pub(super) struct Survey {
    pub(super) faces: Vec<Face>,
    /// For each vertex, how many triangles have it.
    pub(super) valences: Vec<u32>,
    /// The edges that more than two triangles have, with repeats.
    pub(super) crowded_edges: Vec<[u32; 2]>,
    /// See [`Topology`](super::Topology).
    pub(super) loose_edges: Vec<[u32; 2]>,
}

/// One of a triangle's [`CELL_EDGES`], in 33 bits, and one of its ends above those.
#[derive(Clone, Copy, Default)]
struct HalfEdge(u64);

impl HalfEdge {
    const END: u32 = 33;

    fn new(triangle: usize, edge: usize, end: u32) -> Self {
        Self(u64::from(end) << Self::END | (triangle as u64) << 2 | edge as u64)
    }

    fn triangle(self) -> u32 {
        (self.0 >> 2) as u32 & (u32::MAX >> 1)
    }

    fn edge(self) -> usize {
        (self.0 as usize & 3).min(2)
    }

    fn end(self) -> u32 {
        (self.0 >> Self::END) as u32
    }
}

impl Survey {
    pub(super) fn new(vertex_count: usize, triangles: &[[u32; 3]], edges: &[[u32; 2]]) -> Self {
        let mut valences = vec![0; vertex_count];
        let face = |(&[a, b, c], triangle): (&[u32; 3], u32)| {
            let vertices = [
                a.min(b).min(c),
                a.min(b).max(a.max(b).min(c)),
                a.max(b).max(c),
            ];
            let mut ownership = Ownership::TRIANGLE;
            for (corner, vertex) in vertices.into_iter().enumerate() {
                ownership.claim_vertex(corner, valences[vertex as usize] == 0);
                valences[vertex as usize] += 1;
            }
            Face {
                cell: Cell {
                    vertices,
                    triangle,
                    ownership,
                },
                across: [NONE; 3],
            }
        };
        let mut survey = Self {
            faces: triangles.iter().zip(0..).map(face).collect(),
            valences,
            crowded_edges: Vec::new(),
            loose_edges: Vec::new(),
        };
        // Each is listed under its smaller end, and holds its larger one.
        let half_edges = Lists::of_each(vertex_count, &survey.faces, |triangle, face| {
            [0, 1, 2].each(|edge| {
                let [a, b] = CELL_EDGES[edge].each(|corner| face.cell.vertices[corner]);
                (a, HalfEdge::new(triangle, edge, b))
            })
        });
        survey.join(half_edges.items());
        survey.find_loose_edges(&half_edges, edges);
        survey
    }

    /// Links the triangles on each edge, and gives it an owner.
    fn join(&mut self, half_edges: &[HalfEdge]) {
        // For each vertex, the latest half-edge of which it is the larger end. It holds the smaller one.
        let (mut latest, faces) = (
            vec![HalfEdge(u64::MAX); self.valences.len()],
            &mut self.faces[..],
        );
        for &own in half_edges {
            let (triangle, edge) = (own.triangle(), own.edge());
            let cell = &mut faces[triangle as usize].cell;
            let [a, b] = [cell.vertices[edge & 1], own.end()];
            let before = core::mem::replace(
                &mut latest[b as usize],
                HalfEdge::new(triangle as usize, edge, a),
            );
            let is_first = before.end() != a;
            cell.ownership.claim_edge(edge, is_first);
            // The first on an edge is linked to itself, and that link is then replaced with `NONE`.
            let twin = select_unpredictable(is_first, own, before);
            if core::mem::replace(
                &mut faces[twin.triangle() as usize].across[twin.edge()],
                triangle,
            ) != NONE
            {
                self.crowded_edges.push([a, b]);
            }
            faces[triangle as usize].across[edge] =
                select_unpredictable(is_first, NONE, twin.triangle());
        }
    }

    /// Lists those of some edges that no triangle has.
    fn find_loose_edges(&mut self, half_edges: &Lists<HalfEdge>, edges: &[[u32; 2]]) {
        let mut edges = Vec::from_iter(edges.iter().map(|&[a, b]| [a.min(b), a.max(b)]));
        edges.sort_unstable();
        edges.dedup();
        // For each vertex, whether the present one is joined to it by a triangle.
        let mut is_joined = vec![false; self.valences.len()];
        for edges in edges.chunk_by(|one, other| one[0] == other[0]) {
            let ends = half_edges
                .get(edges[0][0])
                .iter()
                .map(|own| own.end() as usize);
            ends.clone().for_each(|end| is_joined[end] = true);
            self.loose_edges
                .extend(edges.iter().filter(|edge| !is_joined[edge[1] as usize]));
            ends.for_each(|end| is_joined[end] = false);
        }
    }
}
