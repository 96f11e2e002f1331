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
//! [`Options`]. One that lists results fails when there are more than the mesh's
//! [limit](Mesh::set_result_limit).

mod intersections;
mod local_step;
mod options;
mod safe_step;
mod settings;
mod solid_step;

use std::sync::Arc;

use crate::body::{BodyState, Geometry, Settings, Shape, Topology};
use crate::point::{narrow, position};
use crate::query::Event;
use crate::traverse::Hit;
use crate::world::World;
use crate::{Error, Point, Scalar};

pub use local_step::LocalStep;
pub use options::Options;
pub use safe_step::SafeStep;
pub use solid_step::SolidStep;

pub use crate::body::{Detection, Element, Groups, Pair};
pub use crate::manifold::ContactPoint;
pub use crate::query::{Impact, Intersection};

/// A mesh's topology, with a tree and buffers that its queries reuse from step to step.
///
/// Answers are exact, and depend neither on earlier queries nor on the number of threads.
#[derive(Clone)]
pub struct Mesh {
    /// Its one body is [`Mesh::BODY`].
    pub(crate) world: World,
    /// The shape that a stretch limit is measured against.
    pub(crate) rest: Option<Arc<[crate::point::Xyz]>>,
}

impl Mesh {
    pub(crate) const BODY: u32 = 0;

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
        let shape = Shape::new(Topology::new(vertex_count, triangles, edges)?);
        let mut state = BodyState::new(Arc::new(shape), Geometry::Deforming, Settings::DEFORMABLE);
        state.has_target = true;
        let mut world = World::default();
        world.bodies.set(Self::BODY, Some(state));
        Ok(Self { world, rest: None })
    }

    /// How many positions a query takes.
    pub fn vertex_count(&self) -> usize {
        self.shape().topology.vertex_count
    }

    /// The triangles, as they were given.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.shape().topology.triangles
    }

    /// Every edge once, loose or not, with its smaller vertex first and in ascending order.
    pub fn edges(&self) -> &[[u32; 2]] {
        self.shape().topology.edges()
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
        self.shape_mut().load_step(start, end)?;
        let event = Event::Impact(options.detection);
        options.apply(0.0, |rules| {
            Ok(self
                .world
                .all(event, rules)?
                .iter()
                .map(Hit::impact)
                .collect())
        })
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
        self.shape_mut().load_step(start, end)?;
        let first = options.apply(0.0, |rules| {
            self.world.first(Event::Impact(options.detection), rules)
        })?;
        Ok(first.as_ref().map(Hit::impact))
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
        self.shape_mut().load_step(start, end)?;
        Ok(!options.apply(0.0, |rules| {
            self.world.any(Event::Impact(options.detection), rules)
        })?)
    }

    /// The pairs of one frame that are at most `distance` apart, beyond their
    /// [radii](Self::set_radii), in order. Of the options only the filter applies.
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
        self.shape_mut().load_frame(positions)?;
        options.gap(0.0).apply(distance, |rules| {
            let close = self.world.all(Event::Closeness, rules)?;
            Ok(close.iter().map(|hit| hit.pair.indices).collect())
        })
    }

    /// Constraints for a solver, in the order of their pairs: the closest features that come within
    /// their gap plus `margin` during the step. [`ContactPoint`] says which. They cost far less than
    /// [`impacts`](Self::impacts), since no time is exact. Of the options the gap and the filter
    /// apply.
    ///
    /// ```
    /// use ccd::mesh::{Mesh, Options};
    ///
    /// // A particle falls onto the seam of a flat floor.
    /// let at = |z: f64| [[0., 0., 0.], [2., 0., 0.], [2., 2., 0.], [0., 2., 0.], [1., 1., z]];
    /// let mut mesh = Mesh::new(5, &[[0, 1, 2], [0, 2, 3]])?;
    /// let contacts = mesh.contacts(&at(1.0), &at(-1.0), 0.1, Options::new().gap(0.01))?;
    /// assert_eq!(contacts.len(), 1);
    /// assert_eq!((contacts[0].normal(), contacts[0].distance()), ([0.0, 0.0, 1.0], 1.0));
    /// # Ok::<(), ccd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See the [module](self#errors). The margin must be finite and not negative.
    pub fn contacts<T: Scalar, P: Point<T>>(
        &mut self,
        start: &[P],
        end: &[P],
        margin: f64,
        options: Options,
    ) -> Result<Vec<ContactPoint>, Error> {
        Error::check_length("margin", margin)?;
        self.shape_mut().load_step(start, end)?;
        options.detection(Detection::Touch).apply(margin, |rules| {
            let contacts = self.world.contacts(rules)?;
            Ok(contacts
                .map(|contact| contact.map_pair(|pair| pair.indices))
                .collect())
        })
    }

    pub(crate) fn shape(&self) -> &Shape {
        self.world.bodies[Self::BODY].shape()
    }

    /// Where the step now ends, in the caller's type.
    pub(crate) fn ends<T: Scalar, P: From<[T; 3]>>(&self) -> Vec<P> {
        let trajectories = self.shape().trajectories.iter();
        trajectories
            .map(|trajectory| narrow(position(trajectory, 1)))
            .collect()
    }

    /// For loading positions.
    pub(crate) fn shape_mut(&mut self) -> &mut Shape {
        self.world.bodies.moving(Self::BODY).shape_mut()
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
