//! Whole meshes of edges.

use super::{Point, all_lifted};
use crate::mesh::{self, Impact, Intersection, Options, Pair, SafeStep};
use crate::{Error, Scalar};

/// Edges and particles in a plane. It is a [`mesh::Mesh`] at z = 0, whose pairs are a vertex and an edge
/// that does not have it, or two particles. Each method is like the one of the same name there.
///
/// Two edges that do not already cross can meet only at an end of one, so these pairs miss nothing.
///
/// ```
/// use ccd::mesh::Options;
///
/// // A stick falls onto the ground, one end first.
/// let mut mesh = ccd::planar::Mesh::new(4, &[[0, 1], [2, 3]])?;
/// let start = [[-9.0, 0.0], [9.0, 0.0], [0.0, 1.0], [1.0, 2.0]];
/// let end = [[-9.0, 0.0], [9.0, 0.0], [0.0, -3.0], [1.0, -2.0]];
/// let first = mesh.first_impact(&start, &end, Options::new())?.unwrap();
/// assert_eq!((first.time(), first.pair().vertices()), (0.25, [2, 0, 1, 1]));
/// # Ok::<(), ccd::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh(mesh::Mesh);

impl Mesh {
    /// A vertex that no edge uses is a particle. It fails if an edge has a vertex that is out of range or
    /// repeated.
    pub fn new(vertex_count: usize, edges: &[[u32; 2]]) -> Result<Self, Error> {
        let mut mesh = mesh::Mesh::with_edges(vertex_count, &[], edges)?;
        mesh.shape_mut().topology.is_planar = true;
        Ok(Self(mesh))
    }

    /// The mesh underneath, for its settings, such as radii and groups, and for its other queries. Those take
    /// points with z = 0.
    pub fn spatial(&mut self) -> &mut mesh::Mesh {
        &mut self.0
    }

    /// Every pair that collides during the step, in order, with its time.
    pub fn impacts<T: Scalar, P: Point<T>>(
        &mut self,
        start: &[P],
        end: &[P],
        options: Options,
    ) -> Result<Vec<Impact>, Error> {
        self.0
            .impacts(&all_lifted(start), &all_lifted(end), options)
    }

    /// The earliest impact.
    pub fn first_impact<T: Scalar, P: Point<T>>(
        &mut self,
        start: &[P],
        end: &[P],
        options: Options,
    ) -> Result<Option<Impact>, Error> {
        self.0
            .first_impact(&all_lifted(start), &all_lifted(end), options)
    }

    /// Whether the step has no impact. Edges that already cross at the start are not one.
    pub fn is_clear<T: Scalar, P: Point<T>>(
        &mut self,
        start: &[P],
        end: &[P],
        options: Options,
    ) -> Result<bool, Error> {
        self.0
            .is_clear(&all_lifted(start), &all_lifted(end), options)
    }

    /// As much of the step as is clear, also after rounding.
    pub fn safe_step<T: Scalar, P: Point<T> + From<[T; 2]>>(
        &mut self,
        start: &[P],
        end: &[P],
        options: Options,
    ) -> Result<SafeStep<P>, Error> {
        let flat = |points: Vec<[T; 3]>| {
            points
                .into_iter()
                .map(|[x, y, _]| P::from([x, y]))
                .collect()
        };
        Ok(
            match self
                .0
                .safe_step(&all_lifted(start), &all_lifted(end), options)?
            {
                SafeStep::Full { positions } => SafeStep::Full {
                    positions: flat(positions),
                },
                SafeStep::Partial {
                    time,
                    positions,
                    impact,
                } => SafeStep::Partial {
                    time,
                    positions: flat(positions),
                    impact,
                },
                SafeStep::InContact { pair } => SafeStep::InContact { pair },
            },
        )
    }

    /// The pairs that are at most `distance` apart.
    pub fn close_pairs<T: Scalar, P: Point<T>>(
        &mut self,
        positions: &[P],
        distance: f64,
        options: Options,
    ) -> Result<Vec<Pair>, Error> {
        self.0
            .close_pairs(&all_lifted(positions), distance, options)
    }

    /// The edges and particles that meet, other than in the vertices that they share.
    pub fn intersections<T: Scalar, P: Point<T>>(
        &mut self,
        positions: &[P],
    ) -> Result<Vec<Intersection>, Error> {
        self.0.intersections(&all_lifted(positions))
    }

    /// Whether there is any intersection.
    pub fn is_tangled<T: Scalar, P: Point<T>>(&mut self, positions: &[P]) -> Result<bool, Error> {
        self.0.is_tangled(&all_lifted(positions))
    }
}
