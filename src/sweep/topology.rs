//! A mesh's cells, and which cell tests each vertex and edge.

use super::combinations::{CELL_EDGES, Roles};
use crate::Error;
use crate::broad::Item;

/// A leaf of the tree: a triangle, a loose edge or a particle.
///
/// Each vertex and edge is owned by one cell that has it, so each pair is tested once.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    /// Ascending, the last repeated when there are fewer than three.
    pub(crate) vertices: [u32; 3],
    pub(super) roles: Roles,
}

impl Cell {
    pub(crate) fn distinct_vertices(&self) -> &[u32] {
        let [a, b, c] = self.vertices;
        &self.vertices[..1 + usize::from(a != b) + usize::from(b != c)]
    }
}

impl Item for Cell {
    #[inline(always)]
    fn points(&self) -> [u32; 3] {
        self.vertices
    }
}

#[derive(Clone)]
pub(crate) struct Topology {
    pub(crate) vertex_count: usize,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) edges: Vec<[u32; 2]>,
    /// The triangles in their order, then the loose edges, then the particles.
    pub(crate) cells: Vec<Cell>,
    /// Up to three neighbours of each vertex, padded with itself. Empty without loose edges.
    neighbours: Vec<[u32; 3]>,
}

impl Topology {
    pub(crate) fn new(
        vertex_count: usize,
        triangles: &[[u32; 3]],
        loose: &[[u32; 2]],
    ) -> Result<Self, Error> {
        let size = vertex_count.saturating_add(triangles.len() + loose.len());
        Error::check_parameter(
            size < 1 << 31,
            "the number of elements",
            size as f64,
            "below 2^31",
        )?;
        Error::check_elements("triangle", triangles, vertex_count)?;
        Error::check_elements("edge", loose, vertex_count)?;

        let mut corners = triangles.to_vec();
        corners
            .iter_mut()
            .for_each(|vertices| vertices.sort_unstable());
        // Each edge with the triangle and side that it comes from. Loose ones sort last.
        let sides = corners.iter().zip(0..).flat_map(|(vertices, triangle)| {
            [0, 1, 2].map(|side: u8| {
                (
                    CELL_EDGES[usize::from(side)].map(|i| vertices[i]),
                    triangle,
                    side,
                )
            })
        });
        let mut uses: Vec<([u32; 2], u32, u8)> = sides
            .chain(
                loose
                    .iter()
                    .map(|&[a, b]| ([a.min(b), a.max(b)], u32::MAX, 0)),
            )
            .collect();
        uses.sort_unstable_by_key(|&([a, b], triangle, _)| {
            (u64::from(a) << 32 | u64::from(b), triangle)
        });
        uses.dedup_by_key(|(edge, ..)| *edge);

        let mut owned_edges = vec![[false; 3]; corners.len()];
        for &([a, b], triangle, side) in &uses {
            match owned_edges.get_mut(triangle as usize) {
                Some(owned) => owned[usize::from(side)] = true,
                None => corners.push([a, b, b]),
            }
        }
        owned_edges.resize(corners.len(), [true, false, false]);

        let mut is_owned = vec![false; vertex_count];
        let mut cells = Vec::with_capacity(corners.len());
        for (index, (vertices, owned_edges)) in corners.into_iter().zip(owned_edges).enumerate() {
            let owned =
                vertices.map(|vertex| !core::mem::replace(&mut is_owned[vertex as usize], true));
            cells.push(Cell {
                vertices,
                roles: Roles::new(owned, owned_edges, index < triangles.len()),
            });
        }
        let has_loose_edges = cells.len() > triangles.len();
        let particle = Roles::new([true, false, false], [false; 3], false);
        let unused = is_owned.iter().zip(0..).filter(|(is_owned, _)| !**is_owned);
        cells.extend(unused.map(|(_, vertex)| Cell {
            vertices: [vertex; 3],
            roles: particle,
        }));

        let edges: Vec<_> = uses.into_iter().map(|(edge, ..)| edge).collect();
        let neighbours = if has_loose_edges {
            some_neighbours(vertex_count, &edges)
        } else {
            Vec::new()
        };
        Ok(Self {
            vertex_count,
            triangles: triangles.to_vec(),
            edges,
            cells,
            neighbours,
        })
    }

    /// Whether a vertex and a loose edge are a pair that no pair of edges covers.
    pub(crate) fn needs_vertex_edge_test(&self, vertex: u32, edge: &[u32]) -> bool {
        let leads_nowhere_else = |neighbour: &u32| *neighbour == vertex || edge.contains(neighbour);
        !edge.contains(&vertex)
            && self.neighbours[vertex as usize]
                .iter()
                .all(leads_nowhere_else)
    }
}

fn some_neighbours(vertex_count: usize, edges: &[[u32; 2]]) -> Vec<[u32; 3]> {
    let mut neighbours: Vec<_> = (0..vertex_count as u32).map(|vertex| [vertex; 3]).collect();
    for (from, to) in edges.iter().flat_map(|&[a, b]| [(a, b), (b, a)]) {
        if let Some(free) = neighbours[from as usize]
            .iter_mut()
            .find(|slot| **slot == from)
        {
            *free = to;
        }
    }
    neighbours
}
