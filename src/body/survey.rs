//! Finds how triangles join, in one walk round each vertex: who owns each vertex and edge, which
//! triangles are adjacent, and each vertex's ring.

use super::cell::{CELL_EDGES, Cell, Ownership};
use super::lists::Lists;
use crate::array::Each;

/// Stands for no triangle or no vertex.
pub(super) const NONE: u32 = u32::MAX;

pub(crate) struct Survey {
    /// One for each triangle. A vertex or an edge is owned by the first triangle that has it.
    pub(crate) cells: Vec<Cell>,
    /// For each of a triangle's [`CELL_EDGES`], another triangle that has it, or [`NONE`].
    pub(super) across: Vec<[u32; 3]>,
    /// See [`Topology`](super::Topology) for these two.
    pub(super) rings: Lists<u32>,
    pub(super) loose_edges: Vec<[u32; 2]>,
    incident: Lists<u32>,
}

/// What the walk has learnt about the edge from the present vertex, the centre, to another.
#[derive(Clone, Copy)]
struct Spoke {
    /// The centre that this entry was written for. Entries are not cleared between centres.
    centre: u32,
    triangle_count: u32,
    /// The latest triangle that has the edge, and which of its edges it is.
    triangle: u32,
    edge: u32,
    /// The third vertices of its first two triangles.
    beside: [u32; 2],
}

impl Survey {
    pub(super) fn incident(vertex_count: usize, triangles: &[[u32; 3]]) -> Lists<u32> {
        let corners = triangles.as_flattened().iter().enumerate();
        Lists::of(
            vertex_count,
            corners.map(|(corner, &vertex)| (vertex, (corner / 3) as u32)),
        )
    }

    pub(crate) fn new(vertex_count: usize, triangles: &[[u32; 3]], edges: &[[u32; 2]]) -> Self {
        let mut edges: Vec<_> = edges.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
        edges.sort_unstable();
        edges.dedup();
        let cell = |(&[a, b, c], triangle): (&[u32; 3], u32)| Cell {
            vertices: [
                a.min(b).min(c),
                a.min(b).max(a.max(b).min(c)),
                a.max(b).max(c),
            ],
            triangle,
            ownership: Ownership::TRIANGLE,
        };
        let mut survey = Self {
            cells: triangles.iter().zip(0..).map(cell).collect(),
            across: vec![[NONE; 3]; triangles.len()],
            rings: Lists::with_capacity(vertex_count, 3 * triangles.len() + vertex_count / 4),
            loose_edges: Vec::new(),
            incident: Self::incident(vertex_count, triangles),
        };
        let unseen = Spoke {
            centre: NONE,
            triangle_count: 0,
            triangle: NONE,
            edge: 0,
            beside: [NONE; 2],
        };
        let mut spokes = vec![unseen; vertex_count];
        let mut has_loose_edge = vec![false; vertex_count];
        let (mut edges, mut ring) = (edges.into_iter().peekable(), Vec::new());
        for centre in 0..vertex_count as u32 {
            let first_spoke = survey.walk(centre, &mut spokes);
            while let Some([_, end]) = edges.next_if(|edge| edge[0] == centre) {
                if spokes[end as usize].centre != centre {
                    survey.loose_edges.push([centre, end]);
                    has_loose_edge[centre as usize] = true;
                    has_loose_edge[end as usize] = true;
                }
            }
            ring.clear();
            if let Some(first_spoke) = first_spoke.filter(|_| !has_loose_edge[centre as usize]) {
                trace_ring(
                    centre,
                    first_spoke,
                    survey.valence(centre),
                    &spokes,
                    &mut ring,
                );
            }
            survey.rings.push(&ring);
        }
        survey
    }

    /// How many triangles have a vertex.
    pub(super) fn valence(&self, vertex: u32) -> usize {
        self.incident.get(vertex).len()
    }

    /// Fills in the spokes of a vertex, and gives an owner to the edges of which it is the smaller
    /// end. Returns the spoke at which its ring must start, or `None` if the vertex has no triangle
    /// or has an edge with more than two.
    fn walk(&mut self, centre: u32, spokes: &mut [Spoke]) -> Option<u32> {
        /// For each corner of a cell, the other two, and the edges that lead to them.
        const OTHERS: [[usize; 2]; 3] = [[1, 2], [0, 2], [0, 1]];
        const EDGES: [[usize; 2]; 3] = [[0, 2], [0, 1], [2, 1]];
        const _: () = assert!(CELL_EDGES[1][0] == 1 && CELL_EDGES[2][0] == 0);

        let triangles = self.incident.get(centre);
        let (mut is_manifold, mut unpaired) = (true, 0_i64);
        let mut any_spoke = None;
        for (index, &triangle) in triangles.iter().enumerate() {
            let cell = &mut self.cells[triangle as usize];
            let corner =
                usize::from(cell.vertices[0] != centre) + usize::from(cell.vertices[2] == centre);
            if index == 0 {
                cell.ownership.claim_vertex(corner);
            }
            let ends = OTHERS[corner].each(|other| cell.vertices[other]);
            any_spoke = Some(ends[0]);
            for (side, edge) in EDGES[corner].into_iter().enumerate() {
                let (spoke, third) = (&mut spokes[ends[side] as usize], ends[1 - side]);
                if spoke.centre != centre {
                    (spoke.centre, spoke.triangle_count, spoke.beside) = (centre, 1, [third, NONE]);
                    unpaired += 1;
                    if centre < ends[side] {
                        cell.ownership.claim_edge(edge);
                    }
                } else {
                    spoke.triangle_count += 1;
                    spoke.beside[1] = third;
                    unpaired -= 1;
                    is_manifold &= spoke.triangle_count == 2;
                    self.across[triangle as usize][edge] = spoke.triangle;
                    self.across[spoke.triangle as usize][spoke.edge as usize] = triangle;
                }
                (spoke.triangle, spoke.edge) = (triangle, edge as u32);
            }
        }
        if !is_manifold || unpaired == 0 {
            return any_spoke.filter(|_| is_manifold);
        }
        let mut ends = triangles
            .iter()
            .flat_map(|&triangle| self.cells[triangle as usize].vertices);
        ends.find(|&end| end != centre && spokes[end as usize].triangle_count == 1)
    }
}

/// Walks from spoke to spoke round the centre. The ring stays empty if the walk misses a triangle,
/// as it does where two fans meet at one vertex.
fn trace_ring(centre: u32, first: u32, valence: usize, spokes: &[Spoke], ring: &mut Vec<u32>) {
    let (mut previous, mut spoke) = (NONE, first);
    loop {
        ring.push(spoke);
        let [one, other] = spokes[spoke as usize].beside;
        (previous, spoke) = (spoke, if one == previous { other } else { one });
        if spoke == first || spoke == NONE {
            break;
        }
    }
    if ring.len() - usize::from(spoke == NONE) != valence {
        ring.clear();
    } else if spoke == NONE {
        ring.push(centre);
    }
}
