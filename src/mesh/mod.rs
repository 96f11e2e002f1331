//! Whole meshes: every impact of a step, the first, a safe step, and the intersections of a frame.
//!
//! ```
//! use ccd::mesh::{Mesh, Options};
//!
//! // One triangle falls through another.
//! let floor = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
//! let falling = |z: f64| [[1.0, 1.0, z], [2.0, 1.0, z + 1.0], [1.0, 2.0, z + 1.0]];
//! let (start, end) = ([floor, falling(1.0)].concat(), [floor, falling(-3.0)].concat());
//!
//! let mut mesh = Mesh::new(6, &[[0, 1, 2], [3, 4, 5]])?;
//! assert_eq!(mesh.impacts(&start, &end, Options::new())?.len(), 3);
//! let first = mesh.first_impact(&start, &end, Options::new())?.unwrap();
//! assert_eq!((first.time(), first.pair().vertices()), (0.25, [3, 0, 1, 2]));
//! # Ok::<(), ccd::Error>(())
//! ```
//!
//! # Which pairs are tested
//!
//! Every vertex with every triangle and every edge with every other, unless they share a vertex.
//! A vertex that nothing uses is a particle, and also meets loose edges and other particles. A
//! rod's vertex meets a loose edge as a pair of its own only when each of its edges shares a vertex
//! with that edge. Several bodies are one mesh with their vertices in one array.
//!
//! # Errors
//!
//! Every query refuses positions that are not finite or not one per vertex, and invalid
//! [`Options`].

mod intersections;
mod options;
mod safe_step;

pub use intersections::{Element, Intersection};
pub use options::Options;
pub use safe_step::SafeStep;

use crate::broad::{Tree, Vertices};
use crate::sweep::collect::{All, Any, Close, Collector, First};
pub use crate::sweep::{Detection, Impact, Pair};
use crate::sweep::{Rules, Sweep, Topology, Worker};
use crate::{Error, Point, Scalar};

/// A mesh's topology, with a tree and buffers that its queries reuse from step to step.
///
/// Answers are exact, and depend neither on earlier queries nor on the number of threads.
#[derive(Clone)]
pub struct Mesh {
    topology: Topology,
    /// One flag per vertex that is false for obstacles, or empty when there are none.
    is_free: Vec<bool>,
    vertices: Vertices,
    tree: Tree,
    workers: Vec<Worker>,
}

impl Mesh {
    /// A mesh of triangles, which need not be manifold.
    ///
    /// # Errors
    ///
    /// A triangle with a vertex that is out of range or repeated.
    pub fn new(vertex_count: usize, triangles: &[[u32; 3]]) -> Result<Self, Error> {
        Self::with_edges(vertex_count, triangles, &[])
    }

    /// A mesh of triangles and loose edges, such as rods. An edge that is listed twice, or that a
    /// triangle has too, counts once.
    ///
    /// # Errors
    ///
    /// A triangle or an edge with a vertex that is out of range or repeated, or more than 2³¹
    /// vertices, edges and triangles in all.
    pub fn with_edges(
        vertex_count: usize,
        triangles: &[[u32; 3]],
        edges: &[[u32; 2]],
    ) -> Result<Self, Error> {
        Ok(Self {
            topology: Topology::new(vertex_count, triangles, edges)?,
            is_free: Vec::new(),
            vertices: Vertices::default(),
            tree: Tree::default(),
            workers: Vec::new(),
        })
    }

    /// Replaces the set of obstacle vertices. Pairs made of those alone are never tested, whether
    /// they move or not.
    ///
    /// # Errors
    ///
    /// A vertex that is out of range. The set is then unchanged.
    pub fn set_obstacles(&mut self, vertices: impl IntoIterator<Item = u32>) -> Result<(), Error> {
        let vertex_count = self.vertex_count();
        let mut is_free = Vec::new();
        for (index, vertex) in vertices.into_iter().enumerate() {
            is_free.resize(vertex_count, true);
            let out_of_range = Error::IndexOutOfRange {
                element: "obstacle entry",
                index,
                vertex,
                vertex_count,
            };
            *is_free.get_mut(vertex as usize).ok_or(out_of_range)? = false;
        }
        self.is_free = is_free;
        Ok(())
    }

    /// Whether a vertex was passed to [`set_obstacles`](Self::set_obstacles).
    pub fn is_obstacle(&self, vertex: u32) -> bool {
        self.is_free.get(vertex as usize) == Some(&false)
    }

    /// How many positions a query takes.
    pub fn vertex_count(&self) -> usize {
        self.topology.vertex_count
    }

    /// The triangles, as they were given.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.topology.triangles
    }

    /// Every edge once, loose or not, with its smaller vertex first and in ascending order.
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.topology.edges
    }

    /// Every pair that collides during the step, with its time, in the order of [`Pair`].
    ///
    /// # Errors
    ///
    /// See the [module](self#errors).
    pub fn impacts<T: Scalar, P: Point<T>>(
        &mut self,
        start: &[P],
        end: &[P],
        options: Options,
    ) -> Result<Vec<Impact>, Error> {
        self.vertices
            .load_step(self.topology.vertex_count, start, end)?;
        self.sweep(All, options)
    }

    /// The earliest impact; among those at one time, the first in the order of [`Pair`].
    ///
    /// # Errors
    ///
    /// See the [module](self#errors).
    pub fn first_impact<T: Scalar, P: Point<T>>(
        &mut self,
        start: &[P],
        end: &[P],
        options: Options,
    ) -> Result<Option<Impact>, Error> {
        self.vertices
            .load_step(self.topology.vertex_count, start, end)?;
        Ok(self
            .sweep(First::default(), options)?
            .into_iter()
            .reduce(Impact::earlier))
    }

    /// Whether the step has no impact. It stops at the first that it finds.
    ///
    /// An edge that already passes through a face at the start is **not an impact**, since no
    /// vertex meets a face and no edge meets an edge. [`is_tangled`](Self::is_tangled) finds that.
    ///
    /// # Errors
    ///
    /// See the [module](self#errors).
    pub fn is_clear<T: Scalar, P: Point<T>>(
        &mut self,
        start: &[P],
        end: &[P],
        options: Options,
    ) -> Result<bool, Error> {
        self.vertices
            .load_step(self.topology.vertex_count, start, end)?;
        Ok(self.sweep(Any::default(), options)?.is_empty())
    }

    /// The pairs of one frame that are at most `distance` apart, in order. Of the options only the
    /// filter applies.
    ///
    /// ```
    /// use ccd::mesh::{Mesh, Options};
    ///
    /// let positions = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [1.0, 1.0, 0.5]];
    /// let mut mesh = Mesh::new(4, &[[0, 1, 2]])?;
    /// assert_eq!(mesh.close_pairs(&positions, 0.5, Options::new())?.len(), 1);
    /// assert_eq!(mesh.close_pairs(&positions, 0.4, Options::new())?.len(), 0);
    /// # Ok::<(), ccd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See the [module](self#errors). The distance must be finite and not negative.
    pub fn close_pairs<T: Scalar, P: Point<T>>(
        &mut self,
        positions: &[P],
        distance: f64,
        options: Options,
    ) -> Result<Vec<Pair>, Error> {
        Error::check_length("distance", distance)?;
        self.vertices
            .load_frame(self.topology.vertex_count, positions)?;
        let close = self.sweep(Close, options.gap(distance).detection(Detection::Touch))?;
        Ok(close.iter().map(Impact::pair).collect())
    }

    /// Searches the positions that are loaded.
    fn sweep(&mut self, collector: impl Collector, options: Options) -> Result<Vec<Impact>, Error> {
        options.check()?;
        self.vertices.bound(options.gap);
        self.tree.update(
            &self.topology.cells,
            &self.vertices,
            options.involving.unwrap_or(&self.is_free),
        );
        let sweep = Sweep {
            topology: &self.topology,
            vertices: &self.vertices,
            rules: Rules {
                gap: options.gap,
                detection: options.detection,
                flags: [&self.is_free, options.involving.unwrap_or(&[])],
                filter: options.filter,
            },
            collector,
        };
        Ok(sweep.run(&self.tree, &mut self.workers))
    }
}

impl core::fmt::Debug for Mesh {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Mesh")
            .field("vertices", &self.vertex_count())
            .field("edges", &self.edges().len())
            .field("triangles", &self.triangles().len())
            .finish_non_exhaustive()
    }
}
