//! What a tree holds: triangles, loose edges and particles.

use super::combinations::Roles;

/// A triangle, a loose edge or a particle.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// Ascending, the last repeated when there are fewer than three.
    pub(super) vertices: [u32; 3],
    /// 0 unless it is one.
    pub(super) triangle: u32,
    pub(super) roles: Roles,
}

impl Cell {
    pub(super) fn loose(vertices: [u32; 3], roles: Roles) -> Self {
        Self {
            vertices,
            triangle: 0,
            roles,
        }
    }

    /// A cell that owns each of its vertices and edges.
    pub(super) fn owning_all(vertices: [u32; 3], triangle: u32) -> Self {
        let mut cell = Self {
            vertices,
            triangle,
            roles: Roles::PARTICLE,
        };
        let count = cell.distinct_vertices().len();
        cell.roles = [Roles::PARTICLE, Roles::LOOSE_EDGE, Roles::TRIANGLE][count - 1];
        (0..count).for_each(|index| cell.roles.claim_vertex(index));
        (0..count * (count - 1) / 2).for_each(|index| cell.roles.claim_edge(index));
        cell
    }

    pub(super) fn owned_vertices(&self) -> impl Iterator<Item = u32> {
        let owned = (0..3).filter(|&index| self.roles.owns_vertex(index));
        owned.map(|index| self.vertices[index])
    }

    #[inline(always)]
    pub(super) fn distinct_vertices(&self) -> &[u32] {
        let [a, b, c] = self.vertices;
        &self.vertices[..1 + usize::from(a != b) + usize::from(b != c)]
    }
}
