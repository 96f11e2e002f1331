//! What a mesh keeps from query to query: which pairs count, and how near they may come.

use std::sync::Arc;

use super::{Groups, Mesh};
use crate::body::{BodyState, Neighbours, check_radius};
use crate::point::{Xyz, widen};
use crate::{Error, Point, Scalar};

impl Mesh {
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
        self.state().shape_mut().is_free = is_free;
        Ok(())
    }

    /// Whether a vertex was passed to [`set_obstacles`](Self::set_obstacles).
    pub fn is_obstacle(&self, vertex: u32) -> bool {
        self.shape().is_free.get(vertex as usize) == Some(&false)
    }

    /// Gives each vertex a radius, or none any if the list is empty.
    ///
    /// An edge or a face has the largest radius of its vertices. A pair collides at the `f64` sum
    /// of its two radii, plus the [gap](super::Options::gap) of the query.
    ///
    /// ```
    /// use ccd::mesh::{Mesh, Options};
    ///
    /// let mut beads = Mesh::new(2, &[])?;
    /// beads.set_radii(&[0.25, 0.5])?;
    /// let (start, end) = ([[0.0; 3], [1.0, 0.0, 0.0]], [[0.0; 3]; 2]);
    /// assert_eq!(beads.first_impact(&start, &end, Options::new())?.unwrap().time(), 0.25);
    /// # Ok::<(), ccd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The list has the wrong length, or a radius is not between 0 and 1e300.
    pub fn set_radii<T: Scalar>(&mut self, radii: &[T]) -> Result<(), Error> {
        self.check_per_vertex("radii", radii.len())?;
        let radii: Vec<f64> = radii.iter().map(|&radius| radius.into()).collect();
        radii.iter().copied().try_for_each(check_radius)?;
        let state = self.state();
        state.shape_mut().radii = radii;
        state
            .neighbours
            .iter_mut()
            .for_each(Neighbours::forget_paths);
        Ok(())
    }

    /// Gives each vertex its groups, or all of them every group if the list is empty.
    ///
    /// An edge or a face is in the groups of all its vertices, and collides with what any of them
    /// does. Parts that cannot collide cost next to nothing, which is not so with a filter.
    ///
    /// # Errors
    ///
    /// The list has the wrong length.
    pub fn set_groups(&mut self, groups: &[Groups]) -> Result<(), Error> {
        self.check_per_vertex("groups", groups.len())?;
        self.state().shape_mut().groups = groups.iter().map(|groups| groups.0).collect();
        Ok(())
    }

    /// Lets [neighbours](crate::scene#neighbours) collide only by touching, so that the mesh can be
    /// thicker than its edges are long. They are judged in these rest positions. An empty list
    /// turns the rule off, as it is at first.
    ///
    /// The gap that decides is that of the radii plus the query's gap or the response's thickness.
    /// A `distance` or a `margin` is not part of it.
    ///
    /// # Errors
    ///
    /// The list has the wrong length, or a position is not finite.
    pub fn set_neighbour_rule<T: Scalar, P: Point<T>>(&mut self, rest: &[P]) -> Result<(), Error> {
        self.state().neighbours = self.checked_rest(rest)?.map(Neighbours::new);
        Ok(())
    }

    /// Gives the shape that a response's [stretch limit](crate::response::Options::max_stretch) is measured
    /// against, or none if the list is empty.
    ///
    /// # Errors
    ///
    /// The list has the wrong length, or a position is not finite.
    pub fn set_rest<T: Scalar, P: Point<T>>(&mut self, rest: &[P]) -> Result<(), Error> {
        self.rest = self.checked_rest(rest)?;
        Ok(())
    }

    fn checked_rest<T: Scalar, P: Point<T>>(
        &self,
        rest: &[P],
    ) -> Result<Option<Arc<[Xyz]>>, Error> {
        if rest.is_empty() {
            return Ok(None);
        }
        let rest: Arc<[Xyz]> = rest.iter().map(|&point| widen(point)).collect();
        Neighbours::check_rest(&rest, self.vertex_count())?;
        Ok(Some(rest))
    }

    /// Leaves out the vertices that no triangle or edge uses, such as those inside a solid. Until
    /// then each is a particle. Their positions must still be finite.
    #[must_use]
    pub fn without_unused_vertices(mut self) -> Self {
        self.state().shape_mut().drop_particles(|_| true);
        self
    }

    /// Makes a query fail quickly with [`Error::TooManyResults`] when it would list more than this.
    /// A mesh that has collapsed, or a gap as large as the mesh, gives a result for every pair.
    /// Contacts count before their duplicates are removed.
    pub fn set_result_limit(&mut self, limit: Option<usize>) {
        self.world.limit = limit;
    }

    /// Finds the pairs that can come within `distance` near a step, and answers later queries from
    /// those. It suits a solver that tries many positions along one direction.
    ///
    /// No answer changes. The candidates serve every query for impacts, safe steps or close
    /// pairs whose gap and margin add up to at most `distance`. They cover positions that are all
    /// within `slack`, along each axis, of where they were at one time of this step. So the slack
    /// should allow for your own rounding. When positions leave that region, the candidates are
    /// found again around the new step, which [`candidate_builds`](Self::candidate_builds) counts.
    ///
    /// ```
    /// use ccd::mesh::{Mesh, Options};
    ///
    /// let at = |z: f64| [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [1.0, 1.0, z]];
    /// let mut mesh = Mesh::new(4, &[[0, 1, 2]])?;
    /// mesh.keep_candidates(&at(1.0), &at(-1.0), 0.25, 1e-9)?;
    /// assert_eq!(mesh.safe_step(&at(1.0), &at(-1.0), Options::new())?.time(), 0.4);
    /// assert_eq!(mesh.close_pairs(&at(0.2), 0.25, Options::new())?.len(), 1);
    /// assert_eq!(mesh.candidate_builds(), 1);
    /// # Ok::<(), ccd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See the [module](super#errors). Both lengths must be finite and not negative, and the
    /// candidates no more than the [limit](Self::set_result_limit). A later query that would need
    /// more searches the tree instead.
    pub fn keep_candidates<T: Scalar, P: Point<T>>(
        &mut self,
        start: &[P],
        end: &[P],
        distance: f64,
        slack: f64,
    ) -> Result<(), Error> {
        self.shape_mut().load_step(start, end)?;
        self.world.keep_candidates(distance, slack)
    }

    /// Goes back to searching the tree for each query.
    pub fn drop_candidates(&mut self) {
        self.world.drop_candidates();
    }

    /// How often candidates have been found for [keeping](Self::keep_candidates).
    pub fn candidate_builds(&self) -> u64 {
        self.world.candidate_builds
    }

    fn state(&mut self) -> &mut BodyState {
        self.world.bodies.edit(Self::BODY)
    }

    /// Accepts a list that is empty or has an entry for each vertex.
    fn check_per_vertex(&self, name: &'static str, length: usize) -> Result<(), Error> {
        if length == 0 {
            return Ok(());
        }
        Error::check_count(name, length, self.vertex_count())
    }
}
