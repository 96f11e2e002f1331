//! The groups of up to eight cells that make a leaf.

use super::cell::{Cell, Ownership};
use crate::broad::{Corners, WIDTH};
use crate::number::vector::per_axis;

/// A vertex with more triangles than this is a *hub*, such as the centre of a fan. The boxes of its
/// triangles all overlap there. So they get leaves of their own, and a query can skip all pairs of
/// those leaves at once when the hub's star is clear.
pub(super) const MOST_PLAIN_VALENCE: usize = 24;

/// The cells of one leaf, with an array for each field so that SIMD code can load it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cluster {
    pub(crate) corners: Corners,
    triangles: [u32; WIDTH],
    ownership: [Ownership; WIDTH],
    /// The hub that every cell has, or [`Tags::NO_HUB`](crate::broad::Tags::NO_HUB).
    pub(crate) hub: u32,
    /// The least and the greatest vertex.
    pub(super) range: [u32; 2],
    count: u8,
    /// The most vertices that one of the cells has.
    pub(super) most_vertices: u8,
}

impl Cluster {
    /// Holds `count` cells, from one to eight.
    pub(crate) fn new(count: usize, hub: u32, cell: impl Fn(usize) -> Cell) -> Self {
        let mut cluster = Self {
            hub,
            range: [u32::MAX, 0],
            count: count as u8,
            ..Self::default()
        };
        for lane in 0..WIDTH {
            let cell = cell(lane.min(count - 1));
            per_axis!(corner => cluster.corners[corner][lane] = cell.vertices[corner]);
            (cluster.triangles[lane], cluster.ownership[lane]) = (cell.triangle, cell.ownership);
            let ([least, greatest], size) = (cluster.range, cell.distinct_vertices().len() as u8);
            cluster.range = [least.min(cell.vertices[0]), greatest.max(cell.vertices[2])];
            cluster.most_vertices = cluster.most_vertices.max(size);
        }
        cluster
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.count.into()
    }

    #[inline(always)]
    pub(crate) fn cell(&self, lane: usize) -> Cell {
        let (lane, [a, b, c]) = (lane % WIDTH, &self.corners);
        Cell {
            vertices: [a[lane], b[lane], c[lane]],
            triangle: self.triangles[lane],
            ownership: self.ownership[lane],
        }
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell> + Clone {
        (0..self.len()).map(|lane| self.cell(lane))
    }

    /// False if the two surely share no vertex.
    #[inline(always)]
    pub(crate) fn may_join(&self, other: &Self) -> bool {
        (self.range[0] <= other.range[1]) & (other.range[0] <= self.range[1])
    }

    /// Every vertex, with repeats.
    #[inline(always)]
    pub(crate) fn vertices(&self) -> &[u32] {
        self.corners.as_flattened()
    }
}
