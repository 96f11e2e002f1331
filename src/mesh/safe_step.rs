//! How far a mesh can go, in the caller's own precision.

use super::{Impact, Mesh, Options, Pair};
use crate::{Error, Point, Scalar};

/// The outcome of [`Mesh::safe_step`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub enum SafeStep<P> {
    /// The whole step is clear.
    #[non_exhaustive]
    Full {
        /// The end positions.
        positions: Vec<P>,
    },
    /// The step was cut short of an impact.
    #[non_exhaustive]
    Partial {
        /// The share of the step that was taken. When rounding leaves no room to move, the
        /// positions are those of the start.
        time: f64,
        /// The rounded positions at that time. The step from the start to these is clear.
        positions: Vec<P>,
        /// The first impact of the whole step.
        impact: Impact,
    },
    /// The step starts in contact, so no part of it is clear.
    #[non_exhaustive]
    InContact {
        /// The first of the pairs that are within the gap at the start.
        pair: Pair,
    },
}

impl<P> SafeStep<P> {
    /// The positions to move to, or `None` when the step starts in contact.
    pub fn positions(&self) -> Option<&[P]> {
        match self {
            Self::Full { positions } | Self::Partial { positions, .. } => Some(positions),
            Self::InContact { .. } => None,
        }
    }

    /// The share of the step that was taken: 1 for all of it, and 0 when it starts in contact.
    pub fn time(&self) -> f64 {
        match self {
            Self::Full { .. } => 1.0,
            Self::Partial { time, .. } => *time,
            Self::InContact { .. } => 0.0,
        }
    }
}

impl Mesh {
    /// Goes [a fraction](Options::step_fraction) of the way to the first impact, or all the way
    /// when there is none.
    ///
    /// Rounding the positions moves them off the lines that were tested, so the step to the rounded
    /// positions is swept again, and shortened until it is clear.
    ///
    /// It stalls at the first pair that rests at its gap, unless pairs may [approach](Options::approach).
    /// And one pair holds back the whole mesh, which a [`local_step`](Self::local_step) avoids.
    ///
    /// An edge that already passes through a face at the start is **not an impact**, since no
    /// vertex meets a face and no edge meets an edge. [`is_tangled`](Self::is_tangled) finds that.
    ///
    /// ```
    /// use ccd::mesh::{Mesh, Options, SafeStep};
    ///
    /// let start: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [1.0, 1.0, 1.0]];
    /// let mut end = start;
    /// end[3][2] = -1.0;
    /// match Mesh::new(4, &[[0, 1, 2]])?.safe_step(&start, &end, Options::new())? {
    ///     SafeStep::Partial { time, positions, .. } => assert_eq!((time, positions[3][2]), (0.4, 0.2)),
    ///     other => panic!("{other:?}"),
    /// }
    /// # Ok::<(), ccd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See the [module](super#errors).
    pub fn safe_step<T: Scalar, P: Point<T> + From<[T; 3]>>(
        &mut self,
        start: &[P],
        end: &[P],
        options: Options,
    ) -> Result<SafeStep<P>, Error> {
        self.shape_mut().load_step(start, end)?;
        let shortened = options.apply(0.0, |rules| {
            self.world
                .shorten::<T>(options.detection, rules, options.policy, &[])
        })?;
        Ok(match (shortened.first.hit, shortened.at_start.hit) {
            (_, Some(close)) => SafeStep::InContact {
                pair: close.pair.indices,
            },
            (Some(hit), None) => SafeStep::Partial {
                time: shortened.time,
                positions: self.ends(),
                impact: hit.impact(),
            },
            (None, None) => SafeStep::Full {
                positions: end.to_vec(),
            },
        })
    }
}
