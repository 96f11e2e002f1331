//! The self-intersections of one frame.

use super::{Intersection, Mesh};
use crate::body::{Gaps, Rules};
use crate::query::ElementPair;
use crate::{Error, Point, Scalar};

impl Mesh {
    /// The exact self-intersections of one frame, in order. Touching counts, and so do coplanar
    /// overlap, neighbours folded flat onto each other, and a triangle that is listed twice.
    /// Obstacles are not tested against each other, nor elements whose [groups](Self::set_groups) do
    /// not collide.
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
        self.shape_mut().load_frame(positions)?;
        let intersections = self.world.intersections(&Rules::new(Gaps::NONE), false)?;
        Ok(intersections
            .iter()
            .map(|intersection| Intersection(intersection.elements))
            .collect())
    }

    /// Whether a frame has any of the [`intersections`](Self::intersections). It stops at the first
    /// that it finds.
    ///
    /// # Errors
    ///
    /// See the [module](super#errors).
    pub fn is_tangled<T: Scalar, P: Point<T>>(&mut self, positions: &[P]) -> Result<bool, Error> {
        self.is_tangled_where(positions, |_| true)
    }

    /// Whether a frame has an intersection for which `counts` is true. That is called from any thread, in no
    /// fixed order, and the others take no memory.
    ///
    /// # Errors
    ///
    /// See the [module](super#errors).
    pub fn is_tangled_where<T: Scalar, P: Point<T>>(
        &mut self,
        positions: &[P],
        counts: impl Fn(Intersection) -> bool + Sync,
    ) -> Result<bool, Error> {
        self.shape_mut().load_frame(positions)?;
        let counts = |intersection: &ElementPair| counts(Intersection(intersection.elements));
        let rules = Rules::new(Gaps::NONE);
        Ok(!self
            .world
            .intersections_until(&rules, Some(&counts))?
            .is_empty())
    }
}
