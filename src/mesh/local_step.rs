//! A safe step in which each vertex goes as far as it can.

use super::{Mesh, Options, Pair};
use crate::{Error, Point, Scalar};

/// The outcome of [`Mesh::local_step`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct LocalStep<P> {
    positions: Vec<P>,
    shares: Vec<f64>,
    in_contact: Vec<Pair>,
}

impl<P> LocalStep<P> {
    /// The positions to move to. The step from the start to these is clear, apart from the pairs
    /// that are [in contact](Self::in_contact).
    pub fn positions(&self) -> &[P] {
        &self.positions
    }

    /// The positions, without a copy.
    pub fn into_positions(self) -> Vec<P> {
        self.positions
    }

    /// The share of its own step that each vertex takes. One with 1 is exactly at its end.
    pub fn shares(&self) -> &[f64] {
        &self.shares
    }

    /// The pairs that are in contact at the start, in order. Their vertices stay there.
    pub fn in_contact(&self) -> &[Pair] {
        &self.in_contact
    }
}

impl Mesh {
    /// Shortens the step only for the vertices that would collide. The others take all of it.
    ///
    /// Each vertex of a pair that collides goes [a fraction](Options::step_fraction) of the way to
    /// that impact, obstacles too. The step to the rounded positions is swept again, and what then
    /// collides is shortened in turn. As for [`safe_step`](Self::safe_step), resting things need
    /// [`Options::approach`], and an edge that already passes through a face is not an impact.
    ///
    /// ```
    /// use ccd::mesh::{Mesh, Options};
    ///
    /// // One particle falls onto a floor. Another rests on it, and slides.
    /// let floor = [[0.0, 0.0, 0.0], [9.0, 0.0, 0.0], [0.0, 9.0, 0.0]];
    /// let start = [&floor[..], &[[1.0, 5.0, 1.25], [1.0, 1.0, 0.5]]].concat();
    /// let end = [&floor[..], &[[1.0, 5.0, -0.75], [5.0, 1.0, 0.5]]].concat();
    ///
    /// let options = Options::new().gap(0.5).approach(0.5);
    /// let step = Mesh::new(5, &[[0, 1, 2]])?.local_step(&start, &end, options)?;
    /// assert_eq!(step.shares()[3..], [0.4, 1.0]);
    /// # Ok::<(), ccd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See the [module](super#errors).
    pub fn local_step<T: Scalar, P: Point<T> + From<[T; 3]>>(
        &mut self,
        start: &[P],
        end: &[P],
        options: Options,
    ) -> Result<LocalStep<P>, Error> {
        let step = self.local_step_of_solid(start, end, &[], options)?;
        Ok(LocalStep {
            positions: step.positions,
            shares: step.shares,
            in_contact: step.in_contact,
        })
    }
}
