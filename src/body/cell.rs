//! Cells: the triangles, loose edges and particles that a body's tree holds.
//!
//! A *loose* edge is one that no triangle has, such as a segment of a rope. A *particle* is a
//! vertex that nothing uses.

use core::fmt;

use crate::broad::Parts;

/// A triangle, a loose edge or a particle.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    /// In ascending order. An edge repeats its second vertex, and a particle its only one.
    pub(crate) vertices: [u32; 3],
    /// The index of the triangle in its body, or 0 for an edge or a particle.
    pub(crate) triangle: u32,
    pub(crate) ownership: Ownership,
}

impl Cell {
    pub(super) fn loose(vertices: [u32; 3], ownership: Ownership) -> Self {
        Self {
            vertices,
            triangle: 0,
            ownership,
        }
    }

    /// A cell that owns each of its vertices and edges.
    pub(crate) fn owning_all(vertices: [u32; 3], triangle: u32) -> Self {
        let mut cell = Self {
            vertices,
            triangle,
            ownership: Ownership::PARTICLE,
        };
        let count = cell.distinct_vertices().len();
        cell.ownership = [
            Ownership::PARTICLE,
            Ownership::LOOSE_EDGE,
            Ownership::TRIANGLE,
        ][count - 1];
        (0..count).for_each(|index| cell.ownership.claim_vertex(index, true));
        (0..count * (count - 1) / 2).for_each(|index| cell.ownership.claim_edge(index, true));
        cell
    }

    /// The same cell, owning no vertex or edge but these.
    #[inline(always)]
    pub(crate) fn within(mut self, parts: Parts) -> Self {
        self.ownership.0 &= parts | Ownership::TRIANGLE.0;
        self
    }

    pub(crate) fn owned_vertices(&self) -> impl Iterator<Item = u32> {
        let owned = (0..3).filter(|&index| self.ownership.owns_vertex(index));
        owned.map(|index| self.vertices[index])
    }

    #[inline(always)]
    pub(crate) fn distinct_vertices(&self) -> &[u32] {
        let [a, b, c] = self.vertices;
        &self.vertices[..1 + usize::from(a != b) + usize::from(b != c)]
    }

    pub(crate) fn element(&self) -> Element {
        match *self.distinct_vertices() {
            [vertex] => Element::Vertex(vertex),
            [a, b] => Element::Edge([a, b]),
            _ => Element::Triangle(self.triangle),
        }
    }
}

/// A cell's three edges, each as two indices into its vertices.
pub(crate) const CELL_EDGES: [[usize; 2]; 3] = [[0, 1], [1, 2], [0, 2]];

/// What a cell is, and which of its vertices and edges it owns. Each vertex and edge is owned by one
/// cell that has it, so each pair is tested once.
///
/// ```text
/// bit   0 1 2          3 4 5         6
///       vertex 0 1 2   edge 0 1 2    the cell is a triangle
/// ```
#[derive(Clone, Copy, Default)]
pub(crate) struct Ownership(pub(crate) u8);

impl Ownership {
    /// The bit of the first edge, and that of the face.
    pub(crate) const EDGES: usize = 3;
    pub(crate) const FACE: usize = 6;

    pub(super) const TRIANGLE: Self = Self(1 << Self::FACE);
    pub(super) const LOOSE_EDGE: Self = Self(1 << Self::EDGES);
    pub(super) const PARTICLE: Self = Self(1);

    pub(super) fn claim_vertex(&mut self, index: usize, is_unclaimed: bool) {
        self.0 |= u8::from(is_unclaimed) << index;
    }

    /// The index is into [`CELL_EDGES`].
    pub(super) fn claim_edge(&mut self, index: usize, is_unclaimed: bool) {
        self.0 |= u8::from(is_unclaimed) << (Self::EDGES + index);
    }

    pub(super) const fn owns_vertex(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    pub(super) const fn owns_edge(self, index: usize) -> bool {
        self.0 >> (Self::EDGES + index) & 1 == 1
    }
}

/// A part of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Element {
    /// A triangle, by its index in [`Mesh::triangles`](crate::mesh::Mesh::triangles).
    Triangle(u32),
    /// An edge, by its vertices, the smaller first.
    Edge([u32; 2]),
    /// A vertex.
    Vertex(u32),
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Triangle(index) => write!(f, "triangle {index}"),
            Self::Edge([a, b]) => write!(f, "edge ({a}, {b})"),
            Self::Vertex(index) => write!(f, "vertex {index}"),
        }
    }
}
