//! The self-intersections of one frame.

use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fearless_simd::dispatch;

use super::Mesh;
use crate::broad::{Horizon, Tasks};
use crate::simd::best_level;
use crate::simplex::{are_separate, simplices_intersect};
use crate::sweep::{Cell, any_flagged, gather};
use crate::{Error, Point, Scalar};

/// A part of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Element {
    /// A triangle, by its index in [`Mesh::triangles`].
    Triangle(u32),
    /// A loose edge, by its vertices, the smaller first.
    Edge([u32; 2]),
    /// A particle.
    Vertex(u32),
}

/// Two elements that have a point in common, other than in the vertices and edges that they share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Intersection([Element; 2]);

impl Intersection {
    /// The elements, the smaller first.
    pub fn elements(&self) -> [Element; 2] {
        self.0
    }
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

impl fmt::Display for Intersection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} and {}", self.0[0], self.0[1])
    }
}

impl Mesh {
    /// The exact self-intersections of one frame, in order. Touching counts, and so do coplanar
    /// overlap, neighbours folded flat onto each other, and a triangle that is listed twice.
    /// Obstacles are not tested against each other.
    ///
    /// ```
    /// let folded = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    /// let mut mesh = ccd::mesh::Mesh::new(4, &[[0, 1, 2], [1, 0, 3]])?;
    /// assert_eq!(mesh.intersections(&folded)?[0].to_string(), "triangle 0 and triangle 1");
    /// # Ok::<(), ccd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See the [module](super#errors).
    pub fn intersections<T: Scalar, P: Point<T>>(
        &mut self,
        positions: &[P],
    ) -> Result<Vec<Intersection>, Error> {
        self.vertices
            .load_frame(self.topology.vertex_count, positions)?;
        Ok(self.loaded_intersections(false))
    }

    /// Whether a frame has any of the [`intersections`](Self::intersections). It stops at the first
    /// that it finds.
    ///
    /// # Errors
    ///
    /// See the [module](super#errors).
    pub fn is_tangled<T: Scalar, P: Point<T>>(&mut self, positions: &[P]) -> Result<bool, Error> {
        self.vertices
            .load_frame(self.topology.vertex_count, positions)?;
        Ok(!self.loaded_intersections(true).is_empty())
    }

    fn loaded_intersections(&mut self, one_is_enough: bool) -> Vec<Intersection> {
        let is_done = AtomicBool::new(false);
        let (cells, triangle_count) = (&self.topology.cells, self.topology.triangles.len());
        self.vertices.bound(0.0);
        self.tree.update(cells, &self.vertices, &self.is_free);
        let tasks = Tasks::new(&self.tree, true);
        let intersect = |first: &Cell, second: &Cell| {
            let (first, second) = (first.distinct_vertices(), second.distinct_vertices());
            (any_flagged(&self.is_free, first) || any_flagged(&self.is_free, second))
                && simplices_intersect(first, second, |vertex| self.vertices.position(vertex, 0))
        };
        let mut found = gather(&tasks, &mut self.workers, |worker| {
            let mut found = Vec::new();
            while !is_done.load(Relaxed)
                && let Some(cell_pairs) = worker.cursor.advance(&tasks, Horizon::new(1.0))
            {
                dispatch!(best_level(), simd => for &[a, b] in cell_pairs {
                    let (first, second) = (&cells[a as usize], &cells[b as usize]);
                    if !are_separate(simd, first.vertices, second.vertices, &self.vertices.tracks) && intersect(first, second) {
                        found.push([a.min(b), a.max(b)]);
                    }
                });
                if one_is_enough && !found.is_empty() {
                    is_done.store(true, Relaxed);
                }
            }
            found
        });
        found.sort_unstable();
        let element = |id: u32| match cells[id as usize].vertices {
            _ if (id as usize) < triangle_count => Element::Triangle(id),
            [a, b, _] if a != b => Element::Edge([a, b]),
            [vertex, ..] => Element::Vertex(vertex),
        };
        found
            .into_iter()
            .map(|ids| Intersection(ids.map(element)))
            .collect()
    }
}
